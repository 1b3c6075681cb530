"""The feeds that are most like a given one."""

import numpy as np

from feedstill.model.query import Combine, Term
from feedstill.model.system import Scoring, System, Weights
from feedstill.retrieval.candidates import Shared
from feedstill.retrieval.first_stage import find_candidates
from feedstill.retrieval.plan import Plan, Ranked, Request, weighted_leaves
from feedstill.retrieval.selection import best_first
from feedstill.support.arrays import Ints

_TERMS = 20
_SYSTEM = System(
    "similar",
    depth=400,
    weights=Weights(rm=1.0),
    first_stage_terms=_TERMS,
    scoring=Scoring("pivoted", k1=3.0, b=0.9),
)


def similar_feeds(shared: Shared, feed: int, among: Ints | None, hits: int, skip: int) -> Ranked:
    """Lucene finds feeds by the first terms of the feed's profile, and the profiles' cosine ranks them."""
    terms, weights, _ = shared.profiles.of(np.array([feed]))
    first = shared.feedback.best(terms, weights, _TERMS)
    query = weighted_leaves([(Term(term), weight) for term, weight in first]) if first else Combine(())
    plan = Plan(Request(query, feeds=among), _SYSTEM, Combine(()), {"rm": query}, {"rm": first})
    feeds = find_candidates(shared, plan, max(_SYSTEM.depth, skip + hits + 1)).feeds
    compared = np.append(feeds, feed)
    likeness = shared.profiles.likeness(compared, np.append(np.zeros(len(feeds)), 1.0))
    scores = likeness[:-1] * shared.profiles.trust[feeds]
    best = best_first(np.where((scores > 0) & (feeds != feed), scores, -np.inf), skip + hits)[skip:]
    shares = [{"resemblance": each} for each in scores[best].tolist()]
    return Ranked(plan, feeds[best], scores[best], shares, skip)
