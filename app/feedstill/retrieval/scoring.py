"""Scores query trees exactly, for every member of a scope at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Combine, Field, Leaf, Query, Term, Weighted, Window, leaves, terms_of
from feedstill.model.system import Scoring
from feedstill.retrieval import similarity
from feedstill.retrieval.aggregation import EntryGroups
from feedstill.support.arrays import Bools, Floats, Ints, ranges, starts_of
from feedstill.support.compiling import compiled
from feedstill.support.errors import FeedstillError


@dataclass(frozen=True)
class Scores:
    values: Floats
    matched: Bools
    """Whether some leaf matches. Only these are retrieved."""
    background: float = 0.0
    """What a text drawn from the collection at large would score."""


def score(index: Index, queries: Sequence[Query], scope: Scope, scoring: Scoring) -> list[Scores]:
    scorer = _Scorer(index, queries, scope, scoring)
    return [scorer.evaluate(query) for query in queries]


def flatten(query: Query, additive: bool = False) -> dict[Query, float]:
    """The query as a weighted sum of leaves, and of the few operators that are not linear."""
    weights: dict[Query, float] = defaultdict(float)

    def visit(node: Query, weight: float) -> None:
        if isinstance(node, Combine) and not node.per_entry:
            for child in node.children:
                visit(child, weight if additive else weight / len(node.children))
        elif isinstance(node, Weighted) and node.kind == "weight":
            total = 1.0 if additive else sum(node.weights) or 1.0
            for share, child in zip(node.weights, node.children, strict=True):
                visit(child, weight * share / total)
        else:
            weights[node] += weight

    visit(query, 1.0)
    return weights


class _Scorer:
    """Counts each leaf once. A leaf's score is its score where absent plus a gain where it matches."""

    def __init__(self, index: Index, queries: Sequence[Query], scope: Scope, scoring: Scoring) -> None:
        self._index, self._scope, self._scoring = index, scope, scoring
        distinct = dict.fromkeys(leaf for query in queries for leaf in leaves(query))
        self._leaves: list[Leaf] = sorted(distinct, key=lambda leaf: isinstance(leaf, Window))
        self._numbers: dict[Query, int] = {leaf: number for number, leaf in enumerate(self._leaves)}
        self._counts = index.counter.count(self._leaves, scope)
        self._contexts = [leaf.field if leaf.own_statistics else None for leaf in self._leaves]
        totals = np.array([index.counter.lengths(scope, field)[1] for field in self._contexts], np.int64)
        if similarity.is_additive(scoring):
            self._gains = self._additive_gains(totals)
        else:
            self._probabilities = self._counts.frequencies / np.maximum(totals, 1)
            priors = scoring.mu * self._probabilities
            self._gains = similarity.dirichlet(self._counts.starts, self._counts.counts, priors)

    def evaluate(self, query: Query) -> Scores:
        parts = flatten(query, similarity.is_additive(self._scoring))
        chosen = [(self._numbers[node], w) for node, w in parts.items() if isinstance(node, Term | Window)]
        result = self._sum_leaves(
            np.array([n for n, _ in chosen], np.int64), np.array([w for _, w in chosen])
        )
        for node, weight in parts.items():
            if isinstance(node, Combine | Weighted):
                part = self._per_entry(node) if isinstance(node, Combine) else self._weighted_sum(node)
                values = result.values + weight * part.values if weight else result.values
                result = Scores(values, result.matched | part.matched)
        return result

    def _sum_leaves(self, numbers: Ints, weights: Floats) -> Scores:
        scoring, counts = self._scoring, self._counts
        if scoring.similarity == "robertson-bm25":
            weights = similarity.robertson_query_weight(weights, scoring.k2)
        values, matched = np.zeros(len(self._scope)), np.zeros(len(self._scope), bool)
        _add_gains(counts.starts, counts.places, self._gains, numbers, weights, values, matched)
        if scoring.similarity == "robertson-bm25":
            # Scores may be negative, so a document without a match is not the worst.
            matched[:] = matched.any()
        if similarity.is_additive(scoring):
            return Scores(values, matched)
        # As in Indri, a leaf that occurs nowhere scores 0 and keeps its share of the weight.
        occurs = self._probabilities[numbers] > 0
        numbers, weights = numbers[occurs], weights[occurs]
        background = float((weights * np.log(self._probabilities[numbers])).sum())
        context_weights: dict[Field | None, float] = defaultdict(float)
        for number, weight in zip(numbers.tolist(), weights.tolist(), strict=True):
            context_weights[self._contexts[number]] += weight
        for field, weight in context_weights.items():
            values -= weight * self._length_effect(field)
        values += background
        return Scores(values, matched, background)

    def _additive_gains(self, totals: Ints) -> Floats:
        """Lucene scores a span as each of its terms would score with the span's count."""
        counter, scoring, counts = self._index.counter, self._scoring, self._counts
        words = [list(dict.fromkeys(terms_of(leaf))) for leaf in self._leaves]
        terms = counter.numbers([word for each in words for word in each])
        owners = np.repeat(np.arange(len(words)), [len(each) for each in words])
        sizes = np.diff(counts.starts)[owners]
        matches = ranges(counts.starts[owners], sizes)
        effects = np.empty(len(counts.counts))
        for field, (start, end) in zip(self._contexts, pairwise(counts.starts.tolist()), strict=True):
            effects[start:end] = self._length_effect(field)[counts.places[start:end]]
        times, effects = counts.counts[matches], effects[matches]
        if scoring.similarity == "lucene-dirichlet":
            frequencies = counts.frequencies[owners]
            if (in_span := np.array([isinstance(leaf, Window) for leaf in self._leaves], bool)[owners]).any():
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

    def _length_effect(self, field: Field | None) -> Floats:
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

    def _weighted_sum(self, node: Weighted) -> Scores:
        parts = [self.evaluate(child) for child in node.children]
        with np.errstate(divide="ignore"):
            shares = np.log(np.array(node.weights) / sum(node.weights))
        values = np.logaddexp.reduce([share + part.values for share, part in zip(shares, parts, strict=True)])
        return Scores(values, np.any([part.matched for part in parts], axis=0))

    def _per_entry(self, node: Combine) -> Scores:
        inner = Combine(node.children)
        if self._scope.unit == "entry":
            return self.evaluate(inner)
        groups = EntryGroups.of(self._index, self._scope.members, sampled=False)
        (entries,) = score(self._index, [inner], groups.scope, self._scoring)
        values = groups.log_sum(np.where(entries.matched, entries.values, -np.inf))
        matched = np.isfinite(values)
        return Scores(np.where(matched, values, entries.values.min(initial=entries.background)), matched)


@compiled
def _add_gains(
    starts: Ints, places: Ints, gains: Floats, leaves: Ints, weights: Floats, values: Floats, matched: Bools
) -> None:
    for number, leaf in enumerate(leaves):
        weight, own = weights[number], gains[starts[leaf] : starts[leaf + 1]]
        for at, place in enumerate(places[starts[leaf] : starts[leaf + 1]]):
            values[np.uint32(place)] += weight * own[np.uint64(at)]
            matched[np.uint32(place)] = True
