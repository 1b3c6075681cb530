"""Scores query trees exactly, for every member of a scope at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Combine, Field, Leaf, Query, Term, Weighted, Window, leaves, terms_of
from feedstill.model.system import Scoring
from feedstill.retrieval import similarity
from feedstill.retrieval.aggregation import EntryGroups
from feedstill.support.arrays import Bools, Floats, Ints, compiled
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
        self._lengths = {field: index.counter.lengths(scope, field) for field in {None, *self._contexts}}
        totals = np.array([self._lengths[field][1] for field in self._contexts], np.int64)
        if similarity.is_additive(scoring):
            self._gains = self._additive_gains(totals)
        else:
            self._probabilities = self._counts.frequencies / np.maximum(totals, 1)
            self._gains = similarity.dirichlet(
                self._counts.counts, self._spread(scoring.mu * self._probabilities)
            )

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
        values, matched = _add_gains(
            counts.starts, counts.places, self._gains, numbers, weights, len(self._scope)
        )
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
            values -= weight * np.log1p(self._lengths[field][0] / scoring.mu)
        return Scores(values + background, matched, background)

    def _additive_gains(self, totals: Ints) -> Floats:
        """Lucene scores a span as each of its terms would score with the span's count."""
        counter, counts = self._index.counter, self._counts
        gains = np.zeros(len(counts.counts))
        for number, leaf in enumerate(self._leaves):
            matches = slice(counts.starts[number], counts.starts[number + 1])
            terms = counter.numbers(list(dict.fromkeys(terms_of(leaf))))
            lengths = self._lengths[self._contexts[number]][0][counts.places[matches]]
            frequencies = (
                counts.frequencies[[number]] if isinstance(leaf, Term) else counter.frequencies[terms]
            )
            for term, frequency in zip(terms, frequencies, strict=True):
                gains[matches] += self._additive_gain(matches, term, frequency, lengths, totals[number])
        return gains

    def _additive_gain(
        self, matches: slice, term: int, frequency: float, lengths: Ints, total: int
    ) -> Floats:
        index, scoring, counts = self._index, self._scoring, self._counts.counts[matches]
        having = index.counter.feed_frequencies[term]
        if scoring.similarity == "lucene-dirichlet":
            probability = np.array((frequency + 1) / (total + 1))
            return similarity.lucene_dirichlet(
                counts, probability, similarity.lucene_lengths(lengths), scoring.mu
            )
        if self._scope.unit == "entry":
            raise FeedstillError("BM25 scores whole feeds; a system with [aggregation] needs `dirichlet`")
        if scoring.similarity == "lucene-bm25":
            documents = index.counter.feeds_with_text
            relative = similarity.lucene_lengths(lengths) * documents / total
            return similarity.lucene_idf(having, documents) * similarity.bm25_saturation(
                counts, relative, scoring
            )
        spans = index.catalog.feed_spans
        relative = spans[self._scope.members[self._counts.places[matches]]] / spans.mean()
        saturation = (scoring.k1 + 1) * similarity.bm25_saturation(counts, relative, scoring)
        return similarity.robertson_idf(having, len(spans)) * saturation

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

    def _spread(self, per_leaf: Floats) -> Floats:
        return np.repeat(per_leaf, np.diff(self._counts.starts))


@compiled
def _add_gains(
    starts: Ints, places: Ints, gains: Floats, leaves: Ints, weights: Floats, size: int
) -> tuple[Floats, Bools]:
    values, matched = np.zeros(size), np.zeros(size, np.bool_)
    for number, leaf in enumerate(leaves):
        for at in range(starts[leaf], starts[leaf + 1]):
            values[places[at]] += weights[number] * gains[at]
            matched[places[at]] = True
    return values, matched
