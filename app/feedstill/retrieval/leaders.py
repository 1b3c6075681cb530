"""The first search: the best feeds by a query's own words, for feedback and the `leader` feature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feedstill.index.catalog import ENTRY
from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Field
from feedstill.retrieval.mentions import find_mentions
from feedstill.retrieval.plan import Plan
from feedstill.support.arrays import Floats, Ints, ranges


@dataclass(frozen=True, eq=False)
class Leaders:
    index: Index
    plan: Plan
    """Before expansion."""
    feeds: Ints
    """Ascending."""
    scores: Floats

    @cached_property
    def mentions(self) -> tuple[Ints, Ints]:
        """The extents that mention the query, or else any of its words, and where each feed's start."""
        catalog, counter, passing = self.index.catalog, self.index.counter, self.plan.request.passing
        firsts = catalog.feed_starts[self.feeds]
        extents = ranges(firsts, catalog.feed_starts[self.feeds + 1] - firsts)
        extents = extents if passing is None else extents[passing[extents]]
        owners, is_entry = firsts.searchsorted(extents, "right") - 1, catalog.extent_fields[extents] == ENTRY
        closeness = self._closeness(counter.scope("feed", self.feeds), "header")[owners]
        closeness[is_entry] = self._closeness(counter.scope("entry", extents[is_entry]), None)
        best = np.ones(len(firsts), np.int64)
        np.maximum.at(best, owners, closeness)
        chosen = extents[closeness == best[owners]]
        return chosen, np.append(chosen.searchsorted(firsts), len(chosen))

    def _closeness(self, scope: Scope, field: Field | None) -> Ints:
        """2 for a member that mentions the query, and 1 for one that has some of its words."""
        mentioned, times = find_mentions(self.index, self.plan, scope, field)
        return mentioned.astype(np.int64) + (times > 0)
