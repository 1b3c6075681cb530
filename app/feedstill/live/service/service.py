"""Decides when a round is needed, and runs one at a time."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from feedstill.live.delivery.sending import due_deliveries
from feedstill.live.fetching.report import FetchReport
from feedstill.live.fetching.schedule import next_fetch
from feedstill.live.retention import due_expiry
from feedstill.live.service.protocol import Job, Progress, Stage
from feedstill.live.settings import service_settings
from feedstill.live.subscribing.listing import Subscription
from feedstill.live.subscribing.removing import end_subscriptions, pending_removals
from feedstill.live.subscriptions import load_states
from feedstill.support.errors import FeedstillError, PathArg

POLL_SECONDS = 1.0
"""How soon it notices what a command has changed."""
REST_SECONDS = 60.0
"""After a round that failed, unless the user asks for another."""
ROUNDS_PER_SHORTEST = 3
"""Feeds that fall due close together are fetched together: each update of the index has a fixed cost."""


_log = logging.getLogger(__name__)


class ServiceStatus(msgspec.Struct, frozen=True):
    """What the service is doing. Times are Unix seconds."""

    busy: bool = False
    stage: Stage = ""
    done: int = 0
    total: int = 0
    """Of the feeds that are being fetched."""
    finished: int | None = None
    report: FetchReport | None = None
    alerts: int = 0
    """These three are of the last round that fetched."""
    problem: str = ""
    """Why the last round failed."""
    next_fetch: int | None = None


class Service:
    """Fetches, watches and delivers in the background while it is `running`."""

    def __init__(self, index_dir: PathArg) -> None:
        self._index_dir = Path(index_dir).absolute()
        self._changed = threading.Condition()
        self._status = ServiceStatus()
        self._asked: Job | None = None
        self._job: Job | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._stopping = False
        self._resting_until = 0.0
        self._last_scheduled: float | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        """A round that is under way at the end is killed, which loses nothing."""
        self._stopping = False
        # The fetch that followed an import may have been cut short.
        with suppress(FeedstillError):
            if unread := [state.id for state in load_states(self._index_dir) if state.checked is None]:
                self.fetch_now(unread)
        thread = threading.Thread(target=self._serve, daemon=True)
        thread.start()
        try:
            yield
        finally:
            with self._changed:
                self._stopping = True
                if self._process:
                    self._process.kill()
                self._changed.notify()
            thread.join()

    def fetch_now(self, ids: Sequence[str] = ()) -> None:
        """Asks for a round that fetches these subscriptions, or all, and returns at once."""
        job = Job(fetches=True, only=frozenset(ids) or None, is_asked=True)
        with self._changed:
            if job == self._job and self._status.stage == "starting":
                return
            if self._asked:
                job = replace(job, only=job.only and self._asked.only and job.only | self._asked.only)
            self._asked = job
            self._changed.notify()

    def remove(self, ids: Sequence[str], keep_entries: bool = False) -> list[Subscription]:
        """Ends these subscriptions at once. Their feeds leave the index in the next round."""
        ended = end_subscriptions(ids, self._index_dir, keep_entries=keep_entries)
        with self._changed:
            self._changed.notify()
        return ended

    def status(self) -> ServiceStatus:
        soonest = min(self._schedule().values(), default=None)
        with self._changed:
            stage = self._status.stage or ("starting" if self._asked else "")
            status = replace(self._status, busy=bool(stage), stage=stage)
        return status if soonest is None else replace(status, next_fetch=max(soonest, int(time.time())))

    def _serve(self) -> None:
        while not self._stopping:
            try:
                unasked = None if self._asked else self._due_job()
                if started := self._start(unasked):
                    self._follow(*started)
            except (FeedstillError, OSError) as error:
                self._finish(Progress(problem=str(error)))

    def _due_job(self) -> Job | None:
        now = time.monotonic()
        if now < self._resting_until:
            return None
        settings, last = service_settings(self._index_dir), self._last_scheduled
        if settings.scheduled and (
            last is None or now - last > 60 * settings.shortest_minutes / ROUNDS_PER_SHORTEST
        ):
            due = frozenset(id for id, moment in self._schedule().items() if moment <= time.time())
            # The first round runs the watches in any case: the last may have been killed before it did.
            if due or last is None:
                self._last_scheduled = now
                return Job(fetches=True, only=due)
        has_chores = (
            pending_removals(self._index_dir)
            or due_expiry(self._index_dir)
            or due_deliveries(self._index_dir, backing_off=True)
        )
        return Job() if has_chores else None

    def _schedule(self) -> dict[str, int]:
        settings = service_settings(self._index_dir)
        states = load_states(self._index_dir) if settings.scheduled else []
        return {state.id: due for state in states if (due := next_fetch(state, settings)) is not None}

    def _start(self, unasked: Job | None) -> tuple[subprocess.Popen[bytes], Job] | None:
        """With nothing to do, it waits a little."""
        with self._changed:
            job, self._asked = self._asked or unasked, None
            if self._stopping:
                return None
            if job is None:
                self._changed.wait(POLL_SECONDS)
                return None
            self._job, self._status = job, replace(self._status, stage="starting")
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "feedstill.live.service.round", self._index_dir],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={"OPENBLAS_NUM_THREADS": "1"} | os.environ,
            )
            return self._process, job

    def _follow(self, process: subprocess.Popen[bytes], job: Job) -> None:
        assert process.stdin and process.stdout
        progress = Progress()
        with process:
            process.stdin.write(msgspec.json.encode(job) + b"\n")
            process.stdin.flush()
            for line in process.stdout:
                with suppress(msgspec.DecodeError):  # A kill may cut the last line short.
                    progress = msgspec.json.decode(line, type=Progress)
                with self._changed:
                    self._status = replace(
                        self._status, stage=progress.stage, done=progress.done, total=progress.total
                    )
            # Before its input is closed, which would tell it to stop.
            process.wait()
        if process.returncode and not self._stopping:
            problem = f"the process that was {progress.stage} ended with status {process.returncode}"
            progress = replace(progress, problem=problem)
        self._finish(progress)

    def _finish(self, progress: Progress) -> None:
        with self._changed:
            self._job = self._process = None
            self._status = replace(self._status, stage="", done=0, total=0, problem=progress.problem)
            if progress.report:
                finished = int(time.time())
                self._status = replace(
                    self._status, finished=finished, report=progress.report, alerts=progress.alerts
                )
        self._resting_until = time.monotonic() + REST_SECONDS * bool(progress.problem)
        if progress.problem:
            _log.warning("A background round failed: %s", progress.problem)
