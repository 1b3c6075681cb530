"""Scores query trees exactly, for every member of a scope at once."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Combine, Field, Leaf, Query, Term, Weighted, Window, leaves
from feedstill.model.system import Scoring
from feedstill.retrieval import similarity
from feedstill.retrieval.aggregation import EntryGroups
from feedstill.retrieval.gains import Gains, context
from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.compiling import compiled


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
        self._source = Gains(index, scope, scoring)
        self._gains = self._source.of(leaf for query in queries for leaf in leaves(query))

    def evaluate(self, query: Query) -> Scores:
        parts = flatten(query, similarity.is_additive(self._scoring))
        result = self._sum_leaves({node: w for node, w in parts.items() if isinstance(node, Term | Window)})
        for node, weight in parts.items():
            if isinstance(node, Combine | Weighted):
                part = self._per_entry(node) if isinstance(node, Combine) else self._weighted_sum(node)
                values = result.values + weight * part.values if weight else result.values
                result = Scores(values, result.matched | part.matched)
        return result

    def _sum_leaves(self, weights: dict[Leaf, float]) -> Scores:
        scoring, background = self._scoring, 0.0
        values, matched = np.zeros(len(self._scope)), np.zeros(len(self._scope), bool)
        context_weights: dict[Field | None, float] = defaultdict(float)
        for leaf, weight in weights.items():
            places, amounts, probability = self._gains[leaf]
            if scoring.similarity == "robertson-bm25":
                weight = similarity.robertson_query_weight(weight, scoring.k2)
            _add(places, amounts, weight, values, matched)
            # As in Indri, a leaf that occurs nowhere scores 0 and keeps its share of the weight.
            if probability and not similarity.is_additive(scoring):
                background += weight * math.log(probability)
                context_weights[context(leaf)] += weight
        for field, weight in context_weights.items():
            values -= weight * self._source.length_effect(field)
        if scoring.similarity == "robertson-bm25":
            # Scores may be negative, so a document without a match is not the worst.
            matched[:] = matched.any()
        values += background
        return Scores(values, matched, background)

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
def _add(places: Ints, amounts: Floats, weight: float, values: Floats, matched: Bools) -> None:
    for at, place in enumerate(places):
        values[np.uint32(place)] += weight * amounts[np.uint64(at)]
        matched[np.uint32(place)] = True
