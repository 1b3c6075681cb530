"""A feed's profile: the terms that set it apart from the collection. Feeds with like profiles are peers."""

from functools import cached_property, lru_cache

import numpy as np

from feedstill.index.reader import Index
from feedstill.retrieval.function_words import content_words
from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.compiling import compiled

_TERMS = 200
_LEAST_SURPRISE = 2.0
# Weights are whole numbers, whose sums do not depend on the order in which an index numbers its terms.
_UNIT = 1 << 12
_CACHED_PROFILES = 100_000


class Profiles:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.of = lru_cache(_CACHED_PROFILES)(self._make)

    def similarities(self, feeds: Ints) -> Floats:
        """The cosine of each pair of profiles, with zeros on the diagonal."""
        terms, weights, owners = self._stack(feeds)
        order = np.argsort(terms.astype(np.int64) * len(feeds) + owners)
        products = _add_products(terms[order], weights[order], owners[order], len(feeds))
        cosines: Floats = (products + products.T).astype(np.float32) / _UNIT**2
        return cosines

    def shared_terms(self, feeds: Ints, importance: Floats) -> tuple[Ints, Floats]:
        """Weighs a term by the pairs of feeds that share it, so one feed's own names count for nothing."""
        terms, weights, owners = self._stack(feeds)
        distinct, places = np.unique(terms, return_inverse=True)
        votes = weights * importance[owners]
        if len(feeds) == 1:
            return distinct, np.bincount(places, votes)
        pairs = np.bincount(places, votes) ** 2 - np.bincount(places, votes**2)
        return distinct, np.sqrt(np.maximum(pairs, 0.0))

    def _stack(self, feeds: Ints) -> tuple[Ints, Ints, Ints]:
        terms, weights = zip(*map(self.of, feeds.tolist()), strict=True)
        owners = np.repeat(np.arange(len(feeds)), list(map(len, terms)))
        return np.concatenate(terms), np.concatenate(weights), owners

    @cached_property
    def _eligible(self) -> Bools:
        return content_words(self._index) & (self._index.counter.feed_frequencies > 1)

    def _make(self, feed: int) -> tuple[Ints, Ints]:
        terms, counts = self._count_contexts(feed)
        expected = self._index.counter.frequencies[terms] * (
            counts.sum() / max(1, self._index.manifest.tokens)
        )
        weights = np.log1p(counts) * np.log(counts / (_LEAST_SURPRISE * expected))
        # Strictly above the cut, since ties there would be broken by term numbers.
        cut = np.partition(weights, -_TERMS - 1)[-_TERMS - 1] if len(weights) > _TERMS else 0.0
        kept = weights > max(cut, 0.0)
        length = np.sqrt(np.sort(weights[kept] ** 2).sum())
        return terms[kept].astype(np.int32), np.rint(weights[kept] / length * _UNIT).astype(np.int32)

    def _count_contexts(self, feed: int) -> tuple[Ints, Ints]:
        """Counts a term once for each pair of neighbours, so that a footer on every entry counts once."""
        bits = 63 - len(self._eligible).bit_length()
        keys = _list_contexts(self._index.counter.feed_terms(feed), self._eligible, bits)
        keys.sort()
        return _count_distinct(keys, bits)


@compiled
def _list_contexts(words: Ints, eligible: Bools, bits: int) -> Ints:
    """For each occurrence of an eligible term: its number, above `bits` bits of a hash of its neighbours."""
    keys, kept = np.empty(len(words), np.int64), 0
    for at in range(1, len(words) - 1):
        context = np.int64(words[at - 1]) * 0x2545F4914F6CDD1D + words[at + 1]
        keys[kept] = (np.int64(words[at]) << bits) | (context & ((1 << bits) - 1))
        kept += eligible[words[at]]
    return keys[:kept]


@compiled
def _count_distinct(keys: Ints, bits: int) -> tuple[Ints, Ints]:
    """The terms of sorted keys, and how many different keys each has."""
    terms, counts = np.empty(len(keys), np.int64), np.zeros(len(keys), np.int64)
    place, last = -1, -1
    for key in keys:
        place += key >> bits != last >> bits
        terms[place] = key >> bits
        counts[place] += key != last
        last = key
    return terms[: place + 1], counts[: place + 1]


@compiled
def _add_products(terms: Ints, weights: Ints, owners: Ints, size: int) -> Ints:
    """The upper half of the matrix of dot products, from postings sorted by term and owner."""
    products = np.zeros((size, size), np.int32)
    for at in range(len(terms)):
        row, other = products[owners[at]], at + 1
        while other < len(terms) and terms[other] == terms[at]:
            row[owners[other]] += weights[at] * weights[other]
            other += 1
    return products
