"""The feeds that are scored for one query."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from feedstill.index.catalog import ENTRY, UNKNOWN_TIME
from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.feedback import FeedbackEstimator
from feedstill.retrieval.plan import Plan
from feedstill.retrieval.profiles import Profiles
from feedstill.support.arrays import Floats, Ints

if TYPE_CHECKING:
    from feedstill.semantic.vectors import FeedVectors


class Shared:
    """What all the queries of one index share. Each part is made when it is first needed."""

    def __init__(self, index: Index) -> None:
        self.index, self.profiles = index, Profiles(index)
        self.feedback = FeedbackEstimator(index, self.profiles)
        # The first stage and the feature ask for the same query in turn.
        self.cosines = lru_cache(16)(lambda text: self.vectors.cosines(text))

    @cached_property
    def ids(self) -> np.ndarray:
        return np.array(self.index.feed_ids, object)

    @cached_property
    def all_entries(self) -> Scope:
        return self.index.counter.scope("entry", self.index.entry_numbers())

    @cached_property
    def vectors(self) -> FeedVectors:
        from feedstill.semantic.vectors import FeedVectors

        return FeedVectors(self.index)


@dataclass(frozen=True, eq=False)
class Candidates:
    """What a feature is given. Your own may use `query`, `ids`, `entry_counts`, `newest` and `index`."""

    shared: Shared
    plan: Plan
    scope: Scope
    """Of the feeds."""
    entries: EntryGroups | None = None
    """Given when the system scores entries."""

    def __len__(self) -> int:
        return len(self.scope)

    @property
    def index(self) -> Index:
        return self.shared.index

    @property
    def feeds(self) -> Ints:
        """Their numbers, ascending."""
        return self.scope.members

    @property
    def query(self) -> str:
        return self.plan.text

    @property
    def ids(self) -> list[str]:
        ids: list[str] = self.shared.ids[self.feeds].tolist()
        return ids

    @property
    def entry_counts(self) -> Ints:
        starts = self.index.catalog.feed_starts
        return starts[self.feeds + 1] - starts[self.feeds] - ENTRY

    @property
    def newest(self) -> Floats:
        """The Unix time of each feed's newest entry, or NaN if none has a date."""
        catalog = self.index.catalog
        dates = catalog.extent_dates[catalog.feed_starts[self.feeds + 1] - 1]
        return np.where((dates != UNKNOWN_TIME) & (self.entry_counts > 0), dates, np.nan)
