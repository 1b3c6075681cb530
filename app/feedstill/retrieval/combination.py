"""Features' scores, kept apart so that they can be weighted again at no cost, and how they are combined."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feedstill.model.run import Ranking
from feedstill.model.system import PEER_WEIGHTS, System
from feedstill.retrieval.aggregation import Aggregator
from feedstill.retrieval.candidates import Candidates
from feedstill.retrieval.entry_groups import EntryGroups
from feedstill.retrieval.peers import PeerGraph
from feedstill.retrieval.plan import EXPANSIONS, Ranked
from feedstill.retrieval.scoring import Scores
from feedstill.retrieval.selection import best_first, scale
from feedstill.retrieval.similarity import is_additive
from feedstill.support.arrays import Bools, Floats, Ints

type NamedWeights = Mapping[str, float]

_LEAST_WITHOUT_WORDS = 0.01
"""Of the best scores. A feed that lacks the query's words is listed only above this."""


@dataclass(frozen=True, eq=False)
class FeatureScores:
    """Weigh, aggregate, add peers. A candidate that is not retrieved scores -inf."""

    candidates: Candidates
    by_feature: Mapping[str, Scores]
    """Of the feeds, or else of `entries`."""
    entries: tuple[EntryGroups, Aggregator] | None = None

    @property
    def system(self) -> System:
        return self.candidates.plan.system

    @property
    def ids(self) -> list[str]:
        return self.candidates.ids

    def scores(self, weights: Floats) -> Floats:
        """A row of scores for each row of weights, whose columns are the system's `named_weights`."""
        names = self.system.named_weights
        rows = [dict(zip(names, row, strict=True)) for row in weights.tolist()]
        owns = zip(map(self._aggregated, rows), rows, strict=True)
        return np.array([self._with_peers(own, self._peers(own, row)) for own, row in owns])

    def top(self, hits: int) -> tuple[Ints, Floats]:
        """The places among the candidates of the best feeds, and their scores."""
        scores = self._with_peers(self._own, self._own_peers)
        if self.candidates.plan.request.keep_all:
            known = scores > -np.inf
            scores = np.where(known, scores, scores[known].min(initial=0.0) - 1)
        places = best_first(scores, hits)
        return places, scores[places]

    def rank(self, hits: int) -> Ranking:
        places, scores = self.top(hits)
        return Ranking(self.candidates.shared.ids[self.candidates.feeds[places]].tolist(), scores)

    def explain(self, hits: int, skip: int) -> Ranked:
        places, scores = self.top(skip + hits)
        places, scores = places[skip:], scores[skip:]
        feeds = self.candidates.feeds[places]
        by_words = any(each.matched.any() for name, each in self.by_feature.items() if name != "semantic")
        resembled = {
            row: self.candidates.feeds[self._graph.resembled(self._own, place)].tolist()
            for row, place in enumerate(places.tolist() if self.system.peers else ())
        }
        return Ranked(self.candidates.plan, feeds, scores, self._shares(places), skip, resembled, by_words)

    def _shares(self, places: Ints) -> list[dict[str, float]]:
        """The parts of some feeds' scores. With entries, `recurrence` is what their number adds."""
        weights = self.system.named_weights
        parts, own = self._weighted(weights), self._own
        if self.entries is not None:
            groups, values = self.entries[0], self._sum(weights)
            influence = np.exp(values - values.max(initial=0.0)) * groups.draws
            total = np.maximum(groups.sums(influence), 1e-300)
            parts = {name: groups.sums(part * influence) / total for name, part in parts.items()}
            parts["recurrence"] = parts.get("recurrence", 0.0) + own - sum(parts.values())
        if self.system.peers is not None:
            parts |= dict.fromkeys(PEER_WEIGHTS, np.zeros(len(own))) | self._own_peers
        columns = {name: np.nan_to_num(part[places], neginf=0.0).tolist() for name, part in parts.items()}
        return [{name: column[row] for name, column in columns.items()} for row in range(len(places))]

    @cached_property
    def _own(self) -> Floats:
        """Under the system's weights, before peers."""
        return self._aggregated(self.system.named_weights)

    @cached_property
    def _graph(self) -> PeerGraph:
        assert self.system.peers
        return PeerGraph(self.candidates, self._own, self.system.peers)

    @cached_property
    def _own_peers(self) -> dict[str, Floats]:
        return self._peers(self._own, self.system.named_weights)

    def _with_peers(self, own: Floats, peers: dict[str, Floats]) -> Floats:
        if not peers:
            return own
        total = sum(peers.values(), own)
        margins = np.maximum(total - total.min(initial=0.0, where=total > -np.inf), 0.0)
        return np.where(self._asked_for | (margins > _LEAST_WITHOUT_WORDS * scale(margins)), total, -np.inf)

    def _peers(self, own: Floats, weights: NamedWeights) -> dict[str, Floats]:
        if not any(map(weights.get, PEER_WEIGHTS)):
            return {}
        return self._graph.evidence(own, weights["resemblance"], weights["neighbours"])

    def _aggregated(self, weights: NamedWeights) -> Floats:
        if self.entries is None:
            return self._sum(weights)
        groups, aggregator = self.entries
        return aggregator.combine(groups, self._sum(weights), self.system)

    def _sum(self, weights: NamedWeights) -> Floats:
        size = len(self.candidates if self.entries is None else self.entries[0].scope)
        values, matched = np.zeros(size), np.full(size, self.candidates.plan.request.keep_all)
        # No matrix product: its rounding would depend on the number of candidates.
        for name, part in self._weighted(weights).items():
            values += part
            if weights[name]:
                matched |= self.by_feature[name].matched
        return np.where(matched, values, -np.inf)

    def _weighted(self, weights: NamedWeights) -> dict[str, Floats]:
        """A feature that the query lacks, such as an empty expansion, gives up its share."""
        total = 1.0 if is_additive(self.system.scoring) else sum(map(weights.__getitem__, self.by_feature))
        return {name: weights[name] / (total or 1.0) * each.values for name, each in self.by_feature.items()}

    @cached_property
    def _asked_for(self) -> Bools:
        """By candidate: whether it matches the query itself, and not just an expansion."""
        size = len(self.candidates if self.entries is None else self.entries[0].scope)
        asked = np.full(size, self.candidates.plan.request.keep_all)
        for name, each in self.by_feature.items():
            asked |= each.matched & (name not in EXPANSIONS)
        return asked if self.entries is None else self.entries[0].sums(asked * 1.0) > 0
