"""Feature elimination: what a system scores without each of its parts, trained and untrained."""

from collections.abc import Sequence
from dataclasses import dataclass

import feedstill
from feedstill.experiments.evaluation import Evaluation
from feedstill.experiments.measures import MeasureArg
from feedstill.experiments.search import Problem, Search, finds_feeds, is_peer_weight
from feedstill.experiments.tables import Cell, ResultTable, measure_cell
from feedstill.experiments.trial import Trial
from feedstill.formats.experiments.qrels import QrelsArg
from feedstill.formats.experiments.topics import TopicsArg
from feedstill.model.system import System
from feedstill.support import lazy_pandas as pd
from feedstill.support.errors import FeedstillError, PathArg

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
        return pd.DataFrame(self.records()).set_index("features")

    def _repr_html_(self) -> str:
        return self.table().to_html()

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
    searcher: feedstill.Searcher,
    topics: TopicsArg,
    qrels: QrelsArg,
    system: System | PathArg = "cmu-feed",
    *,
    measure: MeasureArg = "MAP",
    step: float = 0.1,
    folds: int = 5,
    seed: int = 0,
    hits: int = 1000,
    fields: Sequence[str] = ("title",),
    threads: int | None = None,
    progress: bool = False,
) -> Ablation:
    """Leave out each feature in turn, and then Wikipedia, RM and the dependence model one after another.

    Peers are left out singly and together. Of a fusion, each member is left out in turn.
    """
    system = searcher.check(system)
    trial = Trial.of(searcher, topics, qrels, measure, hits, fields, threads, progress)
    used = [name for name, weight in system.named_weights.items() if weight]
    variants = _variants(system, used)
    # Leaving a feature out only changes weights, so all the variants are made of two systems.
    search = Search(trial, [system, system.with_settings({"dependence.model": "none"})], step, folds, seed)
    starts = {_describe(each): search.start(int(_DEPENDENCE in each), without=each) for each in variants}
    problems = [
        Problem([start], set(used) - set(each)) for start, each in zip(starts.values(), variants, strict=True)
    ]
    # One by one and first, so that each has the very candidates that its own run would have.
    untrained = {name: search.values(start) for name, start in starts.items()}
    trained = dict(zip(starts, map(search.validated, search.solve(problems)), strict=True))
    return Ablation(system, trial.evaluation(trained), trial.evaluation(untrained), len(search.folds))


def _variants(system: System, used: Sequence[str]) -> list[tuple[str, ...]]:
    """What each row of the table leaves out."""
    peers = tuple(name for name in used if is_peer_weight(system, name))
    dependence = [_DEPENDENCE] if system.fusion is None and system.dependence.model != "none" else []
    published = [*(name for name in _LABELS if name in used), *dependence]
    variants = [
        (),
        *((name,) for name in [*dependence, *published, *used]),
        peers,
        *(tuple(published[:count]) for count in range(2, len(published) + 1)),
    ]
    finding = {name for name in used if finds_feeds(system, name)}
    variants = [variant for variant in dict.fromkeys(variants) if not finding <= set(variant)]
    if len(variants) < 2:
        raise FeedstillError(f"{system.name} has one feature, so there is nothing to leave out; try cmu-feed")
    return variants


def _describe(variant: tuple[str, ...]) -> str:
    if not variant:
        return "all"
    *most, last = (_LABELS.get(name, name) for name in variant)
    return f"without {', '.join(most)} and {last}" if most else f"without {last}"
