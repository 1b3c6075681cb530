"""Runs measured against judgments, and tested against each other."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from feedstill.experiments.measures import MeasureArg, parse_measures
from feedstill.experiments.measuring import measure_orders, summarise
from feedstill.experiments.settings import DEFAULT_MEASURES, Correction, Test
from feedstill.experiments.significance import TEST_NAMES, TIE, corrected, p_value
from feedstill.formats.experiments.objects import is_frame, is_record
from feedstill.formats.experiments.qrels import QrelsArg, as_qrels
from feedstill.formats.experiments.runs import RunArg, as_run
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.formats.rows import one_column_each
from feedstill.model.run import Qrels, Ranking, Run
from feedstill.model.settings import Count, checked
from feedstill.support import lazy_pandas as pd
from feedstill.support.arrays import Bools, Floats, starts_of
from feedstill.support.errors import FeedstillError, InputError


@dataclass(frozen=True)
class Contrast:
    """One run against the first on one measure. Wins, ties and losses count topics."""

    p: float
    """After the correction for comparing several runs."""
    p_uncorrected: float
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True, eq=False)
class Evaluation:
    runs: tuple[str, ...]
    measures: tuple[str, ...]
    topics: tuple[str, ...]
    """Every judged topic. One for which a run has no hits counts as zero."""
    values: Floats
    """Indexed by run, measure and topic."""
    answered: Bools
    """Whether each run (row) has hits for each topic."""
    notices: tuple[str, ...] = ()
    test: Test = "t"
    correction: Correction = "holm"

    @property
    def unanswered(self) -> dict[str, int]:
        """How many judged topics each run has no hits for."""
        return dict(zip(self.runs, np.sum(~self.answered, axis=1).tolist(), strict=True))

    @cached_property
    def means(self) -> dict[str, dict[str, float]]:
        """Run to measure to its mean over the topics. Counts, such as NumRet, are summed."""
        return {
            run: dict(zip(self.measures, map(summarise, self.measures, values, strict=True), strict=True))
            for run, values in zip(self.runs, self.values, strict=True)
        }

    @cached_property
    def contrasts(self) -> dict[str, dict[str, Contrast]]:
        """Each run but the first, to each measure, to how it compares with the first."""
        contrasts: dict[str, dict[str, Contrast]] = {run: {} for run in self.runs[1:]}
        for column, measure in enumerate(self.measures):
            differences = self.values[1:, column] - self.values[0, column]
            raw = np.array([p_value(row, self.test) for row in differences])
            adjusted = corrected(raw, self.correction)
            for run, row, p, p_raw in zip(contrasts, differences, adjusted, raw, strict=True):
                wins, losses = int((row > TIE).sum()), int((row < -TIE).sum())
                ties = len(row) - wins - losses
                contrasts[run][measure] = Contrast(float(p), float(p_raw), wins, ties, losses)
        return contrasts

    @property
    def method(self) -> str:
        """The test in words, for a caption."""
        several = len(self.runs) > 2 and self.correction != "none"
        return TEST_NAMES[self.test] + (f", {self.correction.title()}-corrected" if several else "")

    def to_frame(self) -> pd.DataFrame:
        """One row for each run and one column for each measure."""
        return pd.DataFrame.from_dict(self.means, orient="index").rename_axis("run")

    def per_topic_frame(self) -> pd.DataFrame:
        """One row for each run and topic, and one column for each measure."""
        index = pd.MultiIndex.from_product([self.runs, self.topics], names=["run", "topic"])
        return pd.DataFrame(np.hstack(list(self.values)).T, index, list(self.measures))

    def significance_frame(self) -> pd.DataFrame:
        """One row for each measure of each run but the first, with the fields of its Contrast."""
        return pd.DataFrame(
            {"run": run, "measure": measure, **vars(contrast)}
            for run, contrasts in self.contrasts.items()
            for measure, contrast in contrasts.items()
        )

    def _repr_html_(self) -> str:
        from feedstill.experiments.tables import summary_table

        return summary_table(self).to_html()


def evaluate(
    qrels: QrelsArg,
    runs: RunArg | Iterable[RunArg] | Mapping[str, RunArg],
    measures: MeasureArg | Iterable[MeasureArg] = DEFAULT_MEASURES,
    *,
    test: Test = "t",
    correction: Correction = "holm",
    level: int = 1,
    hits: int | None = None,
    ignore_identical_ids: bool = False,
    trec_eval_ties: bool = False,
) -> Evaluation:
    """Measure one run, or a list or dict of them, over every judged topic. The first is the baseline.

    `level` is the lowest relevant grade, and `hits` cuts each ranking. `ignore_identical_ids` drops a hit
    whose id is its topic's, as BEIR does. With `trec_eval_ties`, scores equal in float32 go by descending id.
    """
    test, correction = checked("test", test, Test), checked("correction", correction, Correction)
    hits = checked("hits", hits, Count | None)
    parsed = parse_measures(measures, checked("level", level, Count))
    judged = load_qrels(qrels)
    given = _each_run(runs)
    loaded = [Run(name, as_run(each, name).rankings) if name else as_run(each) for name, each in given]
    names = _distinct_names(loaded, [each for _, each in given])
    values, answered, notices = [], [], []
    for name, run, (_, source) in zip(names, loaded, given, strict=True):
        rankings = judged_rankings(_without_own_ids(run) if ignore_identical_ids else run, judged)
        answered.append([topic in rankings for topic in judged])
        ids = {topic: one_column_each(ranking.ids) for topic, ranking in rankings.items()}
        notices += [f"{name}: {each}" for each in _remarks(run, ids, judged)]
        if trec_eval_ties:
            ids = {topic: _trec_eval_order(ids[topic], each.scores) for topic, each in rankings.items()}
        elif isinstance(source, str | os.PathLike) and rankings and _trec_eval_reorders(rankings.values()):
            notices.append(f"{name}: tied scores are kept in the order written; see --trec-eval-ties")
        if hits:
            ids = {topic: order[:hits] for topic, order in ids.items()}
        values.append(measure_orders(judged, ids, list(parsed.values())))
    return Evaluation(
        names,
        tuple(parsed),
        tuple(judged),
        np.array(values),
        np.array(answered),
        tuple(notices),
        test,
        correction,
    )


def load_qrels(qrels: QrelsArg) -> dict[str, dict[str, int]]:
    """Judgments with document ids as run files spell them, and topics in natural order."""
    grades = as_qrels(qrels)
    if not grades:
        source = qrels if isinstance(qrels, str | os.PathLike) else "the qrels"
        raise InputError(source, "no judgments found; expected rows of `topic 0 document grade`")
    return {
        topic: dict(zip(one_column_each(list(grades[topic])), grades[topic].values(), strict=True))
        for topic in sorted(
            grades, key=lambda id: (not id.isdecimal(), id.zfill(20) if id.isdecimal() else id)
        )
    }


def judged_topics(ids: Collection[str], qrels: Qrels, owner: str) -> dict[str, str]:
    """The qrels' spelling of each id that they judge. To have none in common is a mistake."""
    matched = match_topics(ids, qrels)
    if ids and not matched:
        raise FeedstillError(
            f"{owner} has the topics {_some(ids)}, but the qrels judge {_some(qrels)}; "
            "use the qrels that belong to these topics"
        )
    return matched


