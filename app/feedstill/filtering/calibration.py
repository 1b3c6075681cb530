"""Turns a topic's raw scores into standard scores, probabilities and decisions, going by the past.

The past is unlabelled and holds on-topic documents too. Taking them for false alarms would set the threshold
far too high, so each document counts by the chance that it is off topic.
"""

import math
from dataclasses import dataclass

import numpy as np

from feedstill.support.arrays import Bools, Floats
from feedstill.support.errors import FeedstillError

USUAL_PRIOR = 0.01

# The log likelihood ratio of a standard score z is _SLOPE * (asinh(z) - _EVEN), as fitted on news stories.
_SLOPE = 2.4
_EVEN = 0.7
# The best of a past with nothing on the topic stand out too, but they stay far below the examples.
_LIKENESS_POWER = 3.0
_EVEN_LIKENESS = 0.55
_LEAST_WEIGHT = 0.5
"""Some of the top scorers are off topic however sure we are, so all have a part in the deviation."""
_SURENESS = 2.0
"""A stated prior says how many are on the topic, which leaves less doubt about which."""
_ROUNDS = 4
_HIGHEST_SCORE = 100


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


def standard_scores(scores: Floats, reference: Bools) -> Floats:
    return (scores - scores[reference].mean()) / (scores[reference].std() or 1)


def posterior(standard: Floats, prior: Floats | float) -> Floats:
    """The probability that a document of this standard score is on the topic."""
    return _logistic(_evidence(standard) + _log_odds(prior))


def threshold(scores: Floats, off_topic: Floats, false_alarm: float) -> float:
    """The bar above which (1 + off-topic documents that score as high) / (all of them + 1) <= the rate.

    `scores` descend, and each counts as much as `off_topic` says.
    """
    counts = np.cumsum(off_topic)
    allowed = max(false_alarm * (counts[-1] + 1) - 1, 0)
    return float(scores[min(int(np.searchsorted(counts, allowed + 1e-9)), len(scores) - 1)])


@dataclass(frozen=True)
class Scale:
    """The mean and the deviation of a topic's off-topic scores."""

    mean: float
    deviation: float
    threshold: float
    """A document whose standard score is above this is accepted."""

    def standardise(self, raw: Floats) -> Floats:
        return (raw.astype(np.float64) - self.mean) / self.deviation

    @classmethod
    def fit(cls, past: Floats, best_example: float, false_alarm: float, prior: float | None) -> Scale:
        """From the past's raw scores. Which of them are off topic and how those score are found in turns."""
        scores = np.sort(past)[::-1].astype(np.float64)
        middle = scores[len(scores) // 2]
        lead = max(best_example - middle, 1e-9)
        likeness = _LIKENESS_POWER * np.log(np.maximum((scores - middle) / lead / _EVEN_LIKENESS, 1e-9))
        off_topic: Floats = np.ones(len(scores))
        for _ in range(_ROUNDS):
            weights = np.maximum(off_topic, _LEAST_WEIGHT) if prior is None else off_topic
            mean = np.average(scores, weights=weights)
            variance = np.average((scores - mean) ** 2, weights=weights)
            # The floor gives a scale to a topic whose words the past lacks.
            deviation = math.hypot(math.sqrt(variance), lead / _HIGHEST_SCORE)
            standard = (scores - mean) / deviation
            if prior is None:
                off_topic = 1 - _logistic(_evidence(standard) + likeness + _log_odds(USUAL_PRIOR))
            else:
                off_topic = 1 - _with_mean(_SURENESS * _evidence(standard), prior)
        return cls(float(mean), deviation, threshold(standard, off_topic, false_alarm))


def _with_mean(log_odds: Floats, mean: float) -> Floats:
    """The probabilities, with all odds scaled so that they have this mean."""
    from scipy.optimize import brentq

    return _logistic(log_odds + brentq(lambda shift: _logistic(log_odds + shift).mean() - mean, -60, 60))


def _evidence(standard: Floats) -> Floats:
    return np.asarray(_SLOPE * (np.arcsinh(standard) - _EVEN))


def _log_odds(probability: Floats | float) -> Floats:
    return np.asarray(np.log(probability / (1 - probability)))


def _logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
