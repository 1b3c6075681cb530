"""The third step: a topic's raw scores become probabilities, and its false-alarm rate becomes a bar.

A score is measured in multiples of the usual off-topic one, and the likelihood ratio grows as its square.
The past is unlabelled and holds on-topic documents too, so the usual score, the topic's share and each
document's probability are found in turns. A share that is stated, or that a crowd shows, sets the ratio.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from feedstill.filtering.past import IMAGINED, NO_FEED
from feedstill.filtering.settings import TrackerSettings
from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.errors import FeedstillError

_RATIO_AT_USUAL = 0.33
_NOISE = 0.016
"""Of the past's ten best scores. Lower ones mean nothing, though most short texts score 0."""
_LEAST_NOISE = 0.008
"""Of a plain match's score, for a past that has none."""
_LEAST_PRIOR = 0.005
_ROUNDS = 3
_LEAST_DOUBT = 0.15
"""Smaller doubts are dropped: over a common topic's many documents they would use up the rate."""
_FEED_RECORD = 20
"""With so many entries, a feed's own record counts as much as the whole past's."""


class SmallPastError(FeedstillError):
    """The past has too few documents to show where so rare a false alarm begins."""


def check_past(topic: str, size: int, false_alarm: float) -> None:
    needed = max(math.ceil(1 / false_alarm - 1 - 1e-9), 1)
    if size < needed:
        lowest = math.ceil(1e6 / (size + 1)) / 1e6
        other_way = f", or ask for a rate of at least {lowest:g}" if size else ""
        raise SmallPastError(
            f"a false-alarm rate of {false_alarm:g} needs a past of at least {needed:,} documents besides "
            f"the examples, and topic {topic} has {size:,}; give a larger past{other_way}"
        )


def odds(scores: Floats, prior: float, ratio: float = _RATIO_AT_USUAL) -> Floats:
    """That documents with these calibrated scores are on the topic."""
    return np.asarray(ratio * prior / (1 - prior) * np.maximum(scores, 0) ** 2)


def bar(scores: Floats, off_topic: Floats, false_alarm: float) -> float:
    """The score above which (1 + off-topic documents that score as high) / (all of them + 1) <= the rate.

    Each document counts as much as `off_topic` says, and their sum is rounded.
    """
    order = np.argsort(-scores)
    counts = np.cumsum(off_topic[order])
    allowed = math.floor(max(false_alarm * (float(off_topic.sum()) + 1) - 1, 0) + 1e-9)
    place = np.searchsorted(counts, allowed + 0.5)
    return float(scores[order[place:]].max(initial=1))


@dataclass(frozen=True)
class Calibration:
    noise: float
    usual: float
    prior: float
    ratio: float
    boosts: Floats
    """By feed number: what its record multiplies a score by."""
    bar: float

    def scores(self, raw: Floats, feeds: Ints) -> Floats:
        return (raw.astype(np.float64) + self.noise) / self.usual * self.boosts[feeds]

    def odds(self, scores: Floats) -> Floats:
        return odds(scores, self.prior, self.ratio)

    @classmethod
    def fit(
        cls, raw: Floats, crowd: Bools, best: float, feeds: Ints, feed_count: int, settings: TrackerSettings
    ) -> Self:
        """From the past's raw scores and feeds. The `crowd` is on topic; a plain match scores `best`."""
        raw = raw.astype(np.float64)
        noise = _NOISE * _top(raw) + _LEAST_NOISE * best
        above, off_topic = np.maximum(raw, 0), 1.0 * (~crowd & (raw < best / 2))
        known = settings.prior or float(crowd.sum() / (len(raw) + 1))
        for _ in range(_ROUNDS):
            others = float(off_topic.sum())
            # The imagined documents have one on the topic, and a little of its wording.
            share = (len(raw) - others + 1) / (len(raw) + IMAGINED)
            prior = known or share + _LEAST_PRIOR * (1 - share)
            usual = noise + (off_topic @ above + 2 * best) / (others + IMAGINED)
            scores = (raw + noise) / usual
            ratio = _ratio_for(scores, prior) if known else _RATIO_AT_USUAL
            off_topic = ~crowd / (1 + odds(scores, prior, ratio))

        boosts: Floats = np.ones(feed_count)
        if settings.feed_prior and feeds.any():
            on_topic = np.bincount(feeds, 1 - off_topic, feed_count)
            sizes = np.bincount(feeds, minlength=feed_count)
            boosts = _boosts(on_topic, sizes, prior)
            boosts[NO_FEED] = 1
            # A document is no part of its own feed's record. The bar must also hold for feeds with none.
            own = _boosts(on_topic[feeds] - (1 - off_topic), sizes[feeds] - 1, prior)
            scores *= np.where(feeds == NO_FEED, 1, np.maximum(own, 1))
        off_topic[off_topic < _LEAST_DOUBT] = 0
        ceiling = bar(scores, off_topic, settings.false_alarm)
        return cls(noise, float(usual), prior, ratio, boosts.astype(np.float32), ceiling)


def _ratio_for(scores: Floats, share: float) -> float:
    """The likelihood ratio at the usual score by which this share of the documents are on the topic."""
    ratios = np.geomspace(1e-6, _RATIO_AT_USUAL, 40)
    shares = [1 - np.sum(1 / (1 + odds(scores, share, ratio))) / max(len(scores), 1) for ratio in ratios]
    return float(np.interp(share, shares, ratios))


def _top(scores: Floats) -> float:
    return float(np.sort(scores)[-10:].clip(0).sum() / 10)


def _boosts(on_topic: Floats, sizes: Ints, prior: float) -> Floats:
    """Any feed may turn to any topic, so half of the prior is the same for all."""
    record = (on_topic + _FEED_RECORD * prior) / (sizes + _FEED_RECORD)
    return np.asarray(np.sqrt((1 + record / prior) / 2))
