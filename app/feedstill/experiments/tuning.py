"""Grid search of a system's weights, with the cross-validated figure that says what to expect of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from feedstill.experiments.evaluation import Evaluation, load_qrels
from feedstill.experiments.grid import simplex
from feedstill.experiments.measures import parse_one_measure
from feedstill.experiments.significance import TIE
from feedstill.experiments.tables import Cell, ResultTable
from feedstill.experiments.weighting import Trial, judged_queries, weight_names, weights_of, with_weights
from feedstill.model.run import Qrels, Topic
from feedstill.model.system import System
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError, PathArg

if TYPE_CHECKING:
    from feedstill import Searcher


@dataclass(frozen=True)
class Tuning:
    system: System
    """With the weights that are best on all the topics."""
    weights: dict[str, float]
    untuned: float
    training: float
    """On the topics that chose the weights, and so too high."""
    cross_validated: float
    """Each topic under the weights that the other folds chose."""
    folds: int
    points: int
    evaluation: Evaluation
    """Of the runs "untuned" and "cross-validated", topic by topic."""

    def table(self) -> ResultTable:
        (measure,) = self.evaluation.measures
        contrast = self.evaluation.contrasts["cross-validated"][measure]
        figures = {
            "untuned": self.untuned,
            "training": self.training,
            "cross-validated": self.cross_validated,
        }
        caption = (
            f"{len(self.evaluation.topics)} topics, {self.folds} folds, {self.points:,} sets of weights. "
            "Expect the cross-validated figure on new topics.\n"
            f"Topics won against untuned: {contrast.wins}, lost: {contrast.losses} "
            f"(p = {contrast.p:.4f}, {self.evaluation.method})."
        )
        return ResultTable(
            ["", measure], [[Cell(name), Cell(f"{each:.4f}")] for name, each in figures.items()], caption
        )


def tune(
    searcher: Searcher,
    topics: Sequence[Topic],
    qrels: Qrels | PathArg,
    system: System | PathArg = "default",
    *,
    measure: str = "MAP",
    features: Sequence[str] | None = None,
    step: float = 0.1,
    folds: int = 5,
    seed: int = 0,
    hits: int = 1000,
    fields: Sequence[str] = ("title",),
    threads: int | None = None,
    progress: bool = False,
) -> Tuning:
    """Choose the weights of a system's features, or of its members if it is a fusion.

    `features` names the weights to search; by default, all that the system uses. The others stay as they are.
    """
    system = searcher.check(system)
    label, parsed = parse_one_measure(measure)
    judged = load_qrels(qrels)
    queries = judged_queries(topics, judged, fields)
    held_out = split_folds(len(queries), folds, seed)
    names, start = weight_names(system), weights_of(system)
    searched = _chosen(names, start, features)
    grid = grid_around(start, searched, step)

    trial = Trial(searcher, queries, judged, parsed, hits, threads, progress)
    untuned, *rest = trial.values(system, np.vstack([start, grid]))
    values = np.array(rest)
    best, validated = best_row(values), cross_validate(values, held_out)
    return Tuning(
        replace(with_weights(system, grid[best]), name=f"{system.name}-tuned"),
        {names[place]: float(grid[best, place]) for place in searched},
        float(untuned.mean()),
        float(values[best].mean()),
        float(validated.mean()),
        len(held_out),
        len(grid),
        Evaluation(
            ("untuned", "cross-validated"),
            (label,),
            tuple(queries),
            np.array([[untuned], [validated]]),
            np.ones((2, len(queries)), bool),
        ),
    )


def grid_around(start: Floats, searched: Sequence[int], step: float) -> Floats:
    """Rows of weights, nearest to `start` first, so that a tie goes to the smallest change.

    The searched weights share what they had between them, or 1 if the system has no others.
    """
    share = float(start[list(searched)].sum())
    total = share if share and np.delete(start, searched).any() else 1.0
    splits = simplex(len(searched), step)
    nearness = np.square(splits - start[list(searched)] / (share or 1.0)).sum(axis=1).round(9)
    grid = np.tile(start, (len(splits), 1))
    grid[:, searched] = (total * splits[np.argsort(nearness, kind="stable")]).round(9)
    return grid


def best_row(values: Floats) -> int:
    means = values.mean(axis=1)
    return int(np.argmax(means >= means.max() - TIE))


def split_folds(topics: int, folds: int, seed: int) -> list[list[int]]:
    """The topics that each fold holds out. With fewer topics than folds, each is a fold."""
    if folds < 2:
        raise FeedstillError("cross-validation needs at least 2 folds")
    # RandomState's sequence is frozen, so a colleague's NumPy gives the same folds.
    shuffled = np.random.RandomState(seed % 2**32).permutation(topics).tolist()
    return [shuffled[fold::folds] for fold in range(min(folds, topics))]


def cross_validate(values: Floats, held_out: Sequence[list[int]]) -> Floats:
    """Each topic's value (column) in the row that is best on the other folds' topics."""
    validated = np.empty(values.shape[1])
    for fold in held_out:
        validated[fold] = values[best_row(np.delete(values, fold, axis=1)), fold]
    return validated


def _chosen(names: Sequence[str], start: Floats, features: Sequence[str] | None) -> list[int]:
    if unknown := [name for name in features or () if name not in names]:
        raise FeedstillError(f"the system has no weight called {unknown[0]!r}; it has {', '.join(names)}")
    chosen = [place for place, name in enumerate(names) if (name in features if features else start[place])]
    if len(chosen) < 2:
        raise FeedstillError(
            f"tuning needs two weights or more; name them (--features) from {', '.join(names)}"
        )
    return chosen
