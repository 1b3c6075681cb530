"""The first stage: Lucene finds the feeds that are worth scoring exactly.

Lucene's score is not the exact one: it knows no fields, windows or entries, and ignores absent terms.
So feeds that match a window join its hits, and the exact scores are checked for signs that it cut too soon.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from feedstill.index.reader import Index
from feedstill.model.query import Query, Window, leaves, terms_of
from feedstill.model.system import Scoring
from feedstill.retrieval.scoring import flatten
from feedstill.retrieval.similarity import is_additive
from feedstill.support.arrays import Bools, Floats, Ints

CHECKED_HITS = 100
MOST_TERMS = 20
"""Lucene can skip little of a longer query's postings, and then takes longer than scoring all feeds."""


@dataclass(frozen=True)
class Candidates:
    feeds: Ints
    """Ascending."""
    complete: bool
    """No feed that matches was left out."""
    doubtful: Bools
    """By feed number: those that are here only because they are in the lower half of Lucene's list."""

    def suffice(self, best: Ints, scores: Floats, neutral: float) -> bool:
        """Whether the exact best feeds among these can be trusted to be the best of all.

        They cannot if some came from far down Lucene's list, or score no better than `neutral`,
        which a feed can reach with next to no evidence, just by being short.
        """
        return bool(len(best) and scores[-1] > neutral and not self.doubtful[best].any())


def prunes(depth: int, index: Index) -> bool:
    """Where Lucene would keep half of the feeds or more, asking it takes longer than scoring them all."""
    return 2 * depth < len(index)


class FirstStage:
    def __init__(self, index: Index) -> None:
        self._index = index

    def candidates(self, query: Query, scoring: Scoring, depth: int) -> Candidates:
        index = self._index
        weights = _bag_of_words(query, scoring) if prunes(depth, index) else None
        if weights is None or len(weights) > MOST_TERMS:
            return Candidates(index.counter.all_feeds.members, True, np.empty(0, bool))
        found = index.best_feeds(weights, scoring, depth)
        chosen = np.zeros(len(index), bool)
        chosen[found] = True
        if windows := list(dict.fromkeys(leaf for leaf in leaves(query) if isinstance(leaf, Window))):
            chosen[index.counter.count(windows, index.counter.all_feeds).places] = True
        doubtful = np.zeros_like(chosen)
        doubtful[found] = ~chosen[found]
        return Candidates(np.flatnonzero(chosen | doubtful), len(found) < depth, doubtful)


def _bag_of_words(query: Query, scoring: Scoring) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for node, weight in flatten(query, is_additive(scoring)).items():
        terms = [term for leaf in leaves(node) for term in terms_of(leaf)]
        for term in terms:
            weights[term] += weight / len(terms)
    return weights
