"""The passage of an entry that best shows why it was found."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from feedstill.index.analysis import Analyzer

type Mark = tuple[int, int, float]
"""A word's start, its end and its weight in the query."""

SNIPPET_CHARACTERS = 220
_SEARCHED_CHARACTERS = 20_000
_LEAD_IN = 40
# Accents, vowel signs and joiners, which `\w` leaves out.
_MARKS = r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff\u200c\u200d"
_WORD = re.compile(rf"\w[\w{_MARKS}]*(?:['’.]\w+)*")
_UNSPACED_SCRIPT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_MOST_KNOWN_CHARACTERS = 2_000_000


def find_marks(texts: Sequence[str], weights: Mapping[str, float], analyzer: Analyzer) -> list[list[Mark]]:
    """Looks for words only in the few pieces between spaces that hold a weighted term."""
    texts = [f" {text[:_SEARCHED_CHARACTERS]} " for text in texts]
    pieces = [set(text.split()) for text in texts]
    lexicon, wanted = _lexicon(analyzer), [term for term, weight in weights.items() if weight]
    words = {piece: list(_WORD.finditer(piece)) for piece in lexicon.find(set().union(*pieces), wanted)}
    terms = lexicon.find({word[0] for own in words.values() for word in own}, wanted)
    inside = {
        piece: [(*_span(word, term), weights[term]) for word in own for term in terms.get(word[0], ())]
        for piece, own in words.items()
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


def _span(word: re.Match[str], term: str) -> tuple[int, int]:
    """In Chinese or Japanese, what looks like one word is a whole clause."""
    if _UNSPACED_SCRIPT.match(term) and (at := word[0].find(term)) >= 0:
        return word.start() + at, word.start() + at + len(term)
    return word.span()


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
            for number, text in enumerate(new):
                for term in filter(None, tokens.words(number)):
                    spellings[term].add(text)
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
