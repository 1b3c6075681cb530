"""The likelihood ratio of a topic mixture to a negative one (Schwartz, LM Approaches to Filtering, 2002)."""

from collections import Counter
from functools import cached_property

import numpy as np

from feedstill.filtering.counting import Bags, Vectors, Weights, divide_rows, with_values
from feedstill.filtering.models import Model, best_found, steered
from feedstill.filtering.profiles import Profile
from feedstill.filtering.training import TRUST_IN_FOUND, TrainingSet
from feedstill.support.arrays import Floats


def fit_topic(counts: Floats, general: Floats, topic_weight: float, steps: int) -> Floats:
    """P(w|T) by EM, for texts drawn from `topic_weight * P(w|T) + (1 - topic_weight) * general`."""
    topic = counts / counts.sum()
    for _ in range(steps):
        from_topic = counts * topic_weight * topic / (topic_weight * topic + (1 - topic_weight) * general)
        topic = from_topic / from_topic.sum()
    return topic


class LanguageModel(Model):
    def vectors(self, bags: Bags) -> Vectors:
        """Relative frequencies, which make the score a log ratio per word."""
        lengths = np.maximum(bags.counts @ bags.is_word.astype(np.float32), 1)
        return Vectors(bags, divide_rows(bags.counts, lengths))

    def learn(self, training: TrainingSet) -> tuple[Profile, Floats]:
        past, bags = self.past, training.bags
        counts = with_values(bags.counts, bags.counts.data * training.words.data)
        positive = Counter(bags.named(training.positive @ counts * training.emphasis))
        if self.settings.mine or not positive:
            rows = best_found(training)
            found = with_values(words := past.words[rows], words.data * past.bags.counts[rows].data)
            positive.update(past.bags.named(2 * TRUST_IN_FOUND * found.sum(axis=0)))
        weights = Counter(self._log_ratios(positive))
        weights.subtract(self._log_ratios(bags.named(training.negative @ counts * training.emphasis)))
        profile = steered(dict(weights), training)
        return profile, profile.scores(self.past_vectors)

    def _log_ratios(self, counts: Weights) -> dict[str, float]:
        """ln(mixture / general) without ln(1 - lambda), which is the same for every word."""
        general, weight = self._general[self.past.bags.columns(counts)], self.settings.topic_weight
        topic = fit_topic(np.fromiter(counts.values(), np.float64), general, weight, self.settings.em_steps)
        return dict(zip(counts, np.log1p(weight * topic / ((1 - weight) * general)).tolist(), strict=True))

    @cached_property
    def _general(self) -> Floats:
        counts: Floats = self.past.bags.counts.sum(axis=0).astype(np.float64) * self.past.bags.is_word + 0.5
        return counts / counts.sum()
