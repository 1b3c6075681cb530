"""Which known entry an item of a fetch is, if any.

The items of one fetch are different entries. Each is the known entry with which it shares its address or,
failing that, what it says; and a value that several items share identifies none of them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from feedstill.corpus.records import StoredEntry
from feedstill.model.feed import Entry, Fetch

_ORIGIN = re.compile(r"(?:https?:)?//[^/?#]*(?=/.)|https?://(?:www\.)?", re.IGNORECASE)
_SCHEME = re.compile(r"https?://(?:www\.)?", re.IGNORECASE)
_IS_HOME_PAGE = re.compile(r"[^/?#]*\.[^/?#]*/?").fullmatch
# Bounds the search among entries that look alike, so that thousands of them cost no more than others.
_LOOKALIKES = 50


class Marks(Struct, gc=False):
    """What an item or an entry is recognised by."""

    guid: str
    link: str
    title: str
    text: str
    date: int | None
    file: str
    """The name of its enclosure."""
    file_path: str
    """Its enclosure's address, without the host and the query."""
    position: int
    has_own_guid: bool
    """Its guid is more than its link again, so a different one is the publisher's word for a new item."""
    is_alone: bool = False
    """It is its fetch's only item, so nothing shows which of its values the next will share."""
    may_be_stock: bool = False
    """Its text may be what the feed says of every item: others have it too, or nothing shows otherwise."""
    is_stamped: bool = False
    """All items of its fetch have this date, which may just be the time of the download."""


class Rule(NamedTuple):
    """An item is a known entry if both have the same `key`, the item alone has it, and they `agree`."""

    key: Callable[[Marks], Hashable]
    """Empty where the rule does not apply."""
    agree: Callable[[Marks, Marks], object]
    """Takes the entry, then the item."""
    may_be_shared: bool = False
    """The first of several items with the key will do."""


def digest(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) if text else 0


def combine(*digests: int) -> int:
    return xxh3_64_intdigest(b"%x " * len(digests) % digests)


def document_key(feed_id: str, doc_id: str) -> int:
    """A document's id as an entry. Without its feed's digest, it tells which feeds hold the document."""
    return digest(feed_id) ^ combine(digest(doc_id))


def shown_id(entry: StoredEntry) -> str:
    """A document's own id, and for a feed's entry ours."""
    is_document = entry.guid == entry.feed_id or int(entry.id, 16) == document_key(entry.feed_id, entry.guid)
    return entry.guid if is_document else entry.id


def address_of(entry: Entry) -> tuple[str, str]:
    """Its guid and link. Blogs move to https, and between absolute and relative guids, and stay the same."""
    guid, link = entry.guid.strip(), "" if entry.link == entry.enclosure else entry.link.strip()
    if "//" in guid and (found := _ORIGIN.match(guid)):
        guid = guid[found.end() :]
    if link and (found := _SCHEME.match(link)):
        link = link[found.end() :]
    return guid, link


def essence_of(entry: Entry) -> Hashable:
    """Items that agree in all this are repeats."""
    return entry.guid, entry.link, entry.title, entry.text, entry.date, entry.enclosure


def marks_of(entry: Entry, position: int = 0) -> Marks:
    guid, link = address_of(entry)
    if not guid and _IS_HOME_PAGE(link):
        link = ""  # Any item may point there.
    path = entry.enclosure and _ORIGIN.sub("", _path(entry.enclosure), count=1)
    has_own_guid = bool(guid) and entry.guid != entry.link
    return Marks(
        guid, link, entry.title, entry.text, entry.date, path.rpartition("/")[2], path, position, has_own_guid
    )


def distinct(fetch: Fetch) -> Sequence[Entry]:
    """Its items without repeats. Atom lets a feed list an entry's revisions, of which the newest is kept."""
    items = fetch.entries
    if len({item.guid or item.link for item in items}) == len(items):
        return items
    links = {item.link for item in items}
    own_links = links - {"", fetch.link, fetch.link.rstrip("/"), f"{fetch.link}/"} if len(links) > 1 else ()
    kept: dict[Hashable, Entry] = {}
    for item in items:
        key = essence_of(item)
        if item.guid or item.link in own_links:
            is_revision = item.guid and item.updated is not None
            key = (*address_of(item), item.title, None if is_revision else item.text, item.enclosure)
        if key not in kept or (item.updated or 0) >= (kept[key].updated or 0):
            kept[key] = item
    return list(kept.values())


def dates_differ(old: Marks, new: Marks) -> bool:
    is_restamped = new.is_stamped and _path(old.link) == _path(new.link)
    return old.date != new.date and None not in (old.date, new.date) and not is_restamped


def guids_differ(old: Marks, new: Marks) -> bool:
    return old.has_own_guid and new.has_own_guid and old.guid != new.guid


def _files_differ(old: Marks, new: Marks) -> bool:
    """A counting service puts its own path in front. Other folders are a move only if the date has stayed."""
    if old.date is not None and old.date == new.date:
        return bool(old.file and new.file) and old.file != new.file
    return not (old.file_path.endswith(new.file_path) or new.file_path.endswith(old.file_path))


def _say_much_the_same(old: Marks, new: Marks) -> bool:
    before, after = set(old.text.split()), set(new.text.split())
    return 2 * len(before & after) > max(len(before), len(after))


def _in_common(old: Marks, new: Marks) -> int:
    pairs = ((old.title, new.title), (old.text, new.text), (old.date, new.date))
    return sum(bool(before) and before == after for before, after in pairs)


def _is_edit(old: Marks, new: Marks) -> bool:
    """A feed without guids may give the same link to one new item after another."""
    if new.guid or not dates_differ(old, new):
        return True
    is_next_issue = new.is_alone and (old.title, old.text) == (new.title, new.text)
    return _in_common(old, new) > 0 and not is_next_issue and not _files_differ(old, new)


