"""What a fetch tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass, field

from feedstill.model.feed import Skipped

type OnProgress = Callable[[int, int], object]
"""Is told how many feeds have answered, and of how many."""


@dataclass
class FetchReport:
    """What one fetch did. The first six numbers count feeds."""

    subscribed: int = 0
    """New subscriptions."""
    changed: int = 0
    unchanged: int = 0
    failed: int = 0
    waiting: int = 0
    """Not asked, because their server wants a pause."""
    gone: int = 0
    """Not asked, because they answered 410 before."""
    new_entries: int = 0
    edited_entries: int = 0
    problems: list[Skipped] = field(default_factory=list)
    died: list[Skipped] = field(default_factory=list)
    """The problems of the feeds that have just answered 410, or failed for the fifth time in a row."""
    expired_entries: int = 0
