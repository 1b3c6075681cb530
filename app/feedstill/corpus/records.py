"""The JSONL record of the corpus, from which everything else in an index can be rebuilt."""

from collections.abc import Iterable

import msgspec

from feedstill.model.feed import Entry, lines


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
    """One line of feeds.jsonl. A feed that has grown has a further line with what changed."""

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
    outdated: bool = False
    """Format 1 stored it, and it has not been read since."""
    replaces: tuple[str, ...] = ()
    """Ids of the entries on earlier lines that no longer count."""
    entries: tuple[StoredEntry, ...] = ()
    expired: tuple[str, ...] = ()
    """Digests of the entries that were deleted for their age."""

    @property
    def texts(self) -> list[str]:
        """What is searched: its title, what else it says of itself, and each entry."""
        about = lines(self.description, *self.categories, *self.authors)
        return [self.title, about, *[entry.contents for entry in self.entries]]


_encode = msgspec.json.Encoder().encode
decode_feed = msgspec.json.Decoder(StoredFeed).decode
decode_entry = msgspec.json.Decoder(StoredEntry).decode


def encode_feed(feed: StoredFeed) -> tuple[bytes, list[int]]:
    """The feed's line, and the sizes of its header and entries, so that each can be read alone.

    The header starts the line, and `ENTRIES_KEY` or a comma stands before each entry.
    """
    header = _encode(msgspec.structs.replace(feed, entries=()))[:-1]
    entries = [_encode(entry) for entry in feed.entries]
    contents = _encode("\n".join(filter(None, feed.texts)))
    line = b"".join((header, ENTRIES_KEY, b",".join(entries), b'],"contents":', contents, b"}\n"))
    return line, [len(header), *map(len, entries)]


ENTRIES_KEY = b',"entries":['


def decode_header(data: bytes) -> StoredFeed:
    return decode_feed(data + b"}")


def entry_order(entry: StoredEntry) -> tuple[bool, int, int, str]:
    """Oldest first. The order in which entries arrived plays no part."""
    return entry.date is not None, entry.date or 0, entry.position, entry.id


def replay(history: Iterable[StoredFeed]) -> StoredFeed:
    """The feed that its lines add up to."""
    entries: dict[str, StoredEntry] = {}
    for line in sorted(history, key=lambda line: line.revision):
        for id in line.replaces:
            entries.pop(id, None)
        entries.update((entry.id, entry) for entry in line.entries)
    return msgspec.structs.replace(
        line, replaces=(), entries=tuple(sorted(entries.values(), key=entry_order))
    )
