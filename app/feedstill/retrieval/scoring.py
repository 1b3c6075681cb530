"""Scores query trees exactly, for every member of a scope at once."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from feedstill.index.counting import Counts, Scope
from feedstill.index.reader import Index
from feedstill.model.query import (
    LEAVES,
    Combine,
    Field,
    Leaf,
    Query,
    Term,
    Weighted,
    Window,
    leaves,
    terms_of,
)
from feedstill.model.system import Scoring
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.similarity import (
    FORMULAS,
    FieldModel,
    add_gains,
    is_additive,
    robertson_query_weight,
)
from feedstill.support.arrays import Bools, Floats


class Scores(NamedTuple):
    values: Floats
    matched: Bools
    """Whether some leaf matches. Only these are retrieved."""
    background: float = 0.0
    """What a text drawn from the collection at large would score."""


def score(
    index: Index, queries: Sequence[Query], scope: Scope, scoring: Scoring, passing: Bools | None = None
) -> list[Scores]:
    """`passing` says, by extent, which of a feed's entries count. By default all do."""

    def score_operator(node: Query) -> Scores:
        if isinstance(node, Weighted):
            return _weighted_sum(node, score(index, node.children, scope, scoring, passing))
        assert isinstance(node, Combine)
        if scope.unit == "entry":
            return score(index, [Combine(node.children)], scope, scoring)[0]
        groups = EntryGroups.of(index, scope.members, passing=passing)
        (entries,) = score(index, [node], groups.scope, scoring)
        values = groups.log_sum(np.where(entries.matched, entries.values, -np.inf))
        matched = np.isfinite(values)
        return Scores(np.where(matched, values, entries.values.min(initial=entries.background)), matched)

    sums = [flatten(query, is_additive(scoring)) for query in queries]
    bags = [{node: w for node, w in each.items() if isinstance(node, LEAVES)} for each in sums]
    results = _sum_leaves(index, bags, scope, scoring, passing)
    for number, (nodes, bag) in enumerate(zip(sums, bags, strict=True)):
        for node in (node for node in nodes if node not in bag) if len(nodes) > len(bag) else ():
            part, (values, matched, _) = score_operator(node), results[number]
            results[number] = Scores(values + nodes[node] * part.values, matched | part.matched)
    return results


def flatten(query: Query, additive: bool = False) -> dict[Query, float]:
    """The query as a weighted sum of leaves, and of the few operators that are not linear."""
    weights: dict[Query, float] = defaultdict(float)

    waiting = [(query, 1.0)]
    for node, weight in waiting:
        if isinstance(node, LEAVES):
            weights[node] += weight
        elif isinstance(node, Combine) and not node.per_entry:
            waiting += [
                (child, weight if additive else weight / len(node.children)) for child in node.children
            ]
        elif isinstance(node, Weighted) and node.kind == "weight":
            scale = weight if additive else weight / (sum(node.weights) or 1.0)
            waiting += [
                (child, scale * share) for share, child in zip(node.weights, node.children, strict=True)
            ]
        else:
            weights[node] += weight
    return weights


def bag_of_words(query: Query, additive: bool = False) -> dict[str, float]:
    """The weight of each term, with a window's shared among its words."""
    weights: dict[str, float] = defaultdict(float)
    for node, weight in flatten(query, additive).items():
        if isinstance(node, Term):
            weights[node.text] += weight
            continue
        terms = [term for leaf in leaves(node) for term in terms_of(leaf)]
        for term in terms:
            weights[term] += weight / len(terms)
    return weights


def count(index: Index, wanted: Sequence[Leaf], scope: Scope, passing: Bools | None = None) -> Counts:
    """As `TermCounter.count`, less the matches in entries that do not pass."""
    counts = index.counter.count(wanted, scope)
    if passing is None or scope.unit == "entry":
        return counts
    failing = EntryGroups.of(index, scope.members, passing=~passing)
    lost, firsts = index.counter.count(wanted, failing.scope), np.arange(len(wanted)) * len(scope)
    keys = np.repeat(firsts, np.diff(counts.starts)) + counts.places
    lost_keys = np.repeat(firsts, np.diff(lost.starts)) + failing.owners[lost.places]
    order = np.argsort(keys, kind="stable")
    losers = order[np.searchsorted(keys, lost_keys, sorter=order)]
    return replace(counts, counts=counts.counts - np.bincount(losers, lost.counts, len(keys)))


def _sum_leaves(
    index: Index, bags: Sequence[dict[Leaf, float]], scope: Scope, scoring: Scoring, passing: Bools | None
) -> list[Scores]:
    """Counts each leaf once. A leaf's score is its score where absent plus a gain where it matches."""
    distinct = sorted(dict.fromkeys(chain.from_iterable(bags)), key=lambda leaf: type(leaf) is Window)
    numbers = {leaf: number for number, leaf in enumerate(distinct)}
    counts = count(index, distinct, scope, passing)
    frequencies, having = counts.frequencies.tolist(), counts.feeds.tolist()
    contexts = list(map(_context, distinct))
    fields = list(dict.fromkeys(contexts)) or [None]
    models = [scope.keep((f, scoring), partial(FieldModel, index, scope, f, scoring)) for f in fields]
    effects = np.array([model.length_effects for model in models])

    values, matched = np.zeros((len(bags), len(scope))), np.zeros((len(bags), len(scope)), bool)
    is_robertson, is_indri = scoring.similarity == "robertson-bm25", scoring.similarity == "dirichlet"
    rows: list[float] = []
    backgrounds = []
    for query, bag in enumerate(bags):
        background, field_weights = 0.0, defaultdict[int, float](float)
        for leaf, weight in bag.items():
            # As in Indri, a leaf that occurs nowhere scores 0 and keeps its share of the weight.
            if not (frequency := frequencies[number := numbers[leaf]]):
                continue
            model = models[field := fields.index(contexts[number])]
            if is_robertson:
                weight = robertson_query_weight(weight, scoring.k2)
            for constant in model.constants(leaf, frequency, having[number]):
                rows += query, number, field, weight, constant
            if is_indri:
                background += weight * math.log(frequency / model.total)
                field_weights[field] += weight
        for field, weight in field_weights.items():
            values[query] -= weight * effects[field]
        values[query] += background
        backgrounds.append(background)
    if rows:
        matches = (counts.starts, counts.places, counts.counts)
        table = np.array(rows, np.float64).reshape(-1, 5)
        add_gains(FORMULAS[scoring.similarity], table, matches, effects, values, matched)
    if is_robertson:
        # Scores may be negative, so a feed without a match is not the worst.
        matched[matched.any(axis=1)] = True
    return list(map(Scores, values, matched, backgrounds, strict=True))


def _context(leaf: Leaf) -> Field | None:
    """The field whose lengths the leaf is measured against."""
    return leaf.field if leaf.own_statistics else None


def _weighted_sum(node: Weighted, parts: Sequence[Scores]) -> Scores:
    with np.errstate(divide="ignore"):
        shares = np.log(np.array(node.weights) / sum(node.weights))
    values = np.logaddexp.reduce([share + part.values for share, part in zip(shares, parts, strict=True)])
    return Scores(values, np.any([part.matched for part in parts], axis=0))
