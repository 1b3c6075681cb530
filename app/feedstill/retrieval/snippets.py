"""The passage of an entry that best shows why it was found."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from feedstill.index.analysis import Analyzer

type Mark = tuple[int, int, float]
"""A word's start, its end and its weight in the query."""

SNIPPET_CHARACTERS = 220
_SEARCHED_CHARACTERS = 6000
_LEAD_IN = 40
_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:['’.]\w+)*")
_MOST_SPELLINGS = 300_000


def find_marks(texts: Sequence[str], weights: Mapping[str, float], analyzer: Analyzer) -> list[list[Mark]]:
    """Looks for words only in the few pieces between spaces that hold a weighted term."""
    texts = [f" {text[:_SEARCHED_CHARACTERS]} " for text in texts]
    pieces = [set(text.split()) for text in texts]
    lexicon = _lexicon(analyzer)
    inside = {piece: list(_WORD.finditer(piece)) for piece in lexicon.weigh(set().union(*pieces), weights)}
    wanted = lexicon.weigh({word[0] for words in inside.values() for word in words}, weights)
    return [
        sorted(
            (start + word.start(), start + word.end(), wanted[word[0]])
            for piece in own.intersection(inside)
            for start in _starts(piece, text)
            for word in inside[piece]
            if word[0] in wanted
        )
        for text, own in zip(texts, pieces, strict=True)
    ]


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

    def weigh(self, texts: set[str], weights: Mapping[str, float]) -> dict[str, float]:
        """Those that hold a weighted term."""
        if len(self._memory[0]) > _MOST_SPELLINGS:
            self._memory = set(), defaultdict(set)
        known, spellings = self._memory
        if new := list(texts - known):
            tokens = self._analyzer.tokenize(new)
            for number, text in enumerate(new):
                for term in filter(None, tokens.words(number)):
                    spellings[term].add(text)
            known.update(new)
        return {
            text: weight for term, weight in weights.items() if weight for text in spellings[term] & texts
        }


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
