"""The first step: the texts that a model learns from. They are the user's, and those that the past has."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from feedstill.filtering.counting import Matrix, Vectors, Weights, summed, with_values
from feedstill.filtering.languages import foreign_function_words
from feedstill.filtering.past import NO_FEED, Past
from feedstill.filtering.profiles import Profile, Weighting
from feedstill.filtering.queries import Query
from feedstill.filtering.teachers import matching_documents, teaching_feeds
from feedstill.filtering.topic import TrackedTopic
from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.errors import FeedstillError

TRUST_IN_FOUND = 0.125
"""How much a document counts that only its own words put on the topic, beside an example."""
_SHARPNESS = 1.4
_FAINT = 0.08
"""In a past without the topic the faintest matches stand out, such as one word of a query."""

_WORD_PAIRS = re.compile(r"(\w+)[,;]? (?=(\w+))")


class WordlessError(FeedstillError):
    """Nothing in the topic could tell one text from another."""


class TrainingSet:
    def __init__(
        self,
        topic: TrackedTopic,
        past: Past,
        weighting: Weighting,
        *,
        names: bool = True,
        recent: Sequence[str] = (),
        among: Bools | None = None,
    ) -> None:
        """`recent` are texts that the tracker itself took to be on the topic. Only `among` the past teach."""
        self._past = past
        documents = (*topic.examples, *topic.negatives)
        texts = [*(document.text for document in documents), *recent]
        sizes = [len(topic.examples), len(topic.negatives), len(recent)]
        self.positive: Floats = np.repeat(np.array([1, 0, 0.5], np.float32), sizes)
        """How much each row of `bags` counts as an example."""
        self.negative: Floats = np.repeat(np.array([0, 1, 0], np.float32), sizes)
        self.bags = past.count(texts)
        self.dropped, self.added = (_terms(past, words) for words in (topic.dropped_terms, topic.added_terms))
        self.added -= self.dropped
        query = Query(topic.query, past, self.dropped) if topic.query else None
        self.query = query if query and query.terms else None
        self.emphasis = np.ones(len(self.bags.terms), np.float32)
        """For each term of `bags`, as how many features it counts: a proper name is a word and a name."""
        if names:
            self.emphasis[self.bags.columns(_terms(past, _proper_names(texts)))] = 2
        self.dropped |= foreign_function_words(self.bags, past.analyzer) - self.added
        self.emphasis[self.bags.columns(self.dropped)] = 0
        feeds = past.feed_numbers([*(document.feed for document in documents), *[""] * len(recent)])
        self.words = self._telling_words(feeds)
        if not (self.query or self.positive @ self.words @ self.emphasis):
            self.words = self._telling_words(feeds * NO_FEED)
        if not (self.query or self.added or self.positive @ self.words @ self.emphasis):
            raise WordlessError(
                f"topic {topic.id} has no words to go by; give it a query or an example that is more than "
                "stopwords and dropped terms"
            )

        vectors = weighting.vectors(self.bags)
        keywords = self._keywords(vectors)
        own = Profile(keywords).scores(vectors)[self.positive > 0]
        self.best = 1.0 if self.query or not own.sum() > 0 else float(own.mean())
        """What a text scores that is plainly on the topic."""
        self.crowd, common = self._crowd(weighting, vectors)
        """The past's documents on the topic, if it is a common one."""
        self.seed = Profile(summed(keywords, common), self.query)
        """The topic as the user's words and texts give it."""
        self.seed_scores = self.seed.scores(weighting.of_past)
        examples = past.holding(self.bags, self.positive > 0)
        self.reference = ~examples
        """The past without the examples, which outscore anything new."""
        self.unlabelled = unlabelled = self.reference & ~past.holding(self.bags, self.negative > 0)
        unlabelled &= True if among is None else among
        likeness = self.seed_scores / self.best
        found = matching_documents(likeness, self.reference)
        if self.query:
            found |= self.query.coverage(weighting.of_past) > 0.99
        strengths = np.minimum(2 * likeness, 1) * (found & unlabelled) + examples
        self.feed_trust = teaching_feeds(past, strengths, self.query)
        self.found = found = found & (likeness > _FAINT)
        """The past's documents that their own words put on the topic."""
        self.trust: Floats = np.maximum(TRUST_IN_FOUND * found, self.feed_trust[past.feeds]) * unlabelled
        """How far each document of the past is taken to be on the topic."""

    def _crowd(self, weighting: Weighting, own: Vectors) -> tuple[Bools, Weights]:
        """With weights by which its members score as a plain match does. Empty unless it is what is meant."""
        query, past = self.query, weighting.of_past
        words = query.words if query else self.bags.named(self.positive @ self.words * self.emphasis)
        if found := weighting.crowds.near(words, self.dropped):
            crowd, weights = found
            scale = self.best / float(np.median(past.scores(weights)[crowd]))
            inside = own.scores(weights) * scale > self.best / 2
            if query:
                is_meant = bool(query.coverage(past)[crowd].mean() > 1 / 2)
            else:
                is_meant = float(inside[self.positive > 0].mean()) > 1 / 2 and not self._is_narrower(
                    crowd, past, own
                )
            if is_meant and self.negative @ inside <= self.positive @ inside:
                return crowd, {term: scale * weight for term, weight in weights.items()}
        return np.zeros(len(self._past), np.bool_), {}

    def _is_narrower(self, crowd: Bools, past: Vectors, own: Vectors) -> bool:
        """The examples of a rare topic within a crowd are more like each other than its members are."""
        rows = own.rows[np.flatnonzero(self.positive)]
        total: Floats = rows.sum(axis=0)
        others = rows.shape[0] - 1
        members = np.quantile(past.scores(self.bags.named(total))[crowd], 0.95)
        return bool(others and total @ total - rows.power(2).sum() > others * members)

    def _telling_words(self, feeds: Ints) -> Matrix:
        """Without footers and feeds' habits. What the examples of several feeds share is no mere habit."""
        words = self._past.own_words(self.bags, feeds)
        by_feed = csr_array(
            (self.positive, (feeds, np.arange(len(feeds)))), (len(self._past.feed_ids), len(feeds))
        )
        shared = (by_feed @ words).sign().sum(axis=0) > 1
        return with_values(words, words.data * (shared[words.indices] | ~self._past.habits(self.bags, feeds)))

    def _keywords(self, vectors: Vectors) -> dict[str, float]:
        """A few words that are rare and in most examples outweigh all the rest."""
        own = with_values(self.words, self.words.data * vectors.rows.data)
        rarity = self._past.idf(self.bags.terms) * np.sqrt(self.emphasis)
        support, opposition = self.positive @ self.words, self.negative @ self.words
        purity = support / np.maximum(support + opposition, 1e-9)
        favour = _unit((self.positive @ own * support**2 * purity * rarity) ** _SHARPNESS)
        against = (self.negative @ own * opposition * (support == 0) * rarity) ** _SHARPNESS
        against[self.bags.columns(self.query.terms if self.query else ())] = 0
        weights = self.bags.named(favour - _unit(against))
        return weights | dict.fromkeys(sorted(self.added), float(favour.max()) or 1)


def _terms(past: Past, words: Sequence[str]) -> set[str]:
    return set(past.analyzer.tokenize(words).terms[1:]) if words else set()


def _proper_names(texts: Sequence[str]) -> list[str]:
    """Words with a capital that follow a word without one, and so start neither a sentence nor a heading."""
    pairs = (pair for text in texts for pair in _WORD_PAIRS.findall(text))
    return [word for before, word in pairs if word[0].isupper() and before.islower()]


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1)
