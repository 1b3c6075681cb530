"""Turns a topic's raw scores into standard scores, probabilities and decisions, going by the past."""

import math
from dataclasses import dataclass

import numpy as np

from feedstill.support.arrays import Bools, Floats
from feedstill.support.errors import FeedstillError

_SLOPE = 3.5
_EVEN = 1.4


class SmallPastError(FeedstillError):
    """The past has too few documents to show where so rare a false alarm begins."""


def check_past(topic: str, size: int, false_alarm: float) -> None:
    needed = max(math.ceil(1 / false_alarm - 1 - 1e-9), 1)
    if size < needed:
        lowest = math.ceil(1e6 / (size + 1)) / 1e6
        other_way = f", or ask for a rate of at least {lowest:g}" if size else ""
        raise SmallPastError(
            f"a false-alarm rate of {false_alarm:g} needs a past of at least {needed:,} documents besides the "
            f"examples, and topic {topic} has {size:,}; give a larger past{other_way}"
        )


def standard_scores(scores: Floats, reference: Bools) -> Floats:
    return (scores - scores[reference].mean()) / (scores[reference].std() or 1)


def posterior(standard: Floats, prior: float) -> Floats:
    """P(on topic), from the prior's odds times a likelihood ratio that grows as a power of the score."""
    log_odds = _SLOPE * (np.arcsinh(standard) - _EVEN) + math.log(prior / (1 - prior))
    return 1 / (1 + np.exp(-log_odds))


@dataclass(frozen=True)
class Scale:
    mean: float
    deviation: float
    threshold: float
    """A document whose standard score is above this is accepted."""

    @classmethod
    def fit(cls, past_scores: Floats, own_score: float, false_alarm: float, prior: float) -> "Scale":
        scores = np.sort(past_scores)[::-1].astype(np.float64)
        mean, deviation = scores.mean(), math.hypot(scores.std(), own_score / 100) or 1
        standard = (scores - mean) / deviation
        off_topic = np.cumsum(1 - posterior(standard, prior))
        allowed = max(false_alarm * (off_topic[-1] + 1) - 1, 0)
        last = min(np.searchsorted(off_topic, allowed + 1e-9), len(scores) - 1)
        return cls(float(mean), deviation, float(standard[last]))
