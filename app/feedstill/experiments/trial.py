"""What a system would score on the judged topics under other weights, each topic being searched once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

import feedstill
from feedstill.experiments.evaluation import Evaluation, judged_topics, load_qrels
from feedstill.experiments.measures import Measure, MeasureArg, parse_one_measure
from feedstill.experiments.measuring import measure_scores
from feedstill.formats.experiments.qrels import QrelsArg
from feedstill.formats.experiments.topics import TopicsArg, as_topics
from feedstill.model.run import Qrels, Topic
from feedstill.model.settings import Count, checked
from feedstill.model.system import System
from feedstill.retrieval.fusion import collect_votes
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError
from feedstill.support.progress import show_progress
from feedstill.support.workers import core_count

# Rows of weights scored at a time, which bounds the memory of a fine grid.
_BATCH = 32


@dataclass(frozen=True)
class Trial:
    searcher: feedstill.Searcher
    topics: dict[str, Topic]
    """Those that have judgments, under the qrels' ids and in their order."""
    qrels: Qrels
    label: str
    measure: Measure
    hits: int
    fields: Sequence[str]
    threads: int | None
    progress: bool

    @classmethod
    def of(
        cls,
        searcher: feedstill.Searcher,
        topics: TopicsArg,
        qrels: QrelsArg,
        measure: MeasureArg,
        hits: int,
        fields: Sequence[str],
        threads: int | None,
        progress: bool,
    ) -> Trial:
        label, parsed = parse_one_measure(measure)
        judged, listed = load_qrels(qrels), as_topics(topics)
        spelt = judged_topics([topic.id for topic in listed], judged, "the topic file")
        found = {spelt[topic.id]: topic for topic in listed if topic.id in spelt}
        if len(found) < 2:
            raise FeedstillError(
                "cross-validation needs at least two judged topics; judge more with `feedstill judge`"
            )
        ordered = {id: found[id] for id in judged if id in found}
        hits = checked("hits", hits, Count)
        return cls(searcher, ordered, judged, label, parsed, hits, fields, threads, progress)

    def values(self, system: System, weights: Floats) -> Floats:
        """The measure for each row of weights (rows) and each topic (columns)."""
        complete = with_row(system, weights.max(axis=0))

        def try_topic(id: str) -> Floats:
            ids, score = self._scorer(complete, self.topics[id])
            batches = (score(weights[start : start + _BATCH]) for start in range(0, len(weights), _BATCH))
            return np.concatenate(
                [measure_scores(each, ids, self.qrels[id], self.measure, self.hits) for each in batches]
            )

        with ThreadPoolExecutor(self.threads or core_count()) as pool:
            columns = pool.map(try_topic, self.topics)
            shown = show_progress(
                columns, "Trying", total=len(self.topics), unit="topic", enabled=self.progress
            )
            return np.column_stack(list(shown))

    def evaluation(self, runs: dict[str, Floats]) -> Evaluation:
        """Of runs that are known by their value on each topic."""
        values = np.array(list(runs.values()))
        return Evaluation(
            tuple(runs), (self.label,), tuple(self.topics), values[:, None], np.ones(values.shape, bool)
        )

    def _scorer(self, system: System, topic: Topic) -> tuple[Sequence[str], Callable[[Floats], Floats]]:
        depth = max(system.depth, self.hits)
        if (fusion := system.fusion) is None:
            query = self.searcher.topic_query(topic.text(self.fields))
            features = self.searcher.features(query, system.with_settings({"depth": depth}))
            return features.ids, features.scores
        rankings = [
            self.searcher.run([topic], each.system, depth, self.fields).rankings[topic.id]
            for each in fusion.members
        ]
        votes = collect_votes(rankings, fusion.method, fusion.normalisation, fusion.rrf_k)
        return votes.ids, votes.scores


def with_row(system: System, weights: Sequence[float] | Floats) -> System:
    """`weights` has one for each of the system's `named_weights`."""
    return system.with_weights(dict(zip(system.named_weights, map(float, weights), strict=True)))
