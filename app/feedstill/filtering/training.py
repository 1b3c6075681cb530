"""What every model learns from, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.sparse import csc_array

from feedstill.filtering.counting import Matrix, with_values
from feedstill.filtering.past import UNKNOWN, Bags, Past
from feedstill.filtering.settings import TrackerSettings
from feedstill.filtering.topic import TrackedTopic
from feedstill.support.arrays import Bools, Floats
from feedstill.support.errors import FeedstillError

_TRUST_IN_FOUND = 0.25
_NEGATIVES_PER_EXAMPLE = 3
_PSEUDO_EXAMPLES = 10
_SHARE_OF_BEST = 0.6


class TrainingSet:
    """A topic's texts, counted.

    A vector of weights has a place for each term of the past, and then one for each of `novel_terms`.
    """

    def __init__(self, topic: TrackedTopic, past: Past, found: Sequence[str] = ()) -> None:
        """`found` are texts that the tracker itself takes to be on the topic, and so trusts less."""
        texts = [*(document.text for document in (*topic.examples, *topic.negatives)), *found]
        named = [topic.query, *(" ".join(words) for words in (topic.added_terms, topic.dropped_terms))]
        self.bags = bags = past.count([*texts, *named])
        sizes = [len(topic.examples), len(topic.negatives), len(found), len(named)]
        self.positive: Floats = np.repeat(np.array([1, 0, _TRUST_IN_FOUND, 0], np.float32), sizes)
        """How much each row of `bags` counts as an example."""
        share = min(
            _NEGATIVES_PER_EXAMPLE * max(float(self.positive.sum()), 1) / max(len(topic.negatives), 1), 1
        )
        self.negative: Floats = np.repeat(np.array([0, share, 0, 0], np.float32), sizes)
        """And as a negative. However many there are, they must not drown the examples."""
        holds = with_values(bags.counts, bags.is_word[bags.counts.indices])
        self.support: Floats = self.positive @ holds
        """How many examples hold each word."""
        self.opposition: Floats = self.negative @ holds
        self.reference = past.without(compress(texts, self.positive))
        """The past without the examples, which outscore anything new."""
        self.unlabelled = past.without(texts)

        novel = np.flatnonzero(bags.columns == UNKNOWN)[1:]
        self.width = len(past.idf) + len(novel)
        self.places = bags.columns.copy()
        self.places[novel] = np.arange(len(past.idf), self.width)
        self.novel_terms = {
            bags.terms[term]: place for place, term in enumerate(novel.tolist(), len(past.idf))
        }

        in_query, added, dropped = bags.counts[-len(named) :].toarray() > 0
        if not ((self.support > 0) | in_query | added)[~dropped].any():
            raise FeedstillError(
                f"topic {topic.id} has no words to go by; give it a query or an example that is more than "
                "stopwords and dropped terms"
            )
        self.dropped = self.places[dropped]
        rarity = past.idf[bags.columns] * in_query
        named_shares = np.maximum(rarity / (rarity.max() or 1), added) * ~dropped
        self._named, self._named_shares = self.places[named_shares > 0], named_shares[named_shares > 0]

    def spread(self, values: Floats) -> Floats:
        """A vector of weights from a value for each term of `bags`."""
        weights = np.zeros(self.width, np.float32)
        weights[self.places] = values
        return weights

    def widened(self, values: Floats) -> Floats:
        """A vector of weights from a value for each term of the past."""
        return np.append(values, np.full(len(self.novel_terms), values[UNKNOWN]))

    def steer(self, weights: Floats) -> Floats:
        """Gives the user the last word: added terms and the query's rarest weigh as much as any."""
        weights[self.dropped] = 0
        strongest = weights.max() or 1
        weights[self._named] = np.maximum(weights[self._named], strongest * self._named_shares)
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


def blend(
    first: tuple[Floats, Floats], second: tuple[Floats, Floats], reference: Bools, weight: float
) -> tuple[Floats, Floats]:
    """Adds two models' weights and scores. Over `reference`, the second deviates `weight` times as much."""
    spread = second[1][reference].std()
    share = weight * first[1][reference].std() / spread if spread else 0
    return first[0] + share * second[0], first[1] + share * second[1]


class PseudoLabeller:
    """Finds examples for a topic that has only a query: the past's best documents by BM25."""

    def __init__(self, past: Past) -> None:
        self._past = past

    def examples(self, topic: TrackedTopic) -> list[str]:
        columns = self._past.count([" ".join([topic.query, *topic.added_terms])]).columns
        scores = self._saturated[:, columns] @ self._past.idf[columns]
        scores *= self._past.without(negative.text for negative in topic.negatives)
        best = np.argsort(-scores, kind="stable")[:_PSEUDO_EXAMPLES].tolist()
        return [self._past.texts[row] for row in best if scores[row] > _SHARE_OF_BEST * scores[best[0]]]

    @cached_property
    def _saturated(self) -> csc_array[np.float32]:
        counts = self._past.bags.counts.tocsc()
        lengths: Floats = counts.sum(axis=1)
        relative = lengths[counts.indices] * len(lengths) / lengths.sum()
        counts.data /= counts.data + 1.2 * (0.25 + 0.75 * relative)
        return counts
