"""Progress bars on standard error."""

import sys
from collections.abc import Iterable, Iterator


def show_progress[T](
    items: Iterable[T], label: str, *, total: int | None = None, unit: str = "it", enabled: bool = True
) -> Iterator[T]:
    """Pass `items` through. Quick jobs show nothing, and a log file gets a line only now and then."""
    if not enabled:
        return iter(items)
    from tqdm import tqdm

    terminal = sys.stderr.isatty()
    interval = 0.2 if terminal else 5.0
    bar = tqdm(items, label, total, leave=not terminal, unit=unit, delay=interval, mininterval=interval)
    return iter(bar)
