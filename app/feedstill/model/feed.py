"""Feeds and entries as they are read. Text is plain, without markup; times are Unix seconds in UTC."""

from msgspec import Struct

BOUNDARY = "\x1e"
"""ASCII's record separator. To the default analyzer it takes a position, so no phrase runs across it."""


class Entry(Struct, frozen=True, gc=False, omit_defaults=True):
    guid: str = ""
    link: str = ""
    title: str = ""
    text: str = ""
    published: int | None = None
    updated: int | None = None
    enclosure: str = ""
    """The address of its audio or other file."""
    image_text: str = ""
    """The alt and title text of its images."""
    categories: tuple[str, ...] = ()
    """Tags and keywords too."""
    authors: tuple[str, ...] = ()

    @property
    def date(self) -> int | None:
        return self.updated if self.published is None else self.published

    @property
    def contents(self) -> str:
        """The text that is searched."""
        if self.image_text or self.categories or self.authors:
            return lines(self.title, apart(self.text, self.image_text, *self.categories, *self.authors))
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
    categories: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    is_group: bool = False
    """Its entries are documents that named it in their `feed` field. Their guids are their ids."""
    withdrawn: tuple[str, ...] = ()
    """Ids of documents that have left the group for another."""
    alias: str = ""
    """The id that it was read with, if an index has it under another."""
    file: str = ""
    """Its absolute path, if it is a whole file: a feed, or a document that has the file's name for an id."""

    @property
    def holds_documents(self) -> bool:
        entries = self.entries
        return self.is_group or (not self.title and len(entries) == 1 and entries[0].guid == self.feed_id)


class Skipped(Struct, frozen=True):
    """An input that was left out or misspelt, wholly or in part, while the others went on."""

    source: str
    reason: str

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"


def lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def apart(*texts: str) -> str:
    """For texts that are neighbours by accident, such as two categories."""
    return f"\n{BOUNDARY}\n".join(filter(None, texts))
