"""The third step: a topic's raw scores become probabilities, and its false-alarm rate becomes a bar.

A score is measured in multiples of the usual off-topic one, and the likelihood ratio grows as its square.
The past is unlabelled and holds on-topic documents too, so the usual score, the topic's share and each
document's probability are found in turns.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from feedstill.filtering.past import IMAGINED, NO_FEED, SMOOTHING
from feedstill.filtering.settings import TrackerSettings
from feedstill.support.arrays import Floats, Ints
from feedstill.support.errors import FeedstillError

_RATIO_AT_USUAL = 0.33
_NOISE = 0.016
"""Of the past's ten best scores. Lower ones mean nothing, though most short texts score 0."""
_LEAST_NOISE = 0.008
"""Of a plain match's score, for a past that has none."""
_LEAST_PRIOR = 0.005
_ROUNDS = 5
_LEAST_DOUBT = 0.05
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


def odds(scores: Floats, prior: float) -> Floats:
    """That documents with these calibrated scores are on the topic."""
    return np.asarray(_RATIO_AT_USUAL * prior / (1 - prior) * np.maximum(scores, 0) ** 2)


def bar(scores: Floats, off_topic: Floats, false_alarm: float) -> float:
    """The score above which (1 + off-topic documents that score as high) / (all of them + 1) <= the rate.

    Each document counts as much as `off_topic` says, and their sum is rounded.
    """
    order = np.argsort(-scores)
    counts = np.cumsum(off_topic[order])
    allowed = math.floor(max(false_alarm * (float(off_topic.sum()) + 1) - 1, 0) + 1e-9)
    place = np.searchsorted(counts, allowed + 0.5)
    return float(scores[order[place:]].max(initial=1))


def doubts_by_density(scores: Floats) -> Floats:
    """Off-topic documents grow fewer as scores rise, so where they grow more again, most are on topic."""
    tenths = (10 * scores / (_top(scores) or 1)).clip(0, 100).astype(int)
    counts = np.bincount(tenths, minlength=1) + SMOOTHING
    counts[0] += IMAGINED
    return np.asarray((np.minimum.accumulate(counts) / counts)[tenths] ** 2)


def doubts_by_share(scores: Floats, share: float) -> Floats:
    """If so many are on the topic, the best of them surely are."""
    ranks = np.argsort(np.argsort(-scores, kind="stable")) + 1
    return np.minimum(ranks / (share * len(scores)), 1) ** 4


@dataclass(frozen=True)
class Calibration:
    noise: float
    usual: float
    prior: float
    boosts: Floats
    """By feed number: what its record multiplies a score by."""
    bar: float

    def scores(self, raw: Floats, feeds: Ints) -> Floats:
        return (raw.astype(np.float64) + self.noise) / self.usual * self.boosts[feeds]

    @classmethod
    def fit(
        cls, raw: Floats, doubts: Floats, best: float, feeds: Ints, feed_count: int, settings: TrackerSettings
    ) -> Self:
        """From the past's raw scores and feeds. `best` is a plain match's score.

        No document is likelier to be off topic than `doubts` says.
        """
        raw = raw.astype(np.float64)
        noise = _NOISE * _top(raw) + _LEAST_NOISE * best
        above, off_topic = np.maximum(raw, 0), doubts * (raw < best / 2)
        for _ in range(_ROUNDS):
            others = float(off_topic.sum())
            # The imagined documents have one on the topic, and a little of its wording.
            share = (len(raw) - others + 1) / (len(raw) + IMAGINED)
            prior = settings.prior or share + _LEAST_PRIOR * (1 - share)
            usual = noise + (off_topic @ above + 2 * best) / (others + IMAGINED)
            scores = (raw + noise) / usual
            off_topic = np.minimum(1 / (1 + odds(scores, prior)), doubts)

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
        return cls(noise, float(usual), prior, boosts.astype(np.float32), ceiling)


def _top(scores: Floats) -> float:
    return float(np.sort(scores)[-10:].clip(0).sum() / 10)


def _boosts(on_topic: Floats, sizes: Ints, prior: float) -> Floats:
    """Any feed may turn to any topic, so half of the prior is the same for all."""
    record = (on_topic + _FEED_RECORD * prior) / (sizes + _FEED_RECORD)
    return np.asarray(np.sqrt((1 + record / prior) / 2))