def _is_renamed(old: Marks, new: Marks) -> bool:
    """A rerun of a podcast's episode differs in its date, and is another entry."""
    is_declared_new = guids_differ(old, new) and old.link != new.link
    return not (is_declared_new or dates_differ(old, new) or _files_differ(old, new))


def _is_corrected(old: Marks, new: Marks) -> bool:
    """Two posts of one day may have one title."""
    return _is_renamed(old, new) and _say_much_the_same(old, new)


def _is_retitled(old: Marks, new: Marks) -> bool:
    """Two posts of one day may have one text, such as "Read more"."""
    is_telling = new.text.count(" ") > 2 and not new.may_be_stock
    return is_telling and _is_renamed(old, new) and not guids_differ(old, new)


RULES = (
    # The same address.
    Rule(lambda m: (m.guid or m.link) and (m.guid, m.link), _is_edit),
    Rule(lambda m: m.guid and m.title and (m.guid, m.link, m.title), _is_edit),
    Rule(lambda m: m.link and m.text and (m.guid, m.link, m.text), _is_edit),
    # A new link, or a new guid.
    Rule(lambda m: m.guid, _in_common),
    Rule(lambda m: m.link, lambda old, new: _in_common(old, new) > 1 and not dates_differ(old, new)),
    # Both are new, or missing. Then two of its title, its text and its date must have stayed.
    Rule(
        lambda m: (m.date or m.file) and (m.title, m.text, m.date, m.file),
        lambda old, new: not _files_differ(old, new),
    ),
    Rule(lambda m: m.date and m.title and (m.title, m.date, _path(m.link)), _is_renamed),
    Rule(lambda m: m.date and m.title and (m.title, m.date), _is_corrected),
    Rule(lambda m: m.date and m.text and (m.text, m.date), _is_retitled),
    Rule(lambda m: (m.title or m.text) and (m.title, m.text), _is_renamed),
)


class Register:
    """A feed's entries, in which items are looked up. Tables are made only when a search needs them."""

    def __init__(self, entries: Iterable[StoredEntry]) -> None:
        self.entries = list(entries)
        self._by_essence: dict[Hashable, int] = {}
        self._by_clue: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._without_essence = list(range(len(self.entries)))
        self._without_clues = list(self._without_essence)

    def put(self, number: int, entry: StoredEntry) -> None:
        """Replaces an entry or, given the next number, adds one."""
        if number == len(self.entries):
            self.entries.append(entry)
        else:
            before, self.entries[number] = essence_of(self.entries[number]), entry
            if before == essence_of(entry):
                return
            self._by_essence.pop(before, None)
        self._without_essence.append(number)
        self._without_clues.append(number)

    def find(self, items: Sequence[Entry], last_resorts: Sequence[Rule] = ()) -> list[int | None]:
        """The number of the entry that each of one fetch's `distinct` items is."""
        if not self.entries:
            return [None] * len(items)
        self._by_essence.update(
            (essence_of(self.entries[number]), number) for number in self._without_essence
        )
        self._without_essence.clear()
        found = [self._by_essence.get(essence_of(item)) for item in items]
        taken = set(found)
        if None not in taken or len(taken) > len(self.entries):
            return found
        sought = [item for item, number in zip(items, found, strict=True) if number is None]
        numbers = range(len(self.entries)) if last_resorts else self._lookalikes(sought)
        if not taken.issuperset(numbers):
            known = {n: marks_of(self.entries[n], self.entries[n].position) for n in numbers}
            marks = _marks_in_fetch(items)
            for rule in (*RULES, *last_resorts):
                if None in found:
                    _apply(rule, known, marks, found)
        return found

    def _lookalikes(self, items: Iterable[Entry]) -> list[int]:
        for number in self._without_clues:
            for clue in _clues(self.entries[number]):
                self._by_clue[clue].append(number)
        self._without_clues.clear()
        clues = {clue for item in items for clue in _clues(item)}
        return sorted({number for clue in clues for number in self._by_clue.get(clue, [])[-_LOOKALIKES:]})


def _apply(rule: Rule, known: dict[int, Marks], items: list[Marks], found: list[int | None]) -> None:
    sharing = defaultdict(list)
    for number, marks in known.items():
        if key := rule.key(marks):
            sharing[key].append(number)
    keys = list(map(rule.key, items))
    counts, taken = Counter(keys), set(found)
    for place, key in enumerate(keys):
        if found[place] is not None or not key or (counts[key] > 1 and not rule.may_be_shared):
            continue
        numbers = sharing.get(key, [])[-_LOOKALIKES:]
        # Entries with one key identify nothing either, unless they are copies of one another.
        if len({(known[number].title, known[number].text, known[number].date) for number in numbers}) == 1:
            free = (n for n in reversed(numbers) if n not in taken and rule.agree(known[n], items[place]))
            found[place] = next(free, None)
            taken.add(found[place])


def _marks_in_fetch(items: Sequence[Entry]) -> list[Marks]:
    found = [marks_of(item, position) for position, item in enumerate(items)]
    has_one_date = len({marks.date for marks in found}) == 1
    texts = Counter(marks.text for marks in found)
    for marks in found:
        marks.may_be_stock = texts[marks.text] > 1 or (len(found) == 1 and not marks.guid)
        marks.is_alone, marks.is_stamped = len(found) == 1, has_one_date and len(found) > 1
    return found


def _clues(entry: Entry) -> Iterable[Hashable]:
    """What every rule needs at least one of to be the same."""
    return filter(None, (*address_of(entry), entry.title or entry.text, entry.date, _path(entry.enclosure)))


def _path(address: str) -> str:
    return address and address.partition("#")[0].partition("?")[0]
