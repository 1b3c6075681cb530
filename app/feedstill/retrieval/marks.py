"""Where terms stand in a text. Only the few words that start like one of them are analysed."""

import re
import string
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate

import numpy as np

from feedstill.analysis.analyzer import Analyzer
from feedstill.analysis.words import is_plain, is_unspaced, word_spans

type Mark = tuple[int, int, float]
"""A word's start, its end and its weight in the query."""

_SEARCHED_CHARACTERS = 20_000
_GUESSES_PER_TERM = 3
_MOST_KNOWN_CHARACTERS = 1_000_000
_BARE = bytes(
    ord(chr(code).lower()) if chr(code) in string.ascii_letters + string.digits else 32 for code in range(256)
)
# Whatever is not ASCII or common punctuation may be folded into anything.
_FOREIGN = re.compile(r"[^\x00-\xa0\u2010-\u2026][^ ]*")


def find_marks(texts: Sequence[str], weights: Mapping[str, float], analyzer: Analyzer) -> list[list[Mark]]:
    """For each text, in order. Marks that overlap are one."""
    weights = {term: weight for term, weight in weights.items() if weight}
    texts = [text[:_SEARCHED_CHARACTERS] for text in texts]
    whole = f" {' '.join(texts)} ".replace("\n", " ")
    spans = [span for piece in likely_pieces(whole, weights) for span in _spans(whole, *piece)]
    terms = _lexicon(analyzer).terms({whole[start:end] for start, end in spans})

    found, ends = [], dict.fromkeys(weights, 0)
    for start, end in spans:
        # A compound is marked only for a term that none of its words has.
        for term in terms[whole[start:end]]:
            if term in weights and start >= ends[term]:
                found.append((start, end, weights[term]))
                ends[term] = end
    for term in filter(is_unspaced, weights):
        found += [(*match.span(), weights[term]) for match in re.finditer(re.escape(term), whole)]

    starts = list(accumulate((len(text) + 1 for text in texts), initial=1))
    marks: list[list[Mark]] = [[] for _ in texts]
    for start, end, weight in _merged(found):
        text = bisect_right(starts, start) - 1
        marks[text].append((start - starts[text], end - starts[text], weight))
    return marks


def guess_marks(text: str, weights: Mapping[str, float]) -> list[Mark]:
    """Without analysis: the first few words that start with each term, but for an ending that may vary."""
    bare, marks = _bare(f" {text[:_SEARCHED_CHARACTERS]} "), []
    for term, weight in weights.items():
        beginning, at = _whole_beginning(term), -1
        for _ in range(_GUESSES_PER_TERM if weight and term.isascii() else 0):
            if (at := bare.find(beginning, at + 1)) < 0:
                break
            marks.append((at, at + len(term), weight))
    return sorted(marks)


@lru_cache(maxsize=256)
def _whole_beginning(term: str) -> bytes:
    return _bare(f" {term} " if len(term) < 4 else f" {term[:-1] if term[-1] in 'eiy' else term}")


def _bare(text: str) -> bytes:
    """One byte for each character: a digit, a small letter of ASCII, or else a space."""
    return text.encode("ascii", "replace").translate(_BARE)


def likely_pieces(text: str, terms: Iterable[str]) -> list[tuple[int, int]]:
    """The stretches between spaces, in order, that may hold one of the terms. A space must end the text."""
    bare = _bare(text)
    places = [] if text.isascii() else [match.start() for match in _FOREIGN.finditer(text)]
    for beginning in {beginning for term in terms if term.isascii() for beginning in _beginnings(term)}:
        at = -1
        while (at := bare.find(beginning, at + 1)) >= 0:
            places.append(at + 1)
    pieces = [(0, 0)]
    for at in sorted(places):
        if at > pieces[-1][1] and (end := text.find(" ", at)) > at:
            pieces.append((text.rfind(" ", 0, at) + 1, end))
    return pieces[1:]


def _beginnings(term: str) -> Iterator[bytes]:
    """How a word with this term starts, as a stemmer changes only endings; also with a sign inside: Wi-F."""
    bare = _bare(term).strip()
    start = bare + b" " if len(bare) == 1 else bare[: max(2, min(4, len(bare) - 2))]
    yield b" " + start
    yield from (b" %b %b" % (start[:cut], start[cut:]) for cut in range(1, len(start)))


def _spans(text: str, start: int, end: int) -> Iterable[tuple[int, int]]:
    if is_plain(text, start, end):
        return [(start, end)]
    return [(start + first, start + last) for first, last in word_spans(text[start:end])]


def _merged(marks: Iterable[Mark]) -> list[Mark]:
    merged: list[Mark] = []
    for start, end, weight in sorted(marks):
        if merged and start < merged[-1][1]:
            earlier = merged.pop()
            start, end, weight = earlier[0], max(end, earlier[1]), max(weight, earlier[2])
        merged.append((start, end, weight))
    return merged


class _Lexicon:
    """The terms of the words met so far, since most were in earlier results too."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._known: dict[str, tuple[str, ...]] = {}
        self._characters = 0

    def terms(self, words: set[str]) -> Mapping[str, tuple[str, ...]]:
        if self._characters > _MOST_KNOWN_CHARACTERS:
            self._known, self._characters = {}, 0
        known = self._known
        if new := [word for word in words if word not in known]:
            tokens = self._analyzer.tokenize(new)
            places = np.concatenate([np.arange(len(tokens.numbers)), tokens.joined[:, 0]])
            numbers = np.concatenate([tokens.numbers, tokens.joined[:, 2]])
            owners = np.searchsorted(tokens.starts, places, "right") - 1
            found: list[list[str]] = [[] for _ in new]
            for number, owner in zip(numbers.tolist(), owners.tolist(), strict=True):
                found[owner].append(tokens.terms[number])
            known.update(zip(new, map(tuple, found), strict=True))
            self._characters += sum(map(len, new))
        return known


_lexicon = cache(_Lexicon)
