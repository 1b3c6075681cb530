"""Analysed texts spelt out again, as the documents that Lucene indexes."""

import numpy as np

from feedstill.index.analysis import GAP, Tokens
from feedstill.index.chunks import substitute
from feedstill.index.segment import pack_strings
from feedstill.support.arrays import Ints
from feedstill.support.compiling import compiled

_MARKS = " |0123456789"


def spell(tokens: Tokens, firsts: Ints, ends: Ints, *, in_order: bool) -> tuple[Ints, Ints]:
    """UTF-8 letters, and where each document starts. Document `i` is the texts `firsts[i]` up to `ends[i]`.

    Unless `in_order`, a term that recurs is spelt once, as `term|count`, which Lucene indexes much faster.
    """
    letters, letter_starts = pack_strings([*tokens.terms, *_MARKS])
    firsts, ends = tokens.starts[firsts], tokens.starts[ends]
    pieces = np.empty(2 * (ends - firsts).sum(), np.int32)
    starts = _list_pieces(tokens.numbers, firsts, ends, len(tokens.terms), in_order, pieces)
    return substitute(pieces, starts, letters, letter_starts)


@compiled
def _list_pieces(numbers: Ints, firsts: Ints, ends: Ints, space: int, in_order: bool, pieces: Ints) -> Ints:
    """Lists terms and marks, which are numbered on from the terms. Returns where each document starts."""
    starts, counts = np.zeros(len(firsts) + 1, np.int64), np.zeros(space, np.int32)
    size = 0
    for document in range(len(firsts)):
        terms = numbers[firsts[document] : ends[document]]
        for term in terms:
            counts[term] += not in_order
        for term in terms:
            if term != GAP and (in_order or counts[term]):
                pieces[size] = term
                size += 1
                if counts[term] > 1:
                    pieces[size] = space + 1
                    size += 1
                    unit = 1
                    while unit * 10 <= counts[term]:
                        unit *= 10
                    while unit:
                        pieces[size] = space + 2 + counts[term] // unit % 10
                        size, unit = size + 1, unit // 10
                pieces[size] = space
                size += 1
            counts[term] = 0
        starts[document + 1] = size
    return starts
