"""Exact counts of terms and windows, in whole feeds or in single entries."""

import dataclasses
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from feedstill.index import matching
from feedstill.index.catalog import DESCRIPTION, ENTRY, TITLE, Catalog
from feedstill.index.matching import Matches
from feedstill.index.postings import MOST_POSITIONS, Postings
from feedstill.index.vocabulary import Vocabulary
from feedstill.model.query import Field, Leaf, Term, Window, terms_of
from feedstill.support.arrays import Floats, Ints

_END = ENTRY + 1
_FIELDS: dict[Field | None, tuple[int, int]] = {
    None: (TITLE, _END),
    "any": (TITLE, _END),
    "title": (TITLE, DESCRIPTION),
    "description": (DESCRIPTION, ENTRY),
    "header": (TITLE, ENTRY),
    "entry": (ENTRY, _END),
}
"""Each runs from one of the catalog's fields up to another."""
_FIELD_NUMBERS = {field: number for number, field in enumerate(_FIELDS)}
_FIELD_BOUNDS = {
    "feed": np.array(list(_FIELDS.values())),
    "entry": np.array([(ENTRY, max(high, ENTRY)) for _, high in _FIELDS.values()]),
}


@dataclass(frozen=True, eq=False)
class Scope:
    """The feeds, or the entries, that are being scored. Results refer to them by their place in `members`."""

    unit: Literal["feed", "entry"]
    members: Ints
    """Ascending."""
    size: int
    """How many feeds or extents the index has."""
    _derived: dict[Hashable, Any] = dataclasses.field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def places(self) -> Ints:
        """By feed or extent number; -1 for those left out."""
        places = np.full(self.size, -1, np.int32)
        places[self.members] = np.arange(len(self))
        return places

    def keep[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Something that depends on the members alone."""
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
    feeds: Ints
    """How many feeds of the collection have each leaf, or 0 for a window."""


class TermCounter:
    """Terms are numbered by the vocabulary; GAP stands for one that it lacks."""

    def __init__(self, catalog: Catalog, vocabulary: Vocabulary, postings: Postings) -> None:
        self._catalog, self._postings = catalog, postings
        self._positions = postings.position_starts, postings.positions
        self._lengths: dict[Field | None, tuple[Ints, int]] = {}
        self._thread = threading.local()
        self.numbers, self.text = vocabulary.numbers, vocabulary.term
        self.kinds, self.feed_frequencies = vocabulary.term_kinds, postings.term_feeds

    def scope(self, unit: Literal["feed", "entry"], members: Ints) -> Scope:
        starts = self._catalog.feed_starts if unit == "feed" else self._catalog.extent_starts
        return Scope(unit, np.array(members, np.int64), len(starts) - 1)

    @cached_property
    def all_feeds(self) -> Scope:
        return self.scope("feed", np.arange(len(self._catalog.feed_starts) - 1))

    @cached_property
    def frequencies(self) -> Ints:
        """By term number: its count in the whole collection."""
        return np.diff(self._postings.position_starts)

    @cached_property
    def feeds_with_text(self) -> int:
        return int(np.count_nonzero(self._feed_lengths(None)[0]))

    def positions(self, term: int) -> Ints:
        starts, positions = self._positions
        return positions[starts[term] : starts[term + 1]]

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
        numbers = self.numbers([term.text for term in terms])
        rows = [_FIELD_NUMBERS[term.field] for term in terms]
        fields = _FIELD_BOUNDS[scope.unit].take(np.array(rows, np.int64), axis=0)
        frequencies = self._frequencies(numbers, fields)
        matches = self._match(windows, scope)
        room = sum(min(len(texts), len(scope)) for texts, _ in matches)
        room += int(np.minimum(self.frequencies[numbers], len(scope)).sum()) + 1
        # Made here, since NumPy asks for huge pages and Numba does not.
        places, counts = np.empty(room, np.int32), np.empty(room)
        feeds, known = (
            (scope.members, scope.places) if scope.unit == "feed" else (scope.members[:0], places[:0])
        )
        postings = self._postings.posting_starts, self._postings.postings
        starts = matching.count_terms(
            self._positions, postings, numbers, fields, self._bounds(scope), feeds, known, places, counts
        ).tolist()
        totals = frequencies.tolist()
        for window, found in zip(windows, matches, strict=True):
            size, total = self._count_window(window, found, scope, places[starts[-1] :], counts[starts[-1] :])
            starts.append(starts[-1] + size)
            totals.append(total)
        having = np.zeros(len(leaves), np.int64)
        having[: len(terms)] = self.feed_frequencies[numbers]
        size = starts[-1]
        return Counts(np.array(starts), places[:size], counts[:size], np.array(totals, float), having)

    def _feed_lengths(self, field: Field | None) -> tuple[Ints, int]:
        if field not in self._lengths:
            lengths = self._catalog.feed_lengths[:, slice(*_FIELDS[field])].sum(axis=1)
            self._lengths[field] = lengths, int(lengths.sum())
        return self._lengths[field]

    def _frequencies(self, terms: Ints, fields: Ints) -> Ints:
        """Each term's count between its two fields, in the whole collection."""
        before = np.zeros((len(terms), _END + 1), np.int64)
        self._postings.header_frequencies[terms].cumsum(axis=1, out=before[:, DESCRIPTION:_END])
        before[:, _END] = self.frequencies[terms]
        rows = np.arange(len(terms))
        between: Ints = before[rows, fields[:, 1]] - before[rows, fields[:, 0]]
        return between

    def _bounds(self, scope: Scope) -> Ints:
        """A row for each field and one for the end, with the position at which it starts in each member."""

        def find() -> Ints:
            extents: Ints
            if scope.unit == "feed":
                extents = self._catalog.field_extents.take(scope.members, axis=1)
            else:
                extents = scope.members + np.array([[0], [0], [0], [1]])
            return self._catalog.extent_starts.take(extents)

        return scope.keep("bounds", find)

    def _match(self, windows: Sequence[Window], scope: Scope) -> list[Matches]:
        """A query asks for its windows again after feedback, so each thread keeps its last ones."""
        if not windows:
            return []
        shapes = [(each.kind, each.size, each.words, _crosses_entries(each, scope)) for each in windows]
        known = getattr(self._thread, "matches", {})
        self._thread.matches = matches = {
            shape: known.get(shape) or self._find(window, shape[-1])
            for shape, window in dict(zip(shapes, windows, strict=True)).items()
        }
        return [matches[shape] for shape in shapes]

    def _find(self, window: Window, in_feeds: bool) -> Matches:
        texts = (self._catalog.feed_positions if in_feeds else self._catalog.extent_starts).view()
        # One type for both, so that the loops are compiled once.
        texts.flags.writeable = False
        terms, size = self.numbers(terms_of(window)), min(window.size, MOST_POSITIONS)
        if window.kind in ("near", "around"):
            left, right = self.positions(terms[0]), self.positions(terms[-1])
            return matching.match_span(left, right, size, window.kind == "near", texts)
        if window.kind == "od":
            places = [place for place, word in enumerate(window.words) if word]
            steps = np.array(places) - np.array(places[:1] + places[:-1])
            found = matching.match_ordered(self._positions, self._postings.spread, terms, steps, size, texts)
        else:
            listed = terms.tolist()
            needed = {term: listed.count(term) for term in listed}
            found = matching.match_unordered(
                self._positions, np.array(list(needed)), np.array(list(needed.values())), size, texts
            )
        return found, np.ones(len(found))

    def _count_window(
        self, window: Window, matches: Matches, scope: Scope, places: Ints, counts: Floats
    ) -> tuple[int, float]:
        fields, owners = self._catalog.extent_fields, self._catalog.extent_feeds
        if _crosses_entries(window, scope):
            fields = fields[:0]
        if scope.unit == "entry" or not len(fields):
            owners = owners[:0]
        low, high = _FIELD_BOUNDS[scope.unit][_FIELD_NUMBERS[window.field]].tolist()
        return matching.count_matches(matches, fields, low, high, owners, scope.members, places, counts)


def _crosses_entries(window: Window, scope: Scope) -> bool:
    """As in Indri, a window without a field may reach from one entry of a feed into the next."""
    return window.field is None and scope.unit == "feed"
