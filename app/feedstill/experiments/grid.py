"""The grids that tuning searches: of weights, and of any other setting."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product

import numpy as np
from msgspec.structs import replace

from feedstill.model.system import System
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError

MAX_POINTS = 200_000
MAX_SETTINGS = 2_000
"""Each combination of settings is a run of its own."""

_PEER_VALUES = np.arange(0, 3.5, 0.5)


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


def shares_around(start: Floats, searched: Sequence[int], step: float) -> Floats:
    """The searched weights share what they had between them, or 1 if the system has no others."""
    share = float(start[list(searched)].sum())
    if share and not np.delete(start, searched).any():
        start, share = start / share, 1.0
    return _nearest_first(start, searched, (share or 1.0) * simplex(len(searched), step))


def peers_around(start: Floats, searched: Sequence[int]) -> Floats:
    """Peers are added to a standardised score, so their weights are sizes and not shares."""
    return _nearest_first(
        start, searched, np.array(list(product(*({*_PEER_VALUES, start[each]} for each in searched))))
    )


def settings_grid(grid: Mapping[str, Iterable[object]]) -> list[dict[str, object]]:
    """Every combination of the values."""
    values = {
        key: list(each) if isinstance(each, Iterable) and not isinstance(each, str) else [each]
        for key, each in grid.items()
    }
    if not 0 < (count := math.prod(map(len, values.values()))) <= MAX_SETTINGS:
        raise FeedstillError(f"the grid has {count:,} combinations; give it from 1 to {MAX_SETTINGS:,}")
    return [dict(zip(values, each, strict=True)) for each in product(*values.values())]


def with_settings(system: System, settings: Mapping[str, object]) -> System:
    """A fusion hands those that are not its own, such as `scoring.mu`, to each of its members."""
    if system.fusion is None:
        return system.with_settings(settings)
    own = {key: value for key, value in settings.items() if key.partition(".")[0] in ("fusion", "depth")}
    theirs = {key: value for key, value in settings.items() if key not in own}
    members = tuple(
        replace(each, system=with_settings(each.system, theirs)) for each in system.fusion.members
    )
    return replace(system, fusion=replace(system.fusion, members=members)).with_settings(own)


def _nearest_first(start: Floats, searched: Sequence[int], values: Floats) -> Floats:
    """So that a tie goes to the smallest change."""
    grid = np.tile(start, (len(values), 1))
    grid[:, searched] = values.round(9)
    return grid[np.argsort(np.square(grid - start).sum(axis=1).round(9), kind="stable")]
