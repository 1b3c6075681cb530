"""Feature elimination: what a system scores without each of its parts, trained and untrained."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from feedstill.experiments.evaluation import Evaluation, load_qrels
from feedstill.experiments.measures import parse_one_measure
from feedstill.experiments.tables import Cell, ResultTable, measure_cell
from feedstill.experiments.tuning import cross_validate, grid_around, split_folds
from feedstill.experiments.weighting import Trial, judged_queries, weight_names, weights_of
from feedstill.model.run import Qrels, Topic
from feedstill.model.system import System
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError, PathArg

if TYPE_CHECKING:
    import pandas as pd

    from feedstill import Searcher

_DEPENDENCE = "the dependence model"
_LABELS = {"wiki": "Wikipedia", "rm": "RM"}


@dataclass(frozen=True)
class Ablation:
    """Both evaluations have one run for each variant, and "all" comes first."""

    system: System
    trained: Evaluation
    """Weights chosen afresh for each variant, and cross-validated."""
    untrained: Evaluation
    """The system's own weights for the features that remain."""
    folds: int

    def records(self) -> list[dict[str, object]]:
        (measure,) = self.trained.measures
        records: list[dict[str, object]] = [{"features": variant} for variant in self.trained.runs]
        for column, evaluation in (("trained", self.trained), ("untrained", self.untrained)):
            for record, variant in zip(records, evaluation.runs, strict=True):
                record[column] = evaluation.means[variant][measure]
                if variant in evaluation.contrasts:
                    record[f"{column} p"] = evaluation.contrasts[variant][measure].p
        return records

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.records()).set_index("features")

    def table(self) -> ResultTable:
        (measure,) = self.trained.measures
        rows = [
            [
                Cell(variant),
                *(measure_cell(each, variant, measure) for each in (self.trained, self.untrained)),
            ]
            for variant in self.trained.runs
        ]
        caption = (
            f"{measure} of {self.system.name} on {len(self.trained.topics)} topics. Trained weights are "
            f"cross-validated over {self.folds} folds; untrained ones are the system's own.\n"
            f"* differs from all at p < 0.05 ({self.trained.method})."
        )
        return ResultTable(["features", "trained", "untrained"], rows, caption)


def ablate(
    searcher: Searcher,
    topics: Sequence[Topic],
    qrels: Qrels | PathArg,
    system: System | PathArg = "cmu-feed",
    *,
    measure: str = "MAP",
    step: float = 0.1,
    folds: int = 5,
    seed: int = 0,
    hits: int = 1000,
    fields: Sequence[str] = ("title",),
    threads: int | None = None,
    progress: bool = False,
) -> Ablation:
    """Leave out each feature in turn, and then Wikipedia, RM and the dependence model one after another.

    Of a fusion, each member is left out in turn.
    """
    system = searcher.check(system)
    label, parsed = parse_one_measure(measure)
    judged = load_qrels(qrels)
    queries = judged_queries(topics, judged, fields)
    held_out = split_folds(len(queries), folds, seed)
    trial = Trial(searcher, queries, judged, parsed, hits, threads, progress)
    variants = _variants(system)

    grids = {}
    for variant in variants:
        kept = np.where([name in variant for name in weight_names(system)], 0.0, weights_of(system))
        grids[variant] = np.vstack([kept, grid_around(kept, np.flatnonzero(kept).tolist(), step)])
    # Leaving a feature out only changes weights, so the topics are scored just twice.
    values: dict[tuple[str, ...], Floats] = {}
    independent = replace(system, dependence=replace(system.dependence, model="none"))
    for base, drops_dependence in ((system, False), (independent, True)):
        if group := [variant for variant in variants if (_DEPENDENCE in variant) == drops_dependence]:
            together = trial.values(base, np.vstack([grids[variant] for variant in group]))
            ends = np.cumsum([len(grids[variant]) for variant in group])
            values.update(zip(group, np.split(together, ends[:-1]), strict=True))

    trained = np.array([[cross_validate(values[variant][1:], held_out)] for variant in variants])
    untrained = np.array([values[variant][:1] for variant in variants])
    names = tuple(map(_describe, variants))
    evaluations = (
        Evaluation(names, (label,), tuple(queries), each, np.ones((len(names), len(queries)), bool))
        for each in (trained, untrained)
    )
    return Ablation(system, next(evaluations), next(evaluations), len(held_out))


def _variants(system: System) -> list[tuple[str, ...]]:
    """What each row of the table leaves out."""
    used = [name for name, weight in zip(weight_names(system), weights_of(system), strict=True) if weight]
    dependence = [_DEPENDENCE] if system.fusion is None and system.dependence.model != "none" else []
    published = [*(name for name in _LABELS if name in used), *dependence]
    variants = [
        (),
        *((name,) for name in [*dependence, *published, *used]),
        *(tuple(published[:count]) for count in range(2, len(published) + 1)),
    ]
    variants = [variant for variant in dict.fromkeys(variants) if not set(used) <= set(variant)]
    if len(variants) < 2:
        raise FeedstillError(f"{system.name} has one feature, so there is nothing to leave out; try cmu-feed")
    return variants


def _describe(variant: tuple[str, ...]) -> str:
    if not variant:
        return "all"
    *most, last = (_LABELS.get(name, name) for name in variant)
    return f"without {', '.join(most)} and {last}" if most else f"without {last}"
