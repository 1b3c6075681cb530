"""Entries, grouped by their feeds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.support.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class EntryGroups:
    """The entries of some feeds, feed after feed."""

    scope: Scope
    starts: Ints
    """Where each feed's entries start in the scope."""
    draws: Ints | Floats
    """How much each entry counts."""

    @classmethod
    def of(
        cls,
        index: Index,
        feeds: Ints,
        sampled: bool = False,
        passing: Bools | None = None,
        entries: Ints | None = None,
    ) -> EntryGroups:
        """All the feeds' entries that pass, unless `entries` names some. Both are in ascending order."""
        entries = index.entries_of(feeds) if entries is None else entries
        if passing is not None:
            entries = entries[passing[entries]]
        draws = index.catalog.extent_draws[entries] if sampled else np.ones(len(entries), np.int32)
        entries, draws = entries[draws > 0], draws[draws > 0]
        starts = np.append(np.searchsorted(entries, index.catalog.feed_starts[feeds]), len(entries))
        return cls(index.counter.scope("entry", entries), starts, draws)

    @cached_property
    def owners(self) -> Ints:
        """For each entry, the place of its feed."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def sums(self, values: Floats | Ints) -> Floats:
        return np.bincount(self.owners, values, len(self.starts) - 1).astype(np.float64, copy=False)

    def log_sum(self, scores: Floats) -> Floats:
        """ln of the sum of the probabilities. An entry that is not retrieved scores -inf, as its feed may."""
        with np.errstate(divide="ignore"):
            return np.log(self.sums(np.exp(scores) * self.draws))
