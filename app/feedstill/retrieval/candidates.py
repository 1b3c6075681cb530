"""The first stage: Lucene finds the feeds that are worth scoring exactly."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from feedstill.index.reader import Index
from feedstill.model.query import Query, leaves, terms_of
from feedstill.model.system import Scoring
from feedstill.retrieval.scoring import flatten
from feedstill.retrieval.similarity import is_additive
from feedstill.support.arrays import Ints


class FirstStage:
    def __init__(self, index: Index) -> None:
        self._index = index

    def candidates(self, query: Query, scoring: Scoring, depth: int) -> Ints:
        """Feed numbers, ascending. Where `depth` would prune nothing, Lucene is not asked."""
        index = self._index
        if depth >= len(index):
            return index.counter.all_feeds.members
        weights: dict[str, float] = defaultdict(float)
        for node, weight in flatten(query, is_additive(scoring)).items():
            terms = [term for leaf in leaves(node) for term in terms_of(leaf)]
            for term in terms:
                weights[term] += weight / len(terms)
        lines, _ = index.lucene_feeds.search(weights, scoring, depth)
        return np.union1d(index.catalog.line_feeds[lines], self._grown)

    @cached_property
    def _grown(self) -> Ints:
        """Lucene holds a feed that has grown as several documents, and so cannot judge it."""
        return self._index.catalog.line_feeds[len(self._index.base.feed_id_starts) - 1 :]
