"""Analysed texts spelt out again, as the documents that Lucene indexes."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy import uint64 as unsigned

from feedstill.analysis.analyzer import GAP
from feedstill.index.array_files import blocks
from feedstill.index.postings import Stream
from feedstill.support.arrays import Ints, starts_of
from feedstill.support.compiling import compiled, inlined

_BLOCK = 1 << 21
_SPACE, _BAR, _ZERO = b" |0"


class Detail(IntEnum):
    """How much of a text Lucene keeps."""

    COUNTS = 0
    """A term that recurs is spelt once, as `term|count`, which Lucene indexes much faster."""
    ORDER = 1
    """Positions, as if there were no stopwords."""
    FULL = 2
    """True positions, term vectors and the text. A stopword is spelt `|`."""


def spell(
    stream: Stream, terms: tuple[Ints, Ints], firsts: Ints, ends: Ints, detail: Detail
) -> Iterator[str]:
    """A document for each run of positions. `terms` are the letters of all terms, and where each starts."""
    joined = np.array(stream.joined[:, 0].searchsorted([firsts, ends]))
    extra, counts = stream.joined[:, 2].astype(np.int32), np.zeros(len(terms[1]), np.int32)
    for first, end in blocks(starts_of(ends - firsts), _BLOCK):
        runs = np.array([firsts[first:end], ends[first:end], *joined[:, first:end]])
        letters, starts = _spell(stream.tokens, extra, runs, *terms, int(detail), counts)
        text = letters.data
        yield from (str(text[start:stop], "utf-8") for start, stop in pairwise(starts.tolist()))


@compiled
def _spell(
    tokens: Ints, joined: Ints, runs: Ints, letters: Ints, starts: Ints, detail: int, counts: Ints
) -> tuple[Ints, Ints]:
    """Each column of `runs` has the two ends of a document among the tokens, and among the joined terms."""
    text, cuts = np.empty(0, np.uint8), np.zeros(runs.shape[1] + 1, np.int64)
    for document in range(runs.shape[1]):
        own, extra = (
            tokens[runs[0, document] : runs[1, document]],
            joined[runs[2, document] : runs[3, document]],
        )
        size = cuts[document]
        room = size + _measure(own, starts, counts) + _measure(extra, starts, counts)
        if room > len(text):
            larger = np.empty(2 * room, np.uint8)
            for at in range(size):
                larger[at] = text[at]
            text = larger
        size = _write(own, letters, starts, detail, counts, text, size)
        cuts[document + 1] = _write(extra, letters, starts, detail, counts, text, size)
    return text, cuts


@inlined
def _measure(terms: Ints, starts: Ints, counts: Ints) -> int:
    """Counts the terms, and gives room enough for them."""
    room = 0
    for token in terms:
        term = unsigned(max(token, GAP))
        counts[term] += 1
        room += starts[term + unsigned(1)] - starts[term] + 2
    return room


@inlined
def _write(terms: Ints, letters: Ints, starts: Ints, detail: int, counts: Ints, text: Ints, size: int) -> int:
    for token in terms:
        term = unsigned(max(token, GAP))
        count, counts[term] = counts[term], 0
        if token > GAP and (count or detail != Detail.COUNTS):
            for at in range(starts[term], starts[term + unsigned(1)]):
                text[unsigned(size)] = letters[unsigned(at)]
                size += 1
            if count > 1 and detail == Detail.COUNTS:
                text[size], unit = _BAR, 1
                while unit * 10 <= count:
                    unit *= 10
                while unit:
                    text[size + 1], size, unit = _ZERO + count // unit % 10, size + 1, unit // 10
                size += 1
            text[unsigned(size)] = _SPACE
            size += 1
        elif detail == Detail.FULL:
            text[size], text[size + 1] = _BAR, _SPACE
            size += 2
    return size
