"""Several rankings into one: CombSUM and CombMNZ (Fox and Shaw), and reciprocal rank fusion (Cormack)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from feedstill.formats.experiments.runs import RunArg, as_run
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.model.run import Ranking, Run
from feedstill.model.settings import Count, Weight, checked
from feedstill.model.system import FusionMethod, Normalisation
from feedstill.support.arrays import Bools, Floats
from feedstill.support.errors import FeedstillError


@dataclass(frozen=True)
class Votes:
    """What each ranking (row) gives each document (column), ready for any weights."""

    ids: list[str]
    """Sorted, so that a stable sort by score leaves ties to the lower id."""
    values: Floats
    listed: Bools
    method: FusionMethod

    def scores(self, weights: Floats) -> Floats:
        """One row of scores for each row of weights; -inf where no ranking that counts lists the document."""
        total = np.zeros((len(weights), len(self.ids)))
        for member, values in enumerate(self.values):
            total += weights[:, member, None] * values
        voters = (weights > 0).astype(np.float64) @ self.listed
        return np.where(voters > 0, total * voters if self.method == "combmnz" else total, -np.inf)


def fuse(
    rankings: Sequence[Ranking],
    weights: Sequence[float] | None = None,
    *,
    method: FusionMethod = "combsum",
    normalisation: Normalisation = "minmax",
    rrf_k: float = 60.0,
    hits: int | None = None,
) -> Ranking:
    """Combine rankings for one topic. A ranking of weight 0 is left out.

    A ranking gives a document that it lacks 0, or its lowest score if that is less, so absence never pays.
    """
    votes = collect_votes(rankings, method, normalisation, rrf_k)
    scores = votes.scores(_checked(weights, len(rankings))[None])[0]
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)][:hits]
    return Ranking([votes.ids[place] for place in order.tolist()], scores[order])


def fuse_runs(
    runs: Sequence[RunArg],
    weights: Sequence[float] | None = None,
    *,
    method: FusionMethod = "combsum",
    normalisation: Normalisation = "minmax",
    rrf_k: float = 60.0,
    hits: int = 1000,
    name: str = "fused",
) -> Run:
    """Fuse the runs topic by topic. A topic that some runs lack is fused from the others."""
    _checked(weights, len(runs))
    hits = checked("hits", hits, Count)
    members = [run.rankings for run in _align_topics(map(as_run, runs))]
    topics = dict.fromkeys(topic for member in members for topic in member)
    nothing = Ranking.from_scores({})
    rankings = {
        topic: fuse(
            [member.get(topic, nothing) for member in members],
            weights,
            method=method,
            normalisation=normalisation,
            rrf_k=rrf_k,
            hits=hits,
        )
        for topic in topics
    }
    return Run(name, rankings)


def _align_topics(runs: Iterable[Run]) -> list[Run]:
    """The runs, with each topic's id spelt as the first run to hold it spells it."""
    known: dict[str, None] = {}
    aligned = []
    for run in runs:
        spellings = match_topics(run.rankings, known)
        aligned.append(Run(run.name, {spellings.get(id, id): each for id, each in run.rankings.items()}))
        known.update(dict.fromkeys(aligned[-1].rankings))
    return aligned


def collect_votes(
    rankings: Sequence[Ranking], method: FusionMethod, normalisation: Normalisation, rrf_k: float
) -> Votes:
    method = checked("method", method, FusionMethod)
    normalisation = checked("normalisation", normalisation, Normalisation)
    rrf_k = checked("rrf_k", rrf_k, Weight)
    ids = sorted(set().union(*(ranking.ids for ranking in rankings)))
    columns = dict(zip(ids, range(len(ids)), strict=True))
    values = np.zeros((len(rankings), len(ids)))
    listed = np.zeros(values.shape, bool)
    for member, ranking in enumerate(rankings):
        if not len(ranking):
            continue
        places = np.fromiter(map(columns.__getitem__, ranking.ids), np.intp, len(ranking))
        ranks = np.arange(1, len(ranking) + 1)
        scores = 1 / (rrf_k + ranks) if method == "rrf" else normalise(ranking.scores, normalisation)
        values[member] = floor = min(scores.min(), 0.0)
        values[member, places] = scores
        listed[member, places] = True
        if method == "combmnz":
            # Multiplying a negative sum by the number of voters would punish agreement.
            values[member] -= floor
    return Votes(ids, values, listed, method)


def normalise(scores: Floats, normalisation: Normalisation) -> Floats:
    """Put a ranking's scores, best first, on a scale that other rankings share."""
    finite = scores[np.isfinite(scores)]
    low, high = np.clip((finite.min(), finite.max()) if len(finite) else (0.0, 0.0), -1e150, 1e150)
    scores = np.clip(scores.astype(np.float64), low, high)
    if normalisation == "none":
        return scores
    if normalisation == "rank":
        return 1 - np.arange(len(scores)) / len(scores)
    unit: Floats = (scores - low) / (high - low) if high > low else np.ones(len(scores))
    if normalisation == "zscore":
        return (unit - float(unit.mean())) / (float(unit.std()) or 1.0)
    return unit / float(unit.sum()) if normalisation == "sum" else unit


def _checked(weights: Sequence[float] | None, count: int) -> Floats:
    array = np.ones(count) if weights is None else np.array(weights, np.float64)
    if len(array) != count:
        raise FeedstillError(f"got {len(array)} weights for {count} rankings; give one weight for each")
    if not ((array >= 0) & (array <= 1e9)).all() or not array.any():
        raise FeedstillError("weights must lie between 0 and 1e9, and at least one must be above 0")
    return array
