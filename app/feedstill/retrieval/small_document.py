"""The small-document model (Elsas et al., 2008): P(feed) * sum of P(query | entry) * P(entry | feed)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from feedstill.index.reader import Index
from feedstill.model.query import Query, Term, Window, leaves
from feedstill.model.system import Aggregation
from feedstill.retrieval.aggregation import EntryGroups
from feedstill.retrieval.scoring import Scores, flatten
from feedstill.support.arrays import Floats, Ints
from feedstill.support.errors import FeedstillError


class SmallDocuments:
    """Scores entries by a mixture of their own, their feed's and the collection's language models."""

    def __init__(
        self, index: Index, queries: Sequence[Query], groups: EntryGroups, settings: Aggregation
    ) -> None:
        distinct = dict.fromkeys(leaf for query in queries for leaf in leaves(query))
        ordered = sorted(distinct, key=lambda leaf: isinstance(leaf, Window))
        self._numbers: dict[Query, int] = {leaf: number for number, leaf in enumerate(ordered)}
        self._counts = index.counter.count(ordered, groups.scope)
        self._lengths, self._total = index.counter.lengths(groups.scope)
        self._feed_lengths = np.maximum(groups.reduce(np.add, self._lengths.astype(np.float64), 0.0), 1.0)
        self._groups, self._settings = groups, settings

    def score(self, query: Query) -> Scores:
        owners, settings = self._groups.owners, self._settings
        of_entries, of_feeds = np.zeros(len(owners)), np.zeros(len(self._feed_lengths))
        matched, background = np.zeros(len(of_feeds), bool), 0.0
        for leaf, weight in flatten(query).items():
            if leaf not in self._numbers:
                raise FeedstillError("the small-document model takes neither #wsum nor #combine[entry]")
            if frequency := self._counts.frequencies[self._numbers[leaf]]:
                places, in_entry, in_feed = self._probabilities(leaf)
                common = frequency / self._total
                rest = settings.feed_share * in_feed + (1 - settings.feed_share) * common
                rest *= 1 - settings.entry_share
                of_feeds += weight * np.log(rest)
                of_entries[places] += weight * np.log1p(
                    settings.entry_share * in_entry / rest[owners[places]]
                )
                matched |= in_feed > 0
                background += weight * float(np.log(common))
        return Scores(of_entries + of_feeds[owners], matched[owners], background)

    def weigh_entries(self, query: Query) -> EntryGroups:
        """Gives each entry its centrality, taken over the query's terms, times its feed's prior for size."""
        groups, owners = self._groups, self._groups.owners
        logarithms = np.zeros(len(owners))
        for term in dict.fromkeys(leaf for leaf in leaves(query) if isinstance(leaf, Term)):
            places, in_entry, in_feed = self._probabilities(term)
            logarithms[places] += in_entry * np.log(in_feed[owners[places]])
        centrality = np.exp(logarithms)
        scale = np.log1p(np.diff(groups.starts)) / groups.reduce(np.add, centrality, 1.0)
        return replace(groups, draws=centrality * scale[owners])

    def _probabilities(self, leaf: Query) -> tuple[Ints, Floats, Floats]:
        """The entries that have the leaf, its probability in each, and its probability in every feed."""
        number = self._numbers[leaf]
        own = slice(self._counts.starts[number], self._counts.starts[number + 1])
        places, counts = self._counts.places[own], self._counts.counts[own]
        in_feeds = np.bincount(self._groups.owners[places], counts, len(self._feed_lengths))
        return places, counts / self._lengths[places], in_feeds / self._feed_lengths
