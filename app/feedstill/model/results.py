"""What a search shows. As JSON these are the output of `search --json`."""

from html import escape
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    import pandas as pd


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
        import pandas as pd

        columns = ["rank", "id", "title", "score", "link", "url", "entry_count", "on_topic_count"]
        return pd.DataFrame([[getattr(hit, name) for name in columns] for hit in self.hits], columns=columns)

    def _repr_html_(self) -> str:
        """A notebook shows this."""
        notice = f"<p>{escape(self.notice)}</p>" if self.notice else ""
        return notice + self.to_frame().drop(columns=["link", "url"]).to_html(index=False)
