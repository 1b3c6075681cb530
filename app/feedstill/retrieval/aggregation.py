"""From the scores of entries to those of their feeds. To add a method, name it in `Aggregation` too."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from feedstill.model.system import System
from feedstill.retrieval.candidates import Candidates
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.scoring import Scores, score
from feedstill.retrieval.selection import best_first
from feedstill.retrieval.small_document import score_small_documents
from feedstill.support.arrays import Floats

type OwnAggregation = Callable[[Floats], float]


def _score_entries(candidates: Candidates, groups: EntryGroups) -> tuple[list[Scores], EntryGroups]:
    plan = candidates.plan
    return score(candidates.index, list(plan.trees.values()), groups.scope, plan.system.scoring), groups


class Aggregator(NamedTuple):
    combine: Callable[[EntryGroups, Floats, System], Floats]
    """An entry that is not retrieved scores -inf, as its feed may."""
    score: Callable[[Candidates, EntryGroups], tuple[list[Scores], EntryGroups]] = _score_entries
    """The entries' scores for each tree, and how much each entry counts."""
    takes_hits: bool = True
    """It needs only the best entries of the sample, and not all those of each feed."""


def _redde(groups: EntryGroups, scores: Floats, system: System) -> Floats:
    """Si and Callan (2003): the sum of P(relevant | entry), which in a sample runs over the best entries."""
    assert system.aggregation
    return groups.log_sum(_only_best(scores, system.depth) if system.aggregation.sampled else scores)


def _expcombsum(groups: EntryGroups, scores: Floats, system: System) -> Floats:
    """Macdonald and Ounis (2008): the collection's best entries vote for their feeds."""
    assert system.aggregation
    return groups.log_sum(_only_best(scores, system.aggregation.voters))


def _expcombmnz(groups: EntryGroups, scores: Floats, system: System) -> Floats:
    assert system.aggregation
    votes = _only_best(scores, system.aggregation.voters)
    return groups.log_sum(votes) + groups.log_sum(np.where(votes > -np.inf, 0.0, votes))


def _mean_of_best(groups: EntryGroups, scores: Floats, system: System) -> Floats:
    """Where a feed has too few matching entries, the rest score like the worst of all matches."""
    assert system.aggregation
    matched, count = np.flatnonzero(scores > -np.inf), system.aggregation.best
    order = matched[np.lexsort([-scores[matched], groups.owners[matched]])]
    feeds, worst = groups.owners[order], scores[matched].min(initial=0.0)
    best = np.arange(len(order)) - np.searchsorted(feeds, feeds) < count
    size = len(groups.starts) - 1
    means = worst + np.bincount(feeds[best], scores[order[best]] - worst, size) / count
    return np.where(np.bincount(feeds, minlength=size) > 0, means, -np.inf)


def _only_best(scores: Floats, count: int) -> Floats:
    if len(scores) <= count:
        return scores
    best, kept = best_first(scores, count), np.full(len(scores), -np.inf)
    kept[best] = scores[best]
    return kept


AGGREGATIONS: Mapping[str, Aggregator] = {
    "redde": Aggregator(_redde),
    "expcombsum": Aggregator(_expcombsum),
    "expcombmnz": Aggregator(_expcombmnz),
    "best-entries": Aggregator(_mean_of_best, takes_hits=False),
    "small-document": Aggregator(
        lambda groups, scores, _: groups.log_sum(scores), score_small_documents, takes_hits=False
    ),
}


def own_aggregator(function: OwnAggregation) -> Aggregator:
    """A user's function of the scores of one feed's matching entries, best first."""

    def combine(groups: EntryGroups, scores: Floats, _: System) -> Floats:
        each_feeds = (scores[start:end] for start, end in pairwise(groups.starts.tolist()))
        ranked = (-np.sort(-own[own > -np.inf]) for own in each_feeds)
        return np.array([function(own) if len(own) else -np.inf for own in ranked], np.float64)

    return Aggregator(combine)
