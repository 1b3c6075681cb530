"""The value of each measure for each ranking. A measure is worked out alone, so none can affect another."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat

import ir_measures
import numpy as np

from feedstill.experiments.formulas import UNJUDGED, Graded, by_formula, has_formula
from feedstill.experiments.measures import Measure
from feedstill.experiments.trec_names import TrecMeasure
from feedstill.formats.rows import one_column_each
from feedstill.model.run import Qrels
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError

type Orders = Mapping[str, Sequence[str]]
"""Each topic's ids, best first."""

# trec_eval's geometric means keep each topic's logarithm, and count a zero as this.
_LOG_OF_ZERO = math.log(1e-5)


def measure_orders(qrels: Qrels, orders: Orders, measures: Sequence[Measure]) -> Floats:
    """Each measure (row) for each topic of `qrels` (column)."""
    listed = [orders.get(topic, ()) for topic in qrels]
    grades = chain.from_iterable(map(_grades, listed, qrels.values(), strict=True))
    hits = Graded.of_grades(grades, list(map(len, listed)))
    ideal = Graded.of_qrels(qrels.values())
    return np.array(
        [
            by_formula(each, hits, ideal) if has_formula(each) else _by_library(each, qrels, orders)
            for each in measures
        ]
    )


def measure_scores(
    scores: Floats, ids: Sequence[str], judged: Mapping[str, int], measure: Measure, hits: int
) -> Floats:
    """The measure of the ranking that each row of scores gives to one topic's `ids`. -inf is no hit."""
    ids = one_column_each(ids)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :hits]
    retrieved = np.count_nonzero(scores > -np.inf, axis=1)
    if not has_formula(measure):
        names = np.array(ids, object)
        orders = {str(row): names[order[row, :count]].tolist() for row, count in enumerate(retrieved)}
        return _by_library(measure, dict.fromkeys(orders, judged), orders)
    grades = np.fromiter(_grades(ids, judged), np.int16)[order]
    rows, places = np.nonzero((grades >= 0) & (np.arange(order.shape[1]) < retrieved[:, None]))
    graded = Graded(len(scores), rows, places, grades[rows, places])
    return by_formula(measure, graded, Graded.of_qrels([judged]))


def is_count(label: str) -> bool:
    return label.lower().startswith("num")


def summarise(label: str, values: Floats) -> float:
    """One figure for all topics: the mean, but the sum of a count and the geometric mean of `gm_map`."""
    if is_count(label):
        return float(values.sum())
    return math.exp(values.mean()) if label.startswith("gm_") else float(values.mean())


def _grades(ids: Sequence[str], judged: Mapping[str, int]) -> Iterator[int]:
    return map(judged.get, ids, repeat(UNJUDGED), strict=False)


def _by_library(measure: Measure, qrels: Qrels, orders: Orders) -> Floats:
    falling = np.arange(max(map(len, orders.values()), default=0), 0, -1.0).tolist()
    run = {topic: dict(zip(ids, falling, strict=False)) for topic, ids in orders.items() if len(ids)}
    measure, safe = _within_bounds(measure, qrels)
    if isinstance(measure, TrecMeasure):
        from pytrec_eval import RelevanceEvaluator

        found = RelevanceEvaluator(safe, [measure["name"]]).evaluate(run)
        values = {topic: figures[measure["name"]] for topic, figures in found.items()}
    else:
        try:
            values = {metric.query_id: metric.value for metric in ir_measures.iter_calc([measure], safe, run)}
        except ZeroDivisionError:
            raise FeedstillError(
                f"{measure} is not defined for these rankings; choose another measure"
            ) from None
    missing = _LOG_OF_ZERO if str(measure).startswith("gm_") else 0.0
    return np.nan_to_num(np.array([values.get(topic, missing) for topic in qrels], np.float64))


def _within_bounds(measure: Measure, qrels: Qrels) -> tuple[Measure, Qrels]:
    """The same question, put so that trec_eval stays inside its array of a topic's grades.

    That array runs from 0 to the topic's highest grade, and is read up to the level of relevance.
    """
    if (level := measure.params.get("rel", 1)) > 1:
        measure = measure(rel=1)
        qrels = {
            topic: {id: min(grade, int(grade >= level)) for id, grade in judged.items()}
            for topic, judged in qrels.items()
        }
    # No id holds a space, so no run has this document.
    return measure, {
        topic: {**judged, " ": 0} if max(judged.values()) < 0 else judged for topic, judged in qrels.items()
    }
