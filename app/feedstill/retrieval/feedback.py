"""The relevance model of Lavrenko and Croft (2001). Anserini's RM3 is one setting of it."""

import threading
from functools import lru_cache

import numpy as np

from feedstill.index.analysis import GAP
from feedstill.index.reader import Index
from feedstill.index.vocabulary import PLAIN
from feedstill.model.system import Feedback
from feedstill.retrieval.function_words import content_words
from feedstill.retrieval.profiles import Profiles
from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.compiling import compiled

type WeightedTerms = list[tuple[str, float]]

_ANSERINI_MOST_FEEDS = 0.1
_CACHED_MODELS = 2000


class FeedbackEstimator:
    def __init__(self, index: Index) -> None:
        self._index, self._counter = index, index.counter
        self.profiles = Profiles(index)
        self._eligible: dict[str, Bools] = {}
        self._model_of = lru_cache(_CACHED_MODELS)(self._feed_model)
        self._thread = threading.local()

    def from_feeds(self, feeds: Ints, scores: Floats, settings: Feedback) -> WeightedTerms:
        """`feeds` come best first."""
        if not len(feeds):
            return []
        weights = np.exp(scores - scores[0]) if settings.document_weight == "likelihood" else scores
        if settings.selection == "shared":
            terms, model = self.profiles.shared_terms(feeds, weights / float(weights[0]))
        else:
            terms, model = self._mix(feeds[weights > 0], weights[weights > 0], settings)
        if settings.selection == "divergence" and len(terms):
            model = model / weights.sum()
            model = model * np.log(model * self._index.manifest.tokens / self._counter.frequencies[terms])
        return [(text, weight) for _, text, weight in self._best(terms, model, settings.terms)]

    def _mix(self, feeds: Ints, weights: Floats, settings: Feedback) -> tuple[Ints, Floats]:
        """w(t) = sum of weight(d) * P(t | d)."""
        if not hasattr(self._thread, "sums"):
            self._thread.sums = np.zeros(len(self._counter.feed_frequencies))
        terms: list[Ints] = [np.empty(0, np.int32)]
        shares: list[Floats] = [np.empty(0)]
        for feed, weight in zip(feeds.tolist(), weights.tolist(), strict=True):
            own, probabilities = self._model_of(feed, settings.eligible, settings.terms_per_document)
            terms.append(own)
            shares.append(weight * probabilities)
        return _sum_by_term(np.concatenate(terms), np.concatenate(shares), self._thread.sums)

    def _feed_model(self, feed: int, rule: str, most_terms: int | None) -> tuple[Ints, Floats]:
        """P(t | d) for the eligible terms. A model that is cut to its best terms sums to 1 again."""
        words = self._counter.feed_terms(feed)
        terms, counts = np.unique(words[self._eligible_terms(rule)[words]], return_counts=True)
        length = int(np.count_nonzero(words != GAP))
        if most_terms is not None:
            best = [term for term, _, _ in self._best(terms, counts.astype(np.float64), most_terms)]
            kept = np.searchsorted(terms, best)
            terms, counts, length = terms[kept], counts[kept], int(counts[kept].sum())
        return terms, counts / max(1, length)

    def _best(self, terms: Ints, weights: Floats, count: int) -> list[tuple[int, str, float]]:
        """Ties go by spelling, since term numbers depend on how the index was built."""
        least = np.partition(weights, -count)[-count] if len(weights) > count else 0.0
        close = np.flatnonzero(weights >= least if least > 0 else weights > 0)
        numbers = terms[close].tolist()
        found = zip(numbers, map(self._counter.text, numbers), weights[close].tolist(), strict=True)
        return sorted(found, key=lambda each: (-each[2], each[1]))[:count]

    def _eligible_terms(self, rule: str) -> Bools:
        if rule not in self._eligible:
            counter = self._counter
            if rule == "anserini":
                rare = counter.feed_frequencies / max(1, counter.feeds_with_text) <= _ANSERINI_MOST_FEEDS
                eligible = (counter.kinds & PLAIN > 0) & rare
            else:
                eligible = content_words(self._index)
            self._eligible[rule] = eligible
        return self._eligible[rule]


@compiled
def _sum_by_term(terms: Ints, weights: Floats, sums: Floats) -> tuple[Ints, Floats]:
    """The distinct terms and their total weights. `sums` has a zero for each term, and is left so."""
    distinct, count = np.empty(len(terms), np.int32), 0
    for at, term in enumerate(terms):
        distinct[count] = term
        count += sums[term] == 0
        sums[term] += weights[at]
    totals = np.empty(count)
    for place in range(count):
        totals[place], sums[distinct[place]] = sums[distinct[place]], 0.0
    return distinct[:count], totals
