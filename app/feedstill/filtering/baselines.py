"""Cosine and logistic regression on tf-idf, to measure the other models against."""

import numpy as np
from scipy.sparse import csr_array, vstack

from feedstill.analysis.analyzer import GAP
from feedstill.filtering.counting import Bags, Matrix, Vectors, divide_rows, with_values
from feedstill.filtering.models import Model, best_found, steered
from feedstill.filtering.profiles import Profile
from feedstill.filtering.training import TrainingSet
from feedstill.support.arrays import Floats


class Cosine(Model):
    def vectors(self, bags: Bags) -> Vectors:
        counts = bags.counts
        values = (1 + np.log(counts.data)) * (1 + self.past.idf(bags.terms)[counts.indices])
        squares = with_values(counts, values**2) @ np.ones(counts.shape[1], np.float32)
        return Vectors(bags, divide_rows(with_values(counts, values), np.sqrt(squares)))

    def learn(self, training: TrainingSet) -> tuple[Profile, Floats]:
        past, own = self.past_vectors.rows, self.vectors(training.bags).rows
        columns = self.past.bags.columns(training.bags.terms)[own.indices]
        own = csr_array((own.data * (columns != GAP), columns, own.indptr), (own.shape[0], past.shape[1]))
        found = np.zeros(len(self.past), np.float32)
        if not training.positive.any():
            found[best_found(training)] = 1
        positive = np.append(training.positive, found)
        negative = np.append(training.negative, training.unlabelled * (1 - found))
        weights = self._fit(vstack([own, past], format="csr"), positive, negative)
        profile = steered(self.past.bags.named(weights), training)
        return profile, profile.scores(self.past_vectors)

    def _fit(self, rows: Matrix, positive: Floats, negative: Floats) -> Floats:
        return positive @ rows


class Logistic(Cosine):
    def _fit(self, rows: Matrix, positive: Floats, negative: Floats) -> Floats:
        """The past serves as negatives, with the same total weight as the positives."""
        from sklearn.linear_model import LogisticRegression

        if not (positive.any() and negative.any()):
            return super()._fit(rows, positive, negative)
        balanced = (positive / positive.sum() + negative / negative.sum()) * len(positive) / 2
        return np.asarray(LogisticRegression().fit(rows, positive > 0, sample_weight=balanced).coef_[0])
