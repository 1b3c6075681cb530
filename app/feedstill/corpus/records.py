"""The JSONL record of the corpus, from which everything else in an index can be rebuilt."""

import msgspec

from feedstill.model.feed import Entry, apart


class StoredEntry(Entry, frozen=True, gc=False, omit_defaults=True, kw_only=True):
    id: str
    feed_id: str
    revision: int
    """The build that first saw the entry. Edits and rebuilds keep it."""
    backlog: bool = False
    """It came with the feed's first build, so it is history and not news."""
    first_seen: int | None = None
    as_of: int | None = None
    """The time of the fetch that this text comes from."""
    position: int = 0
    """Its place in the newest fetch that had it, which orders entries of one date."""


class StoredFeed(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line of the record."""

    id: str
    revision: int
    title: str = ""
    description: str = ""
    link: str = ""
    url: str = ""
    as_of: int | None = None
    categories: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """The file that its newest fetch was, or those that a document has its id from."""
    alias: str = ""
    """The id that it would get today, if format 1 gave it another."""
    outdated: bool = False
    """Format 1 stored it, and it has not been read since."""
    entries: tuple[StoredEntry, ...] = ()
    expired: tuple[str, ...] = ()
    """Digests of the entries that were deleted for their age."""

    @property
    def texts(self) -> list[str]:
        """What is searched: its title, what else it says of itself, and each entry."""
        about = apart(self.description, *self.categories, *self.authors)
        return [self.title, about, *[entry.contents for entry in self.entries]]


def entry_order(entry: StoredEntry) -> tuple[bool, int, int, str]:
    """Oldest first. The order in which entries arrived plays no part."""
    return entry.date is not None, entry.date or 0, entry.position, entry.id
