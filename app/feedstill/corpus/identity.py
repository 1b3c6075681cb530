"""What makes two items the same entry. Everything is compared by 64-bit digests; 0 stands for empty."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from feedstill.model.feed import Entry, Fetch

_ORIGIN = re.compile(r"(?:https?:)?//[^/?#]*(?=/.)", re.IGNORECASE)
_SCHEME = re.compile(r"https?://(?:www\.)?", re.IGNORECASE)


class Marks(Struct, frozen=True, gc=False):
    """All that is needed to recognise an entry without its text."""

    key: int
    guid: int
    link: int
    title: int
    text: int
    date: int | None


def digest(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) if text else 0


def marks_of(entry: Entry, key: int = 0) -> Marks:
    return Marks(key, *_address(entry), digest(entry.title), digest(entry.text), entry.date)


def identify(fetch: Fetch) -> list[Marks]:
    """Each item's key is its guid and link, and as much of its text as it takes to tell it apart."""
    feed = digest(fetch.feed_id)
    addresses = [_address(entry) for entry in fetch.entries]
    sharing = Counter(addresses)
    doubled = _doubled_titles(fetch.entries, addresses) if len(sharing) < len(addresses) else set()
    identified = []
    for entry, (guid, link) in zip(fetch.entries, addresses, strict=True):
        title, text = digest(entry.title), digest(entry.text)
        parts: tuple[int, ...] = (feed, guid, link)
        if sharing[guid, link] > 1 or not (guid or link):
            is_told_by_title = guid and title and (guid, link, entry.title) not in doubled
            parts += (title,) if is_told_by_title else (title, text)
        identified.append(Marks(combine(parts), guid, link, title, text, entry.date))
    return identified


def combine(digests: tuple[int, ...]) -> int:
    return xxh3_64_intdigest(b"%x " * len(digests) % digests)


def signatures(marks: Marks) -> list[tuple[int | str | None, ...]]:
    """Entries whose keys differ may still be one if they share a signature; `is_same` has the last word."""
    found: list[tuple[int | str | None, ...]] = [("text", marks.link, marks.title, marks.text)]
    if marks.title and marks.date is not None:
        found.append(("date", marks.link, marks.title, marks.date))
    if marks.guid:
        found.append(("guid", marks.guid))
    return found


def is_same(old: Marks, new: Marks, guid_is_unique: bool) -> bool:
    same_date = old.date is not None and old.date == new.date
    if (old.link, old.title) == (new.link, new.title):
        # The guid changed. A rerun of a podcast episode differs in its date, and is another entry.
        if old.text == new.text and (same_date or old.date is None or new.date is None):
            return True
        if new.title and same_date:
            return True
    # The link changed.
    return guid_is_unique and old.guid == new.guid and has_something_in_common(old, new)


def has_something_in_common(old: Marks, new: Marks) -> bool:
    pairs = ((old.title, new.title), (old.text, new.text), (old.date, new.date))
    return any(before and before == after for before, after in pairs)


def _doubled_titles(entries: Sequence[Entry], addresses: list[tuple[int, int]]) -> set[tuple[int, int, str]]:
    """Those that different texts have under one guid and link. Items that say when they were updated
    are left out, since Atom lets a feed list an entry's revisions.
    """
    pairs = zip(entries, addresses, strict=True)
    texts = {((*address, entry.title), entry.text) for entry, address in pairs if entry.updated is None}
    return {name for name, count in Counter(name for name, _ in texts).items() if count > 1}


def _address(entry: Entry) -> tuple[int, int]:
    """Blogs move to https and between absolute and relative guids without changing their entries."""
    guid, link = entry.guid.strip(), entry.link.strip()
    if found := _ORIGIN.match(guid) or _SCHEME.match(guid):
        guid = guid[found.end() :]
    if found := _SCHEME.match(link):
        link = link[found.end() :]
    return digest(guid), digest(link)
