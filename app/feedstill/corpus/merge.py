"""Decides what a feed's new fetches change. Pure: another module carries the change out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import astuple, replace

from feedstill.corpus.identity import (
    Marks,
    combine,
    has_something_in_common,
    identify,
    is_same,
    marks_of,
    signatures,
)
from feedstill.corpus.records import StoredEntry, StoredFeed, entry_order
from feedstill.model.feed import Entry, Fetch

# Bounds the search among entries that look alike, so that thousands of them cost no more than others.
_LOOKALIKES = 50


class Version(Struct, gc=False):
    """The newest known state of an entry."""

    marks: Marks
    as_of: int | None
    updated: int | None
    first_seen: int | None
    revision: int
    position: int
    backlog: bool
    stored: Marks | None = None
    """What the index holds for it, if anything."""
    entry: Entry | None = None
    """Set when a fetch has brought its text."""


@dataclass(frozen=True)
class Change:
    line: StoredFeed
    new_entries: int
    edited_entries: int


def fetch_time(fetch: Fetch) -> int | None:
    if fetch.fetched is not None:
        return fetch.fetched
    return max(filter(None, (entry.updated or entry.published for entry in fetch.entries)), default=None)


def merge(header: StoredFeed | None, fetches: Sequence[Fetch], revision: int) -> Change | None:
    """`header` is the feed as the index holds it. Where times don't tell, the later fetch is newer."""
    entries = _Entries(map(_version, header.entries if header else ()), revision, backlog=header is None)
    timed = sorted(((fetch_time(f), f, identify(f)) for f in fetches), key=lambda each: each[0] or 0)
    for time, fetch, marks in timed:
        entries.add(fetch, marks, time)

    time, newest, _ = timed[-1]
    line = StoredFeed(
        newest.feed_id,
        revision,
        newest.title,
        newest.description,
        newest.link,
        newest.url,
        time,
        newest.categories,
        newest.authors,
    )
    if header is not None and _is_before(time, header.as_of):
        line = replace(header, revision=revision)
    changed = [
        (_store(v, v.entry, line.id), v) for v in entries.live.values() if v.entry and v.marks != v.stored
    ]
    if not changed and header is not None and _described(line) == _described(header):
        return None
    changed.sort(key=lambda pair: entry_order(pair[0]))
    replaced = [(version.stored, version.marks) for _, version in changed if version.stored]
    return Change(
        replace(
            line,
            entries=tuple(entry for entry, _ in changed),
            replaces=tuple(f"{old.key:016x}" for old, _ in replaced),
        ),
        new_entries=len(changed) - len(replaced),
        edited_entries=sum((old.title, old.text) != (new.title, new.text) for old, new in replaced),
    )


class _Entries:
    def __init__(self, stored: Iterable[Version], revision: int, backlog: bool) -> None:
        self.live = {version.marks.key: version for version in stored}
        self._revision, self._backlog = revision, backlog
        self._lookalikes: defaultdict[object, list[Version]] = defaultdict(list)
        self._unlisted = list(self.live.values())

    def add(self, fetch: Fetch, identified: list[Marks], time: int | None) -> None:
        identified = [self._set_apart(marks) for marks in identified] if self.live else identified
        present = {marks.key for marks in identified}
        # Items of one fetch are different entries, so only what the fetch lacks can have been renamed.
        renames_possible = bool(self.live) and not all(key in self.live for key in present)
        guids: Counter[int] = Counter()
        if renames_possible:
            guids.update(marks.guid for marks in identified)
            self._list_lookalikes()
        claimed: set[int] = set()
        for position, (entry, marks) in enumerate(zip(fetch.entries, identified, strict=True)):
            version = self.live.get(marks.key)
            if version is None and renames_possible:
                version = self._renamed(marks, guids[marks.guid] == 1, present, claimed)
            if version is None:
                version = Version(marks, time, None, time, self._revision, position, self._backlog)
            elif _is_before(time, version.as_of) or (
                time == version.as_of and _is_before(entry.updated, version.updated)
            ):
                claimed.add(version.marks.key)
                continue
            else:
                del self.live[version.marks.key]
            if version.entry is None or version.marks != marks:
                self._unlisted.append(version)
            version.marks, version.as_of, version.updated, version.entry = marks, time, entry.updated, entry
            self.live[marks.key] = version

    def _set_apart(self, marks: Marks) -> Marks:
        """A feed without guids may give the same link to one new item after another."""
        known = self.live.get(marks.key)
        if known is None or marks.guid or None in (marks.date, known.marks.date):
            return marks
        if has_something_in_common(known.marks, marks):
            return marks
        return replace(marks, key=combine((marks.key, marks.title, marks.text)))

    def _list_lookalikes(self) -> None:
        for version in self._unlisted:
            for signature in signatures(version.marks):
                if not any(version is listed for listed in self._lookalikes[signature][-_LOOKALIKES:]):
                    self._lookalikes[signature].append(version)
        self._unlisted.clear()

    def _renamed(self, marks: Marks, alone: bool, present: set[int], claimed: set[int]) -> Version | None:
        guid_is_unique = alone and len(self._lookalikes.get(("guid", marks.guid), ())) == 1
        for signature in signatures(marks):
            for version in self._lookalikes.get(signature, [])[-_LOOKALIKES:]:
                free = version.marks.key not in present and version.marks.key not in claimed
                if free and is_same(version.marks, marks, guid_is_unique):
                    return version
        return None


def _version(entry: StoredEntry) -> Version:
    marks = marks_of(entry, int(entry.id, 16))
    history = entry.first_seen, entry.revision, entry.position, entry.backlog
    return Version(marks, entry.as_of, entry.updated, *history, stored=marks)


def _is_before(time: int | None, other: int | None) -> bool:
    return time is not None and other is not None and time < other


def _described(feed: StoredFeed) -> tuple[str, ...]:
    return feed.title, feed.description, feed.link, feed.url


def _store(version: Version, entry: Entry, feed_id: str) -> StoredEntry:
    return StoredEntry(
        *astuple(entry),
        id=f"{version.marks.key:016x}",
        feed_id=feed_id,
        revision=version.revision,
        backlog=version.backlog,
        first_seen=version.first_seen,
        as_of=version.as_of,
        position=version.position,
    )
