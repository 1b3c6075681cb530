"""Cosine and logistic regression on tf-idf, to measure the other models against."""

import numpy as np
from scipy.sparse import csr_array, vstack

from feedstill.filtering.counting import Matrix, divide_rows, with_values
from feedstill.filtering.past import Bags
from feedstill.filtering.training import Model, TrainingSet
from feedstill.support.arrays import Floats


class Cosine(Model):
    def vectors(self, bags: Bags) -> Matrix:
        counts = bags.counts
        values = (1 + np.log(counts.data)) * (1 + self.past.idf[bags.columns][counts.indices])
        squares = with_values(counts, values**2) @ np.ones(counts.shape[1], np.float32)
        return divide_rows(with_values(counts, values), np.sqrt(squares))

    def learn(self, training: TrainingSet) -> tuple[Floats, Floats]:
        weights = training.steer(self._fit(training))
        return weights, self.score_past(weights)

    def _fit(self, training: TrainingSet) -> Floats:
        return training.spread(training.positive @ self.vectors(training.bags))


class Logistic(Cosine):
    def _fit(self, training: TrainingSet) -> Floats:
        """The past serves as negatives, with the same total weight as the positives."""
        from sklearn.linear_model import LogisticRegression

        if not training.support.any():
            return np.zeros(training.width, np.float32)
        own, past = self.vectors(training.bags), self.past_vectors[training.unlabelled]
        parts = [(own, training.places[own.indices].astype(np.int32)), (past, past.indices)]
        rows = vstack(
            [
                csr_array((part.data, places, part.indptr), (part.shape[0], training.width))
                for part, places in parts
            ]
        )
        positive = np.append(training.positive, np.zeros(past.shape[0]))
        negative = np.append(training.negative, np.ones(past.shape[0]))
        balanced = (positive / positive.sum() + negative / negative.sum()) * len(positive) / 2
        fitted = LogisticRegression().fit(rows, positive > 0, sample_weight=balanced)
        return np.asarray(fitted.coef_[0], np.float32)
