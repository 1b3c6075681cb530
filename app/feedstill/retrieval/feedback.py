"""Terms from the best feeds: the relevance model of Lavrenko and Croft (2001), or those that they share."""

from functools import cache, lru_cache

import numpy as np

from feedstill.index.reader import Index
from feedstill.index.term_vectors import BOILERPLATE_REPEATS, sum_by_term, term_vector
from feedstill.index.vocabulary import PLAIN
from feedstill.model.system import Feedback
from feedstill.retrieval.leaders import Leaders
from feedstill.retrieval.plan import WeightedTerms
from feedstill.retrieval.profiles import Profiles, texts_of
from feedstill.support.arrays import Bools, Floats, Ints, ranges, starts_of

_ANSERINI_MOST_FEEDS = 0.1
_CACHED_MODELS = 2000
_LEAST_FOCUS = 0.25
_LEAST_SHARED = 0.01
"""Of the best shared term's weight. Below it, two feeds have a word in common by chance."""
_FLATTENING = 0.25
"""Of shared terms' weights, so that the first two or three do not decide alone."""


class FeedbackEstimator:
    def __init__(self, index: Index, profiles: Profiles) -> None:
        self._index, self._counter, self._profiles = index, index.counter, profiles
        self._eligible = cache(self._find_eligible)
        self._model_of = lru_cache(_CACHED_MODELS)(self._feed_model)

    def from_feeds(self, leaders: Leaders, settings: Feedback) -> WeightedTerms:
        scores = leaders.scores
        weights = (
            np.exp(scores - scores.max(initial=-np.inf))
            if settings.document_weight == "likelihood"
            else scores
        )
        if not (weights > 0).any():
            return []
        if settings.selection != "shared":
            return self.best(
                *self._relevance_model(leaders.feeds[weights > 0], weights[weights > 0], settings),
                settings.terms,
            )
        terms, votes, owners = self._topic_profiles(leaders)
        # A term weighs by the pairs of feeds that share it, so one feed's own names count for nothing.
        distinct, _, pairs = sum_by_term(terms, votes * np.maximum(weights, 0.0)[owners])
        pairs *= pairs >= _LEAST_SHARED * pairs.max(initial=0.0)
        return self.best(distinct, pairs**_FLATTENING, settings.terms)

    def best(self, terms: Ints, weights: Floats, count: int) -> WeightedTerms:
        """Ties go by spelling, as in Anserini."""
        least = np.partition(weights, -count)[-count] if len(weights) > count else 0.0
        close = np.flatnonzero(weights >= least if least > 0 else weights > 0)
        found = zip(map(self._counter.text, terms[close].tolist()), weights[close].tolist(), strict=True)
        return sorted(found, key=lambda each: (-each[1], each[0]))[:count]

    def _topic_profiles(self, leaders: Leaders) -> tuple[Ints, Floats, Ints]:
        """A feed that mentions the query in passing is about anything, so only those entries speak for it."""
        focused = leaders.focus >= _LEAST_FOCUS
        terms, votes, owners = self._profiles.of(leaders.feeds[focused])
        extents, cuts = leaders.mentions
        sizes = np.diff(cuts) * ~focused
        near = self._profiles.of_passages(extents[ranges(cuts[:-1], sizes)], starts_of(sizes))
        owners = np.flatnonzero(focused)[owners]
        return np.append(terms, near[0]), np.append(votes, near[1]), np.append(owners, near[2])

    def _relevance_model(self, feeds: Ints, weights: Floats, settings: Feedback) -> tuple[Ints, Floats]:
        """w(t) = sum of weight(d) * P(t | d)."""
        models = [
            self._model_of(feed, settings.eligible, settings.terms_per_document) for feed in feeds.tolist()
        ]
        shares = [weight * model for weight, (_, model) in zip(weights.tolist(), models, strict=True)]
        terms, model, _ = sum_by_term(np.concatenate([terms for terms, _ in models]), np.concatenate(shares))
        if settings.selection == "divergence":
            model = model / weights.sum()
            model *= np.log(model * self._index.manifest.tokens / self._counter.frequencies[terms])
        return terms, model

    def _feed_model(self, feed: int, rule: str, most_terms: int | None) -> tuple[Ints, Floats]:
        """P(t | d) for the eligible terms. A model that is cut to its best terms sums to 1 again."""
        extents = np.arange(*self._index.catalog.feed_starts[feed : feed + 2])
        terms, counts, contexts = term_vector(texts_of(self._index), extents, self._eligible(rule)).T
        if rule == "topic-words":
            counts = np.where(counts > BOILERPLATE_REPEATS * contexts, contexts, counts)
        if most_terms is None:
            return terms, counts / max(1, self._index.catalog.feed_lengths[feed].sum())
        best = dict(self.best(terms, counts.astype(np.float64), most_terms))
        return self._counter.numbers(best).astype(np.int32), np.array([*best.values()]) / sum(best.values())

    def _find_eligible(self, rule: str) -> Bools:
        if rule != "anserini":
            return self._profiles.content_words
        rare = self._counter.feed_frequencies / max(1, self._counter.feeds_with_text) <= _ANSERINI_MOST_FEEDS
        eligible: Bools = (self._counter.kinds & PLAIN > 0) & rare
        return eligible
