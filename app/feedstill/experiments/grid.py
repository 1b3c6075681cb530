"""Grids of weights, and a measure of thousands of rankings of one topic at once."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from feedstill.experiments.evaluation import measure_orders
from feedstill.experiments.measures import Measure
from feedstill.formats.rows import one_column_each
from feedstill.support.arrays import Floats, Ints
from feedstill.support.errors import FeedstillError

MAX_POINTS = 200_000

_IN_NUMPY = ("AP", "P", "R", "RR", "Rprec", "nDCG", "Success")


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


def measure_scores(
    scores: Floats, ids: Sequence[str], judged: Mapping[str, int], measure: Measure, hits: int
) -> Floats:
    """The measure of the ranking that each row of scores gives to `ids`. A score of -inf is no hit.

    Handing a grid to ir_measures takes several times as long as ranking it, so the usual measures are
    worked out here. The tests hold the two equal.
    """
    ids = one_column_each(ids)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :hits]
    retrieved = np.count_nonzero(scores > -np.inf, axis=1)
    if measure.NAME not in _IN_NUMPY or not set(measure.params) <= {"cutoff", "rel"}:
        names = np.array(ids, object)
        orders = {str(row): names[order[row, :count]].tolist() for row, count in enumerate(retrieved)}
        values: Floats = measure_orders(dict.fromkeys(orders, judged), orders, [measure])[0]
        return values
    order = order[:, : measure.params.get("cutoff")]
    grades = np.array([judged.get(id, 0) for id in ids], np.int16)[order]
    grades[np.arange(order.shape[1]) >= retrieved[:, None]] = 0
    return _measure_grades(grades, np.array(list(judged.values())), measure)


def _measure_grades(grades: Ints, judged: Ints, measure: Measure) -> Floats:
    cutoff, level = measure.params.get("cutoff"), measure.params.get("rel", 1)
    relevant = int(np.count_nonzero(judged >= level))
    rows, places = np.nonzero(grades >= level)
    first = np.searchsorted(rows, rows)
    found = np.arange(len(rows)) - first + 1
    # Each of these measures is a sum over the relevant hits.
    gains: Floats
    match measure.NAME:
        case "AP":
            gains = found / (places + 1) / relevant
        case "P":
            gains = np.full(len(rows), 1 / cutoff)
        case "R":
            gains = np.ones(len(rows)) / relevant
        case "Rprec":
            gains = (places < relevant) / relevant
        case "RR":
            gains = (found == 1) / (places + 1)
        case "Success":
            gains = (found == 1) * 1.0
        case _:
            ideal = np.sort(judged[judged > 0])[::-1][:cutoff]
            gains = (
                grades[rows, places]
                / np.log2(places + 2)
                / np.sum(ideal / np.log2(np.arange(len(ideal)) + 2))
            )
    return np.bincount(rows, gains, len(grades)).astype(np.float64)
