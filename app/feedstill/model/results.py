"""What a search shows. As JSON these are the output of `search --json`."""

from collections.abc import Sequence
from html import escape

from msgspec import Struct

from feedstill.support import lazy_pandas as pd


class EntryHit(Struct, frozen=True):
    id: str
    title: str
    link: str
    date: str | None
    """ISO 8601, in UTC."""
    snippet: str
    highlights: list[tuple[int, int]]
    """Where the query's words start and end in the snippet."""
    title_highlights: list[tuple[int, int]]


class FeedRef(Struct, frozen=True):
    id: str
    title: str


class Hit(Struct, frozen=True):
    rank: int
    id: str
    title: str
    score: float
    link: str
    url: str
    entries: list[EntryHit]
    entry_count: int
    on_topic_count: int
    timeline: list[str]
    """The days of the on-topic entries, oldest first, as YYYY-MM-DD."""
    shares: dict[str, float]
    """The parts of the score."""
    description: str = ""
    """A passage of the feed's description, where that is a reason for the hit."""
    description_highlights: list[tuple[int, int]] = []
    resembles: list[FeedRef] = []
    """Feeds that match the query well and that this one is like, where that is a reason."""


class Expansions(Struct, frozen=True):
    rm: list[tuple[str, float]] = []
    wiki: list[tuple[str, float]] = []


class Results(Struct, frozen=True):
    query: str
    system: str
    hits: list[Hit]
    expansions: Expansions = Expansions()
    notice: str | None = None
    """Why there are no hits, or which of the query's words they lack."""
    suggestion: str | None = None
    """The query with the nearest spellings that the index has."""

    def to_frame(self) -> pd.DataFrame:
        return _frame(self.hits, "rank id title score link url entry_count on_topic_count")

    def _repr_html_(self) -> str:
        """A notebook shows this."""
        return _table(self.notice, self.to_frame().drop(columns=["link", "url"]))


class FoundEntry(EntryHit, frozen=True):
    rank: int
    feed_id: str
    feed_title: str
    score: float
    also_in: list[FeedRef]
    """The other feeds that have a copy of this article."""


class EntryResults(Struct, frozen=True):
    """As JSON this is the output of `entries --json`."""

    query: str
    hits: list[FoundEntry]
    total: int
    """The articles found, on all pages."""
    notice: str | None = None
    suggestion: str | None = None
    """The query with the nearest spellings that the index has."""

    def to_frame(self) -> pd.DataFrame:
        return _frame(self.hits, "rank id feed_id feed_title title score link date snippet")

    def _repr_html_(self) -> str:
        return _table(self.notice, self.to_frame().drop(columns=["feed_id", "link"]))


def _frame(hits: Sequence[Hit | FoundEntry], names: str) -> pd.DataFrame:
    columns = names.split()
    return pd.DataFrame([[getattr(hit, name) for name in columns] for hit in hits], columns=columns)


def _table(notice: str | None, frame: pd.DataFrame) -> str:
    return (f"<p>{escape(notice)}</p>" if notice else "") + frame.to_html(index=False)
