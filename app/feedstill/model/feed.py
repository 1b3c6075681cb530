"""Feeds and entries as they are read. Text is plain, without markup; times are Unix seconds in UTC."""

from msgspec import Struct


class Entry(Struct, frozen=True, gc=False, omit_defaults=True):
    guid: str = ""
    link: str = ""
    title: str = ""
    text: str = ""
    published: int | None = None
    updated: int | None = None

    @property
    def date(self) -> int | None:
        return self.updated if self.published is None else self.published

    @property
    def contents(self) -> str:
        """The text that is searched."""
        return f"{self.title}\n{self.text}" if self.title and self.text else self.title or self.text


class Fetch(Struct, frozen=True, gc=False, omit_defaults=True):
    """One feed as it stood at one moment.

    A plain document is a fetch with an empty title and one entry, whose guid is the document's id.
    """

    feed_id: str
    entries: tuple[Entry, ...] = ()
    title: str = ""
    description: str = ""
    link: str = ""
    """The site's address."""
    url: str = ""
    """The feed's own address, without credentials."""
    fetched: int | None = None
    """When it was downloaded or, failing that, when it says it was built."""


class Skipped(Struct, frozen=True):
    """An input that was left out, wholly or in part, while the others went on."""

    source: str
    reason: str

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"
