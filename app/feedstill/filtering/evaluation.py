"""The measures of TDT's tracking task and TREC's filtering track. Every topic weighs the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from feedstill.filtering.tracker import Verdicts
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.formats.rows import one_column_each
from feedstill.model.run import Qrels
from feedstill.support.arrays import Bools, Floats
from feedstill.support.errors import FeedstillError

FALSE_ALARM_COST = 4.9
"""In misses: TDT's costs of 0.1 and 1 at its prior of 0.02."""

_BIN_EDGES = (0.0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)


@dataclass(frozen=True)
class Measures:
    miss: float
    false_alarm: float
    cdet: float
    """Normalised: miss + 4.9 * false alarm."""
    min_cdet: float
    """At the best single threshold."""
    t11su: float
    f05: float


@dataclass(frozen=True)
class Bin:
    """The pairs of topic and document whose probability lies from `low` up to `high`."""

    low: float
    high: float
    pairs: int
    predicted: float
    observed: float


@dataclass(frozen=True)
class TrackingEvaluation:
    mean: Measures
    topics: dict[str, Measures]
    """Those with both relevant and other documents in the stream; the rest cannot be measured."""
    brier: float
    constant_brier: float
    """Of always answering with the stream's true share of relevant pairs."""
    reliability: list[Bin]
    det: tuple[Floats, Floats]
    """The false-alarm and miss rates as the threshold falls."""


def evaluate_tracking(batches: Sequence[Verdicts], qrels: Qrels) -> TrackingEvaluation:
    """Measure what `Tracker.assess` returned for a stream. Unlisted documents are not relevant."""
    relevant = _relevance(batches, qrels)
    measurable = relevant.any(axis=0) & ~relevant.all(axis=0)
    if not measurable.any():
        raise FeedstillError(
            "the judgments give no tracked topic both a relevant and another document in the stream; "
            "check that their topic and document ids are those of the topics and the stream"
        )
    relevant = relevant[:, measurable]
    scores = np.concatenate([batch.scores[:, measurable] for batch in batches])
    accepted = np.concatenate([batch.accepted[:, measurable] for batch in batches])
    ids = [topic for topic, kept in zip(batches[0].topics, measurable, strict=True) if kept]
    probabilities = np.concatenate([batch.probabilities[:, measurable] for batch in batches])
    det = det_curve(scores, relevant)
    return TrackingEvaluation(
        _measures(accepted, relevant, det),
        {
            id: _measures(accepted[:, [n]], relevant[:, [n]], det_curve(scores[:, [n]], relevant[:, [n]]))
            for n, id in enumerate(ids)
        },
        float(np.mean((probabilities - relevant) ** 2)),
        float(relevant.var()),
        _reliability(probabilities, relevant),
        det,
    )


def det_curve(scores: Floats, relevant: Bools) -> tuple[Floats, Floats]:
    """From accepting nothing to accepting everything, with one threshold for all topics (the columns)."""
    order = np.argsort(-scores, axis=None)
    ranked = scores.ravel()[order]
    ends = np.append(ranked[1:] < ranked[:-1], True)

    def accepted_share(kind: Bools) -> Floats:
        shares = kind / (kind.sum(axis=0) * kind.shape[1])
        return np.append(0, np.cumsum(shares.ravel()[order])[ends]).clip(0, 1)

    return accepted_share(~relevant), 1 - accepted_share(relevant)


def _relevance(batches: Sequence[Verdicts], qrels: Qrels) -> Bools:
    topics = batches[0].topics if batches else []
    ids = one_column_each([id for batch in batches for id in batch.ids])
    relevant = np.zeros((len(ids), len(topics)), np.bool_)
    judged = match_topics(topics, qrels)
    for column, topic in enumerate(topics):
        if topic in judged:
            wanted = set(one_column_each([id for id, grade in qrels[judged[topic]].items() if grade > 0]))
            relevant[:, column] = np.fromiter(map(wanted.__contains__, ids), np.bool_, len(ids))
    return relevant


def _measures(accepted: Bools, relevant: Bools, det: tuple[Floats, Floats]) -> Measures:
    hits, false_alarms = (accepted & relevant).sum(axis=0), (accepted & ~relevant).sum(axis=0)
    wanted = relevant.sum(axis=0)
    miss = float(np.mean(1 - hits / wanted))
    false_alarm = float(np.mean(false_alarms / (len(relevant) - wanted)))
    utility = np.maximum((2 * hits - false_alarms) / (2 * wanted), -0.5)
    return Measures(
        miss,
        false_alarm,
        miss + FALSE_ALARM_COST * false_alarm,
        float(np.min(det[1] + FALSE_ALARM_COST * det[0])),
        float(np.mean((utility + 0.5) / 1.5)),
        float(np.mean(1.25 * hits / (hits + false_alarms + 0.25 * wanted))),
    )


def _reliability(probabilities: Floats, relevant: Bools) -> list[Bin]:
    bins = np.digitize(probabilities, _BIN_EDGES[1:-1])
    return [
        Bin(low, high, int(inside.sum()), float(probabilities[inside].mean()), float(relevant[inside].mean()))
        for number, (low, high) in enumerate(pairwise(_BIN_EDGES))
        if (inside := bins == number).any()
    ]
