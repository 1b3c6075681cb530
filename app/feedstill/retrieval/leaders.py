"""The first search: the best feeds by a query's own words, for feedback and the `leader` feature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feedstill.index.catalog import ENTRY
from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Field
from feedstill.retrieval.mentions import count_words, find_mentions
from feedstill.retrieval.plan import Plan
from feedstill.support.arrays import Floats, Ints, ranges

_FOCUSED_RATE = 1 / 400
"""Of a feed's words. A short feed is taken to be halfway to the mean length, and a long one to be of it."""
_ENOUGH_FOCUS = 0.55


@dataclass(frozen=True, eq=False)
class Leaders:
    index: Index
    plan: Plan
    """Before expansion."""
    feeds: Ints
    """Ascending."""
    scores: Floats

    @cached_property
    def focus(self) -> Floats:
        """By feed: 1 if it keeps returning to the query's words, and less if they come up in passing."""
        places, counts, shares = count_words(self.index, self.plan, self._scope)
        mean = max(1.0, self.index.manifest.tokens / max(1, len(self.index)))
        lengths = np.minimum(self.index.counter.lengths(self._scope)[0], mean)
        enough = _FOCUSED_RATE * (lengths + mean) / 2
        return np.minimum(np.bincount(places, shares * counts, len(self.feeds)) / enough, 1.0)

    @cached_property
    def coverage(self) -> float:
        """1 if the collection has feeds about the query, and near 0 if even the best only touch on it."""
        weights = np.exp(self.scores - self.scores.max(initial=-np.inf))
        return min(1.0, float((weights * self.focus).sum() / (weights.sum() or 1.0)) / _ENOUGH_FOCUS) ** 2

    @cached_property
    def _scope(self) -> Scope:
        return self.index.counter.scope("feed", self.feeds)

    @cached_property
    def mentions(self) -> tuple[Ints, Ints]:
        """The extents that mention the query, or else any of its words, and where each feed's start."""
        catalog, counter, passing = self.index.catalog, self.index.counter, self.plan.request.passing
        firsts = catalog.feed_starts[self.feeds]
        extents = ranges(firsts, catalog.feed_starts[self.feeds + 1] - firsts)
        extents = extents if passing is None else extents[passing[extents]]
        owners, is_entry = firsts.searchsorted(extents, "right") - 1, catalog.extent_fields[extents] == ENTRY
        closeness = self._closeness(self._scope, "header")[owners]
        closeness[is_entry] = self._closeness(counter.scope("entry", extents[is_entry]), None)
        best = np.ones(len(firsts), np.int64)
        np.maximum.at(best, owners, closeness)
        chosen = extents[closeness == best[owners]]
        return chosen, np.append(chosen.searchsorted(firsts), len(chosen))

    def _closeness(self, scope: Scope, field: Field | None) -> Ints:
        """2 for a member that mentions the query, and 1 for one that has some of its words."""
        mentioned, times = find_mentions(self.index, self.plan, scope, field)
        return mentioned.astype(np.int64) + (times > 0)
