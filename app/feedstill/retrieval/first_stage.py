"""Lucene finds the feeds, or the sampled entries, that are worth scoring exactly."""

from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from feedstill.index.catalog import ENTRY
from feedstill.index.lucene.searching import Bag
from feedstill.index.reader import Index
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
        is_entry = index.catalog.extent_fields == ENTRY
        passing = np.unique(index.catalog.extent_feeds[request.passing & is_entry])
        feeds = passing if feeds is None else np.intersect1d(feeds, passing)
    if feeds is None and system.first_stage == "lucene":
        if aggregation and aggregation.sampled and AGGREGATIONS[aggregation.method].takes_hits:
            entries = index.best_entries(Bag(_telling_terms(index, plan), _in_lucene(system.scoring)), depth)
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
    feeds = index.best_feeds(_feed_query(index, plan), depth)
    if system.scoring.similarity == "robertson-bm25":
        # Its scores can be negative, so feeds without any of the words fill the list.
        feeds = np.union1d(feeds, np.setdiff1d(np.arange(len(index)), feeds)[: depth - len(feeds)])
    if system.nearest_feeds and plan.leaders:
        feeds = np.union1d(feeds, shared.profiles.neighbours(plan.leaders.feeds, system.nearest_feeds)[0])
    if system.weights.semantic and plan.has_words:
        feeds = np.union1d(feeds, best_first(shared.cosines(plan.text), system.nearest_vectors))
    return feeds


def _feed_query(index: Index, plan: Plan) -> Bag:
    """Indri charges a feed for its length once, and Lucene only for each term that the feed has.

    That decides among the many feeds that have only an expansion's lesser terms, which Lucene is not given.
    """
    system, weights = plan.system, _telling_terms(index, plan)
    charge = sum(getattr(system.weights, name) for name in plan.trees if name != "title")
    if system.scoring.similarity != "dirichlet" or plan.added_terms.keys() <= weights.keys():
        return Bag(weights, _in_lucene(system.scoring))
    counts = index.counter.frequencies[index.counter.numbers(weights)] + 1
    # Scaled so that two occurrences add as much in Lucene as they do in the end.
    exact = np.log1p(2 * index.manifest.tokens / (system.scoring.mu * counts))
    scaled = np.array(list(weights.values())) * exact / np.log1p(2 * (len(index) + 1) / counts)
    return Bag(dict(zip(weights, scaled.tolist(), strict=True)), system.scoring, charge)


@lru_cache
def _in_lucene(scoring: Scoring) -> Scoring:
    """Of Lucene's formulas, BM25 is the nearest to `pivoted`."""
    return replace(scoring, similarity="lucene-bm25") if scoring.similarity == "pivoted" else scoring


def _telling_terms(index: Index, plan: Plan) -> dict[str, float]:
    """The query's words, and the most telling terms of each expansion: Lucene's time grows with each."""
    system, additive = plan.system, is_additive(plan.system.scoring)
    weights = {name: getattr(system.weights, name) for name in plan.trees}
    own = sum(weight for name, weight in weights.items() if name not in EXPANSIONS) or 1.0
    bag = {term: own * weight for term, weight in bag_of_words(plan.plain, additive).items()}
    if system.weights.name:
        bag = dict.fromkeys(plan.run_together, own) | bag
    for name in filter(weights.__contains__, EXPANSIONS):
        added = bag_of_words(plan.trees[name], additive)
        terms, shares = list(added), np.array(list(added.values()))
        rates = (index.counter.frequencies[index.counter.numbers(terms)] + 1) / (index.manifest.tokens + 1)
        # What one occurrence adds to a score. That favours rare terms, which also cost Lucene least.
        telling = best_first(shares * np.log1p(1 / (system.scoring.mu * rates)), system.first_stage_terms)
        # They stand for the whole expansion.
        scale = weights[name] * float(shares.sum() / (shares[telling].sum() or 1.0))
        for term in map(terms.__getitem__, telling.tolist()):
            bag[term] = bag.get(term, 0.0) + scale * added[term]
    return bag
