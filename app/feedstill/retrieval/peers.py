"""Feeds on one topic resemble each other, so a feed's peers are evidence that its own words are not."""

import numpy as np

from feedstill.index.catalog import ENTRY
from feedstill.model.system import Peers
from feedstill.retrieval.candidates import Candidates
from feedstill.retrieval.mentions import count_words
from feedstill.retrieval.selection import above_rest, best_first, scale, standardised
from feedstill.support.arrays import Floats, Ints

# A feed is its own neighbour with this voice, so that faint likenesses to others cannot move it far.
_OWN_VOICE = 0.05
_MOST_LIFTED = 100
"""Likeness to the best feeds counts from that of the next."""
_MOST_SHOWN = 3
_LEAST_SUPPORT = 0.5
"""Of its own score. A feed that is alone on its topic must not lose to a crowd on the next one."""


class PeerGraph:
    """The best candidates, which are the *pool*, and their neighbours."""

    def __init__(self, candidates: Candidates, scores: Floats, settings: Peers) -> None:
        self._leaders, self._pool = settings.leaders, np.sort(best_first(scores, settings.pool))
        self._rows = np.full(len(scores) + 1, -1)
        self._rows[self._pool] = np.arange(len(self._pool))
        self._profiles = profiles = candidates.shared.profiles
        self._feeds = feeds = candidates.feeds[self._pool]
        lengths, leaders = candidates.index.catalog.feed_lengths[feeds, ENTRY], candidates.plan.leaders
        self._trust = profiles.trust[feeds] * lengths / (lengths + settings.short_length)
        if leaders and leaders.coverage < 1:
            # The best feeds are about something else, so being like them cannot stand in for the words.
            places, _, shares = count_words(candidates.index, candidates.plan, candidates.scope)
            has = np.bincount(places, shares, len(candidates))[self._pool]
            self._trust *= leaders.coverage + (1 - leaders.coverage) * has**0.5
        neighbours, cosines = profiles.neighbours(feeds, settings.neighbours)
        # The place of one that is no candidate is -1.
        self._neighbours = candidates.scope.places[neighbours]
        self._voices = cosines**2 / profiles.crowding[neighbours]
        self._all_voices = self._voices.sum(axis=1) + _OWN_VOICE

    def evidence(self, scores: Floats, resemblance: float, neighbours: float) -> dict[str, Floats]:
        """What peers add to the candidates' scores under these weights. Outside the pool they add nothing."""
        own = scores[self._pool]
        # Log probabilities are negative, and are counted from the least of them.
        own = np.maximum(own - own.min(initial=0.0, where=own > -np.inf), 0.0)
        margins = above_rest(own, self._leaders)
        likeness = self._profiles.likeness(self._feeds, margins) / self._profiles.crowding[self._feeds]
        lift = resemblance * scale(own) * self._trust * standardised(above_rest(likeness, _MOST_LIFTED))
        own += lift
        everyone = np.zeros(len(scores) + 1)
        everyone[self._pool] = own
        nearby = (
            (everyone[self._neighbours] * self._voices).sum(axis=1) + _OWN_VOICE * own
        ) / self._all_voices
        added = np.zeros((2, len(scores)))
        added[:, self._pool] = lift, neighbours * self._trust * np.maximum(nearby, _LEAST_SUPPORT * own)
        return {"resemblance": added[0], "neighbours": added[1]}

    def resembled(self, scores: Floats, place: int) -> Ints:
        """Those of a candidate's neighbours that score better than it does and lift it most."""
        if (row := self._rows[place]) < 0:
            return self._pool[:0]
        others, voices = self._neighbours[row], self._voices[row]
        pooled = (self._rows[others] >= 0) & (voices > 0)
        others, lifts = others[pooled], (scores[others[pooled]] - scores[place]) * voices[pooled]
        best: Ints = others[best_first(np.where(lifts > 0, lifts, -np.inf), _MOST_SHOWN)]
        return best
