"""The usual measures, for many rankings at once. Tests hold them to trec_eval's and gdeval's figures.

Handing rankings to ir_measures takes several times as long as reading or making them.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from feedstill.support.arrays import Bools, Floats, Ints, starts_of

if TYPE_CHECKING:
    from feedstill.experiments.measures import Measure

UNJUDGED = -1
"""Any negative grade means the same to these measures."""

_TOP_GRADE_OF_ERR = 4


class Graded(NamedTuple):
    """The judged documents of several rankings, one ranking after another."""

    rankings: int
    rows: Ints
    """Each document's ranking."""
    places: Ints
    """Its place there, from 0."""
    grades: Ints

    @classmethod
    def of_grades(cls, grades: Iterable[int], lengths: Sequence[int]) -> Graded:
        """From every grade of every ranking, and the length of each."""
        starts = starts_of(np.array(lengths))
        flat = np.fromiter(grades, np.int16, starts[-1])
        judged = np.flatnonzero(flat >= 0)
        rows = np.searchsorted(starts, judged, "right") - 1
        return cls(len(lengths), rows, judged - starts[rows], flat[judged])

    @classmethod
    def of_qrels(cls, topics: Collection[Mapping[str, int]]) -> Graded:
        return cls.of_grades(chain.from_iterable(each.values() for each in topics), list(map(len, topics)))

    def where(self, kept: Bools) -> Graded:
        return Graded(self.rankings, self.rows[kept], self.places[kept], self.grades[kept])

    def earlier(self) -> Ints:
        """How many of these documents stand above each in its ranking."""
        return np.arange(len(self.rows)) - np.searchsorted(self.rows, self.rows)

    def sum(self, values: Floats | Bools | None = None) -> Floats:
        """For each ranking. Without values it counts."""
        return np.bincount(self.rows, values, self.rankings).astype(np.float64)


def has_formula(measure: Measure) -> bool:
    return measure.NAME in _FORMULAS


def by_formula(measure: Measure, hits: Graded, qrels: Graded) -> Floats:
    """The value of each ranking. `qrels` has the judgments of each, or those that all of them share."""
    if measure.params.get("judged_only"):
        hits = hits._replace(places=hits.earlier())
    hits = hits.where(hits.places < measure.params.get("cutoff", np.inf))
    if measure.NAME != "nDCG":
        level = measure.params.get("rel", 1)
        hits, qrels = hits.where(hits.grades >= level), qrels.where(qrels.grades >= level)
    return np.broadcast_to(_FORMULAS[measure.NAME](hits, qrels, measure), hits.rankings)


def _ratio(parts: Floats, wholes: Floats) -> Floats:
    return parts / np.where(wholes, wholes, 1)


def _r_precision(hits: Graded, qrels: Graded, _: Measure) -> Floats:
    relevant = np.broadcast_to(qrels.sum(), hits.rankings)
    return _ratio(hits.sum(hits.places < relevant[hits.rows]), relevant)


def _ndcg(hits: Graded, qrels: Graded, measure: Measure) -> Floats:
    def gains(grades: Ints) -> Floats:
        values = grades.astype(np.float64)
        for grade, gain in measure.params.get("gains", {}).items():
            values[grades == grade] = max(gain, 0)
        return np.exp2(np.minimum(values, 1000)) - 1 if measure["dcg"] == "exp-log2" else values

    best = gains(qrels.grades)
    best, places = best[np.lexsort((-best, qrels.rows))], qrels.earlier()
    ideal = qrels.sum(best / np.log2(places + 2) * (places < measure.params.get("cutoff", np.inf)))
    return _ratio(hits.sum(gains(hits.grades) / np.log2(hits.places + 2)), ideal)


def _expected_reciprocal_rank(hits: Graded, *_: object) -> Floats:
    """Chapelle and others, 2009, on the Web track's scale. A higher grade counts as its top one."""
    stopping = (
        np.exp2(np.minimum(hits.grades, _TOP_GRADE_OF_ERR), dtype=np.float64) - 1
    ) / 2**_TOP_GRADE_OF_ERR
    passed = np.append(0, np.cumsum(np.log1p(-stopping)))
    reached = np.exp(passed[:-1] - passed[np.searchsorted(hits.rows, hits.rows)])
    return hits.sum(reached * stopping / (hits.places + 1))


_FORMULAS: dict[str, Callable[[Graded, Graded, Measure], Floats]] = {
    "AP": lambda hits, qrels, _: _ratio(hits.sum((hits.earlier() + 1) / (hits.places + 1)), qrels.sum()),
    "P": lambda hits, _, measure: hits.sum() / measure["cutoff"],
    "R": lambda hits, qrels, _: _ratio(hits.sum(), qrels.sum()),
    "Rprec": _r_precision,
    "RR": lambda hits, *_: hits.sum((hits.earlier() == 0) / (hits.places + 1)),
    "Success": lambda hits, *_: hits.sum(hits.earlier() == 0),
    "nDCG": _ndcg,
    "ERR": _expected_reciprocal_rank,
    "NumRel": lambda _, qrels, __: qrels.sum(),
    "NumQ": lambda *_: np.ones(1),
}
