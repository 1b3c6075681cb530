"""Progress bars on standard error."""

import sys
import threading
from collections.abc import Iterable, Iterator

_LOCK = threading.RLock()


def show_progress[T](
    items: Iterable[T], label: str, *, total: int | None = None, unit: str = "it", enabled: bool = True
) -> Iterator[T]:
    """Pass `items` through. Quick jobs show nothing, and a log file gets a line only now and then."""
    if not enabled:
        return iter(items)
    from tqdm import tqdm

    # Its own lock would start a process that watches over it.
    tqdm.set_lock(_LOCK)
    terminal = sys.stderr.isatty()
    interval = 0.2 if terminal else 5.0
    bar = tqdm(items, label, total, leave=not terminal, unit=unit, delay=interval, mininterval=interval)
    return iter(bar)
