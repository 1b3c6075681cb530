"""What a request may ask for, and the addresses that ask for it."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Annotated, cast
from urllib.parse import urlencode

from fastapi import Form, Query
from pydantic import BaseModel, Field

from feedstill import live

MAX_HITS = 200
MAX_QUERY_LENGTH = 10_000
# A path on this server: browsers read both // and /\ as the start of another site's address.
LOCAL_ADDRESS = r"^/([a-z?#][!-~]*)?$"

Hits = Annotated[int, Field(ge=1, le=MAX_HITS)]
Hour = Annotated[int, Field(ge=0, le=23)]
PageNumber = Annotated[int, Field(ge=1, le=1_000_000)]
QueryText = Annotated[str, Field(max_length=MAX_QUERY_LENGTH)]
# The most that SQLite can hold.
RowNumber = Annotated[int, Field(ge=1, lt=2**63)]
Verdict = Annotated[bool | None, Form()]
Typed = Annotated[str, Form()]
ReturnAddress = Annotated[str, Form(pattern=LOCAL_ADDRESS)]


def address(path: str, **parameters: Hashable) -> str:
    """Empty parameters are left out."""
    query = "&".join([_encoded(name, value) for name, value in parameters.items() if value])
    return f"{path}?{query}" if query else path


@lru_cache(256, typed=True)
def _encoded(name: str, value: Hashable) -> str:
    """A page of results has the query in dozens of links."""
    return urlencode({name: value}, doseq=True)


class InAddress(BaseModel, frozen=True):
    """All that a page shows follows from its address."""

    def address(self, path: str, **changes: Hashable) -> str:
        return address(path, **self.model_dump(exclude_defaults=True) | changes)


class Topic(InAddress, frozen=True):
    """The part of a search that stays with the user from page to page."""

    q: QueryText = Field(default="", description='The topic. It may hold "a phrase", +word and -word')
    system: str = Field(
        default="", description="One of the systems that /api/info lists; the first by default"
    )
    without: tuple[str, ...] = Field(default=(), max_length=500, description="Expansion terms to strike out")
    folder: str = Field(default="", description="Only the subscriptions in this folder")

    def putting_back(self, word: str) -> str:
        return self.address("/", without=tuple(each for each in self.without if each != word))

    def onward(self, path: str, **parameters: Hashable) -> str:
        """The address of another page, which keeps the topic."""
        return address(
            path, **parameters, q=self.q, system=self.system, without=self.without, folder=self.folder
        )


class Search(Topic, frozen=True):
    hits: Hits = 10


class Likeness(Search, frozen=True):
    feed: str


class FeedView(Topic, frozen=True):
    id: str
    all: bool = Field(default=False, description="Every entry, and not only those on the topic")
    page: PageNumber = 1


class EntrySearch(Topic, frozen=True):
    since: str = Field(default="", description="The first day, as YYYY-MM-DD")
    until: str = Field(default="", description="The last day")
    feed: str = Field(default="", description="Only the feed with this id")
    newest: bool = Field(default=False, description="Newest first, and not best first")
    hits: Hits = 20
    page: PageNumber = 1


class WatchFields(BaseModel, frozen=True, str_strip_whitespace=True):
    name: str = Field(default="", description="By default it is made from the query")
    query: QueryText = ""
    examples: tuple[str, ...] = Field(default=(), description="Texts of entries that are on the topic")
    folder: str = Field(default="", description="Only the subscriptions in this folder")
    false_alarm: float | None = Field(default=None, description="The most off-topic entries to let through")
    threshold: float | None = Field(default=None, description="The least probability that alerts")
    dropped_terms: tuple[str, ...] = Field(default=(), description="The terms of the aspects not meant")

    def options(self) -> live.WatchOptions:
        """Those that were given."""
        given = self.model_dump(exclude={"name"}, exclude_unset=True, exclude_none=True)
        return cast("live.WatchOptions", given)


SearchInAddress = Annotated[Search, Query()]
