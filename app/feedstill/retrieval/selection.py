"""Scores compared with each other: the best few, and how far they stand out."""

import numpy as np

from feedstill.support.arrays import Floats, Ints

_LEAST_SPREAD = 1e-6


def best_first(scores: Floats, count: int) -> Ints:
    """The places of the best finite scores. Ties go to the lower place, which is the lower feed id."""
    retrieved = np.flatnonzero(scores > -np.inf)
    if len(retrieved) > 2 * count:
        retrieved = retrieved[scores[retrieved] >= np.partition(scores[retrieved], -count)[-count]]
    return retrieved[np.argsort(-scores[retrieved], kind="stable")[:count]]


def margins(scores: Floats, count: int, floor: float) -> tuple[Ints, Floats]:
    """The best places, and by how much each beats both the next best and `floor`."""
    best = best_first(scores, count + 1)
    cut = max(floor, scores[best[count]]) if len(best) > count else floor
    return best[:count], np.maximum(scores[best[:count]] - cut, 0.0)


def z_scores(scores: Floats) -> Floats:
    standard: Floats = (scores - scores.mean()) / spread(scores) if len(scores) else scores
    return standard


def spread(scores: Floats) -> float:
    """The standard deviation, but never so small that rounding errors would become differences."""
    return max(float(scores.std()), _LEAST_SPREAD)
