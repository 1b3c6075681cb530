"""From the scores of entries to the scores of their feeds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.system import Aggregation
from feedstill.retrieval.selection import best_first
from feedstill.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class EntryGroups:
    """The entries of some feeds, feed after feed."""

    scope: Scope
    starts: Ints
    """Where each feed's entries start in the scope."""
    draws: Ints | Floats
    """How much each entry counts."""

    @classmethod
    def of(cls, index: Index, feeds: Ints, sampled: bool) -> EntryGroups:
        """`feeds` must be in ascending order."""
        entries = index.entries_of(feeds)
        draws = index.catalog.extent_draws[entries] if sampled else np.ones(len(entries), np.int32)
        entries, draws = entries[draws > 0], draws[draws > 0]
        starts = np.append(np.searchsorted(entries, index.catalog.feed_starts[feeds]), len(entries))
        return cls(index.counter.scope("entry", entries), starts, draws)

    @cached_property
    def owners(self) -> Ints:
        """For each entry, the place of its feed."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def reduce(self, operation: np.ufunc, values: Floats, empty: float) -> Floats:
        """One value per feed; `empty` for a feed without entries."""
        filled = self.starts[:-1] < self.starts[1:]
        result = np.full(len(filled), empty)
        result[filled] = operation.reduceat(values, self.starts[:-1][filled])
        return result

    def log_sum(self, scores: Floats) -> Floats:
        """ln of the sum of the probabilities. An entry that is not retrieved scores -inf, as its feed may."""
        probabilities = np.exp(scores)
        probabilities *= self.draws
        with np.errstate(divide="ignore"):
            return np.log(self.reduce(np.add, probabilities, 0.0))


def aggregate(groups: EntryGroups, scores: Floats, settings: Aggregation) -> Floats:
    """ReDDE (Si and Callan, 2003) and the small-document model are sums of P(relevant | entry)."""
    if settings.method == "best-entries":
        return _mean_of_best(groups, scores, settings.best)
    if settings.method in ("expcombsum", "expcombmnz"):
        return _vote(groups, scores, settings)
    return groups.log_sum(scores)


def _vote(groups: EntryGroups, scores: Floats, settings: Aggregation) -> Floats:
    """Macdonald and Ounis (2008): the collection's best entries vote for their feeds."""
    voters = best_first(scores, settings.voters)
    feeds, draws, size = groups.owners[voters], groups.draws[voters], len(groups.starts) - 1
    votes = np.bincount(feeds, np.exp(scores[voters]) * draws, size)
    with np.errstate(divide="ignore"):
        return np.log(votes * np.bincount(feeds, draws, size) if settings.method == "expcombmnz" else votes)


def _mean_of_best(groups: EntryGroups, scores: Floats, count: int) -> Floats:
    """Where a feed has too few matching entries, the rest score like the worst of all matches."""
    matched = np.flatnonzero(scores > -np.inf)
    order = matched[np.lexsort([-scores[matched], groups.owners[matched]])]
    feeds, worst = groups.owners[order], scores[matched].min(initial=0.0)
    best = np.arange(len(order)) - np.searchsorted(feeds, feeds) < count
    size = len(groups.starts) - 1
    means = worst + np.bincount(feeds[best], scores[order[best]] - worst, size) / count
    return np.where(np.bincount(feeds, minlength=size) > 0, means, -np.inf)
