"""What every model learns from, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from feedstill.filtering.counting import Matrix, holders
from feedstill.filtering.past import UNKNOWN, Bags, Past
from feedstill.filtering.settings import TrackerSettings
from feedstill.filtering.topic import TrackedTopic
from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError

_PSEUDO_EXAMPLES = 10
_SHARE_OF_BEST = 0.6


class TrainingSet:
    """A topic's texts, counted. The rows of `bags` are the positives and then the negatives.

    A vector of weights has a place for each term of the past, and then one for each of `novel_terms`.
    """

    def __init__(self, topic: TrackedTopic, past: Past, found: Sequence[str] = ()) -> None:
        """`found` are further texts that the tracker itself takes to be on the topic."""
        positives = [*(document.text for document in topic.examples), *found]
        negatives = [document.text for document in topic.negatives]
        named = [topic.query, " , ".join(topic.added_terms), " , ".join(topic.dropped_terms)]
        bags = past.count([*positives, *negatives, *named])
        self.bags = Bags(bags.terms, bags.counts[:-3], bags.columns, bags.is_word)
        self.positives = slice(len(positives))
        self.negatives = slice(len(positives), None)

        novel = np.flatnonzero(bags.columns == UNKNOWN)[1:]
        self.width = len(past.idf) + len(novel)
        self.places = bags.columns.copy()
        self.places[novel] = np.arange(len(past.idf), self.width)
        self.novel_terms = {bags.terms[term]: int(self.places[term]) for term in novel.tolist()}

        in_query, added, dropped = bags.counts[-3:].toarray() > 0
        self.query: Floats = in_query * past.idf[bags.columns]
        self._added, self._dropped = self.places[added], self.places[dropped & ~added]
        self.support = holders(self.bags.counts[self.positives]) * bags.is_word
        """How many positives hold each word."""
        if not ((self.support > 0) | in_query | added)[~dropped].any():
            raise FeedstillError(
                f"topic {topic.id} has no words to go by; give it a query or an example that is more than "
                "stopwords and dropped terms"
            )
        self.unlabelled = np.ones(len(past), np.bool_)
        """The past without the topic's own texts, whose scores would be too high or too low."""
        self.unlabelled[past.rows_with(positives + negatives)] = False

    def spread(self, values: Floats) -> Floats:
        """A vector of weights from a value for each term of `bags`."""
        weights = np.zeros(self.width, np.float32)
        weights[self.places] = values
        return weights

    def steer(self, weights: Floats) -> Floats:
        """The weights with the user's say: as much again for the query, and added and dropped terms."""
        weights = weights.copy()
        weights[self._dropped] = 0
        if self.query.any():
            strongest = weights.max() if weights.max() > 0 else 1
            weights = np.where(
                (query := self.spread(self.query)) > 0, np.maximum(weights, strongest * query / query.max()), weights
            )
        weights[self._added] = weights.max() if weights.max() > 0 else 1
        return self.without_dropped(weights)

    def without_dropped(self, weights: Floats) -> Floats:
        weights[self._dropped] = 0
        return weights


class Model(ABC):
    """A document's score is the product of its vector and a topic's weights."""

    def __init__(self, past: Past, settings: TrackerSettings) -> None:
        self.past, self.settings = past, settings

    @abstractmethod
    def vectors(self, bags: Bags) -> Matrix:
        """Each row depends on its own text and the past alone."""

    @abstractmethod
    def learn(self, training: TrainingSet) -> tuple[Floats, Floats]:
        """The weights, and a score for each document of the past as if it were new."""

    @cached_property
    def past_vectors(self) -> Matrix:
        return self.vectors(self.past.bags)

    def score_past(self, weights: Floats) -> Floats:
        return self.past_vectors @ weights[: self.past_vectors.shape[1]]


class PseudoLabeller:
    """Finds examples for a topic that has only a query: the past's best documents by BM25."""

    def __init__(self, past: Past) -> None:
        self._past = past

    def examples(self, query: str) -> list[str]:
        columns = self._past.count([query]).columns
        scores = self._saturated[:, columns] @ self._past.idf[columns]
        best = np.argsort(-scores, kind="stable")[:_PSEUDO_EXAMPLES].tolist()
        return [self._past.texts[row] for row in best if scores[row] > _SHARE_OF_BEST * scores[best[0]]]

    @cached_property
    def _saturated(self) -> csc_array[np.float32]:
        counts = self._past.bags.counts.tocsc()
        lengths = counts.sum(axis=1)
        counts.data /= counts.data + 1.2 * (0.25 + 0.75 * lengths[counts.indices] / lengths.mean())
        return counts
