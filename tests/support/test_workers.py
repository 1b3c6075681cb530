import os
import time
from functools import partial
from operator import call

import pytest

from feedstill.support.workers import start_threads


def test_a_process_joins_the_threads_once_it_is_warm():
    with start_threads(2, 1, os.getpid) as workers:
        seen = set()
        for process in workers.map(call, (time.sleep(0.001) or os.getpid for _ in range(60_000))):
            seen.add(process)
            if len(seen) == 2:
                break
        assert list(workers.map(abs, range(0, -200, -1))) == list(range(200))
    assert len(seen) == 2
    assert os.getpid() in seen


def test_the_threads_do_all_the_work_if_a_process_cannot_start():
    with start_threads(2, 1, partial(int, "cold")) as workers:
        assert set(workers.map(call, (time.sleep(0.005) or os.getpid for _ in range(200)))) == {os.getpid()}


def test_a_failure_reaches_the_caller():
    with pytest.raises(ValueError, match="heron"), start_threads(2, 1, os.getpid) as workers:
        list(workers.map(int, ["1", "heron"]))
