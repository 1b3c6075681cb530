"""Each feature's scores for one query, kept apart so that they can be weighted again at no cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from msgspec.structs import astuple

from feedstill.model.run import Ranking
from feedstill.model.system import Peers, System, Weights
from feedstill.retrieval.aggregation import EntryGroups, aggregate
from feedstill.retrieval.peers import PeerGraph, PeerGraphs
from feedstill.retrieval.scoring import Scores
from feedstill.retrieval.selection import best_first
from feedstill.retrieval.similarity import is_additive
from feedstill.support.arrays import Bools, Floats, Ints

FEATURES = Weights.__struct_fields__
_EXPANSIONS = ("rm", "wiki")


@dataclass(frozen=True, eq=False)
class FeatureScores:
    system: System
    feeds: Ints
    """The candidates' numbers, ascending."""
    feed_ids: Sequence[str]
    """Those of the whole index."""
    by_feature: Mapping[str, Scores]
    groups: EntryGroups | None
    """Given when the features were scored on entries."""
    graphs: PeerGraphs

    @property
    def ids(self) -> list[str]:
        return [self.feed_ids[feed] for feed in self.feeds.tolist()]

    @property
    def any_word_matches(self) -> bool:
        return any(each.matched.any() for name, each in self.by_feature.items() if name != "semantic")

    @property
    def neutral(self) -> float:
        """What a feed scores that is just like the collection at large."""
        if is_additive(self.system.scoring):
            return -np.inf
        shares = self._normalised(self._own_weights)[0]
        background = float(shares @ [each.background for each in self.by_feature.values()])
        if self.groups is None:
            return background
        return background + float(self.groups.log_sum(np.zeros(len(self.groups.scope))).max())

    def scores(self, weights: Floats) -> Floats:
        """A row of the candidates' scores for each row of weights, whose columns are the fields of `Weights`.

        A feed that is not retrieved scores -inf.
        """
        values, matched = self._combine(weights)
        if self.system.peers is not None:
            rows = [self._with_peers(*row, self.system.peers) for row in zip(values, matched, strict=True)]
            return np.array(rows)
        combined = np.where(matched, values, -np.inf)
        if self.groups is None or self.system.aggregation is None:
            return combined
        return np.array([aggregate(self.groups, row, self.system.aggregation) for row in combined])

    def top(self, weights: Weights, hits: int) -> tuple[Ints, Floats]:
        """The best feeds' numbers and scores."""
        scores = self.scores(np.array([astuple(weights)], np.float64))[0]
        places = best_first(scores, hits)
        return self.feeds[places], scores[places]

    def rank(self, weights: Weights, hits: int = 1000) -> Ranking:
        feeds, scores = self.top(weights, hits)
        return Ranking(list(map(self.feed_ids.__getitem__, feeds.tolist())), scores)

    def shares(self, feed: int, score: float) -> dict[str, float]:
        """What each feature adds to a feed's score. With entries, `recurrence` is what their number adds."""
        shares = dict(zip(self.by_feature, self._normalised(self._own_weights)[0].tolist(), strict=True))
        place = int(np.searchsorted(self.feeds, feed))
        if self.system.peers is not None:
            return {name: float(part[place]) for name, part in self._standard_parts.items()}
        if self.groups is None:
            return {name: shares[name] * float(each.values[place]) for name, each in self.by_feature.items()}
        own = slice(self.groups.starts[place], self.groups.starts[place + 1])
        parts = {name: shares[name] * each.values[own] for name, each in self.by_feature.items()}
        matched = np.any([each.matched[own] for each in self.by_feature.values()], axis=0)
        influence = np.exp(sum(parts.values())) * self.groups.draws[own] * matched
        explained = {name: float(np.average(part, weights=influence)) for name, part in parts.items()}
        return explained | {"recurrence": score - sum(explained.values())}

    def _normalised(self, weights: Floats) -> Floats:
        """A feature that the query lacks, such as an empty expansion, gives up its share."""
        present = weights[:, [FEATURES.index(name) for name in self.by_feature]]
        if is_additive(self.system.scoring):
            return present
        return present / np.maximum(present.sum(axis=1, keepdims=True), 1e-300)

    def _combine(self, weights: Floats) -> tuple[Floats, Bools]:
        shape = (len(weights), len(self.feeds if self.groups is None else self.groups.scope))
        values, matched = np.zeros(shape), np.zeros(shape, bool)
        # No matrix product: its rounding would depend on the number of candidates.
        for column, each in zip(self._normalised(weights).T, self.by_feature.values(), strict=True):
            values += column[:, None] * each.values
            matched |= (column[:, None] > 0) & each.matched
        return values, matched

    def _with_peers(self, values: Floats, matched: Bools, settings: Peers) -> Floats:
        """A feed that has none of the query's own words is retrieved only if it scores above the mean."""
        if not matched.any():
            return np.full(len(values), -np.inf)
        standard = self._graph.centre(values) / self._graph.spread(values)
        total = sum(self._graph.evidence(standard, matched, settings).values(), standard)
        return np.where(matched & self._asked_for | (total > 0), total, -np.inf)

    @cached_property
    def _own_weights(self) -> Floats:
        return np.array([astuple(self.system.weights)], np.float64)

    @cached_property
    def _asked_for(self) -> Bools:
        direct = (each.matched for name, each in self.by_feature.items() if name not in _EXPANSIONS)
        return reduce(np.logical_or, direct, np.zeros(len(self.feeds), bool))

    @cached_property
    def _graph(self) -> PeerGraph:
        return self.graphs.around(self._combine(self._own_weights)[0][0], self.system.peers or Peers())

    @cached_property
    def _standard_parts(self) -> dict[str, Floats]:
        """With peers, a feature's share is how far it lifts the feed above the mean."""
        (values,), (matched,) = self._combine(self._own_weights)
        graph, spread = self._graph, self._graph.spread(values)
        weighted = zip(self.by_feature.items(), self._normalised(self._own_weights)[0], strict=True)
        parts = {name: weight * graph.centre(each.values) / spread for (name, each), weight in weighted}
        return parts | graph.evidence(graph.centre(values) / spread, matched, self.system.peers or Peers())
