"""Which texts have a word or phrase, in a whole index or in a batch of new texts alike."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from feedstill.analysis.analyzer import GAP, Analyzer, Reading, Tokens
from feedstill.analysis.words import is_pair
from feedstill.model.operators import ParsedQuery
from feedstill.support.arrays import Bools, Ints
from feedstill.support.compiling import compiled

_LONGEST_UNSPACED_WORD = 4


@dataclass(frozen=True)
class TextBatch:
    """Analysed texts, laid end to end."""

    analyzer: Analyzer
    stream: Ints
    """For each position a term's number, or minus a stopword's hash."""
    joined: Ints
    """As in `Tokens`."""
    starts: Ints
    title_spans: Ints
    """A phrase does not run on from a text's title into the rest."""
    find: Callable[[str], tuple[int, Ints]]
    """A term's number and its sorted positions, joined ones included."""

    @classmethod
    def of(cls, tokens: Tokens, analyzer: Analyzer, title_spans: Ints | None = None) -> Self:
        stream = tokens.numbers.copy()
        stream[stream == GAP] = -tokens.stopwords
        numbers = {term: number for number, term in enumerate(tokens.terms)}

        def find(term: str) -> tuple[int, Ints]:
            number = numbers.get(term, GAP)
            joined = tokens.joined[tokens.joined[:, 2] == number, 0]
            return number, np.sort(np.concatenate([np.flatnonzero(stream == number), joined]))

        spans = np.zeros(len(tokens), np.int64) if title_spans is None else title_spans
        return cls(analyzer, stream, tokens.joined, tokens.starts, spans, find)

    def passing(self, query: ParsedQuery) -> Bools:
        """The texts that the query's operators let through."""
        passes = np.ones(len(self.starts) - 1, np.bool_)
        for phrases, wanted in ((query.required, True), (query.excluded, False)):
            for reading in map(self.analyzer.read, phrases):
                if reading.words and passes.any():
                    passes &= self._having(reading, range(len(reading.words))) == wanted
        return passes

    def having_every_word(self, text: str) -> Bools:
        """Stopwords aside, in any order. No text has a query that has no words."""
        reading = self.analyzer.read(text)
        passes = np.full(len(self.starts) - 1, any(reading.words))
        for word in _whole_words(reading):
            if passes.any():
                passes &= self._having(reading, word) | self._having_closed(reading, word)
        return passes

    def having_any_word(self, text: str) -> Bools:
        reading = self.analyzer.read(text)
        has = self._having_closed(reading, range(len(reading.words)))
        for word in _whole_words(reading):
            # A long run without spaces is a sentence, and any pair in it may be a word.
            is_sentence = len(word) > _LONGEST_UNSPACED_WORD and is_pair(reading.words[word.start] or "")
            for span in [range(at, at + 1) for at in word[:-1]] if is_sentence else [word]:
                has[self._matches(reading, span)] = True
        return has

    def occurrences(self, phrase: str) -> int:
        """As it is spaced."""
        reading = replace(self.analyzer.read(phrase), closed=())
        return len(self._matches(reading, range(len(reading.words)))) if reading.words else 0

    def _positions(self, term: str) -> Ints:
        return self.find(term)[1].astype(np.int64)

    def _having(self, reading: Reading, span: range) -> Bools:
        has = np.zeros(len(self.starts) - 1, np.bool_)
        has[self._matches(reading, span)] = True
        return has

    def _having_closed(self, reading: Reading, span: range) -> Bools:
        """The texts in which one of these positions is part of a longer word, as `man` is of `Spiderman`."""
        has = np.zeros(len(self.starts) - 1, np.bool_)
        for first, last, term in reading.closed:
            if first in span or last in span:
                has[_texts_of(self._positions(term), self.starts)] = True
        return has

    def _matches(self, reading: Reading, span: range) -> Ints:
        """For each place where these positions of the query stand side by side, its text.

        A compound may be one word on one side and several on the other, so each match is followed from its
        start, by whichever terms carry it on.
        """
        if len(span) == 1 and (word := reading.words[span.start]):
            return _texts_of(self._positions(word), self.starts)
        # In a phrase `IT` is any `it`: its neighbours tell enough.
        stopwords = {at: -code for at in span if (code := reading.stopwords[at])}
        terms = [(at, at, word) for at in span if (word := reading.words[at]) and at not in stopwords]
        compounds = [each for each in reading.compounds if each[0] in span and each[1] in span]

        lead = terms[0][0] if terms else span.start
        if terms:
            anchors = [self._positions(terms[0][2]) - (lead - span.start)]
        else:
            anchors = [np.flatnonzero(self.stream == stopwords[lead])]
        anchors += [
            self._positions(term) - (first - span.start) for first, _, term in compounds if first <= lead
        ]
        starts = np.concatenate(anchors)
        # For each position of the query: where its matches started, and where they must go on.
        reached: dict[int, list[Ints]] = defaultdict(list)
        reached[span.start].append(np.stack([starts[starts >= 0]] * 2))
        steps = defaultdict(list)
        for first, last, term in (*terms, *compounds):
            steps[first].append((last + 1, term))
        for at in span:
            matches = _gathered(reached.pop(at, []))
            if not matches.size:
                continue
            for end, term in steps[at]:
                reached[end].append(self._follow(matches, term))
            if at in stopwords:
                matches = self._at(matches, stopwords[at])
            # The last of a run of paired characters was checked with the one before it.
            if at in stopwords or not reading.words[at]:
                reached[at + 1].append(_moved_on(matches))
        starts, ends = _gathered(reached[span.stop])
        texts = _texts_of(starts, self.starts)
        title_ends = self.starts[texts] + self.title_spans[texts]
        inside: Ints = texts[ends <= np.where(starts < title_ends, title_ends, self.starts[texts + 1])]
        return inside

    def _follow(self, matches: Ints, term: str) -> Ints:
        """The matches that go on with the term, moved past it."""
        number = self.find(term)[0]
        moved = [self._at(matches, number)]
        if len(rows := self.joined[self.joined[:, 2] == number]):
            rows = rows[rows[:, 0].searchsorted(matches[1]) % len(rows)]
            moved.append(np.stack([matches[0], rows[:, 1]]).compress(rows[:, 0] == matches[1], axis=1))
        return _moved_on(np.concatenate(moved, axis=1))

    def _at(self, matches: Ints, token: int) -> Ints:
        return matches.compress(self.stream.take(matches[1], mode="clip") == token, axis=1)


@compiled
def _texts_of(positions: Ints, starts: Ints) -> Ints:
    """Both ascend, so one pass does it. A search for each of a common word's positions is far slower."""
    texts, text = np.empty(len(positions), np.int64), 0
    for place, position in enumerate(positions):
        while starts[text + 1] <= position:
            text += 1
        texts[place] = text
    return texts


def _moved_on(matches: Ints) -> Ints:
    return np.stack([matches[0], matches[1] + 1])


def _gathered(matches: list[Ints]) -> Ints:
    """In order, and once each: `Wi-Fi` matches itself both in parts and as one word."""
    together = np.concatenate([np.empty((2, 0), np.int64), *matches], axis=1)
    if (together[0, 1:] > together[0, :-1]).all():
        return together
    return together[:, np.unique(together[0], return_index=True)[1]]


def _whole_words(reading: Reading) -> Iterator[range]:
    """A compound is one word, and so is a run of characters without spaces."""
    compounds = {first: last for first, last, _ in reading.joined}
    first = 0
    while first < len(reading.words):
        last = compounds.get(first, first)
        while is_pair(reading.words[last] or ""):
            last += 1
        if first < last or reading.words[first]:
            yield range(first, last + 1)
        first = last + 1
