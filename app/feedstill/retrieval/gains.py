"""What each leaf of a query adds to the feeds or entries in which it matches."""

import dataclasses
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from feedstill.index.counting import Counts, Scope
from feedstill.index.reader import Index
from feedstill.model.query import Field, Leaf, Term, Window, terms_of
from feedstill.model.system import Scoring
from feedstill.retrieval import similarity
from feedstill.support.arrays import Floats, Ints, ranges, starts_of
from feedstill.support.errors import FeedstillError

_COMMON_SHARE = 0.02
_MOST_KEPT_BYTES = 256 << 20
_BYTES_PER_LEAF = 600


class Gain(NamedTuple):
    places: Ints
    amounts: Floats
    probability: float
    """The leaf's, in the whole collection."""


@dataclasses.dataclass
class _Kept:
    gains: dict[tuple[Scoring, Leaf], Gain] = dataclasses.field(default_factory=dict)
    size: int = 0


def context(leaf: Leaf) -> Field | None:
    """The field whose lengths the leaf is measured against."""
    return leaf.field if leaf.own_statistics else None


class Gains:
    def __init__(self, index: Index, scope: Scope, scoring: Scoring) -> None:
        self._index, self._scope, self._scoring = index, scope, scoring

    def of(self, leaves: Iterable[Leaf]) -> dict[Leaf, Gain]:
        """Common terms cost the most, and feedback keeps bringing them up, so the scope keeps their gains."""
        kept, scoring = self._scope.keep("gains", _Kept), self._scoring
        known = {leaf: kept.gains.get((scoring, leaf)) for leaf in dict.fromkeys(leaves)}
        gains = {leaf: gain for leaf, gain in known.items() if gain}
        new = sorted((leaf for leaf in known if leaf not in gains), key=lambda leaf: isinstance(leaf, Window))
        for leaf, gain in zip(new, self._compute(new) if new else (), strict=True):
            gains[leaf] = gain
            size = gain.places.nbytes + gain.amounts.nbytes + _BYTES_PER_LEAF
            is_common = isinstance(leaf, Term) and len(gain.places) > _COMMON_SHARE * len(self._scope)
            if is_common and kept.size + size <= _MOST_KEPT_BYTES:
                kept.gains[scoring, leaf] = Gain(gain.places.copy(), gain.amounts.copy(), gain.probability)
                kept.size += size
        return gains

    def length_effect(self, field: Field | None) -> Floats:
        """For each member: its length cost under Dirichlet smoothing, or its relative length for BM25."""
        index, scope, scoring = self._index, self._scope, self._scoring

        def compute() -> Floats:
            lengths, total = index.counter.lengths(scope, field)
            if scoring.similarity.startswith("lucene"):
                lengths = similarity.lucene_lengths(lengths)
            if scoring.similarity.endswith("dirichlet"):
                return similarity.length_cost(lengths, scoring.mu)
            if scope.unit == "entry":
                raise FeedstillError("BM25 scores whole feeds; a system with [aggregation] needs `dirichlet`")
            if scoring.similarity == "lucene-bm25":
                return lengths * (index.counter.feeds_with_text / max(1, total))
            spans = index.catalog.feed_spans
            return spans[scope.members] * (len(spans) / max(1, int(spans.sum())))

        return scope.keep((field, scoring.similarity, scoring.mu), compute)

    def _compute(self, leaves: Sequence[Leaf]) -> list[Gain]:
        counter, scoring = self._index.counter, self._scoring
        counts = counter.count(leaves, self._scope)
        totals = np.array([counter.lengths(self._scope, context(leaf))[1] for leaf in leaves], np.int64)
        probabilities = counts.frequencies / np.maximum(totals, 1)
        if similarity.is_additive(scoring):
            amounts = self._additive(leaves, counts, totals)
        else:
            amounts = similarity.dirichlet(counts.starts, counts.counts, scoring.mu * probabilities)
        pieces = zip(pairwise(counts.starts.tolist()), probabilities.tolist(), strict=True)
        return [Gain(counts.places[a:b], amounts[a:b], probability) for (a, b), probability in pieces]

    def _additive(self, leaves: Sequence[Leaf], counts: Counts, totals: Ints) -> Floats:
        """Lucene scores a span as each of its terms would score with the span's count."""
        counter, scoring = self._index.counter, self._scoring
        words = [list(dict.fromkeys(terms_of(leaf))) for leaf in leaves]
        terms = counter.numbers([word for each in words for word in each])
        owners = np.repeat(np.arange(len(words)), [len(each) for each in words])
        sizes = np.diff(counts.starts)[owners]
        matches = ranges(counts.starts[owners], sizes)
        effects = np.empty(len(counts.counts))
        for leaf, (start, end) in zip(leaves, pairwise(counts.starts.tolist()), strict=True):
            effects[start:end] = self.length_effect(context(leaf))[counts.places[start:end]]
        times, effects = counts.counts[matches], effects[matches]
        if scoring.similarity == "lucene-dirichlet":
            frequencies = counts.frequencies[owners]
            if (in_span := np.array([isinstance(leaf, Window) for leaf in leaves], bool)[owners]).any():
                frequencies[in_span] = counter.frequencies[terms[in_span]]
            priors = scoring.mu * ((frequencies + 1) / (totals[owners] + 1))
            gains = similarity.lucene_dirichlet(
                similarity.dirichlet(starts_of(sizes), times, priors), effects
            )
        else:
            gains = np.repeat(self._idf(terms), sizes) * similarity.bm25_saturation(times, effects, scoring)
        return np.bincount(matches, gains, len(counts.counts)).astype(np.float64, copy=False)

    def _idf(self, terms: Ints) -> Floats:
        counter = self._index.counter
        if self._scoring.similarity == "lucene-bm25":
            return similarity.lucene_idf(counter.feed_frequencies[terms], counter.feeds_with_text)
        idf = similarity.robertson_idf(counter.feed_frequencies[terms], len(self._index))
        return (self._scoring.k1 + 1) * idf
