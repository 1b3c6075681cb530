"""Finds the part of the past that is on a topic, where that part is large.

A rare topic's documents stand out by their scores. A common one's do not, because they set the mean and the
deviation themselves. They show in another way: as a group that shares many words, with a gap to the rest.
"""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from feedstill.filtering.counting import Matrix, with_values
from feedstill.filtering.keywords import KeywordModel
from feedstill.filtering.past import Bags
from feedstill.filtering.topic import TrackedTopic
from feedstill.filtering.training import Model, TrainingSet
from feedstill.support.arrays import Bools, Floats
from feedstill.support.errors import FeedstillError

_SAMPLE = 1000
_COMMON_WORD = 0.015
_SEED_SHARE = 0.05
_ROUNDS = 8
_OUTSIDE_COUNT = 3.0
_LEAST_SHARE = 0.03
_LEAST_SIZE = 8
_GAPLESS_SEPARATION = 0.72
"""Scores with no gap at all have this much of their variance between their two best groups."""
_LEAST_EVIDENCE = 0.012
_ONE_WORD_SHARE = 0.5
_EXAMPLES_TRIED = 6
_LEAST_DEPTH = 0.1


@dataclass(frozen=True)
class Crowd:
    members: Bools
    """Of the past."""
    weights: Floats
    """Of the words that set them apart."""


@dataclass(frozen=True)
class _Group:
    members: Bools
    """Of the sample."""
    weights: Floats
    bar: float
    separation: float


class Crowds:
    def __init__(self, model: Model) -> None:
        past = model.past
        self._model = model
        self._keywords = model if isinstance(model, KeywordModel) else KeywordModel(past, model.settings)
        self._words = np.flatnonzero(past.bags.is_word & (past.holders > _COMMON_WORD * len(past)))
        self._rows = np.unique(np.linspace(0, len(past), _SAMPLE, endpoint=False).astype(int))[: len(past)]
        self._sample: Matrix = self._keywords.past_vectors[self._rows][:, self._words]
        self._held = with_values(self._sample, self._sample.data > 0).T.tocsr()
        self._burstiness = past.burstiness[self._words]
        self._holders: Floats = self._held.sum(axis=1)

    def find(self, topic: TrackedTopic, training: TrainingSet) -> Crowd | None:
        sampled = self._likeness(training)
        group = self._grow(sampled > np.quantile(sampled, 1 - _SEED_SHARE))
        if group is None:
            return None
        agreement = group.members[np.argsort(-sampled)[: group.members.sum()]].mean()
        if max(agreement - 0.5, 0) * (group.separation - _GAPLESS_SEPARATION) < _LEAST_EVIDENCE:
            return None
        weights = np.zeros(training.width, np.float32)
        weights[self._words] = group.weights

        def inside(bags: Bags) -> Bools:
            return self._keywords.vectors(bags) @ weights[bags.columns] > group.bar

        own = inside(training.bags)
        if training.positive[own].sum() < max(training.positive.sum() / 2, training.negative[own].sum()):
            return None
        crowd = inside(self._model.past.bags)
        crowd[self._rows] = group.members
        crowd &= training.unlabelled
        others = (training.reference & ~crowd).sum()
        if min(crowd.sum(), others) < _LEAST_SIZE or not self._is_meant(topic, group, crowd):
            return None
        weights[training.dropped] = 0
        return Crowd(crowd, weights)

    def _likeness(self, training: TrainingSet) -> Floats:
        """Of the sample to the examples, by common words alone. The models go by rare ones."""
        counts = training.bags.counts
        used = training.spread(training.positive @ with_values(counts, np.log1p(counts.data)))
        weights = (used * training.spread(training.support))[self._words] * self._burstiness
        return self._sample @ weights

    def _grow(self, members: Bools) -> _Group | None:
        """Finds in turns the words that set the members apart, and the documents that use those words."""
        group = None
        for _ in range(_ROUNDS):
            size, others = int(members.sum()), int((~members).sum())
            if not (size and others):
                return None
            within = self._held @ members.astype(np.float32)
            outside = (self._holders - within + 1) / others
            weights = _contrast(within / size, outside)
            # A member must not vouch for itself.
            scores = self._sample @ np.column_stack([weights, _contrast((within - 1) / size, outside)])
            scores = np.where(members, scores[:, 1], scores[:, 0])
            bar, separation = _split(scores)
            group = _Group(scores > bar, weights, bar, separation)
            if np.array_equal(group.members, members):
                break
            members = group.members
        return group if members.sum() >= _LEAST_SHARE * len(members) else None

    def _is_meant(self, topic: TrackedTopic, group: _Group, crowd: Bools) -> bool:
        """Tells the crowd's own topic from a rare one within it, as dividends are within company results."""
        past = self._model.past
        named = past.count([" ".join([topic.query, *topic.added_terms])]).columns[1:]
        if len(named):
            holding = (past.bags.counts[crowd][:, named] > 0) @ past.idf[named]
            return bool(np.median(holding) >= past.idf[named].sum() / 2)
        # Any common word splits the past in two, but a subject has several.
        parts = group.weights * self._sample[group.members].sum(axis=0)
        if parts.max() > _ONE_WORD_SHARE * parts.sum():
            return False
        if len(topic.examples) < 2:
            return True
        depths = [self._depth(topic, place) for place in range(len(topic.examples))[-_EXAMPLES_TRIED:]]
        return bool(np.median(depths) >= _LEAST_DEPTH * crowd.mean())

    def _depth(self, topic: TrackedTopic, place: int) -> float:
        """The share of the past that outscores an example, by the topic as the other examples give it."""
        past, examples = self._model.past, topic.examples
        try:
            training = TrainingSet(replace(topic, examples=examples[:place] + examples[place + 1 :]), past)
        except FeedstillError:
            return 1  # The others have no words, so this one example is all there is to go by.
        weights, scores = self._keywords.learn(training)
        bags = past.count([examples[place].text])
        # If the past holds it, the weights have learnt from it, and only its score there allows for that.
        in_past = scores[~past.without([examples[place].text])]
        own = in_past[0] if len(in_past) else self._keywords.vectors(bags) @ weights[bags.columns]
        return float(np.mean(scores > own))


def _contrast(inside: Floats, outside: Floats) -> Floats:
    inside = np.maximum(inside, 0)
    return np.asarray(np.maximum(inside - outside, 0) * inside / (inside + _OUTSIDE_COUNT * outside))


def _split(scores: Floats) -> tuple[float, float]:
    """Otsu's threshold, and the share of the variance that lies between its two groups."""
    ranked = np.sort(scores).astype(np.float64)
    below = np.arange(1, len(ranked))
    between = np.cumsum(ranked - ranked.mean())[:-1] ** 2 / (below * (len(ranked) - below))
    best = int(between.argmax())
    return float(ranked[best : best + 2].mean()), float(between[best] / (ranked.var() or 1))
