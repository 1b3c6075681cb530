"""Runs the same functions in this process, on all cores, or on a Dask cluster."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import Any

from feedstill.support.errors import FeedstillError
from feedstill.support.process import collect_garbage_rarely


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """`count` workers. Without an executor the work is done by the caller."""

    count: int = 1
    executor: Executor | None = None
    is_connected: Callable[[], bool] | None = None
    """For a cluster, which never answers a task that was sent as it went down."""

    def map[T, R](self, function: Callable[[T], R], tasks: Iterable[T], ahead: int = 3) -> Iterator[R]:
        """Results in the order of the tasks, of which only so many for each worker are drawn `ahead`."""
        if self.executor is None:
            yield from map(function, tasks)
            return
        tasks = iter(tasks)
        pending: deque[Future[R]] = deque()
        try:
            while True:
                room = ahead * self.count - len(pending)
                pending.extend(self.executor.submit(function, task) for task in islice(tasks, room))
                if not pending:
                    return
                while self.is_connected and not wait([pending[0]], timeout=1).done:
                    if not self.is_connected():
                        raise CancelledError
                yield pending.popleft().result()
        except BrokenExecutor as error:
            raise FeedstillError(
                "a worker process died, perhaps for lack of memory; run again with fewer --threads"
            ) from error
        finally:
            for future in pending:
                future.cancel()

    def run[R](self, jobs: Sequence[Callable[[], R]]) -> list[R]:
        return list(self.map(_call, jobs, len(jobs)))


def _call[R](job: Callable[[], R]) -> R:
    return job()


@contextmanager
def start_workers(count: int | None = None, cluster: str | None = None) -> Iterator[Workers]:
    """`count` processes (one per core by default), or the workers of the Dask scheduler at `cluster`."""
    count = count or core_count()
    if cluster is not None:
        with _connect(cluster) as workers:
            yield workers
    elif count == 1:
        yield Workers()
    else:
        with _start_processes(count) as executor:
            yield Workers(count, executor)


@contextmanager
def start_threads(count: int, processes: int, warm_up: Callable[[], object]) -> Iterator[Workers]:
    """`count` threads, of which `processes` escape the GIL by handing their work to another process.

    A process joins in only once it has run `warm_up`, so a short job never waits for one to start.
    """
    with ExitStack() as stack:
        threads = stack.enter_context(_ThreadsAndProcesses(count - processes, processes))
        if processes:
            others = stack.enter_context(_start_processes(processes))
            for _ in range(processes):
                others.submit(warm_up).add_done_callback(partial(threads.enlist, others))
        yield Workers(count + processes, threads)


class _ThreadsAndProcesses(ThreadPoolExecutor):
    def __init__(self, threads: int, processes: int) -> None:
        super().__init__(threads + 2 * processes)
        self._idle: SimpleQueue[Callable[[Callable[[], Any]], Any]] = SimpleQueue()
        for _ in range(threads):
            self._idle.put(_call)

    def enlist(self, others: Executor, warm_up: Future[object]) -> None:
        if not warm_up.cancelled() and warm_up.exception() is None:
            # Twice, so that the process has its next task while its last result is on the way.
            for _ in range(2):
                self._idle.put(lambda job: others.submit(job).result())

    def submit[**P, R](self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        return super().submit(self._run, partial(function, *args, **kwargs))

    def _run(self, job: Callable[[], Any]) -> Any:
        runner = self._idle.get()
        try:
            return runner(job)
        finally:
            self._idle.put(runner)


@contextmanager
def _start_processes(count: int) -> Iterator[Executor]:
    # A JVM does not survive fork, and multiprocessing's spawn would run the user's script again.
    from loky import ProcessPoolExecutor

    environment = {
        # Loky would take a worker's JVM for a leak, and restart the worker.
        "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
        "OPENBLAS_NUM_THREADS": "1",
        # Huge pages, since a worker goes through many large buffers.
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    }
    executor = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(),), env=environment)
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    # Searches go first while an index is being built.
    if hasattr(os, "nice"):
        os.nice(12)
    collect_garbage_rarely()

    def exit_with_parent() -> None:
        """An orphan would go on writing into an index whose lock has been released."""
        while os.getppid() == parent:
            time.sleep(0.05)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def _connect(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise FeedstillError("--cluster needs Dask: install feedstill with its `cluster` extra") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FeedstillError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        count = sum(client.nthreads().values())
        if not count:
            raise FeedstillError(f"the scheduler at {address} has no workers; start `dask worker {address}`")
        try:
            yield Workers(count, client.get_executor(pure=False), lambda: client.status == "running")
        except (CancelledError, ClosedClientError, CommClosedError, KilledWorker) as error:
            raise FeedstillError(
                f"the cluster at {address} has lost its scheduler or workers; start it, and run this again"
            ) from error
