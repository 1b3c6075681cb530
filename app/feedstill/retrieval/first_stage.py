"""Lucene finds the feeds, or the sampled entries, that are worth scoring exactly."""

from collections import Counter
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from feedstill.index.catalog import ENTRY
from feedstill.model.query import Weighted
from feedstill.model.system import Scoring
from feedstill.retrieval.aggregation import AGGREGATIONS
from feedstill.retrieval.candidates import Candidates, Shared
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.plan import EXPANSIONS, Plan
from feedstill.retrieval.scoring import bag_of_words
from feedstill.retrieval.selection import best_first
from feedstill.retrieval.similarity import is_additive
from feedstill.support.arrays import Ints


def find_candidates(shared: Shared, plan: Plan, depth: int) -> Candidates:
    index, system, request = shared.index, plan.system, plan.request
    aggregation, feeds, entries = system.aggregation, request.feeds, None
    if request.passing is not None:
        passing = np.unique(
            index.catalog.extent_feeds[request.passing & (index.catalog.extent_fields == ENTRY)]
        )
        feeds = passing if feeds is None else np.intersect1d(feeds, passing)
    if feeds is None and system.first_stage == "lucene":
        if aggregation and aggregation.sampled and AGGREGATIONS[aggregation.method].takes_hits:
            entries = index.best_entries(_lucene_query(plan), _in_lucene(system.scoring), depth)
            feeds = np.unique(index.catalog.extent_feeds[entries])
        else:
            feeds = _best_feeds(shared, plan, depth)
    scope = index.counter.all_feeds if feeds is None else index.counter.scope("feed", feeds)
    if aggregation is None:
        return Candidates(shared, plan, scope)
    groups = EntryGroups.of(index, scope.members, aggregation.sampled, request.passing, entries)
    return Candidates(shared, plan, scope, groups)


def _best_feeds(shared: Shared, plan: Plan, depth: int) -> Ints:
    index, system = shared.index, plan.system
    feeds = index.best_feeds(_lucene_query(plan), _in_lucene(system.scoring), depth)
    if system.scoring.similarity == "robertson-bm25":
        # Its scores can be negative, so feeds without any of the words fill the list.
        feeds = np.union1d(feeds, np.setdiff1d(np.arange(len(index)), feeds)[: depth - len(feeds)])
    if system.weights.semantic and plan.has_words:
        feeds = np.union1d(feeds, best_first(shared.cosines(plan.text), system.nearest_vectors))
    return feeds


@lru_cache
def _in_lucene(scoring: Scoring) -> Scoring:
    """Of Lucene's formulas, BM25 is the nearest to `pivoted`."""
    return replace(scoring, similarity="lucene-bm25") if scoring.similarity == "pivoted" else scoring


def _lucene_query(plan: Plan) -> dict[str, float]:
    """The query's words, and the first terms of each expansion, since Lucene's time grows with each."""
    system, additive = plan.system, is_additive(plan.system.scoring)
    weights = system.named_weights
    own = sum(weight for name, weight in weights.items() if name in plan.trees and name not in EXPANSIONS)
    bag = Counter({term: (own or 1.0) * w for term, w in bag_of_words(plan.plain, additive).items()})
    for name in EXPANSIONS:
        if isinstance(tree := plan.trees.get(name), Weighted):
            first = slice(system.first_stage_terms)
            added = bag_of_words(Weighted(tree.weights[first], tree.children[first]), additive=True)
            bag.update({term: weights[name] * weight for term, weight in added.items()})  # type: ignore[misc]
    return dict(bag)
