"""The relevance model of Lavrenko and Croft (2001). Anserini's RM3 is one setting of it."""

from collections.abc import Sequence

import numpy as np

from feedstill.index.reader import Index
from feedstill.index.segment import PLAIN
from feedstill.model.system import Feedback
from feedstill.retrieval.function_words import content_words
from feedstill.retrieval.profiles import Profiles
from feedstill.support.arrays import Bools, Floats, Ints

type WeightedTerms = list[tuple[str, float]]

_ANSERINI_MOST_FEEDS = 0.1


class FeedbackEstimator:
    def __init__(self, index: Index) -> None:
        self._index, self._counter = index, index.counter
        self.profiles = Profiles(index)
        self._eligible: dict[str, Bools] = {}

    def from_feeds(self, feeds: Ints, scores: Floats, settings: Feedback) -> WeightedTerms:
        """`feeds` come best first."""
        weights = np.exp(scores) if settings.document_weight == "likelihood" else scores
        if settings.selection == "shared" and len(feeds):
            terms, model = self.profiles.shared_terms(feeds, weights / float(weights[0]))
            return [(text, weight) for _, text, weight in self._best(terms, model, settings.terms)]
        starts = self._index.catalog.feed_starts
        documents = [np.arange(starts[feed], starts[feed + 1]) for feed in feeds.tolist()]
        return self.estimate(documents, weights, settings)

    def estimate(self, documents: Sequence[Ints], weights: Floats, settings: Feedback) -> WeightedTerms:
        """w(t) = sum of weight(d) * tf(t, d) / len(d), for the best terms. A document is some extents."""
        if not documents:
            return []
        if settings.terms_per_document is not None:
            terms, model = self._mix_pruned(documents, weights, settings, settings.terms_per_document)
        else:
            lengths = [max(1, self._index.catalog.extent_lengths[extents].sum()) for extents in documents]
            per_extent = np.repeat(weights / lengths, [len(extents) for extents in documents])
            terms, model = self._eligible_sums(np.concatenate(documents), per_extent, settings)
        if settings.selection == "divergence" and len(terms):
            model = model / weights.sum()
            model = model * np.log(model * self._index.manifest.tokens / self._counter.frequencies[terms])
        return [(text, weight) for _, text, weight in self._best(terms, model, settings.terms)]

    def _mix_pruned(
        self, documents: Sequence[Ints], weights: Floats, settings: Feedback, count: int
    ) -> tuple[Ints, Floats]:
        model: dict[int, float] = {}
        for extents, weight in zip(documents, weights.tolist(), strict=True):
            best = self._best(*self._eligible_sums(extents, np.ones(len(extents)), settings), count)
            length = sum(times for _, _, times in best)
            for term, _, times in best:
                model[term] = model.get(term, 0.0) + weight * times / length
        return np.array(list(model), np.int64), np.array(list(model.values()))

    def _eligible_sums(self, extents: Ints, weights: Floats, settings: Feedback) -> tuple[Ints, Floats]:
        terms, sums = self._counter.sum_terms(extents, weights)
        kept = np.flatnonzero(self._eligible_terms(settings.eligible)[terms])
        return terms[kept], sums[kept]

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
