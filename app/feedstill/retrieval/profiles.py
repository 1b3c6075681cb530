"""What a query asks of the feeds' profiles."""

import threading
from functools import cached_property

import numpy as np

from feedstill.index.catalog import ENTRY
from feedstill.index.profiles import content_words, term_rates
from feedstill.index.reader import Index
from feedstill.index.term_vectors import UNIT, Texts, make_profiles, products_with_mixture
from feedstill.support.arrays import Bools, Floats, Ints, ranges

_ENTRIES_TO_BE_TRUSTED = 5
_LEAST_CROWDING = 0.01
_SHARES = 1 << 16


def texts_of(index: Index) -> Texts:
    return index.postings.tokens, index.catalog.extent_starts


class Profiles:
    def __init__(self, index: Index) -> None:
        self._index, self._stored, self._thread = index, index.profiles, threading.local()

    def of(self, feeds: Ints) -> tuple[Ints, Floats, Ints]:
        """The terms and weights of the feeds' profiles, and for each the place of its feed."""
        firsts = self._stored.profile_starts[feeds]
        sizes = self._stored.profile_starts[feeds + 1] - firsts
        places = ranges(firsts, sizes)
        return _listed(sizes, self._stored.profile_terms[places], self._stored.profile_weights[places])

    def of_passages(self, extents: Ints, cuts: Ints) -> tuple[Ints, Floats, Ints]:
        """The same for groups of texts, each taken as a feed."""
        return _listed(*make_profiles(texts_of(self._index), extents, cuts, *self._term_rates))

    def likeness(self, feeds: Ints, weights: Floats) -> Floats:
        """For each of the feeds, the weighted mean of its cosines with them all, taking its own as 0."""
        if not hasattr(self._thread, "mixture"):
            self._thread.mixture = np.zeros(len(self._index.vocabulary), np.int32)
        rows = self._stored.profile_starts, self._stored.profile_terms, self._stored.profile_weights
        shares = (weights / (weights.sum() or 1.0) * _SHARES).astype(np.int32)
        return products_with_mixture(rows, feeds, shares, self._thread.mixture) / (_SHARES * UNIT**2)

    def neighbours(self, feeds: Ints, count: int) -> tuple[Ints, Floats]:
        """A row for each feed: its nearest feeds in the whole collection, and their cosines."""
        stored = self._stored
        return stored.neighbours[feeds, :count], stored.neighbour_products[feeds, :count] / UNIT**2

    @cached_property
    def crowding(self) -> Floats:
        """By feed: the mean cosine of its nearest. To be like a feed that is like many others means less."""
        means: Floats = self._stored.neighbour_products.mean(axis=1) / UNIT**2
        return means + _LEAST_CROWDING

    @cached_property
    def trust(self) -> Floats:
        """By feed: below 1 where it has too few entries to show what it is about, and others have more."""
        entries = np.clip(np.diff(self._index.catalog.feed_starts) - ENTRY, 1, _ENTRIES_TO_BE_TRUSTED)
        trust: Floats = entries / entries.max(initial=1)
        return trust

    @cached_property
    def content_words(self) -> Bools:
        return content_words(self._index.vocabulary, self._index.analyzer)

    @cached_property
    def _term_rates(self) -> tuple[Bools, Floats]:
        return term_rates(self.content_words, self._index.postings, self._index.catalog)


def _listed(sizes: Ints, terms: Ints, weights: Ints) -> tuple[Ints, Floats, Ints]:
    return terms, weights / UNIT, np.repeat(np.arange(len(sizes)), sizes)
