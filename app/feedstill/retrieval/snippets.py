"""The passage of an entry that best shows why it was found."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, compress, count

from feedstill.index.analysis import Analyzer

type Mark = tuple[int, int, float]
"""A word's start, its end and its weight in the query."""

SNIPPET_CHARACTERS = 220
_SEARCHED_CHARACTERS = 6000
_LEAD_IN = 40
_WORD = re.compile(r"(\w[\w\u0300-\u036f]*(?:['’.]\w+)*)")


def find_marks(texts: Sequence[str], weights: Mapping[str, float], analyzer: Analyzer) -> list[list[Mark]]:
    # Every other piece is a word.
    pieces = [_WORD.split(text[:_SEARCHED_CHARACTERS]) for text in texts]
    words = list(set().union(*(own[1::2] for own in pieces)))
    tokens = analyzer.tokenize(words)
    term_weights = [weights.get(term, 0.0) for term in tokens.terms]
    numbers, starts = tokens.numbers.tolist(), tokens.starts.tolist()
    wanted = {
        word: term_weights[number]
        for word, start, end in zip(words, starts, starts[1:], strict=False)
        for number in numbers[start:end]
        if term_weights[number]
    }
    return [_place(own, wanted) for own in pieces]


def _place(pieces: list[str], wanted: Mapping[str, float]) -> list[Mark]:
    ends = list(accumulate(map(len, pieces)))
    places = compress(count(1, 2), map(wanted.__contains__, pieces[1::2]))
    return [(ends[place - 1], ends[place], wanted[pieces[place]]) for place in places]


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
