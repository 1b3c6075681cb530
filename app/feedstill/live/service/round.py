"""One round, as a program of its own: the server keeps its GIL, and none of the round's memory."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from feedstill import live
from feedstill.live.retention import due_expiry, expire_old_entries
from feedstill.live.service.protocol import Job, Progress, Stage
from feedstill.live.subscribing.removing import finish_removals, pending_removals
from feedstill.live.subscriptions import load_states, sole_fetcher
from feedstill.support.errors import FeedstillError
from feedstill.support.process import collect_garbage_rarely


class Round:
    def __init__(self, index_dir: Path, tell: Callable[[Progress], object]) -> None:
        self._index_dir, self._tell, self._progress = index_dir, tell, Progress()

    def run(self, job: Job) -> None:
        index_dir = self._index_dir
        if pending_removals(index_dir):
            with self._step("removing"), sole_fetcher(index_dir):
                finish_removals(index_dir)
        if job.fetches and job.only != frozenset() and load_states(index_dir):
            with self._step("fetching"):
                self._update(report=live.fetch_feeds([], index_dir, only=job.only, on_progress=self._fetched))
        if job.fetches:
            with self._step("watching"):
                self._update(alerts=len(live.run_watches(index_dir)))
        if due_expiry(index_dir):
            with self._step("expiring"), sole_fetcher(index_dir):
                expire_old_entries(index_dir)
        with self._step("delivering"):
            live.deliver_alerts(index_dir, backing_off=not job.is_asked)

    @contextmanager
    def _step(self, stage: Stage) -> Iterator[None]:
        """One that fails does not hold up the others."""
        self._update(stage=stage)
        try:
            yield
        except (FeedstillError, OSError) as error:
            self._update(problem=self._progress.problem or str(error))

    def _fetched(self, done: int, total: int) -> None:
        self._update(stage="fetching" if done < total else "indexing", done=done, total=total)

    def _update(self, **changes: object) -> None:
        self._progress = replace(self._progress, **changes)
        self._tell(self._progress)


def main() -> None:
    """Reads its job from standard input, and ends at once if that is closed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    collect_garbage_rarely()
    if hasattr(os, "nice"):
        os.nice(12)  # Searches go first.
    job = msgspec.json.decode(sys.stdin.buffer.readline(), type=Job)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    with os.fdopen(os.dup(1), "wb", buffering=0) as server:
        os.dup2(2, 1)  # Whatever Java prints is no progress.
        Round(Path(sys.argv[1]), lambda progress: server.write(msgspec.json.encode(progress) + b"\n")).run(
            job
        )


def _exit_with_server() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
