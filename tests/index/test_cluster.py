import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from feedstill import FeedstillError, Searcher, build_index, read_topics, sample, write_run
from feedstill.index.building import writer
from feedstill.support.workers import start_workers

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster():
    """A real scheduler and two worker processes, on loopback."""
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_runs_are_identical_even_if_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr(writer, "PART_BYTES", 10_000)
    finished = threading.Event()

    def kill_one_midway():
        while not finished.is_set() and len(list(tmp_path.glob("remote/work-*/feeds.jsonl.zst"))) < 2:
            time.sleep(0.002)
        if not finished.is_set():
            workers[0].kill()

    threading.Thread(target=kill_one_midway).start()
    try:
        build_index(sample.FEEDS, tmp_path / "remote", cluster=address)
    finally:
        finished.set()
    assert workers[0].poll() is not None
    build_index(sample.FEEDS, tmp_path / "local", threads=1)
    topics = read_topics(sample.TOPICS)
    for system in ("cmu-feed", "cmu-entry"):
        write_run(Searcher(tmp_path / "remote").run(topics, system, cluster=address), tmp_path / "remote.run")
        write_run(Searcher(tmp_path / "local").run(topics, system), tmp_path / "local.run")
        assert (tmp_path / "remote.run").read_bytes() == (tmp_path / "local.run").read_bytes() != b""


def test_a_scheduler_that_dies_is_named(tmp_path):
    dask = [sys.executable, "-m", "dask"]
    file = ["--scheduler-file", tmp_path / "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start(*dask, "scheduler", *file, "--port", "0", "--dashboard-address", "127.0.0.1:0")
        start(*dask, "worker", *file, "--no-nanny")
        with distributed.Client(scheduler_file=file[1]) as client:
            client.wait_for_workers(1, timeout=120)
            address = client.scheduler.address
        with (
            pytest.raises(FeedstillError, match="lost its scheduler"),
            start_workers(cluster=address) as workers,
        ):
            for _ in workers.map(time.sleep, [0.2] * 50):
                scheduler.kill()


def test_a_bad_address_is_named(tmp_path):
    with pytest.raises(FeedstillError, match="no Dask scheduler"):
        build_index(sample.FEEDS, tmp_path, cluster="nonsense://")
