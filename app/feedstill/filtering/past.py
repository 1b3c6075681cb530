"""The unlabelled past, which says how common each term is and how off-topic documents score."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat

import numpy as np

from feedstill.filtering.counting import Matrix, count_terms, holders, with_values
from feedstill.filtering.settings import Pairs
from feedstill.filtering.spelling import spellings
from feedstill.filtering.topic import Document
from feedstill.formats.rows import one_column
from feedstill.index.analysis import GAP, get_analyzer
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.errors import FeedstillError

UNKNOWN = GAP
"""The column of every term that the past lacks. No document of the past holds it."""

_DEFAULT_ANALYZER = AnalyzerSettings()
_LETTER = re.compile(r"[^\W\d_]")
_COLLOCATION_DICE = 0.1
_IDF_SMOOTHING = 3


@dataclass(frozen=True)
class Bags:
    """Some texts' term counts, a row for each text and a column for each of `terms`."""

    terms: list[str]
    counts: Matrix
    columns: Ints
    """Where each term stands among the past's."""
    is_word: Bools
    """Numbers say little about a topic, so they count only where the user names them."""


class Past:
    """Documents like those to come, most of them off any one topic. Some hundreds are enough.

    With `pairs`, neighbouring words are terms too: all that recur, or only those that keep together.
    """

    def __init__(
        self,
        documents: Iterable[Document],
        analyzer: AnalyzerSettings = _DEFAULT_ANALYZER,
        pairs: Pairs = "none",
    ) -> None:
        distinct = dict.fromkeys(documents)
        self._documents: dict[str, list[Document]] = {}
        for document in distinct:
            self._documents.setdefault(one_column(document.id), []).append(document)
        self.texts = [document.text for document in distinct]
        self.analyzer = get_analyzer(analyzer)
        self._with_pairs = pairs != "none"
        terms, counts = count_terms(self.analyzer.tokenize(self.texts), self._with_pairs)
        if self._with_pairs:
            terms, counts = _select(terms, counts, _worth_keeping(terms, holders(counts), pairs))
        self.bags = Bags(terms, counts, np.arange(len(terms)), _are_words(terms))
        self._columns = {term: column for column, term in enumerate(terms)}
        self.holders = holders(counts)
        self.idf = self.idf_of(self.holders)

    def __len__(self) -> int:
        return len(self.texts)

    def __contains__(self, id: str) -> bool:
        return one_column(id) in self._documents

    def document(self, id: str) -> Document:
        if id not in self:
            raise FeedstillError(f"the past has no document {id}")
        document, *namesakes = self._documents[one_column(id)]
        if namesakes:
            raise FeedstillError(f"different documents of the past have the id {id}; give each its own")
        return document

    def count(self, texts: Sequence[str]) -> Bags:
        terms, counts = count_terms(self.analyzer.tokenize(texts), self._with_pairs)
        if self._with_pairs:
            terms, counts = _select(
                terms, counts, [" " not in term or term in self._columns for term in terms]
            )
        columns = np.fromiter(map(self._columns.get, terms, repeat(UNKNOWN)), np.int64, len(terms))
        is_word = self.bags.is_word[columns]
        unknown = columns == UNKNOWN
        is_word[unknown] = _are_words(compress(terms, unknown.tolist()))
        return Bags(terms, counts, columns, is_word)

    def idf_of(self, holders: Floats) -> Floats:
        return np.log((len(self) + 2 * _IDF_SMOOTHING) / (holders + _IDF_SMOOTHING))

    def without(self, texts: Iterable[str]) -> Bools:
        """For each document, whether it is none of these texts."""
        others = np.ones(len(self), np.bool_)
        others[[row for text in set(texts) for row in self._rows_by_text.get(text, ())]] = False
        return others

    def spell(self, terms: Sequence[str], texts: Iterable[str]) -> list[str]:
        """Each term as `texts` write it or, if they do not hold it, as the past does."""
        words = spellings(texts, self.analyzer)
        if missing := {stem for term in terms for stem in term.split(" ")} - words.keys():
            columns = [self._columns.get(stem, UNKNOWN) for stem in missing]
            rows = np.unique(self.bags.counts[:, columns].argmax(axis=0)).tolist()
            words = spellings((self.texts[row] for row in rows), self.analyzer) | words
        return [" ".join(words.get(stem, stem) for stem in term.split(" ")) for term in terms]

    @cached_property
    def burstiness(self) -> Floats:
        """The chance that a document which uses a term uses it again: high for words that name a subject."""
        repeaters: Floats = with_values(self.bags.counts, self.bags.counts.data > 1).sum(axis=0)
        return np.asarray((repeaters + 0.5) / (self.holders + 2))

    @cached_property
    def _rows_by_text(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, text in enumerate(self.texts):
            rows[text].append(row)
        return rows


def _are_words(terms: Iterable[str]) -> Bools:
    return np.fromiter(map(bool, map(_LETTER.search, terms)), np.bool_)


def _select(terms: list[str], counts: Matrix, kept: list[bool]) -> tuple[list[str], Matrix]:
    return list(compress(terms, kept)), counts[:, np.flatnonzero(kept)]


def _worth_keeping(terms: list[str], holders: Floats, pairs: Pairs) -> list[bool]:
    frequency: dict[str, float] = dict(zip(terms, holders.tolist(), strict=True))
    least_dice = _COLLOCATION_DICE if pairs == "collocations" else 0

    def is_kept(pair: str) -> bool:
        together = frequency[pair]
        return together > 2 and 2 * together >= least_dice * sum(map(frequency.__getitem__, pair.split(" ")))

    return [" " not in term or is_kept(term) for term in terms]
