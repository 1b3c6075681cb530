"""The passage of an entry that best shows why it was found."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from feedstill.corpus.records import StoredEntry
from feedstill.index.analysis import Analyzer
from feedstill.index.words import is_unspaced, word_spans
from feedstill.model.results import EntryHit

type Mark = tuple[int, int, float]
"""A word's start, its end and its weight in the query."""

SNIPPET_CHARACTERS = 220
_SEARCHED_CHARACTERS = 20_000
_LEAD_IN = 40
_IS_PLAIN = re.compile("[A-Za-z]+").fullmatch
_MOST_KNOWN_CHARACTERS = 2_000_000


def show_entries(
    entries: Sequence[StoredEntry], weights: Mapping[str, float], analyzer: Analyzer
) -> list[EntryHit]:
    """The snippet is from the text, unless the terms are only in its images, tags or authors."""
    texts = [
        text
        for entry in entries
        for text in (entry.title, entry.text, " · ".join(filter(None, _besides_text(entry))))
    ]
    marks, shown = find_marks(texts, weights, analyzer), []
    for title, entry in zip(range(0, len(texts), 3), entries, strict=True):
        text, rest = title + 1, title + 2
        chosen = rest if not texts[text] or (marks[rest] and not marks[text] and not marks[title]) else text
        date = None if entry.date is None else f"{np.datetime64(entry.date, 's')}+00:00"
        in_title = [(start, end) for start, end, _ in marks[title]]
        shown.append(
            EntryHit(
                entry.id, entry.title, entry.link, date, *cut_snippet(texts[chosen], marks[chosen]), in_title
            )
        )
    return shown


def _besides_text(entry: StoredEntry) -> tuple[str, ...]:
    return entry.image_text, *entry.categories, *entry.authors


def find_marks(texts: Sequence[str], weights: Mapping[str, float], analyzer: Analyzer) -> list[list[Mark]]:
    """Looks for words only in the few pieces between spaces that hold a weighted term."""
    texts = [f" {text[:_SEARCHED_CHARACTERS]} " for text in texts]
    pieces = [set(text.split()) for text in texts]
    weights = {term: weight for term, weight in weights.items() if weight}
    lexicon = _lexicon(analyzer)
    holding = lexicon.find(set().union(*pieces), weights)
    spans = {piece: [(0, len(piece))] if _IS_PLAIN(piece) else list(word_spans(piece)) for piece in holding}
    terms = lexicon.find({piece[start:end] for piece, own in spans.items() for start, end in own}, weights)
    inside = {
        piece: [(*span, weights[term]) for term in own for span in _places(term, piece, spans[piece], terms)]
        for piece, own in holding.items()
    }
    return [
        _merged(
            (at + start, at + end, weight)
            for piece in own.intersection(inside)
            for at in _starts(piece, text)
            for start, end, weight in inside[piece]
        )
        for text, own in zip(texts, pieces, strict=True)
    ]


def _places(
    term: str, piece: str, spans: list[tuple[int, int]], terms: Mapping[str, list[str]]
) -> Iterator[tuple[int, int]]:
    """The shortest spans of the piece that have the term."""
    if is_unspaced(term):
        yield from (found.span() for found in re.finditer(re.escape(term), piece))
    done = 0
    for start, end in spans:
        if start >= done and term in terms.get(piece[start:end], ()):
            yield start, end
            done = end


def _merged(marks: Iterable[Mark]) -> list[Mark]:
    merged: list[Mark] = []
    for start, end, weight in sorted(marks):
        if merged and start < merged[-1][1]:
            earlier = merged.pop()
            start, end, weight = earlier[0], max(end, earlier[1]), max(weight, earlier[2])
        merged.append((start, end, weight))
    return merged


def _starts(piece: str, padded: str) -> Iterator[int]:
    """Counted from after the padding."""
    at = 0
    while (at := padded.find(piece, at + 1)) > 0:
        if padded[at - 1].isspace() and padded[at + len(piece)].isspace():
            yield at - 1


class _Lexicon:
    """The spellings of each term so far, since most words were in earlier results too."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._memory: tuple[set[str], dict[str, set[str]]] = set(), defaultdict(set)
        self._characters = 0

    def find(self, texts: set[str], terms: Iterable[str]) -> dict[str, list[str]]:
        """The texts that hold any of the terms, with those that they hold."""
        if self._characters > _MOST_KNOWN_CHARACTERS:
            self._memory, self._characters = (set(), defaultdict(set)), 0
        known, spellings = self._memory
        if new := list(texts - known):
            tokens = self._analyzer.tokenize(new)
            places = np.concatenate([np.arange(len(tokens.numbers)), tokens.joined[:, 0]])
            numbers = np.concatenate([tokens.numbers, tokens.joined[:, 2]])
            owners = np.searchsorted(tokens.starts, places, "right") - 1
            for number, owner in zip(numbers.tolist(), owners.tolist(), strict=True):
                spellings[tokens.terms[number]].add(new[owner])
            known.update(new)
            self._characters += sum(map(len, new))
        found = defaultdict(list)
        for term in terms:
            for text in texts.intersection(spellings.get(term, ())):
                found[text].append(term)
        return found


_lexicon = cache(_Lexicon)


def cut_snippet(text: str, marks: Sequence[Mark]) -> tuple[str, list[tuple[int, int]]]:
    """The snippet, and where the marked words lie in it."""

    def worth(first: int) -> float:
        limit = marks[first][0] + SNIPPET_CHARACTERS - _LEAD_IN
        return sum({weight for _, end, weight in marks[first : first + 20] if end <= limit})

    start = 0
    if marks and len(text) > SNIPPET_CHARACTERS:
        focus = marks[max(range(len(marks)), key=worth)][0]
        if focus > _LEAD_IN:
            start = text.find(" ", focus - _LEAD_IN, focus) + 1 or focus
    end = start + SNIPPET_CHARACTERS
    if end < len(text) and (space := text.rfind(" ", end - _LEAD_IN, end)) > 0:
        end = space
    before, after = "… " * (start > 0), " …" * (end < len(text))
    shift = len(before) - start
    inside = [(first + shift, last + shift) for first, last, _ in marks if start <= first and last <= end]
    return before + re.sub(r"\s", " ", text[start:end]) + after, inside
