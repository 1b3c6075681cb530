"""Text to terms. Each distinct chunk of a batch of texts is analysed once."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise

import numpy as np

from feedstill.analysis.chunks import COMPOUNDS, UNICODE_WORDS, lay_out, number_chunks
from feedstill.analysis.filters import Filters
from feedstill.analysis.words import VERBATIM, Overlay, add_words, is_pair, is_plain, is_unspaced
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.query import Words
from feedstill.support.arrays import Ints, starts_of

GAP = 0
"""The term number of a stopword, which keeps its position and is otherwise ignored."""

_LATIN_ACCENTS = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ß": "ss"}
    | {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ﬁ": "fi", "ﬂ": "fl"}
)
# A short stopword in capitals, unless people stress it or type it for a Boolean search.
_IS_ACRONYM = re.compile(r"(?!AND|OR$|NOT|THE)[^\W\d_]{2,3}").fullmatch
_LONGEST_VERBATIM = 100


@dataclass(frozen=True)
class Tokens:
    """Analysed texts: text `i` is `numbers[starts[i]:starts[i + 1]]`, each a place in `terms`."""

    terms: list[str]
    """Distinct, and `terms[GAP]` is the empty string."""
    numbers: Ints
    """One for each position."""
    starts: Ints
    stopwords: Ints
    """For each `GAP` in `numbers`, a positive hash of its word, so that a phrase can tell stopwords apart."""
    joined: Ints
    """Further terms that lie over positions, as `wifi` does over `wi` `fi`. They add nothing to a length.

    Each row is (first position, last position, term number), and they ascend by first position.
    """

    def __len__(self) -> int:
        return len(self.starts) - 1

    def words(self, text: int) -> Words:
        numbers = self.numbers[self.starts[text] : self.starts[text + 1]]
        return tuple(self.terms[number] or None for number in numbers.tolist())

    def lengths(self) -> Ints:
        """The number of terms in each text, without stopwords."""
        gaps = np.searchsorted(np.flatnonzero(self.numbers == GAP), self.starts)
        return np.diff(self.starts) - np.diff(gaps)


@dataclass(frozen=True)
class Reading:
    """A query's terms."""

    words: Words
    stopwords: tuple[int, ...]
    """For each position its stopword's hash, or 0. `IT` has both a hash and a term.

    The last of a run of paired characters has neither.
    """
    joined: tuple[Overlay, ...]
    """For each compound, its first and last position and its term as one word."""
    closed: tuple[Overlay, ...] = ()
    """The same for each two neighbours, which a text may have without the space: `spider man`, `PS 5`."""

    @property
    def compounds(self) -> tuple[Overlay, ...]:
        return self.joined + self.closed


@dataclass(frozen=True)
class _Analysed:
    """Chunks, laid end to end."""

    terms: list[str]
    """One for each position, and empty for a stopword."""
    sizes: list[int]
    stopwords: list[str]
    overlays: list[Overlay]


def fold_accents(text: str) -> str:
    """Takes the accents off Latin letters. In other scripts a mark often makes another letter."""
    if text.isascii():
        return text
    bare = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text.translate(_PLAIN_LETTERS)))
    return unicodedata.normalize("NFC", bare)


