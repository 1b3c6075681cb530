"""The first search: the best feeds by a query's own words, for feedback and the `leader` feature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feedstill.index.reader import Index
from feedstill.model.query import Term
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
        starts, counter, passing = (
            self.index.catalog.feed_starts,
            self.index.counter,
            self.plan.request.passing,
        )
        firsts = starts[self.feeds]
        extents = ranges(firsts, starts[self.feeds + 1] - firsts)
        extents = extents if passing is None else extents[passing[extents]]
        counts = counter.count(list(map(Term, self.plan.terms)), counter.scope("entry", extents))
        closeness = self.plan.mentioned(counts, len(extents)) * 1
        closeness[counts.places] += 1
        owners, best = firsts.searchsorted(extents, "right") - 1, np.ones(len(firsts), np.int64)
        np.maximum.at(best, owners, closeness)
        chosen = extents[closeness == best[owners]]
        return chosen, np.append(chosen.searchsorted(firsts), len(chosen))
