"""The best weights or settings for a system, with the cross-validated figure that says what to expect."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import feedstill
from feedstill.experiments.evaluation import Evaluation
from feedstill.experiments.grid import settings_grid, with_settings
from feedstill.experiments.measures import MeasureArg
from feedstill.experiments.measuring import summarise
from feedstill.experiments.search import Point, Problem, Search, is_peer_weight
from feedstill.experiments.tables import Cell, ResultTable
from feedstill.experiments.trial import Trial
from feedstill.formats.experiments.qrels import QrelsArg
from feedstill.formats.experiments.topics import TopicsArg
from feedstill.model.run import Ranking, Run
from feedstill.model.system import System
from feedstill.support.errors import FeedstillError, PathArg


@dataclass(frozen=True)
class Tuning:
    system: System
    """With the weights and settings that are best on all the topics."""
    weights: dict[str, float]
    settings: dict[str, object]
    no_effect: tuple[str, ...]
    """The grid's settings that changed no topic's measure. They are left out of `settings`."""
    untuned: float
    training: float
    """On the topics that chose them, and so too high."""
    cross_validated: float
    """Each topic under what the other folds chose."""
    folds: int
    points: int
    evaluation: Evaluation
    """Of the runs "untuned" and "cross-validated", topic by topic."""
    _make_run: Callable[[], Run] = field(repr=False)

    @cached_property
    def run(self) -> Run:
        """The cross-validated run, which is the fair one to compare with other systems."""
        return self._make_run()

    def _repr_html_(self) -> str:
        return self.table().to_html()

    def table(self) -> ResultTable:
        (measure,) = self.evaluation.measures
        contrast = self.evaluation.contrasts["cross-validated"][measure]
        figures = {
            "untuned": self.untuned,
            "training": self.training,
            "cross-validated": self.cross_validated,
        }
        caption = (
            f"{len(self.evaluation.topics)} topics, {self.folds} folds, {self.points:,} points. "
            "Expect the cross-validated figure on new topics.\n"
            f"Topics won against untuned: {contrast.wins}, lost: {contrast.losses} "
            f"(p = {contrast.p:.2g}, {self.evaluation.method})."
        )
        for key in self.no_effect:
            caption += f"\n{key} has no effect: every value gives each topic the same {measure}."
        return ResultTable(
            ["", measure], [[Cell(name), Cell(f"{each:.4f}")] for name, each in figures.items()], caption
        )


def tune(
    searcher: feedstill.Searcher,
    topics: TopicsArg,
    qrels: QrelsArg,
    system: System | PathArg = "default",
    *,
    measure: MeasureArg = "MAP",
    features: Sequence[str] | None = None,
    grid: Mapping[str, Iterable[object]] | None = None,
    step: float = 0.1,
    folds: int = 5,
    seed: int = 0,
    hits: int = 1000,
    fields: Sequence[str] = ("title",),
    threads: int | None = None,
    progress: bool = False,
) -> Tuning:
    """Choose the weights of a system's features and peers, or of a fusion's members, or any other settings.

    `features` names the weights to search, and `grid` the values of settings: `{"scoring.mu": [100, 1000]}`.
    With neither, every weight that the system uses is searched.
    """
    system = searcher.check(system)
    trial = Trial.of(searcher, topics, qrels, measure, hits, fields, threads, progress)
    searched = _searched(searcher, system, features) if features or not grid else []
    system = system.with_weights({name: 0.0 for name in searched if name not in system.named_weights})
    # A tie goes to the first, and so to the system as it is.
    choices = sorted(settings_grid(grid or {}), key=lambda each: with_settings(system, each) != system)
    systems = [*(searcher.check(with_settings(system, each)) for each in choices), system]
    search = Search(trial, systems, step, folds, seed)
    (outcome,) = search.solve([Problem([search.start(place) for place in range(len(choices))], searched)])
    untuned = search.values(search.start(len(choices)))
    validated = search.validated(outcome)
    no_effect = tuple(key for key in grid or () if _has_no_effect(key, choices, search))
    settings = {key: value for key, value in choices[outcome.best.system].items() if key not in no_effect}
    weights = search.system(outcome.best).named_weights
    # The grid may set weights too, so only the searched ones are taken from the best point.
    best = with_settings(system, settings).with_weights({name: weights[name] for name in searched})
    best = best.with_settings({"name": f"{system.name}-tuned"})
    return Tuning(
        best,
        {name: weight for name, weight in best.named_weights.items() if name in searched},
        settings,
        no_effect,
        untuned=summarise(trial.label, untuned),
        training=summarise(trial.label, search.values(outcome.best)),
        cross_validated=summarise(trial.label, validated),
        folds=len(search.folds),
        points=outcome.points,
        evaluation=trial.evaluation({"untuned": untuned, "cross-validated": validated}),
        _make_run=partial(_held_out_run, trial, search, outcome.held_out, best.name),
    )


def _has_no_effect(key: str, choices: Sequence[Mapping[str, object]], search: Search) -> bool:
    alike = defaultdict(list)
    for place, choice in enumerate(choices):
        alike[repr([value for other, value in choice.items() if other != key])].append(place)
    return len(alike) < len(choices) and not any(map(search.differ, alike.values()))


def _searched(searcher: feedstill.Searcher, system: System, features: Sequence[str] | None) -> list[str]:
    weights = system.named_weights
    known = [
        *weights,
        *(name for name in searcher.feature_names if not system.fusion and name not in weights),
    ]
    chosen = list(dict.fromkeys(features or (name for name, weight in weights.items() if weight)))
    if unknown := [name for name in chosen if name not in known]:
        raise FeedstillError(f"the system has no weight called {unknown[0]!r}; it has {', '.join(known)}")
    if len(chosen) < 2 and not any(is_peer_weight(system, name) for name in chosen):
        raise FeedstillError(
            f"tuning needs two weights or more; name them (--features) from {', '.join(known)}, "
            "or search a setting, as with --grid scoring.k1=0.5,1,2"
        )
    return chosen


def _held_out_run(trial: Trial, search: Search, points: Sequence[Point], name: str) -> Run:
    rankings: dict[str, Ranking] = {}
    for point in dict.fromkeys(points):
        topics = [topic for topic, own in zip(trial.topics.values(), points, strict=True) if own == point]
        rankings |= trial.searcher.run(
            topics, search.system(point), trial.hits, trial.fields, trial.threads
        ).rankings
    return Run(name, {topic.id: rankings[topic.id] for topic in trial.topics.values()})
