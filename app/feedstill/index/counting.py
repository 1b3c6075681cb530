"""Exact counts of terms and windows, in whole feeds or in single entries."""

import dataclasses
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from feedstill.index.analysis import GAP
from feedstill.index.catalog import Catalog
from feedstill.index.postings import (
    count_in_entries,
    count_in_feeds,
    list_positions,
    list_terms,
    mark_rows,
    total_size,
)
from feedstill.index.segment import DESCRIPTION, ENTRY, TITLE, Segment, hash_terms
from feedstill.index.windows import TEXT_SHIFT, match_window
from feedstill.model.query import Field, Leaf, Term, Window, Words, terms_of
from feedstill.support.arrays import Floats, Ints

_EVERYTHING = [TITLE, DESCRIPTION, ENTRY]
_COLUMNS: dict[Field | None, list[int]] = {
    None: _EVERYTHING,
    "any": _EVERYTHING,
    "title": [TITLE],
    "description": [DESCRIPTION],
    "header": [TITLE, DESCRIPTION],
    "entry": [ENTRY],
}
_MASKS = {field: sum(1 << column for column in columns) for field, columns in _COLUMNS.items()}


@dataclass(frozen=True, eq=False)
class Scope:
    """The feeds, or the entries, that are being scored. Results refer to them by their place in `members`."""

    unit: Literal["feed", "entry"]
    members: Ints
    places: Ints
    """By feed or extent number; -1 for those left out."""
    _derived: dict[Hashable, Any] = dataclasses.field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.members)

    def keep[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Something that depends on the members alone. The widest scopes serve every query."""
        if key not in self._derived:
            self._derived[key] = make()
        return cast(T, self._derived[key])


@dataclass(frozen=True)
class Counts:
    """Leaf `i` matches the members `places[starts[i]:starts[i + 1]]`, each `counts` times."""

    starts: Ints
    places: Ints
    counts: Floats
    frequencies: Floats
    """Each leaf's count in the whole collection, whatever the scope."""


class _Shape(NamedTuple):
    """What decides where a window matches. The dependence model asks for one shape in several fields."""

    kind: str
    size: int
    words: Words
    in_feeds: bool
    """As in Indri, a window without a field may reach from one entry into the next."""


class TermCounter:
    """Terms are numbered through the index; GAP stands for one that it lacks."""

    def __init__(self, base: Segment, recent: Segment, catalog: Catalog) -> None:
        self._segments, self._catalog = (base, recent), catalog
        lines, rows = len(base.feed_id_starts) - 1, len(base.rows)
        self._postings = tuple(
            (each.posting_starts, each.posting_slots, each.posting_counts, catalog.line_feeds[first:])
            for each, first in ((base, 0), (recent, lines))
        )
        self._occurrences = tuple(
            (
                each.occurrence_starts,
                each.occurrence_rows,
                each.occurrence_offsets,
                catalog.row_extents[first:],
            )
            for each, first in ((base, 0), (recent, rows))
        )
        self._lengths: dict[Field | None, tuple[Ints, int]] = {}
        self._thread = threading.local()

    def scope(self, unit: Literal["feed", "entry"], members: Ints) -> Scope:
        count = len(self._catalog.feed_lengths if unit == "feed" else self._catalog.extent_rows)
        places = np.full(count + 1, -1, np.int32)
        places[members] = np.arange(len(members))
        return Scope(unit, members, places)

    @cached_property
    def all_feeds(self) -> Scope:
        return self.scope("feed", np.arange(len(self._catalog.feed_lengths)))

    def lengths(self, scope: Scope, field: Field | None = None) -> tuple[Ints, int]:
        """The members' lengths in a field, and the field's length in the whole collection."""
        lengths, total = self._feed_lengths("entry" if scope.unit == "entry" else field)
        if scope.unit == "entry":
            lengths = self._catalog.extent_lengths
        return scope.keep(("lengths", field), lambda: lengths[scope.members]), total

    def count(self, leaves: Sequence[Leaf], scope: Scope) -> Counts:
        """`leaves` must list the terms before the windows."""
        terms = [leaf for leaf in leaves if isinstance(leaf, Term)]
        windows = [leaf for leaf in leaves[len(terms) :] if isinstance(leaf, Window)]
        if len(terms) + len(windows) < len(leaves):
            raise ValueError("terms must come before windows")
        own = self._own_numbers([term.text for term in terms])
        masks = np.array([_mask(term, scope) for term in terms], np.int64)
        found = self._count_windows(windows, scope) if windows else []
        lists = self._postings if scope.unit == "feed" else self._occurrences
        size = total_size(lists, own, len(scope)) + sum(len(places) for places, _, _ in found)
        # Made here, since NumPy asks for huge pages and Numba does not.
        places, counts = np.empty(size, np.int32), np.empty(size)
        if scope.unit == "feed":
            starts = count_in_feeds(lists, own, masks, scope.places, len(scope), places, counts)
        else:
            starts = count_in_entries(lists, np.where(masks, own, GAP), scope.places, places, counts)
        by_field = self._segments[0].term_frequencies[own[0]] + self._segments[1].term_frequencies[own[1]]
        frequencies = (by_field * (masks[:, None] >> np.arange(3) & 1)).sum(axis=1).tolist()
        ends = starts.tolist()
        for window_places, window_counts, frequency in found:
            room = slice(ends[-1], ends[-1] + len(window_places))
            places[room], counts[room] = window_places, window_counts
            ends.append(room.stop)
            frequencies.append(frequency)
        return Counts(np.array(ends), places[: ends[-1]], counts[: ends[-1]], np.array(frequencies, float))

    def numbers(self, terms: Sequence[str]) -> Ints:
        base, recent = self._own_numbers(terms)
        numbers: Ints = np.where(base == GAP, self._catalog.recent_terms[recent], base)
        return numbers

    def text(self, number: int) -> str:
        base, recent = self._segments
        return (
            base.term(number) if number < len(base.term_kinds) else recent.term(number - len(base.term_kinds))
        )

    @cached_property
    def kinds(self) -> Ints:
        """By term number: the flags WORDLIKE and PLAIN."""
        return np.concatenate([each.term_kinds for each in self._segments])

    @cached_property
    def frequencies(self) -> Ints:
        """By term number: its count in the whole collection."""
        base, recent = (each.term_frequencies @ np.ones(3, np.int64) for each in self._segments)
        totals: Ints = np.concatenate([base, np.zeros_like(recent)])
        totals[self._catalog.recent_terms] += recent
        return totals

    @cached_property
    def feeds_with_text(self) -> int:
        return int(np.count_nonzero(self._feed_lengths(None)[0]))

    @property
    def feed_frequencies(self) -> Ints:
        """By term number: how many feeds have it."""
        return self._catalog.term_feeds

    def feed_terms(self, feed: int) -> Ints:
        """The numbers of a feed's terms, in order, with a GAP before and after each text."""
        (base, recent), catalog = self._segments, self._catalog
        rows = catalog.extent_rows[catalog.feed_starts[feed] : catalog.feed_starts[feed + 1]]
        return list_terms(base.tokens, recent.tokens, catalog.recent_terms, catalog.row_token_starts, rows)

    def _feed_lengths(self, field: Field | None) -> tuple[Ints, int]:
        if field not in self._lengths:
            lengths = self._catalog.feed_lengths[:, _COLUMNS[field]].sum(axis=1)
            self._lengths[field] = lengths, int(lengths.sum())
        return self._lengths[field]

    def _own_numbers(self, terms: Sequence[str]) -> Ints:
        hashes = hash_terms(terms)
        return np.array([each.find(hashes) for each in self._segments])

    def _positions(self, windows: Sequence[Window], in_feeds: bool) -> dict[str, Ints]:
        """Where the windows' words stand. Most texts have just one of them, and can be left out."""
        catalog, lists = self._catalog, self._occurrences
        words = list(dict.fromkeys(word for window in windows for word in terms_of(window)))
        own = self._own_numbers(words)
        row_marks = np.zeros(len(catalog.row_extents), np.uint8)
        marks = (row_marks, row_marks[len(self._segments[0].rows) :])
        if not in_feeds:
            alone = {terms[0] for terms in map(terms_of, windows) if len(set(terms)) == 1}
            mark_rows(lists, self._own_numbers([*words, *alone]), marks)
        found = np.empty(total_size(lists, own, 1 << 62), np.int64)
        starts = list_positions(
            lists, own, marks, catalog.extent_feeds, catalog.extent_positions, in_feeds, found
        )
        positions = np.split(found[: starts[-1]], starts[1:-1])
        for word in np.flatnonzero(own[1] != GAP):
            # A merge sort, which finds the sorted runs.
            positions[word].sort(kind="stable")
        return dict(zip(words, positions, strict=True))

    def _match(self, shapes: dict[_Shape, Window]) -> dict[_Shape, tuple[Ints, Floats]]:
        """A query asks for the same windows again after feedback, so each thread keeps its last ones."""
        known = getattr(self._thread, "last_matches", {})
        matches = {shape: known[shape] for shape in shapes if shape in known}
        for in_feeds in (False, True):
            new = {s: window for s, window in shapes.items() if s.in_feeds == in_feeds and s not in matches}
            if new:
                positions = self._positions(list(new.values()), in_feeds)
                matches |= {shape: match_window(window, positions) for shape, window in new.items()}
        self._thread.last_matches = matches
        return matches

    def _count_windows(self, windows: Sequence[Window], scope: Scope) -> list[tuple[Ints, Floats, float]]:
        shapes = [_Shape(w.kind, w.size, w.words, w.field is None and scope.unit == "feed") for w in windows]
        matches = self._match(dict(zip(shapes, windows, strict=True)))
        found = []
        for window, shape in zip(windows, shapes, strict=True):
            starts, counts = matches[shape]
            owners = starts >> TEXT_SHIFT
            if not shape.in_feeds:
                inside = _mask(window, scope) >> self._catalog.extent_fields[owners] & 1 == 1
                owners, counts = owners[inside], counts[inside]
                if scope.unit == "feed":
                    owners = self._catalog.extent_feeds[owners]
            places = scope.places[owners]
            found.append((*_sum_runs(places[places >= 0], counts[places >= 0]), float(counts.sum())))
        return found


def _mask(leaf: Leaf, scope: Scope) -> int:
    return _MASKS[leaf.field] & (_MASKS["entry"] if scope.unit == "entry" else _MASKS[None])


def _sum_runs(places: Ints, counts: Floats) -> tuple[Ints, Floats]:
    if not len(places):
        return places, counts
    firsts = np.flatnonzero(np.concatenate([[True], places[1:] != places[:-1]]))
    return places[firsts], np.add.reduceat(counts, firsts)
