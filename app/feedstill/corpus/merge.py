"""Decides what a feed's new fetches change. Pure: another module carries the change out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import astuple, replace

from feedstill.corpus.expiry import have_expired
from feedstill.corpus.identity import (
    Register,
    address_of,
    combine,
    digest,
    distinct,
    document_key,
    essence_of,
)
from feedstill.corpus.outdated import LAST_RESORTS, may_be_misdated, were_left_out
from feedstill.corpus.records import StoredEntry, StoredFeed, entry_order
from feedstill.model.feed import Entry, Fetch
from feedstill.support.errors import InputError


@dataclass(frozen=True)
class Change:
    feed: StoredFeed
    """All of it, as it now is."""
    new_entries: int
    edited_entries: int
    is_gone: bool = False
    """It was only a name for its documents, and they have all moved to other feeds."""
    repeated_ids: tuple[str, ...] = ()
    """Of the documents that came several times, and differed."""


def merge(stored: StoredFeed | None, fetches: Sequence[Fetch], revision: int) -> Change | None:
    """Where times don't tell, the later fetch is the newer. Of a document, the later always is."""
    merging = _Merging(stored, fetches[0].feed_id, revision)
    feeds = [(merging.time_of(fetch), fetch) for fetch in fetches if not fetch.holds_documents]
    for time, fetch in sorted(feeds, key=lambda timed: timed[0] or 0):
        merging.add_feed(fetch, time)
    if len(feeds) < len(fetches):
        merging.add_documents([fetch for fetch in fetches if fetch.holds_documents])
    return merging.change(keep_files=len(feeds) < len(fetches))


