"""The default model: the words that the examples share, and the company that those words keep in the past."""

from functools import cached_property

import numpy as np

from feedstill.filtering.calibration import standard_scores
from feedstill.filtering.counting import Matrix, divide_rows, holders, with_values
from feedstill.filtering.past import Bags
from feedstill.filtering.training import Model, TrainingSet, blend
from feedstill.support.arrays import Floats, Ints

_SATURATION = 2.0
_PIVOT = 0.4
_BURST_POWER = 0.3
_SHARPNESS = 1.3
_MINING_SCORE = 4.0
_SMOOTHING = 5.0
_CONTEXT_WEIGHT = 0.8
_NEGATIVE_COUNT = 3.0
"""A negative is a near miss, so it says as much against a word as three examples say for it."""
_NEGATIVE_WEIGHT = 0.3


class KeywordModel(Model):
    def vectors(self, bags: Bags) -> Matrix:
        """Saturated counts times idf. The pivot keeps one word from making a very short text a match."""
        weighted, squares = self._weigh(bags)
        return divide_rows(weighted, np.sqrt(squares + self._pivot))

    def learn(self, training: TrainingSet) -> tuple[Floats, Floats]:
        weights = training.steer(training.spread(self._keywords(training)))
        scores = self.score_past(weights[: len(self._as_if_new)] * self._as_if_new)
        if not self.settings.mine:
            return weights, scores
        reference = training.reference
        mined = np.flatnonzero((standard_scores(scores, reference) > _MINING_SCORE) & training.unlabelled)
        return blend((weights, scores), self._context(training, mined), reference, _CONTEXT_WEIGHT)

    def _keywords(self, training: TrainingSet) -> Floats:
        """A few words that are rare, bursty and in most examples outweigh all the rest."""
        vectors, columns = self.vectors(training.bags), training.bags.columns
        specificity = self.past.idf[columns] * self.past.burstiness[columns] ** _BURST_POWER
        support, opposition = training.support, training.opposition
        purity = (support + 1) / (support + 1 + _NEGATIVE_COUNT * opposition)
        favour = (training.positive @ vectors * support * purity * specificity) ** _SHARPNESS
        against = (training.negative @ vectors * opposition * (support == 0) * specificity) ** _SHARPNESS
        return np.asarray(_unit(favour) - _NEGATIVE_WEIGHT * _unit(against))

    def _context(self, training: TrainingSet, mined: Ints) -> tuple[Floats, Floats]:
        """Weighs each word by the share of the documents with it that seem to be on the topic."""
        idf, rows = self.past.idf, self.past_vectors[mined]
        known = slice(len(idf))
        on_topic = training.spread(training.support)
        on_topic[known] += holders(rows) * self.past.bags.is_word
        on_topic[training.dropped] = 0
        total = training.spread(training.support + _NEGATIVE_COUNT * training.opposition) + _SMOOTHING
        total[known] += self.past.holders
        # A document of the past must not vouch for itself, or it would outscore its like in the stream.
        per_other = idf * self._rarer**2 / (total[known] - 1)
        scores = self.score_past(on_topic[known] * per_other)
        scores[mined] -= rows @ ((on_topic[known] > 0) * per_other)
        return on_topic / total * training.widened(idf), scores

    def _weigh(self, bags: Bags) -> tuple[Matrix, Floats]:
        counts = bags.counts
        values = counts.data / (counts.data + _SATURATION) * self.past.idf[bags.columns][counts.indices]
        return with_values(counts, values), with_values(counts, values**2) @ bags.is_word.astype(np.float32)

    @cached_property
    def _as_if_new(self) -> Floats:
        """How much more a keyword would weigh if a document of the past did not count towards its statistics.

        Without this a small past scores lower than the stream, and false alarms exceed their rate.
        """
        burstier = (self.past.holders + 2) / (self.past.holders + 1)
        return np.asarray(self._rarer * (self._rarer**2 * burstier**_BURST_POWER) ** _SHARPNESS)

    @cached_property
    def _rarer(self) -> Floats:
        return self.past.idf_of(self.past.holders - 1) / self.past.idf

    @cached_property
    def _pivot(self) -> float:
        squares = self._weigh(self.past.bags)[1]
        return max(_PIVOT**2 * float(np.median(squares)) if len(squares) else 0.0, 1e-6)


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1)
