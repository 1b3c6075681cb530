"""Grids of weights."""

import math
from itertools import combinations

import numpy as np

from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError

MAX_POINTS = 200_000


def simplex(dimensions: int, step: float) -> Floats:
    """Every row of multiples of `step` that sums to 1. Only the ratios of weights matter to a ranking."""
    parts = round(1 / step) if 1e-6 <= step <= 1 else 0
    if not parts or not math.isclose(parts * step, 1, rel_tol=1e-3):
        raise FeedstillError(f"the step must divide 1, as 0.05, 0.1 and 0.25 do; {step:g} does not")
    if (points := math.comb(parts + dimensions - 1, dimensions - 1)) > MAX_POINTS:
        raise FeedstillError(
            f"{dimensions} weights at step {step:g} make {points:,} points, and the limit is {MAX_POINTS:,}; "
            "take a larger step or fewer features"
        )
    # Stars and bars: the gaps between the bars are the parts.
    slots = parts + dimensions - 1
    bars = np.array([(-1, *places, slots) for places in combinations(range(slots), dimensions - 1)])
    grid: Floats = (np.diff(bars, axis=1) - 1) / parts
    return grid
