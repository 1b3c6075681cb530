"""The passage of an entry that best shows why it was found."""

import re
from collections.abc import Mapping, Sequence

from feedstill.index.analysis import Analyzer

type Mark = tuple[int, int, float]
"""A word's start, its end and its weight in the query."""

SNIPPET_CHARACTERS = 220
_SEARCHED_CHARACTERS = 6000
_LEAD_IN = 40
_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:['’.]\w+)*")


def find_marks(texts: Sequence[str], weights: Mapping[str, float], analyzer: Analyzer) -> list[list[Mark]]:
    found = [list(_WORD.finditer(text, 0, _SEARCHED_CHARACTERS)) for text in texts]
    words = list({match[0] for matches in found for match in matches})
    tokens = analyzer.tokenize(words)
    term_weights = [weights.get(term, 0.0) for term in tokens.terms]
    numbers, starts = tokens.numbers.tolist(), tokens.starts.tolist()
    wanted = {
        word: term_weights[number]
        for word, start, end in zip(words, starts, starts[1:], strict=False)
        for number in numbers[start:end]
        if term_weights[number]
    }
    return [
        [(*match.span(), wanted[match[0]]) for match in matches if match[0] in wanted] for matches in found
    ]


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