class _Merging:
    def __init__(self, stored: StoredFeed | None, feed_id: str, revision: int) -> None:
        self._stored, self._revision = stored, revision
        self._feed = stored or StoredFeed(feed_id, revision)
        self._register = Register(self._feed.entries)
        self._ids = {entry.id for entry in self._feed.entries}
        self._expired = frozenset(self._feed.expired)
        self._withdrawn: set[str] = set()
        self._superseded: list[str] = []

    def time_of(self, fetch: Fetch) -> int | None:
        time = fetch.fetched
        if time is None:
            time = max(filter(None, (each.updated or each.published for each in fetch.entries)), default=None)
        known = self._feed.as_of
        if not _is_before(time, known):
            return time
        dates = (time, *(each.updated or each.published for each in fetch.entries))
        is_misdated = self._feed.outdated and any(may_be_misdated(known, date) for date in dates)
        return known if is_misdated or self._is_reread(fetch) else time

    def add_feed(self, fetch: Fetch, time: int | None) -> None:
        feed, register = self._feed, self._register
        items = distinct(fetch)
        numbers = register.find(items, LAST_RESORTS if feed.outdated else ())
        is_reread = self._is_reread(fetch)
        new = []
        for position, (item, number) in enumerate(zip(items, numbers, strict=True)):
            if number is None:
                new.append(position)
                continue
            old = register.entries[number]
            is_older = time == old.as_of and _is_before(item.updated, old.updated) and not is_reread
            if not (is_older or _is_before(time, old.as_of)):
                register.put(number, _edited(old, item, time, position))
        if new:
            self._add_new(items, new, time)
        if fetch.alias:
            self._feed = replace(feed, alias=fetch.alias)
        if not _is_before(time, feed.as_of):
            self._feed = replace(
                self._feed,
                title=fetch.title,
                description=fetch.description,
                link=fetch.link,
                url=fetch.url,
                categories=fetch.categories,
                authors=fetch.authors,
                as_of=time,
                files=(fetch.file,) if fetch.file else (),
                outdated=False,
            )

    def add_documents(self, fetches: Sequence[Fetch]) -> None:
        files = self._files_naming(fetches)
        register = self._register
        numbers = {entry.guid: number for number, entry in enumerate(register.entries)}
        items = [item for fetch in fetches for item in fetch.entries]
        latest = {item.guid: item for item in items}
        if len(latest) < len(items):
            self._superseded = [item.guid for item in items if item.contents != latest[item.guid].contents]
        for item in latest.values():
            time = item.updated or item.published
            if (number := numbers.get(item.guid)) is not None:
                register.put(number, _edited(register.entries[number], item, time, 0))
            elif not (self._expired and have_expired([item], self._expired, by_address=False)[0]):
                self._add(item, document_key(self._feed.id, item.guid), time, 0)
        self._withdrawn = {doc_id for fetch in fetches for doc_id in fetch.withdrawn}
        if self._feed.files != files or self._feed.outdated:
            self._feed = replace(self._feed, files=files, outdated=False)

    def change(self, *, keep_files: bool) -> Change | None:
        """`keep_files` is for documents, whose files tell them from their namesakes."""
        stored, feed, entries = self._stored, self._feed, self._register.entries
        before = stored.entries if stored else ()
        new = len(entries) - len(before)
        edits = [
            (old, entry)
            for old, entry in zip(before, entries, strict=False)
            if old is not entry and old != replace(entry, as_of=old.as_of)
        ]
        if self._withdrawn:
            entries = [entry for entry in entries if entry.guid not in self._withdrawn]
        if stored and not (edits or new) and len(entries) == len(before):
            # A feed that was only moved, or fetched again, is not worth writing anew.
            files = feed.files if keep_files else stored.files
            if replace(feed, as_of=stored.as_of, files=files) == stored:
                return None
        return Change(
            replace(feed, revision=self._revision, entries=tuple(sorted(entries, key=entry_order))),
            new,
            len(self._superseded) + sum(old.contents != entry.contents for old, entry in edits),
            is_gone=bool(self._withdrawn) and not (entries or feed.title or feed.url),
            repeated_ids=tuple(dict.fromkeys(self._superseded)),
        )

    def _is_reread(self, fetch: Fetch) -> bool:
        """What a file says now replaces what it said before, whatever the dates in it."""
        return self._stored is not None and fetch.file in self._stored.files

    def _add_new(self, items: Sequence[Entry], positions: list[int], time: int | None) -> None:
        if self._expired:
            gone = have_expired(items, self._expired, by_address=True)
            positions = [position for position in positions if not gone[position]]
        history: set[Entry] = set()
        if self._stored and self._feed.outdated:
            history.update(were_left_out(self._stored, [items[position] for position in positions], time))
        addresses = list(map(address_of, items))
        sharing, feed = Counter(addresses), digest(self._feed.id)
        for position in positions:
            item, address = items[position], addresses[position]
            key = combine(feed, digest(address[0]), digest(address[1]))
            if sharing[address] > 1 or address == ("", ""):
                key = combine(feed, digest(ascii(essence_of(item))))
            self._add(item, key, time, position, bool(history) and item in history)

    def _add(self, item: Entry, key: int, time: int | None, position: int, is_history: bool = False) -> None:
        while (id := f"{key:016x}") in self._ids:  # An entry that has been edited since had this address.
            key = combine(key)
        self._ids.add(id)
        entry = StoredEntry(
            *astuple(item),
            id=id,
            feed_id=self._feed.id,
            revision=self._revision,
            backlog=is_history or self._stored is None,
            first_seen=time,
            as_of=time,
            position=position,
        )
        self._register.put(len(self._register.entries), entry)

    def _files_naming(self, fetches: Sequence[Fetch]) -> tuple[str, ...]:
        """Refuses different documents that take one id from their files' names, in this build or before."""
        texts = {fetch.file: fetch.entries[0].contents for fetch in fetches if fetch.file}
        if not texts:
            return ()
        stored = self._feed
        earlier = {file: entry.contents for file in stored.files for entry in stored.entries[:1]}
        (first, text), *others = (earlier | texts).items()
        for file in (file for file, other in others if other != text):
            raise InputError(
                file,
                f"has the same id ({stored.id}) as {first}, but another text; give one of them another name"
                + (f", or drop the indexed one with `feedstill feeds remove {stored.id}`" if earlier else ""),
            )
        return tuple(texts)


def _edited(old: StoredEntry, item: Entry, time: int | None, position: int) -> StoredEntry:
    return StoredEntry(
        *astuple(item),
        id=old.id,
        feed_id=old.feed_id,
        revision=old.revision,
        backlog=old.backlog,
        first_seen=old.first_seen,
        as_of=time,
        position=position,
    )


def _is_before(time: int | None, other: int | None) -> bool:
    return time is not None and other is not None and time < other
