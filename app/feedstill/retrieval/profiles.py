"""A feed's profile: the terms that set it apart from the collection. Feeds with like profiles are peers."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from feedstill.index.catalog import ENTRY
from feedstill.index.reader import Index
from feedstill.retrieval.function_words import content_words
from feedstill.retrieval.term_vectors import UNIT, Texts, compare_profiles, fill_profiles
from feedstill.support.arrays import Bools, Floats, Ints, ranges, starts_of

_TERMS = 300
_ENTRIES_TO_BE_TRUSTED = 5


def texts_of(index: Index) -> Texts:
    return index.postings.tokens, index.catalog.extent_starts


class _Rows(NamedTuple):
    terms: Ints
    weights: Ints
    sizes: Ints
    """-1 for a profile that is yet to be made."""

    @classmethod
    def empty(cls, count: int) -> _Rows:
        shape = count, _TERMS
        return cls(np.empty(shape, np.int32), np.empty(shape, np.int16), np.full(count, -1, np.int32))

    def listed(self, rows: Ints) -> tuple[Ints, Floats, Ints]:
        sizes = self.sizes[rows]
        filled, owners = np.arange(_TERMS) < sizes[:, None], np.repeat(np.arange(len(rows)), sizes)
        return self.terms[rows][filled], self.weights[rows][filled] / UNIT, owners


class Profiles:
    """Each is made when it is first needed, so that updating an index costs nothing more."""

    def __init__(self, index: Index) -> None:
        self._index, self._made = index, _Rows.empty(len(index))

    def of(self, feeds: Ints) -> tuple[Ints, Floats, Ints]:
        """The terms and weights of the feeds' profiles, and for each the place of its feed."""
        self._make(feeds)
        return self._made.listed(feeds)

    def of_passages(self, extents: Ints, cuts: Ints) -> tuple[Ints, Floats, Ints]:
        """The same for groups of texts, each taken as a feed."""
        made, rows = _Rows.empty(len(cuts) - 1), np.arange(len(cuts) - 1)
        self._fill(extents, cuts, rows, made)
        return made.listed(rows)

    def compare(self, feeds: Ints, neighbours: int) -> tuple[Floats, Ints]:
        """The cosine of each pair of profiles, but 0 for a feed with itself; and the nearest to each."""
        self._make(feeds)
        products, nearest = compare_profiles(tuple(self._made), feeds, neighbours)
        return np.divide(products, UNIT**2, dtype=np.float32), nearest

    @cached_property
    def trust(self) -> Floats:
        """By feed: below 1 where it has too few entries to show what it is about, and others have more."""
        entries = np.clip(np.diff(self._index.catalog.feed_starts) - ENTRY, 1, _ENTRIES_TO_BE_TRUSTED)
        trust: Floats = entries / entries.max(initial=1)
        return trust

    @cached_property
    def _terms_in_collection(self) -> tuple[Bools, Floats]:
        counter = self._index.counter
        probabilities = np.divide(counter.frequencies, max(1, self._index.manifest.tokens), dtype=np.float32)
        return content_words(self._index) & (counter.feed_frequencies > 1), probabilities

    def _make(self, feeds: Ints) -> None:
        """Two threads may make one profile at once, but they write the same."""
        if len(new := feeds[self._made.sizes[feeds] < 0]):
            firsts = self._index.catalog.feed_starts
            sizes = firsts[new + 1] - firsts[new]
            self._fill(ranges(firsts[new], sizes), starts_of(sizes), new, self._made)

    def _fill(self, extents: Ints, cuts: Ints, rows: Ints, made: _Rows) -> None:
        fill_profiles(texts_of(self._index), extents, cuts, rows, *self._terms_in_collection, tuple(made))
