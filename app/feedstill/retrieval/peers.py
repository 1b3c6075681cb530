"""Feeds on one topic resemble each other, so a feed's peers are evidence that its own words are not."""

import numpy as np

from feedstill.index.catalog import ENTRY
from feedstill.model.system import Peers
from feedstill.retrieval.candidates import Candidates
from feedstill.retrieval.selection import best_first, median, scale, standardised
from feedstill.support.arrays import Floats, Ints

# A feed is its own neighbour at this cosine, so that faint likenesses to others cannot move it far.
_OWN_VOICE = 0.05
_MOST_SHOWN = 3
_HALF_TRUSTED_LENGTH = 200
"""A short text's likeness to others is mostly chance."""
_LEAST_SUPPORT = 0.5
"""Of its own score. A feed that is alone on its topic must not lose to a crowd on the next one."""


class PeerGraph:
    """The best candidates, which are the *pool*, and how alike they are."""

    def __init__(self, candidates: Candidates, scores: Floats, settings: Peers) -> None:
        self._leaders, self._pool = settings.leaders, np.sort(best_first(scores, settings.pool))
        profiles, feeds = candidates.shared.profiles, candidates.feeds[self._pool]
        self._cosines, self._neighbours = profiles.compare(feeds, settings.neighbours)
        lengths = candidates.index.catalog.feed_lengths[feeds, ENTRY]
        self._trust = profiles.trust[feeds] * lengths / (lengths + _HALF_TRUSTED_LENGTH)
        self._voices = np.take_along_axis(self._cosines, self._neighbours, axis=1).astype(np.float64) ** 2
        self._all_voices = self._voices.sum(axis=1) + _OWN_VOICE**2

    def evidence(self, scores: Floats, resemblance: float, neighbours: float) -> dict[str, Floats]:
        """What peers add to the candidates' scores under these weights. Outside the pool they add nothing."""
        own = scores[self._pool]
        # Log probabilities are negative, and are counted from the least of them.
        own = np.maximum(own - own.min(initial=0.0, where=own > -np.inf), 0.0)
        leaders = best_first(own, self._leaders + 1)
        margins = own[leaders] - (own[leaders[-1]] if len(leaders) > self._leaders else 0.0)
        likeness = (margins[:, None] * self._cosines[leaders]).sum(axis=0)
        lift = resemblance * scale(own) * self._trust * standardised(likeness, median(likeness))
        own += lift
        nearby = ((own[self._neighbours] * self._voices).sum(axis=1) + _OWN_VOICE**2 * own) / self._all_voices
        nearby = np.maximum(nearby, _LEAST_SUPPORT * own)
        added = np.zeros((2, len(scores)))
        added[:, self._pool] = lift, neighbours * self._trust * nearby
        return {"resemblance": added[0], "neighbours": added[1]}

    def resembled(self, scores: Floats, place: int) -> Ints:
        """Those of a candidate's neighbours that score better than it does and lift it most."""
        rows = self._pool == place
        others, voices = self._pool[self._neighbours[rows].ravel()], self._voices[rows].ravel()
        lifts = (scores[others] - scores[place]) * voices
        best: Ints = others[best_first(np.where(lifts > 0, lifts, -np.inf), _MOST_SHOWN)]
        return best
