"""Runs measured against judgments, by trec_eval's own code through ir_measures."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import ir_measures
import numpy as np

from feedstill.experiments.measures import Measure, parse_measures
from feedstill.experiments.settings import DEFAULT_MEASURES, Correction, Test
from feedstill.experiments.significance import TEST_NAMES, TIE, corrected, p_value
from feedstill.formats.experiments.qrels import read_qrels
from feedstill.formats.experiments.runs import read_run
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.formats.rows import one_column, one_column_each
from feedstill.model.run import Qrels, Ranking, Run
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError, InputError, PathArg

if TYPE_CHECKING:
    import pandas as pd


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
    unanswered: Mapping[str, int]
    """How many judged topics each run has no hits for."""
    notices: tuple[str, ...] = ()
    test: Test = "t"
    correction: Correction = "holm"

    @cached_property
    def means(self) -> dict[str, dict[str, float]]:
        """Run to measure to its mean over the topics. Counts, such as NumRet, are summed."""
        summed = np.array([measure.startswith("Num") for measure in self.measures])
        totals = np.where(summed, self.values.sum(axis=2), self.values.mean(axis=2))
        rows = zip(self.runs, totals.tolist(), strict=True)
        return {run: dict(zip(self.measures, row, strict=True)) for run, row in rows}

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
        import pandas as pd

        return pd.DataFrame.from_dict(self.means, orient="index").rename_axis("run")

    def per_topic_frame(self) -> pd.DataFrame:
        """One row for each run and topic, and one column for each measure."""
        import pandas as pd

        index = pd.MultiIndex.from_product([self.runs, self.topics], names=["run", "topic"])
        return pd.DataFrame(np.hstack(list(self.values)).T, index, list(self.measures))

    def significance_frame(self) -> pd.DataFrame:
        """One row for each measure of each run but the first, with the fields of its Contrast."""
        import pandas as pd

        return pd.DataFrame(
            {"run": run, "measure": measure, **vars(contrast)}
            for run, contrasts in self.contrasts.items()
            for measure, contrast in contrasts.items()
        )


def evaluate(
    qrels: Qrels | PathArg,
    runs: Run | PathArg | Sequence[Run | PathArg],
    measures: str | Sequence[str] = DEFAULT_MEASURES,
    *,
    test: Test = "t",
    correction: Correction = "holm",
    trec_eval_ties: bool = False,
) -> Evaluation:
    """Measure runs, or run files, over every judged topic. The others are tested against the first.

    A ranking is measured in its own order. With `trec_eval_ties` it is first reordered as trec_eval would:
    scores that are equal in float32 go by descending id.
    """
    parsed = parse_measures([measures] if isinstance(measures, str) else measures)
    judged = load_qrels(qrels)
    given = [runs] if isinstance(runs, Run | str | os.PathLike) else runs
    if not given:
        raise FeedstillError("there is nothing to evaluate; give at least one run")
    loaded = [run if isinstance(run, Run) else read_run(run) for run in given]
    names = _distinct_names(loaded, given)
    values, unanswered, notices = [], {}, []
    for name, run, source in zip(names, loaded, given, strict=True):
        rankings = judged_rankings(run, judged)
        unanswered[name] = len(judged) - len(rankings)
        notices += [f"{name}: {each}" for each in _remarks(run, rankings, judged)]
        ids = {topic: one_column_each(ranking.ids) for topic, ranking in rankings.items()}
        if trec_eval_ties:
            ids = {topic: _trec_eval_order(ids[topic], each.scores) for topic, each in rankings.items()}
        elif not isinstance(source, Run) and any(map(_trec_eval_reorders, rankings.values())):
            notices.append(f"{name}: tied scores are kept in the order written; see --trec-eval-ties")
        values.append(measure_orders(judged, ids, list(parsed.values())))
    return Evaluation(
        names, tuple(parsed), tuple(judged), np.array(values), unanswered, tuple(notices), test, correction
    )


def load_qrels(qrels: Qrels | PathArg) -> dict[str, dict[str, int]]:
    """Judgments or their file, with document ids as run files spell them and topics in natural order."""
    grades = qrels if isinstance(qrels, Mapping) else read_qrels(qrels)
    judged = {
        topic: {one_column(id): int(grade) for id, grade in grades[topic].items()}
        for topic in sorted(
            grades, key=lambda id: (not id.isdecimal(), id.zfill(20) if id.isdecimal() else id)
        )
        if grades[topic]
    }
    if not judged:
        source = "the qrels" if isinstance(qrels, Mapping) else qrels
        raise InputError(source, "no judgments found; expected rows of `topic 0 document grade`")
    return judged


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


def measure_orders(qrels: Qrels, orders: Mapping[str, Sequence[str]], measures: Sequence[Measure]) -> Floats:
    """Each measure (row) for each topic of `qrels` (column), given each topic's ids, best first."""
    longest = max(map(len, orders.values()), default=0)
    falling = np.arange(longest, 0, -1.0).tolist()
    run = {topic: dict(zip(ids, falling, strict=False)) for topic, ids in orders.items() if len(ids)}
    rows = {measure: row for row, measure in enumerate(measures)}
    columns = {topic: column for column, topic in enumerate(qrels)}
    values = np.zeros((len(measures), len(columns)))
    for metric in ir_measures.iter_calc(measures, qrels, run):
        values[rows[metric.measure], columns[metric.query_id]] = metric.value
    return np.nan_to_num(values)


def _remarks(run: Run, rankings: Mapping[str, Ranking], qrels: Qrels) -> Iterator[str]:
    if missing := [topic for topic in qrels if topic not in rankings]:
        count = f"{len(missing)} of {len(qrels)}"
        yield f"no hits for {count} judged topics ({_some(missing)}), which count as zero"
    matched = match_topics(run.rankings, qrels)
    if unjudged := [id for id in run.rankings if id not in matched]:
        yield f"no judgments for {len(unjudged)} of its topics ({_some(unjudged)}), which are left out"
    if rankings and all(
        qrels[id].keys().isdisjoint(one_column_each(each.ids)) for id, each in rankings.items()
    ):
        topic, ranking = next(iter(rankings.items()))
        yield f"none of its documents ({_some(ranking.ids)}) is among those judged ({_some(qrels[topic])})"


def _trec_eval_order(ids: Sequence[str], scores: Floats) -> list[str]:
    return [id for _, id in sorted(zip(_float32(scores).tolist(), ids, strict=True), reverse=True)]


def _trec_eval_reorders(ranking: Ranking) -> bool:
    scores = _float32(ranking.scores)
    ties = np.flatnonzero(scores[1:] == scores[:-1]).tolist()
    return any(ranking.ids[tie] < ranking.ids[tie + 1] for tie in ties)


def _float32(scores: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return scores.astype(np.float32)


def _distinct_names(runs: Sequence[Run], sources: Sequence[Run | PathArg]) -> tuple[str, ...]:
    """Files of one name go by their paths, and whatever is still alike is numbered."""
    uses = Counter(run.name for run in runs)
    names: list[str] = []
    for run, source in zip(runs, sources, strict=True):
        name = run.name if uses[run.name] == 1 or isinstance(source, Run) else os.fspath(source)
        names.append(f"{name} ({len(names) + 1})" if name in names else name)
    return tuple(names)


def _some(ids: Collection[str]) -> str:
    return ", ".join(list(ids)[:3]) + (", …" if len(ids) > 3 else "")
