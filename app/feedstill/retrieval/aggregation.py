"""From the scores of entries to the scores of their feeds."""

from dataclasses import dataclass

import numpy as np

from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.system import Aggregation
from feedstill.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class EntryGroups:
    """The entries of some feeds, feed after feed."""

    scope: Scope
    starts: Ints
    """Where each feed's entries start in the scope."""
    draws: Ints
    """How many times each entry counts."""

    @classmethod
    def of(cls, index: Index, feeds: Ints, sampled: bool) -> "EntryGroups":
        """`feeds` must be in ascending order."""
        entries = index.entries_of(feeds)
        draws = index.catalog.extent_draws[entries] if sampled else np.ones(len(entries), np.int32)
        entries, draws = entries[draws > 0], draws[draws > 0]
        starts = np.append(np.searchsorted(entries, index.catalog.feed_starts[feeds]), len(entries))
        return cls(index.counter.scope("entry", entries), starts, draws)

    def reduce(self, operation: np.ufunc, values: Floats, empty: float) -> Floats:
        """One value per feed; `empty` for a feed without entries."""
        filled = self.starts[:-1] < self.starts[1:]
        result = np.full(len(filled), empty)
        result[filled] = operation.reduceat(values, self.starts[:-1][filled])
        return result

    def log_sum(self, scores: Floats) -> Floats:
        """ln of the sum of the probabilities. An entry that is not retrieved scores -inf, as its feed may."""
        with np.errstate(divide="ignore"):
            return np.log(self.reduce(np.add, np.exp(scores) * self.draws, 0.0))


def aggregate(groups: EntryGroups, scores: Floats, settings: Aggregation) -> Floats:
    """ReDDE (Si and Callan, 2003) over samples of equal size: the sum of P(relevant | entry)."""
    return groups.log_sum(scores)
