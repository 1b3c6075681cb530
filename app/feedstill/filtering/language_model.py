"""The likelihood ratio of a topic mixture to a negative one (Schwartz, LM Approaches to Filtering, 2002)."""

from functools import cached_property

import numpy as np

from feedstill.filtering.calibration import standard_scores
from feedstill.filtering.counting import Matrix, divide_rows
from feedstill.filtering.past import Bags
from feedstill.filtering.training import Model, TrainingSet
from feedstill.support.arrays import Floats

_MINED = 10
_TRUST = 0.25
_MINING_SCORE = 3.0


def fit_topic(counts: Floats, general: Floats, topic_weight: float, steps: int) -> Floats:
    """P(w|T) by EM, for texts drawn from `topic_weight * P(w|T) + (1 - topic_weight) * general`."""
    topic = counts / counts.sum()
    for _ in range(steps):
        from_topic = counts * topic_weight * topic / (topic_weight * topic + (1 - topic_weight) * general)
        topic = from_topic / from_topic.sum()
    return topic


class LanguageModel(Model):
    def vectors(self, bags: Bags) -> Matrix:
        """Relative frequencies, which make the score a log ratio per word."""
        return divide_rows(bags.counts, np.maximum(bags.counts @ bags.is_word.astype(np.float32), 1))

    def learn(self, training: TrainingSet) -> tuple[Floats, Floats]:
        counts, is_word = training.bags.counts, training.bags.is_word
        general = training.widened(self._general)
        positive = training.spread(training.positive @ counts * is_word)
        against = self._log_ratios(training.spread(training.negative @ counts * is_word), general)
        weights = training.steer(self._log_ratios(positive, general) - against)
        scores = self.score_past(weights)
        if self.settings.mine:
            standard = np.where(training.unlabelled, standard_scores(scores, training.reference), 0)
            best = np.argsort(-standard, kind="stable")[:_MINED]
            mined = self.past.bags.counts[best[standard[best] > _MINING_SCORE]]
            positive[: mined.shape[1]] += _TRUST * mined.sum(axis=0) * self.past.bags.is_word
            weights = training.steer(self._log_ratios(positive, general) - against)
            scores = self.score_past(weights)
        return weights, scores

    def _log_ratios(self, counts: Floats, general: Floats) -> Floats:
        """ln(mixture / general) without ln(1 - lambda), which is the same for every word."""
        seen = np.flatnonzero(counts)
        general = general[seen]
        weight = self.settings.topic_weight
        topic = fit_topic(counts[seen].astype(np.float64), general, weight, self.settings.em_steps)
        ratios = np.zeros_like(counts)
        ratios[seen] = np.log1p(weight * topic / ((1 - weight) * general))
        return ratios

    @cached_property
    def _general(self) -> Floats:
        counts: Floats = self.past.bags.counts.sum(axis=0).astype(np.float64) * self.past.bags.is_word + 0.5
        return counts / counts.sum()
