"""Times whole processes and calls, so that feedstill and its peer are measured alike."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

THREADS = 2


@dataclass(frozen=True)
class Row:
    job: str
    seconds: float | None = None
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""

    def __str__(self) -> str:
        ratio = f"{self.peer_seconds / self.seconds:.1f}x" if self.peer_seconds and self.seconds else ""
        cells = (self.job, _duration(self.seconds), self.peer, _duration(self.peer_seconds), ratio, self.note)
        return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_gb: float
    """The largest sum of resident memory over the process and its children."""


@dataclass(frozen=True)
class Bench:
    data: Path
    """The folder of real collections."""
    scratch: Path
    """Inputs and indexes that are not being timed are kept here between runs."""
    sizes: Sequence[int] = (20_000, 100_000)
    """How many feeds the generated collections have."""

    def index(self, collection: str) -> Path:
        path = self.scratch / f"{collection}-index"
        if not (path / "manifest.json").exists():
            time_process(feedstill("index", self.data / collection / "feeds", "--index", path))
        return path


def feedstill(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "feedstill", *arguments]


def time_process(command: Sequence[object], repeats: int = 1) -> Usage:
    """The quickest of `repeats` runs, which must all succeed."""
    return min((_run_once(list(map(str, command))) for _ in range(repeats)), key=lambda usage: usage.seconds)


def time_call(call: Callable[[], object], repeats: int = 1) -> float:
    """The quickest of `repeats` calls, in seconds."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        timings.append(time.perf_counter() - start)
    return min(timings)


def _run_once(command: list[str]) -> Usage:
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in [root, *root.children(True)]))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2 if time.perf_counter() - start > 2 else 0.03)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()[-3000:].decode(errors='replace')}")
    return Usage(seconds, peak / 1e9)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds:.3g} s"