class Analyzer:
    """Get one from `get_analyzer`. Safe to share between threads."""

    def __init__(self, settings: AnalyzerSettings) -> None:
        self.settings = settings
        self._filters = Filters(settings)

    def analyze(self, text: str) -> Words:
        """A query's terms, one for each position."""
        return self.read(text).words

    def read(self, text: str) -> Reading:
        return self.read_all([text])[0]

    def read_all(self, queries: Sequence[str]) -> list[Reading]:
        """Several queries take hardly longer than one."""
        tokens = self.tokenize(queries)
        codes, starts = iter(tokens.stopwords.tolist()), tokens.starts.tolist()
        rows = sorted(tokens.joined.tolist(), key=lambda row: (row[0], -row[1]))
        readings = []
        for query, (low, high) in enumerate(pairwise(tokens.joined[:, 0].searchsorted(starts).tolist())):
            start = starts[query]
            overlays = [
                (first - start, last - start, tokens.terms[term]) for first, last, term in rows[low:high]
            ]
            readings.append(self._reading(tokens.words(query), codes, overlays))
        return readings

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        if self.settings.letters_only:
            texts = [re.sub(r"[\W_]+", " ", re.sub(r"\d+", "", self.prepare(text))) for text in texts]
        default = self.settings.name == "default"
        encoded = [text.encode(errors="replace") for text in texts]
        numbers, starts, chunks = number_chunks(encoded, COMPOUNDS if default else UNICODE_WORDS)
        analysed = self._by_our_rules(chunks) if default else self._as_anserini(chunks)

        further = [term for _, _, term in analysed.overlays]
        places = dict(zip(dict.fromkeys(["", *analysed.terms, *further]), count()))
        pieces = np.fromiter(map(places.__getitem__, analysed.terms), np.int32, len(analysed.terms))
        pieces[pieces == GAP] = [-(zlib.crc32(word.lower().encode()) >> 1 | 1) for word in analysed.stopwords]
        rows = np.array([(first, last, places[term]) for first, last, term in analysed.overlays], np.int64)
        rows = rows.reshape(-1, 3)
        rows = rows[rows[:, 0].argsort(kind="stable")]
        piece_starts = starts_of(np.array(analysed.sizes, np.int64))
        row_starts = np.searchsorted(rows[:, 0], piece_starts)
        capitals = np.fromiter(map(str.isupper, chunks), np.bool_, len(chunks))
        return Tokens(
            list(places), *lay_out(numbers, starts, pieces, piece_starts, rows, row_starts, capitals)
        )

    def prepare(self, text: str) -> str:
        """The text as Anserini must get it, for its terms to come nearest to these."""
        if self.settings.name == "anserini":
            return text
        return fold_accents(text) if self.settings.fold_accents else unicodedata.normalize("NFC", text)

    def check(self) -> None:
        """Raises now what the first use would raise."""
        self._filters.run("")

    def _reading(self, terms: Words, codes: Iterator[int], overlays: list[Overlay]) -> Reading:
        """A query asks for each word as it is written. What else lies over a word is there to be found."""
        words, stopwords = list(terms), [0 if word else next(codes) for word in terms]
        joined: list[Overlay] = []
        for first, last, term in overlays:
            if first < last and not (joined and first <= joined[-1][1]):
                joined.append((first, last, term))
            elif first == last and stopwords[first] and term.isalpha():  # IT
                words[first] = term
            elif is_pair(words[first] or "") and not is_pair(words[first + 1] or ""):
                words[first + 1] = None
        closed = _closed_up(words, joined) if self.settings.name == "default" else ()
        return Reading(tuple(words), tuple(stopwords), tuple(joined), closed)

    def _as_anserini(self, chunks: list[str]) -> _Analysed:
        chunks = [chunk if chunk.isascii() else self.prepare(chunk) for chunk in chunks]
        result = _Analysed([], [], [], [])
        for chunk, line in zip(chunks, self._filters.apply(chunks), strict=True):
            # What is dropped and is no word (a bullet, an arrow) takes no position.
            terms = line.split(" ") if line or any(map(str.isalnum, chunk)) else []
            result.terms.extend(terms)
            result.sizes.append(len(terms))
            if terms and not line:
                result.stopwords.append(chunk)
        return result

    def _by_our_rules(self, chunks: list[str]) -> _Analysed:
        words: list[str] = []
        overlays: list[Overlay] = []
        sizes = [1] * len(chunks)
        for number, chunk in enumerate(chunks):
            if is_plain(chunk):
                words.append(chunk)
            else:
                before = len(words)
                add_words(chunk, words, overlays)
                sizes[number] = len(words) - before

        distinct = dict.fromkeys([*words, *(word for _, _, word in overlays)])
        filtered = [word for word in distinct if word[0] != VERBATIM]
        lines = {word: word[1 : _LONGEST_VERBATIM + 1] for word in distinct if word[0] == VERBATIM}
        lines.update(zip(filtered, self._filters.apply(filtered), strict=True))
        result = _Analysed(list(map(lines.__getitem__, words)), sizes, [], [])
        for first, last, word in overlays:
            if line := lines[word]:
                result.overlays.append((first, last, line.partition(" ")[0]))
        for at in [at for at, line in enumerate(result.terms) if not line or " " in line]:
            # A Polish form may belong to several words.
            result.terms[at], *others = dict.fromkeys(result.terms[at].split(" "))
            result.overlays.extend((at, at, term) for term in others)
            if not result.terms[at]:
                result.stopwords.append(words[at])
                if words[at].isupper() and _IS_ACRONYM(words[at]):
                    result.overlays.append((at, at, self.prepare(words[at].lower())))
        return result


def _closed_up(words: Sequence[str | None], joined: Sequence[Overlay]) -> tuple[Overlay, ...]:
    """The first of two is no number, since `4 5` is not `45`."""
    taken = {at for first, last, _ in joined for at in range(first, last + 1)}
    return tuple(
        (at, at + 1, first + second)
        for at, (first, second) in enumerate(pairwise(words))
        if first and second and first.isalpha() and second.isalnum() and not is_unspaced(first)
        if taken.isdisjoint((at, at + 1))
    )


@cache
def get_analyzer(settings: AnalyzerSettings) -> Analyzer:
    return Analyzer(settings)
