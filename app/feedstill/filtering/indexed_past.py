"""A past that is part of an index, whose texts need be neither read nor analysed again."""

from collections.abc import Iterable

import numpy as np

from feedstill.analysis.analyzer import GAP
from feedstill.filtering.counting import Terms
from feedstill.filtering.meaning import Meanings
from feedstill.filtering.past import Past
from feedstill.filtering.reading import document_of
from feedstill.filtering.settings import Pairs
from feedstill.filtering.topic import Document
from feedstill.index.catalog import TITLE
from feedstill.index.reader import Index
from feedstill.semantic.store import read_passages
from feedstill.support.arrays import Ints, ranges, starts_of

_LONGEST = 4000
"""So many of an entry's words count."""


class IndexedPast(Past):
    def __init__(self, index: Index, entries: Ints, pairs: Pairs = "none") -> None:
        """`entries` are numbers, ascending."""
        self.analyzer, self._index, self.entries = index.analyzer, index, entries
        feeds, places = np.unique(index.catalog.extent_feeds[entries], return_inverse=True)
        # The first feed stands for none, and has no title.
        titles = _terms(index, index.catalog.feed_starts[feeds] + TITLE)
        titles = Terms(titles.names, titles.numbers, np.append(0, titles.starts))
        ids = ["", *map(index.feed_ids.__getitem__, feeds.tolist())]
        self._set_up(_terms(index, entries), pairs, places + 1, ids, titles)
        if passages := read_passages(index.path):
            self.meanings = Meanings(passages)

    def documents(self, rows: Iterable[int]) -> Iterable[Document]:
        return (document_of(entry, entry.feed_id) for entry in self._index.entries(self.entries[list(rows)]))


def newest_first(index: Index, entries: Ints) -> Ints:
    """Entries of one date, or of none, come in an order that favours no feed."""
    catalog = index.catalog
    order = np.lexsort(
        [catalog.extent_keys[entries], catalog.extent_revisions[entries], catalog.extent_dates[entries]]
    )
    return entries[order[::-1]]


def latest(index: Index, entries: Ints, words: int) -> Ints:
    """The newest of these entries, ascending: as many as have that number of words."""
    ranked = newest_first(index, entries)
    return np.sort(ranked[np.cumsum(_spans(index, ranked) + 1) <= words])


def _spans(index: Index, extents: Ints) -> Ints:
    starts = index.catalog.extent_starts
    return np.asarray(np.minimum(starts[extents + 1] - starts[extents], _LONGEST), np.int64)


def _terms(index: Index, extents: Ints) -> Terms:
    """Numbered afresh, so that only the terms of these extents take room."""
    firsts, spans = index.catalog.extent_starts[extents].astype(np.int64), _spans(index, extents)
    numbers, starts = np.maximum(index.postings.tokens[ranges(firsts, spans)], GAP), starts_of(spans)
    low, high = index.postings.joined[:, 0].searchsorted([firsts, firsts + spans])
    joined = index.postings.joined[ranges(low, high - low)]
    positions = joined[:, 0] + np.repeat(starts[:-1] - firsts, high - low)
    terms = Terms([], numbers, starts).inserting(positions, joined[:, 2], [])
    used = np.zeros(len(index.vocabulary), np.bool_)
    used[terms.numbers] = used[GAP] = True
    names = list(map(index.vocabulary.term, np.flatnonzero(used).tolist()))
    return Terms(names, np.cumsum(used, dtype=np.int32)[terms.numbers] - 1, terms.starts)
