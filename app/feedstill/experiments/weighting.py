"""A system's weights, be they its features' or its fusion's, and what other values of them would score."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import astuple, replace

from feedstill.experiments.evaluation import judged_topics
from feedstill.experiments.measures import Measure
from feedstill.experiments.measuring import measure_scores
from feedstill.model.run import Qrels, Topic
from feedstill.model.system import System, Weights
from feedstill.retrieval.fusion import collect_votes
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError
from feedstill.support.progress import show_progress
from feedstill.support.workers import core_count

if TYPE_CHECKING:
    from feedstill import Searcher

# Rows of weights scored at a time, which bounds the memory of a fine grid.
_BATCH = 32


def weight_names(system: System) -> tuple[str, ...]:
    if system.fusion is None:
        return Weights.__struct_fields__
    names = [member.system.name for member in system.fusion.members]
    return tuple(name if names.count(name) == 1 else f"{name}-{n}" for n, name in enumerate(names, 1))


def weights_of(system: System) -> Floats:
    if system.fusion is None:
        return np.array(astuple(system.weights), np.float64)
    return np.array([member.weight for member in system.fusion.members], np.float64)


def with_weights(system: System, weights: Floats) -> System:
    if system.fusion is None:
        return replace(system, weights=Weights(*weights.tolist()))
    pairs = zip(system.fusion.members, weights.tolist(), strict=True)
    members = tuple(replace(member, weight=weight) for member, weight in pairs)
    return replace(system, fusion=replace(system.fusion, members=members))


def judged_queries(topics: Sequence[Topic], qrels: Qrels, fields: Sequence[str]) -> dict[str, str]:
    """The query of each topic that has judgments, under the qrels' id and in their order."""
    spelt = judged_topics([topic.id for topic in topics], qrels, "the topic file")
    queries = {spelt[topic.id]: topic.text(fields) for topic in topics if topic.id in spelt}
    if len(queries) < 2:
        raise FeedstillError(
            "cross-validation needs at least two judged topics; judge more with `feedstill judge`"
        )
    return {id: queries[id] for id in qrels if id in queries}


@dataclass(frozen=True)
class Trial:
    """The topics and the measure by which weights are tried."""

    searcher: Searcher
    queries: dict[str, str]
    qrels: Qrels
    measure: Measure
    hits: int
    threads: int | None
    progress: bool

    def values(self, system: System, weights: Floats) -> Floats:
        """The measure for each row of weights (rows) and each topic (columns). A topic is scored once."""
        complete = replace(with_weights(system, weights.max(axis=0)), depth=max(system.depth, self.hits))

        def try_topic(topic: str) -> Floats:
            ids, score = self._scorer(complete, self.queries[topic])
            batches = (score(weights[start : start + _BATCH]) for start in range(0, len(weights), _BATCH))
            judged = self.qrels[topic]
            return np.concatenate(
                [measure_scores(each, ids, judged, self.measure, self.hits) for each in batches]
            )

        with ThreadPoolExecutor(self.threads or core_count()) as pool:
            columns = pool.map(try_topic, self.queries)
            shown = show_progress(
                columns, "weights", total=len(self.queries), unit="topic", enabled=self.progress
            )
            return np.column_stack(list(shown))

    def _scorer(self, system: System, query: str) -> tuple[Sequence[str], Callable[[Floats], Floats]]:
        if (fusion := system.fusion) is None:
            features = self.searcher.features(query, system)
            return features.ids, features.scores
        rankings = [self.searcher.rank(query, member.system, system.depth) for member in fusion.members]
        votes = collect_votes(rankings, fusion.method, fusion.normalisation, fusion.rrf_k)
        return votes.ids, votes.scores
