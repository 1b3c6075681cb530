"""Entries that were deleted for their age. Their digests stay, so that no later fetch brings them back."""

from collections import Counter
from collections.abc import Sequence, Set

from msgspec.structs import replace

from feedstill.corpus.identity import digest, marks_of
from feedstill.corpus.records import StoredEntry, StoredFeed
from feedstill.model.feed import Entry


def expire(feed: StoredFeed, before: int) -> StoredFeed:
    """Without the entries dated before then or, if they have no date, first seen before then."""

    def is_old(entry: StoredEntry) -> bool:
        time = entry.first_seen if entry.date is None else entry.date
        return time is not None and time < before

    digests = {each for entry in filter(is_old, feed.entries) for each in _digests(entry)}
    kept = tuple(entry for entry in feed.entries if not is_old(entry))
    return replace(feed, entries=kept, expired=tuple(sorted(digests.union(feed.expired))))


def have_expired(items: Sequence[Entry], expired: Set[str], *, by_address: bool) -> list[bool]:
    """For the items of one fetch. An address that several of them share identifies none."""
    digests = list(map(_digests, items))
    counts = Counter(address for address, _ in digests)
    return [
        words in expired or (by_address and address in expired and counts[address] == 1)
        for address, words in digests
    ]


def _digests(entry: Entry) -> tuple[str, str]:
    """Of where it is, and of what it says."""
    marks = marks_of(entry)
    address = (marks.guid, marks.link, marks.guid or (marks.title, marks.date or marks.file or marks.text))
    words = (marks.title, marks.text, marks.date or marks.file)
    return f"{digest(ascii(address)):016x}", f"{digest(ascii(words)):016x}"
