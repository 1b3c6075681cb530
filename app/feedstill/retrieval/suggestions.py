"""Names the words of a query that an index lacks, and offers the nearest that it has."""

import math
import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from feedstill.analysis.unstemming import all_spellings
from feedstill.analysis.words import is_unspaced
from feedstill.index.catalog import ENTRY
from feedstill.index.reader import Index
from feedstill.model.operators import parse_operators
from feedstill.retrieval.marks import likely_pieces
from feedstill.retrieval.operators import indexed_texts
from feedstill.support.arrays import ranges

_WORD = re.compile(r"\.?\w(?:[^\s\"“”„«»「」,;/]*[\w+#])?")
_MOST_NAMED = 5
_MOST_CANDIDATES = 8
_LONGEST_SPLIT = 30
_MOST_REMEMBERED = 50_000
# How many times commoner a word must be to win from one more edit away.
_ODDS_PER_EDIT = 300
# People drop or double a letter more often than they hit a wrong one.
_ODDS_OF_WRONG_LETTER = 10
_ODDS_OF_FITTING_IN = 100


class Spelling(NamedTuple):
    notice: str | None = None
    suggestion: str | None = None
    """The whole query, corrected."""


class Speller:
    """Safe to share between threads."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._words: dict[str, str] = {}

    def words(self, terms: Sequence[str]) -> list[str]:
        """Each term as the index's texts write it."""
        known = self._words if len(self._words) < _MOST_REMEMBERED else {}
        if new := [term for term in terms if term not in known]:
            known.update((term, words[0]) for term, words in self._spellings(new, 3).items())
        self._words = known
        return [known[term] for term in terms]

    def check(self, query: str) -> Spelling:
        """Excluded words are nobody's loss, and stay as they are."""
        words = _WORD.findall(parse_operators(query).text)
        unknown = list(dict.fromkeys(self._unknown(words)))
        if not unknown:
            return Spelling()
        named = unknown[:_MOST_NAMED]
        names = [f"“{word}”" for word in named]
        if more := len(unknown) - len(named):
            names.append(f"{more:,} more of these words")
        notice = f"The index does not have {' or '.join(names)}."
        closed_up = self._closed_up(query, words, named)
        nearest = {word: self._nearest(words, words.index(word)) for word in named}
        suggestion = _WORD.sub(lambda word: nearest.get(word[0]) or word[0], closed_up)
        if suggestion == query:
            return Spelling(notice)
        return Spelling(f"{notice} Did you mean: {suggestion}", suggestion)

    def _closed_up(self, query: str, words: list[str], unknown: list[str]) -> str:
        """Joins an unknown word to a neighbour if the index has the two as one: `hydro ponics`."""
        for place in map(words.index, unknown):
            for first, second in pairwise(words[max(0, place - 1) : place + 2]):
                if indexed_texts(self._index).occurrences(first + second):
                    query = query.replace(f"{first} {second}", first + second)
        return query

    def _unknown(self, words: list[str]) -> list[str]:
        """Those that find nothing, or that lack a part and are not there as one word either."""
        tokens = self._index.analyzer.tokenize(words)
        is_known = self._index.counter.frequencies[self._index.counter.numbers(tokens.terms)] > 0
        if is_known[1:].all():
            return []
        known = {term for term, found in zip(tokens.terms, is_known, strict=True) if found}
        unknown = []
        for number, word in enumerate(words):
            terms = [term for term in tokens.words(number) if term]
            if not known.issuperset(terms):
                reading = self._index.analyzer.read(word)
                others = [term for term in reading.words if term and is_unspaced(term)]
                if known.isdisjoint([*others, *(term for _, _, term in reading.joined)]):
                    unknown.append(word)
        return unknown

    def _nearest(self, words: list[str], place: int) -> str | None:
        typed, texts = words[place].lower(), indexed_texts(self._index)
        if is_unspaced(typed) or not any(map(str.isalpha, typed)):
            return None
        terms = self._near_terms(typed)
        spelt = self._spellings(list(terms), 10)
        counts = {max(spelt[term], key=partial(_odds_of_typing, typed)): terms[term] for term in terms}
        for cut in range(3, min(len(typed), _LONGEST_SPLIT) - 2):
            if count := texts.occurrences(split := f"{typed[:cut]} {typed[cut:]}"):
                counts[split] = count

        def odds(word: str) -> float:
            pairs = [f"{before} {word}" for before in words[:place][-1:]]
            pairs += [f"{word} {after}" for after in words[place + 1 : place + 2]]
            fit = 1 + _ODDS_OF_FITTING_IN * sum(map(texts.occurrences, pairs))
            return counts[word] * fit * _odds_of_typing(typed, word)

        return max(sorted(counts), key=odds, default=None)

    def _near_terms(self, typed: str) -> dict[str, int]:
        """The likeliest terms within an edit or two of the word or its stem, with their frequencies."""
        from rapidfuzz import distance, process

        counter, reading = self._index.counter, self._index.analyzer.read(typed)
        stems = [term for _, _, term in reading.joined] or [term for term in reading.words if term]
        edits, found = 1 if len(typed) < 6 else 2, []
        # Krovetz's stemmer undoes -ies only in words that it knows.
        for form in dict.fromkeys([typed, *stems[:1], re.sub(r"ies$", "y", typed)]):
            alike = self._alike_at_an_end(form, edits)
            matches = process.extract_iter(form, alike, scorer=distance.OSA.distance, score_cutoff=edits)
            terms = [term for term, _, _ in matches]
            for term, count in zip(terms, counter.frequencies[counter.numbers(terms)].tolist(), strict=True):
                found.append((count * _odds_of_typing(form, term), term, count))
        return {term: count for _, term, count in sorted(found, reverse=True)[:_MOST_CANDIDATES]}

    def _alike_at_an_end(self, word: str, slack: int) -> list[str]:
        """The terms of about its length that start or end as it does: few enough to decode on each call."""
        letters, starts = self._index.vocabulary.term_letters, self._index.vocabulary.term_starts
        wanted, sizes = word.encode(errors="replace"), np.diff(starts)
        slack *= math.ceil(len(wanted) / len(word))
        chosen = np.flatnonzero((abs(sizes - len(wanted)) <= slack) & (sizes > 0))
        chosen = chosen[
            (letters[starts[chosen]] == wanted[0]) | (letters[starts[chosen + 1] - 1] == wanted[-1])
        ]
        spelt = letters[ranges(starts[chosen], sizes[chosen])]
        return np.insert(spelt, sizes[chosen].cumsum(), ord(" ")).tobytes().decode().split()

    def _spellings(self, terms: list[str], texts_each: int) -> dict[str, list[str]]:
        """The commonest first, in a few of the texts that have each term, spread over the index."""
        index, catalog, found = self._index, self._index.catalog, {}
        for term, number in zip(terms, index.counter.numbers(terms).tolist(), strict=True):
            positions = index.counter.positions(number)
            sample = positions[:: max(1, math.ceil(len(positions) / texts_each))]
            extents = np.unique(catalog.extent_starts.searchsorted(sample, "right") - 1)
            is_entry = catalog.extent_fields[extents] == ENTRY
            texts = [entry.contents for entry in index.entries(extents[is_entry])]
            feeds = index.headers(catalog.extent_feeds[extents[~is_entry]])
            text = " ".join(["", *texts, *(text for feed in feeds for text in feed.texts), ""])
            pieces = [text[start:end] for start, end in likely_pieces(text, [term])]
            found[term] = all_spellings(pieces, index.analyzer).get(term, [term])
        return found


def _odds_of_typing(typed: str, meant: str) -> float:
    from rapidfuzz import distance

    wrong_letter = len(typed) == len(meant) and sorted(typed) != sorted(meant)
    edits = distance.OSA.distance(typed, meant)
    return 1 / math.pow(_ODDS_PER_EDIT, edits) / (_ODDS_OF_WRONG_LETTER if wrong_letter else 1)
