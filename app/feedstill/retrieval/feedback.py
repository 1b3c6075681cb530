"""Terms from the best feeds: the relevance model of Lavrenko and Croft (2001), or the terms that they share."""

from functools import cache, lru_cache

import numpy as np

from feedstill.index.reader import Index
from feedstill.index.vocabulary import PLAIN
from feedstill.model.query import Term
from feedstill.retrieval.function_words import content_words
from feedstill.retrieval.plan import Plan, WeightedTerms
from feedstill.retrieval.profiles import Profiles, texts_of
from feedstill.retrieval.term_vectors import BOILERPLATE_REPEATS, sum_by_term, term_vector
from feedstill.support.arrays import Bools, Floats, Ints, ranges

_ANSERINI_MOST_FEEDS = 0.1
_CACHED_MODELS = 2000


class FeedbackEstimator:
    def __init__(self, index: Index, profiles: Profiles) -> None:
        self._index, self._counter, self._profiles = index, index.counter, profiles
        self._eligible = cache(self._find_eligible)
        self._model_of = lru_cache(_CACHED_MODELS)(self._feed_model)

    def from_feeds(self, plan: Plan, feeds: Ints, scores: Floats) -> WeightedTerms:
        """`feeds` come best first."""
        settings = plan.system.feedback
        if not len(feeds):
            return []
        weights = np.exp(scores - scores[0]) if settings.document_weight == "likelihood" else scores
        feeds, weights = feeds[weights > 0], weights[weights > 0]
        select = self._shared if settings.selection == "shared" else self._relevance_model
        return self.best(*select(plan, feeds, weights), settings.terms) if len(feeds) else []

    def best(self, terms: Ints, weights: Floats, count: int) -> WeightedTerms:
        """Ties go by spelling, as in Anserini."""
        least = np.partition(weights, -count)[-count] if len(weights) > count else 0.0
        close = np.flatnonzero(weights >= least if least > 0 else weights > 0)
        found = zip(map(self._counter.text, terms[close].tolist()), weights[close].tolist(), strict=True)
        return sorted(found, key=lambda each: (-each[1], each[0]))[:count]

    def _shared(self, plan: Plan, feeds: Ints, weights: Floats) -> tuple[Ints, Floats]:
        """Weighs a term by the pairs of feeds that share it, so one feed's own names count for nothing."""
        order = np.argsort(feeds)
        terms, votes, owners = self._profiles.of_passages(*self._mentions(plan, feeds[order]))
        distinct, _, pairs = sum_by_term(terms, votes * (weights[order] / weights[0])[owners])
        return distinct, np.sqrt(pairs)

    def _mentions(self, plan: Plan, feeds: Ints) -> tuple[Ints, Ints]:
        """The feeds' texts that mention the query, or else any of its words, and where each feed's start.

        The rest of a feed may be about anything.
        """
        catalog, passing = self._index.catalog, plan.request.passing
        firsts = catalog.feed_starts[feeds]
        extents = ranges(firsts, catalog.feed_starts[feeds + 1] - firsts)
        extents = extents if passing is None else extents[passing[extents]]
        counts = self._counter.count(list(map(Term, plan.terms())), self._counter.scope("entry", extents))
        closeness = plan.mentioned(counts, len(extents)) * 1
        closeness[counts.places] += 1
        owners, best = np.searchsorted(firsts, extents, "right") - 1, np.ones(len(feeds), np.int64)
        np.maximum.at(best, owners, closeness)
        chosen = extents[closeness == best[owners]]
        return chosen, np.append(chosen.searchsorted(firsts), len(chosen))

    def _relevance_model(self, plan: Plan, feeds: Ints, weights: Floats) -> tuple[Ints, Floats]:
        """w(t) = sum of weight(d) * P(t | d)."""
        settings = plan.system.feedback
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
            return content_words(self._index)
        rare = self._counter.feed_frequencies / max(1, self._counter.feeds_with_text) <= _ANSERINI_MOST_FEEDS
        eligible: Bools = (self._counter.kinds & PLAIN > 0) & rare
        return eligible
