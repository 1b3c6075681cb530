"""Downloads many feeds in the background, while the caller parses and indexes those that have come."""

import asyncio
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from feedstill.live.downloads.download import CALLS_AT_ONCE, Downloader
from feedstill.live.downloads.hosts import Network
from feedstill.live.downloads.responses import DownloadError, Received, Wanted

type Outcome = tuple[int, Received | DownloadError]

WAITING_BYTES = 64 << 20
"""No request starts while the answers that the caller has yet to take weigh more."""

_LULL_SECONDS = 0.5


@contextmanager
def downloading(
    wanted: Sequence[Wanted], network: Network, timeout: float, on_lull: Callable[[], object] = lambda: None
) -> Iterator[Iterator[Outcome]]:
    """Starts at once. Gives each place in `wanted` with its outcome, and calls `on_lull` when none comes."""
    arrivals: queue.SimpleQueue[Outcome | Exception] = queue.SimpleQueue()
    # Each counter is written by one thread only.
    delivered = taken = 0

    async def room() -> None:
        while delivered - taken > WAITING_BYTES:
            await asyncio.sleep(0.05)

    async def deliver(place: int) -> None:
        nonlocal delivered
        try:
            outcome = await downloader.download(wanted[place])
        except Exception as error:
            arrivals.put(error)
        else:
            delivered += _weight(outcome)
            arrivals.put((place, outcome))

    async def deliver_all() -> None:
        await asyncio.gather(*map(deliver, range(len(wanted))), return_exceptions=True)

    def work() -> None:
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(everything)
        loop.run_until_complete(loop.shutdown_asyncgens())

    def outcomes() -> Iterator[Outcome]:
        nonlocal taken
        for _ in wanted:
            while (arrival := _next(arrivals)) is None:
                on_lull()
            if isinstance(arrival, Exception):
                raise arrival
            taken += _weight(arrival[1])
            yield arrival

    downloader = Downloader(network, timeout, room)
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(CALLS_AT_ONCE))  # Names are looked up on its threads.
    everything = loop.create_task(deliver_all())
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield outcomes()
    finally:
        loop.call_soon_threadsafe(everything.cancel)
        thread.join()
        loop.close()


def _next[T](arrivals: queue.SimpleQueue[T]) -> T | None:
    try:
        return arrivals.get(timeout=_LULL_SECONDS)
    except queue.Empty:
        return None


def _weight(outcome: Received | DownloadError) -> int:
    return len(outcome.body or b"") if isinstance(outcome, Received) else 0
