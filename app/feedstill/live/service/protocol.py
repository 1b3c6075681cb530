"""What the server and the process that does a round say to each other, as lines of JSON."""

from typing import Literal

from msgspec import Struct

from feedstill.live.fetching.report import FetchReport

type Stage = Literal["", "starting", "removing", "fetching", "indexing", "expiring", "watching", "delivering"]


class Job(Struct, frozen=True):
    """Every round also finishes removals, lets old entries expire and sends what is due."""

    fetches: bool = False
    """Feeds are fetched, and the watches run."""
    only: frozenset[str] | None = None
    """The ids of the feeds to fetch; None for all."""
    is_asked: bool = False
    """By the user, who need not wait for a failed delivery's turn."""


class Progress(Struct, frozen=True):
    stage: Stage = "starting"
    done: int = 0
    total: int = 0
    report: FetchReport | None = None
    alerts: int = 0
    problem: str = ""