def judged_rankings(run: Run, qrels: Qrels) -> dict[str, Ranking]:
    matched = judged_topics(run.rankings, qrels, run.name)
    return {topic: run.rankings[id] for id, topic in matched.items() if len(run.rankings[id])}


def _each_run(runs: RunArg | Iterable[RunArg] | Mapping[str, RunArg]) -> list[tuple[str, RunArg]]:
    """The runs, each with the name that the caller gave it, if any."""
    if isinstance(runs, Mapping):
        named = any(map(_is_whole_run, runs.values()))
        return [(str(name), run) for name, run in runs.items()] if named else [("", runs)]
    if isinstance(runs, str) or is_frame(runs) or not isinstance(runs, Iterable):
        return [("", runs)]
    listed: list[Any] = list(runs)
    if not listed:
        raise FeedstillError("there is nothing to evaluate; give at least one run")
    return [("", listed)] if is_record(listed[0]) else [("", run) for run in listed]


def _is_whole_run(value: object) -> bool:
    """As against one topic's ranking."""
    if isinstance(value, Mapping):
        return isinstance(next(iter(value.values()), None), Mapping | Ranking)
    return not isinstance(value, Ranking)


def _without_own_ids(run: Run) -> Run:
    rankings = dict(run.rankings)
    for topic, ranking in run.rankings.items():
        if topic in ranking.ids:
            kept = [id != topic for id in ranking.ids]
            rankings[topic] = Ranking([id for id in ranking.ids if id != topic], ranking.scores[kept])
    return Run(run.name, rankings)


def _remarks(run: Run, orders: Mapping[str, Sequence[str]], qrels: Qrels) -> Iterator[str]:
    if missing := [topic for topic in qrels if topic not in orders]:
        count = f"{len(missing)} of {len(qrels)}"
        yield f"no hits for {count} judged topics ({_some(missing)}), which count as zero"
    matched = match_topics(run.rankings, qrels)
    if unjudged := [id for id in run.rankings if id not in matched]:
        yield f"no judgments for {len(unjudged)} of its topics ({_some(unjudged)}), which are left out"
    if orders and all(qrels[topic].keys().isdisjoint(ids) for topic, ids in orders.items()):
        topic, ids = next(iter(orders.items()))
        yield f"none of its documents ({_some(ids)}) is among those judged ({_some(qrels[topic])})"


def _trec_eval_order(ids: Sequence[str], scores: Floats) -> list[str]:
    return [id for _, id in sorted(zip(_float32(scores).tolist(), ids, strict=True), reverse=True)]


def _trec_eval_reorders(rankings: Collection[Ranking]) -> bool:
    scores = _float32(np.concatenate([ranking.scores for ranking in rankings]))
    starts = starts_of(np.array(list(map(len, rankings))))
    ties = np.flatnonzero(scores[1:] == scores[:-1])
    rows = np.searchsorted(starts, ties, "right") - 1
    ids = [ranking.ids for ranking in rankings]
    pairs = (ids[row][place : place + 2] for row, place in zip(rows, ties - starts[rows], strict=True))
    return any(pair[0] < pair[-1] for pair in pairs)


def _float32(scores: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return scores.astype(np.float32)


def _distinct_names(runs: Sequence[Run], sources: Sequence[RunArg]) -> tuple[str, ...]:
    """Files of one name go by their paths, and whatever is still alike is numbered."""
    uses = Counter(run.name for run in runs)
    names: list[str] = []
    for run, source in zip(runs, sources, strict=True):
        name = str(source) if uses[run.name] > 1 and isinstance(source, str | os.PathLike) else run.name
        names.append(f"{name} ({len(names) + 1})" if name in names else name)
    return tuple(names)


def _some(ids: Collection[str]) -> str:
    return ", ".join(list(ids)[:3]) + (", …" if len(ids) > 3 else "")
