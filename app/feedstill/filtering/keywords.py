"""The default model: the words that the examples share, and the company that those words keep in the past."""

from functools import cached_property

import numpy as np

from feedstill.filtering.calibration import standard_scores
from feedstill.filtering.counting import Matrix, divide_rows, holders, with_values
from feedstill.filtering.past import Bags
from feedstill.filtering.training import Model, TrainingSet
from feedstill.support.arrays import Floats

_SATURATION = 2.0
_PIVOT = 0.5
_IDF_POWER = 0.5
_BURST_POWER = 0.4
_SUPPORT_POWER = 1.0
_SHARPNESS = 1.3
_MINING_SCORE = 3.5
_SMOOTHING = 2.0
_CONTEXT_WEIGHT = 0.7
_NEG = 1.0
_NEGC = 1.0
_CI = 0.0
_NEGS = 0.0


class KeywordModel(Model):
    def vectors(self, bags: Bags) -> Matrix:
        """Saturated counts times idf. The pivot keeps one word from making a very short text a match."""
        weighted, squares = self._weigh(bags)
        return divide_rows(weighted, np.sqrt(squares + self._pivot))

    def learn(self, training: TrainingSet) -> tuple[Floats, Floats]:
        weights = self._keywords(training)
        scores = self.score_past(weights)
        if not self.settings.mine:
            return weights, scores
        mined = (standard_scores(scores, training.unlabelled) > _MINING_SCORE) & training.unlabelled
        context, context_scores = self._context(training, np.flatnonzero(mined))
        spread, context_spread = scores[training.unlabelled].std(), context_scores[training.unlabelled].std()
        share = _CONTEXT_WEIGHT * spread / context_spread if context_spread else 0
        return weights + share * context, scores + share * context_scores

    def _keywords(self, training: TrainingSet) -> Floats:
        """A few words that are rare, bursty and in most examples outweigh all the rest."""
        bags = training.bags
        vectors = self.vectors(bags)
        specificity = self.past.idf[bags.columns] ** _IDF_POWER * self.past.burstiness[bags.columns] ** _BURST_POWER
        strength = vectors[training.positives].sum(axis=0) * training.support**_SUPPORT_POWER * specificity
        against = holders(vectors[training.negatives])
        precision = (training.support + 1) / (training.support + 1 + _NEG * against)
        w = (strength * precision) ** _SHARPNESS
        if _NEGS and against.any():
            n = (vectors[training.negatives].sum(axis=0) * against * specificity * bags.is_word * (1-precision))**_SHARPNESS
            w = w - _NEGS * n / np.linalg.norm(n) * np.linalg.norm(w)
        return training.steer(training.spread(w))

    def _context(self, training: TrainingSet, mined: Floats) -> tuple[Floats, Floats]:
        """For each word, the share of the documents with it that are on the topic; and the past's scores."""
        known = len(self.past.idf)
        rows = self.past_vectors[mined]
        on_topic = training.spread(training.support)
        on_topic[:known] += holders(rows) * self.past.bags.is_word
        training.without_dropped(on_topic)
        total = training.spread(training.support + _NEGC * holders(training.bags.counts[training.negatives])) + _SMOOTHING
        total[:known] += self.past.holders
        total[:known] /= self.past.idf ** _CI
        total[known:] /= self.past.idf[0] ** _CI
        others = total[:known] - 1 / self.past.idf ** _CI
        # A document of the past must not vouch for itself, or it would outscore its like in the stream.
        scores = self.score_past(on_topic[:known] / others)
        scores[mined] -= rows @ ((on_topic[:known] > 0) / others)
        return on_topic / total, scores

    def _weigh(self, bags: Bags) -> tuple[Matrix, Floats]:
        counts = bags.counts
        values = counts.data / (counts.data + _SATURATION) * self.past.idf[bags.columns][counts.indices]
        return with_values(counts, values), with_values(counts, values**2) @ bags.is_word.astype(np.float32)

    @cached_property
    def _pivot(self) -> float:
        return max(_PIVOT**2 * float(np.median(self._weigh(self.past.bags)[1])), 1e-6)
