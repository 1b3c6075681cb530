"""Feeds on one topic resemble each other, so a feed's peers are evidence that its own words are not."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from feedstill.index.catalog import ENTRY
from feedstill.index.reader import Index
from feedstill.model.system import Peers
from feedstill.retrieval.profiles import Profiles
from feedstill.retrieval.selection import best_first, margins, spread, z_scores
from feedstill.support.arrays import Bools, Floats, Ints

# Up to this size one graph of the whole index is cheaper than one for each query.
_WHOLE_INDEX_UP_TO = 2000
_ROUNDS = 2
# A feed is its own neighbour at this cosine, so that faint likenesses to others cannot move it far.
_OWN_VOICE = 0.1
_ENTRIES_TO_BE_TRUSTED = 5


@dataclass(frozen=True, eq=False)
class PeerGraph:
    """A pool of feeds. The arrays refer to them by their place in `feeds`."""

    feeds: Ints
    likeness: Floats
    neighbours: Ints
    neighbour_weights: Floats
    trust: Floats
    """Below 1 for a feed with too few entries to show what it is about."""

    def centre(self, scores: Floats) -> Floats:
        centred: Floats = scores - scores[self.feeds].mean()
        return centred

    def spread(self, scores: Floats) -> float:
        return spread(scores[self.feeds])

    def evidence(self, scores: Floats, matched: Bools, settings: Peers) -> dict[str, Floats]:
        """What peers add to the standard scores of all feeds. Those outside the pool get the least."""
        own = current = scores[self.feeds]
        for _ in range(_ROUNDS):
            leaders, weights = margins(np.where(matched[self.feeds], current, -np.inf), settings.leaders, 0.0)
            likeness = (weights[:, None] * self.likeness[leaders]).sum(axis=0) * self.trust
            current = own + settings.resemblance * z_scores(likeness)
        nearby = (current[self.neighbours] * self.neighbour_weights).sum(axis=1) * self.trust
        return {
            "resemblance": self._for_all(current - own, len(scores)),
            "neighbours": self._for_all(settings.smoothing * nearby, len(scores)),
        }

    def _for_all(self, values: Floats, count: int) -> Floats:
        extended = np.full(count, values.min())
        extended[self.feeds] = values
        return extended


class PeerGraphs:
    def __init__(self, index: Index, profiles: Profiles) -> None:
        self._index, self._profiles = index, profiles
        self._whole = lru_cache(2)(lambda count: self._make(np.arange(len(index)), count))

    def around(self, scores: Floats, settings: Peers) -> PeerGraph:
        """`scores` has one for each feed of the index."""
        if len(scores) <= _WHOLE_INDEX_UP_TO:
            return self._whole(settings.neighbours)
        return self._make(np.sort(best_first(scores, settings.pool)), settings.neighbours)

    def _make(self, feeds: Ints, count: int) -> PeerGraph:
        cosines = self._profiles.similarities(feeds)
        np.fill_diagonal(cosines, _OWN_VOICE)
        count = min(count + 1, len(feeds))
        # Each pair's place goes into its low bits, so that ties at the cut are broken alike everywhere.
        keys = cosines.view(np.int32).astype(np.int64) << 32 | np.arange(len(feeds))
        neighbours = np.sort(np.partition(keys, -count)[:, -count:]) & 0xFFFFFFFF
        weights = np.take_along_axis(cosines, neighbours, axis=1).astype(np.float64) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        np.fill_diagonal(cosines, 1.0)
        trust = np.clip(np.diff(self._index.catalog.feed_starts)[feeds] - ENTRY, 1, _ENTRIES_TO_BE_TRUSTED)
        # The root lets many modest likenesses outweigh one strong one, such as a leader's to itself.
        return PeerGraph(feeds, np.sqrt(cosines), neighbours, weights, trust / trust.max())
