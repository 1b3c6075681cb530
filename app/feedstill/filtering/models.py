"""The second step: a model makes a profile of a training set."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from feedstill.analysis.analyzer import GAP
from feedstill.filtering.counting import Bags, Vectors, summed, with_values
from feedstill.filtering.past import SMOOTHING, Past
from feedstill.filtering.profiles import Profile, Weighting
from feedstill.filtering.settings import TrackerSettings
from feedstill.filtering.training import TrainingSet
from feedstill.support.arrays import Floats, Ints

_CONTEXT_WEIGHT = 7
_CONTEXT_WORDS = 500
_BEST_FOUND = 10


class Model(ABC):
    def __init__(self, past: Past, weighting: Weighting, settings: TrackerSettings) -> None:
        self.past, self.weighting, self.settings = past, weighting, settings

    @abstractmethod
    def vectors(self, bags: Bags) -> Vectors:
        """Each row depends on its own text and the past alone."""

    @abstractmethod
    def learn(self, training: TrainingSet) -> tuple[Profile, Floats]:
        """Also gives a score for each document of the past, as if it were new."""

    def best_score(self, training: TrainingSet, profile: Profile) -> float:
        """What a text that is plainly on the topic scores."""
        own = profile.scores(self.vectors(training.bags))
        return float(own.max(initial=0)) or max([0, *profile.weights.values()]) or 1

    @cached_property
    def past_vectors(self) -> Vectors:
        return self.vectors(self.past.bags)


class DefaultModel(Model):
    """The user's keywords, and for every word the share of the past's documents with it that teach."""

    def vectors(self, bags: Bags) -> Vectors:
        return self.weighting.vectors(bags)

    def best_score(self, training: TrainingSet, profile: Profile) -> float:
        return training.best

    def learn(self, training: TrainingSet) -> tuple[Profile, Floats]:
        rows = np.flatnonzero(training.trust)
        if not (self.settings.mine and len(rows)):
            return training.seed, training.seed_scores
        past, vectors = self.past, self.weighting.of_past
        trust, words = training.trust[rows].astype(np.float32), past.words[rows]
        if training.query and len(training.query.words) > 1:
            # What a query found cannot show that one of its words would do alone.
            asked = np.isin(words.indices, past.bags.columns(training.query.words))
            words.data[asked & np.repeat(training.found[rows], np.diff(words.indptr))] = 0
        # A match teaches only what sets it apart from its own feed, and so not that feed's hosts or sponsors.
        found = training.trust - training.feed_trust[past.feeds] * training.unlabelled
        rates = (np.bincount(past.feeds, found)[past.feeds] - found) / np.bincount(past.feeds)[past.feeds]
        taught = trust @ words - (rates - found.mean()).clip(0).astype(np.float32) @ past.words
        taught[past.bags.columns(training.dropped)] = 0
        usual = training.trust.mean()

        def weigh(columns: Ints, taught: Floats, holders: Ints) -> Floats:
            """Only what exceeds chance by a standard error counts."""
            holders = holders + SMOOTHING
            excess = taught / holders - usual - np.sqrt(usual * trust.max() / holders)
            return np.asarray(_CONTEXT_WEIGHT * np.maximum(excess, 0) * past.idfs[columns] / past.idfs[GAP])

        columns = np.flatnonzero(taught > 0)
        weights = weigh(columns, taught[columns], past.holders[columns])
        best = np.argsort(-weights * np.sqrt(taught[columns]), kind="stable")[:_CONTEXT_WORDS]
        best = best[weights[best] > 0]
        columns, terms = columns[best], [past.bags.terms[column] for column in columns[best].tolist()]

        # A document of the past must not vouch for itself, or it would outscore its like in the stream.
        as_if_new = weigh(columns, taught[columns], past.holders[columns] - 1)
        scores = vectors.scores(dict(zip(terms, as_if_new.tolist(), strict=True)))
        own = vectors.rows[rows][:, columns]
        used, given = columns[own.indices], np.repeat(trust, np.diff(own.indptr)) * words[:, columns].data
        others = weigh(used, taught[used] - given, past.holders[used] - 1)
        scores[rows] = with_values(own, own.data * others).sum(axis=1)

        combined = summed(training.seed.weights, dict(zip(terms, weights[best].tolist(), strict=True)))
        return Profile(combined, training.query), training.seed_scores + scores


def best_found(training: TrainingSet) -> Ints:
    """For a model that learns from a few documents: the past's that are most like the user's."""
    rows = np.flatnonzero(training.trust)
    return rows[np.argsort(-training.seed_scores[rows], kind="stable")[:_BEST_FOUND]]


def steered(weights: dict[str, float], training: TrainingSet) -> Profile:
    """Gives the user the last word: added terms and the query's rarest weigh as much as any."""
    weights = {term: weight for term, weight in weights.items() if term not in training.dropped}
    strongest = max([0, *weights.values()]) or 1
    named = (training.query.words if training.query else {}) | dict.fromkeys(sorted(training.added), 1.0)
    return Profile(weights | {term: max(weights.get(term, 0), strongest * named[term]) for term in named})
