"""Scores compared with each other: the best few, and how far they stand out."""

import numpy as np

from feedstill.support.arrays import Floats, Ints

_BEST = 25


def best_first(scores: Floats, count: int) -> Ints:
    """The places of the best finite scores. Ties go to the lower place, which is the lower feed id."""
    retrieved = np.flatnonzero(scores > -np.inf)
    if len(retrieved) > 2 * count > 0:
        retrieved = retrieved[scores[retrieved] >= np.partition(scores[retrieved], -count)[-count]]
    return retrieved[np.argsort(-scores[retrieved], kind="stable")[:count]]


def median(scores: Floats) -> float:
    """The upper one, which takes a tenth of the time of NumPy's."""
    return float(np.partition(scores, len(scores) // 2)[len(scores) // 2]) if len(scores) else 0.0


def above_rest(scores: Floats, count: int) -> Floats:
    """By how much each of the best `count` is above the next, and 0 for the rest. None may be negative."""
    rest = np.partition(scores, -count - 1)[-count - 1] if len(scores) > count else 0.0
    margins: Floats = np.maximum(scores - rest, 0.0)
    return margins


def scale(margins: Floats) -> float:
    """The root mean square of the best few, with zeros for those that are missing.

    Unlike a standard deviation, it does not depend on how many weak candidates there are.
    """
    best = np.sort(np.partition(margins, -_BEST)[-_BEST:] if len(margins) > _BEST else margins)
    # Never so small that rounding errors would become differences.
    return max(float(np.add.reduce(best * best) / _BEST) ** 0.5, 1e-9)


def standardised(scores: Floats, neutral: float = 0.0) -> Floats:
    """By how much each score is above `neutral`, in a unit that all features share."""
    margins: Floats = np.maximum(scores - neutral, 0.0)
    return margins / scale(margins)
