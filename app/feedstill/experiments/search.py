"""Cross-validated grid search. The settings and the features' weights come first, and then the peers'."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from feedstill.experiments.grid import peers_around, shares_around
from feedstill.experiments.significance import TIE
from feedstill.experiments.trial import Trial, with_row
from feedstill.model.system import PEER_WEIGHTS, System
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError


class Point(NamedTuple):
    """One of a search's systems, by its place among them, under a row of weights."""

    system: int
    weights: tuple[float, ...]


class Problem(NamedTuple):
    starts: Sequence[Point]
    searched: Collection[str]
    """The weights that may change."""


class Outcome(NamedTuple):
    best: Point
    """On all the topics."""
    held_out: list[Point]
    """For each topic, the best on the other folds' topics."""
    points: int


class Search:
    """Several problems are solved together, so that they share each search of the topics."""

    def __init__(self, trial: Trial, systems: Sequence[System], step: float, folds: int, seed: int) -> None:
        self.folds = split_folds(len(trial.topics), folds, seed)
        self._trial, self._systems, self._step = trial, systems, step
        self._values: dict[Point, Floats] = {}

    def start(self, system: int, without: Collection[str] = ()) -> Point:
        weights = self._systems[system].named_weights
        return Point(system, tuple(0.0 if name in without else weight for name, weight in weights.items()))

    def system(self, point: Point) -> System:
        return with_row(self._systems[point.system], point.weights)

    def values(self, point: Point) -> Floats:
        """The measure on each topic. Points that are measured together share their candidates."""
        self._measure([point])
        return self._values[point]

    def validated(self, outcome: Outcome) -> Floats:
        return np.array([self._values[point][topic] for topic, point in enumerate(outcome.held_out)])

    def differ(self, systems: Collection[int]) -> bool:
        """Whether these systems start from other weights, or measured differently under the same ones."""
        first: dict[tuple[float, ...], Floats] = {}
        return len({self.start(system).weights for system in systems}) > 1 or any(
            not np.array_equal(first.setdefault(point.weights, values), values)
            for point, values in self._values.items()
            if point.system in systems
        )

    def solve(self, problems: Sequence[Problem]) -> list[Outcome]:
        # Each fold chooses without its own topics, and the last choice is made on all of them.
        hidden = [*self.folds, []]
        grids = [
            [point for start in each.starts for point in self._around(start, each, False)]
            for each in problems
        ]
        self._measure(point for grid in grids for point in grid)
        finer = [
            [self._around(best, problem, True) for best in self._best(grid, hidden)]
            for problem, grid in zip(problems, grids, strict=True)
        ]
        self._measure(point for each in finer for grid in each for point in grid)
        outcomes = []
        for coarse, each in zip(grids, finer, strict=True):
            chosen = [self._best(grid, [fold])[0] for grid, fold in zip(each, hidden, strict=True)]
            by_topic = {topic: point for fold, point in zip(hidden, chosen, strict=True) for topic in fold}
            outcomes.append(
                Outcome(
                    chosen[-1], [by_topic[topic] for topic in sorted(by_topic)], len({*coarse, *each[-1]})
                )
            )
        return outcomes

    def _around(self, start: Point, problem: Problem, peers: bool) -> list[Point]:
        system = self._systems[start.system]
        places = [
            place
            for place, name in enumerate(system.named_weights)
            if name in problem.searched and is_peer_weight(system, name) == peers
        ]
        if not places:
            return [start]
        weights = np.array(start.weights)
        rows = peers_around(weights, places) if peers else shares_around(weights, places, self._step)
        finding = [finds_feeds(system, name) for name in system.named_weights]
        return [Point(start.system, tuple(row)) for row in rows[rows[:, finding].any(axis=1)].tolist()]

    def _best(self, points: Sequence[Point], hidden: Iterable[list[int]]) -> list[Point]:
        values = np.array([self._values[point] for point in points])
        return [points[best_row(values, fold)] for fold in hidden]

    def _measure(self, points: Iterable[Point]) -> None:
        new: dict[int, list[Point]] = defaultdict(list)
        for point in dict.fromkeys(points):
            if point not in self._values:
                new[point.system].append(point)
        for system, own in new.items():
            values = self._trial.values(self._systems[system], np.array([point.weights for point in own]))
            self._values.update(zip(own, values, strict=True))


def is_peer_weight(system: System, name: str) -> bool:
    return system.fusion is None and name in PEER_WEIGHTS


def finds_feeds(system: System, name: str) -> bool:
    """A system needs one such weight above zero. Peers and the user's own features only reorder."""
    return name not in system.custom and not is_peer_weight(system, name)


def best_row(values: Floats, hidden: list[int]) -> int:
    """The first of the rows with the highest mean over the columns that are not hidden."""
    means = np.delete(values, hidden, axis=1).mean(axis=1)
    return int(np.argmax(means >= means.max() - TIE))


def split_folds(topics: int, folds: int, seed: int) -> list[list[int]]:
    """The topics that each fold holds out. With fewer topics than folds, each is a fold."""
    if folds < 2:
        raise FeedstillError("cross-validation needs at least 2 folds")
    # RandomState's sequence is frozen, so a colleague's NumPy gives the same folds.
    shuffled = np.random.RandomState(seed % 2**32).permutation(topics).tolist()
    return [shuffled[fold::folds] for fold in range(min(folds, topics))]
