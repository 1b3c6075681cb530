"""The unlabelled past, which says how common each term is, what feeds cover and how documents score."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from feedstill.analysis.analyzer import GAP, Tokens, get_analyzer
from feedstill.analysis.function_words import function_words
from feedstill.analysis.unstemming import spellings
from feedstill.filtering.counting import Bags, Matrix, Terms, pieces, with_values
from feedstill.filtering.footers import Footer
from feedstill.filtering.pairs import recurring_pairs, with_pairs
from feedstill.filtering.settings import Pairs
from feedstill.filtering.topic import Document
from feedstill.formats.rows import one_column
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.settings import checked
from feedstill.support.arrays import Bools, Floats, Ints, starts_of
from feedstill.support.errors import FeedstillError

if TYPE_CHECKING:
    from feedstill.filtering.meaning import Meanings

IMAGINED = 100
"""Every past is taken to hold so many more documents, on other topics, so a tiny or lopsided one serves."""
SMOOTHING = 5
"""And every term to be in so many more."""
NO_FEED = 0

_DEFAULT_ANALYZER = AnalyzerSettings()


class Past:
    """Documents like those to come, most of them off any one topic. Some hundreds are enough.

    With `pairs`, neighbouring words are terms too: all that recur, or only those that keep together.
    """

    meanings: Meanings | None = None

    def __init__(
        self,
        documents: Iterable[Document],
        analyzer: AnalyzerSettings = _DEFAULT_ANALYZER,
        pairs: Pairs = "none",
    ) -> None:
        self._documents = list(dict.fromkeys(documents))
        self.analyzer = get_analyzer(analyzer)
        tokens = self.analyzer.tokenize([document.text for document in self._documents])
        numbers = {"": NO_FEED}
        feeds = np.array([numbers.setdefault(each.feed, len(numbers)) for each in self._documents], np.int32)
        # A feed's id is all the title that it has here.
        self._set_up(
            Terms.of(tokens), pairs, feeds, list(numbers), Terms.of(self.analyzer.tokenize(list(numbers)))
        )

    def __len__(self) -> int:
        return len(self.bags)

    def __contains__(self, id: str) -> bool:
        return one_column(id) in self._rows_by_id

    def document(self, id: str) -> Document:
        """Without its feed, so that as an example it is taken whole."""
        if id not in self:
            raise FeedstillError(f"the past has no document {id}")
        document, *namesakes = self.documents(self._rows_by_id[one_column(id)])
        if namesakes:
            raise FeedstillError(f"different documents of the past have the id {id}; give each its own")
        return Document(document.id, document.text)

    def documents(self, rows: Iterable[int]) -> Iterable[Document]:
        return map(self._documents.__getitem__, rows)

    def count(self, texts: Sequence[str] | Tokens) -> Bags:
        """Other texts, counted as the past's are."""
        return self._bags(Terms.of(texts if isinstance(texts, Tokens) else self.analyzer.tokenize(texts)))

    def idf(self, terms: Iterable[str]) -> Floats:
        return self.idfs[self.bags.columns(terms)]

    def feed_numbers(self, feeds: Iterable[str]) -> Ints:
        """Places in `feed_ids`, with `NO_FEED` for a feed that the past lacks."""
        return np.array([self._feed_numbers.get(feed, NO_FEED) for feed in feeds], np.int32)

    def holding(self, bags: Bags, rows: Bools) -> Bools:
        """For each document, whether it has the very words of one of these rows."""
        digests = bags.counts @ self._salts[self.bags.columns(bags.terms)]
        return np.isin(self._digests, digests[rows & (digests > 0)])

    def own_words(self, bags: Bags, feeds: Ints) -> Matrix:
        """1 for each word that a text has outside its feed's footer."""
        own, columns = np.ones(len(bags.numbers), np.bool_), self.bags.columns(bags.terms)
        for feed, rows in _rows_by_feed(feeds):
            if feed in self._footers:
                positions = pieces(bags.starts, rows)
                own[positions] = ~self._footers[feed].covers(columns[bags.numbers[positions]])
        return with_values(bags.counts, (bags.counts_at(own) > 0) & bags.is_word[bags.counts.indices])

    def habits(self, bags: Bags, feeds: Ints) -> Bools:
        """For each cell of `bags`, whether the text's feed uses that word all the time."""
        habitual, columns = np.zeros(bags.counts.nnz, np.bool_), self.bags.columns(bags.terms)
        for feed, rows in _rows_by_feed(feeds):
            if feed in self._footers:
                cells = pieces(bags.counts.indptr, rows)
                habitual[cells] = np.isin(columns[bags.counts.indices[cells]], self._footers[feed].habits)
        return habitual

    @cached_property
    def words(self) -> Matrix:
        """The past's `own_words`."""
        return self.own_words(self.bags, self.feeds)

    def spell(self, terms: Sequence[str], texts: Iterable[str]) -> list[str]:
        """Each term as `texts` write it or, if they do not hold it, as the past does."""
        words = spellings(texts, self.analyzer)
        if missing := {stem for term in terms for stem in term.split(" ")} - words.keys():
            columns = self.bags.columns(missing)
            users = self.bags.counts[:, columns[columns != GAP]]
            rows = np.unique(users.argmax(axis=0)).tolist() if users.nnz else []
            words = spellings((document.text for document in self.documents(rows)), self.analyzer) | words
        return [" ".join(words.get(stem, stem) for stem in term.split(" ")) for term in terms]

    def _set_up(self, terms: Terms, pairs: Pairs, feeds: Ints, feed_ids: list[str], titles: Terms) -> None:
        self._pairs = set() if checked("pairs", pairs, Pairs) == "none" else recurring_pairs(terms, pairs)
        self.bags = self._bags(terms)
        self.holders = np.bincount(self.bags.counts.indices, minlength=len(self.bags.terms))
        """How many documents hold each term."""
        self.idfs: Floats = np.log((len(self) + IMAGINED) / (self.holders + SMOOTHING), dtype=np.float32)
        self.feeds, self.feed_ids, self._feed_numbers = feeds, feed_ids, dict(zip(feed_ids, count()))
        self.has_feeds = bool((np.bincount(self.feeds)[1:] > 1).sum() > 1)
        """Whether it has several feeds of several documents."""
        self.titles = self._bags(titles)

    def _bags(self, terms: Terms) -> Bags:
        return Bags(with_pairs(terms, self._pairs) if self._pairs else terms, function_words(self.analyzer))

    @cached_property
    def _footers(self) -> dict[int, Footer]:
        return {feed: Footer(self.bags, rows) for feed, rows in _rows_by_feed(self.feeds) if len(rows) > 1}

    @cached_property
    def _rows_by_id(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, document in enumerate(self.documents(range(len(self)))):
            rows.setdefault(one_column(document.id), []).append(row)
        return rows

    @cached_property
    def _salts(self) -> Floats:
        return np.random.default_rng(0).random(len(self.bags.terms))

    @cached_property
    def _digests(self) -> Floats:
        return self.bags.counts @ self._salts


def _rows_by_feed(feeds: Ints) -> Iterable[tuple[int, Ints]]:
    order, starts = np.argsort(feeds, kind="stable"), starts_of(np.bincount(feeds))
    present = np.unique(feeds[feeds != NO_FEED]).tolist()
    return ((feed, order[starts[feed] : starts[feed + 1]]) for feed in present)
