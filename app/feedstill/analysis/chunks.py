"""Cuts UTF-8 text into chunks at places where its analyzer also cuts, and numbers them.

A corpus has few distinct chunks, so the analyzer runs once for each instead of once per word.
"""

from collections.abc import Sequence

import numpy as np

from feedstill.model.feed import BOUNDARY
from feedstill.support.arrays import Bools, Ints
from feedstill.support.compiling import compiled

_LETTER, _BREAK, _JOINER, _KEYCAP, _MAYBE_BREAK, _SUFFIX, _GLUE, _SLASH = range(8)
_FNV_START, _FNV_PRIME = 0xCBF29CE484222325 - 2**64, 0x100000001B3


def _byte_kinds(signs: dict[bytes, int]) -> Ints:
    kinds = np.full(256, _LETTER, np.uint8)
    kinds[[code for code in range(128) if not chr(code).isalnum()]] = _BREAK
    kinds[[0xC2, 0xE2]] = _MAYBE_BREAK
    for codes, kind in signs.items():
        kinds[list(codes)] = kind
    return kinds


UNICODE_WORDS = _byte_kinds({b"_": _LETTER, b".,;:'\"": _JOINER, b"#*": _KEYCAP})
"""For Lucene's tokenizers. Unicode's rules (UAX 29) let some signs stand in a word: "don't", "3.14"."""
COMPOUNDS = _byte_kinds({b"-_.,'`&": _GLUE, b"#+": _SUFFIX, b"/": _SLASH, BOUNDARY.encode(): _LETTER})
"""Keeps "Wi-Fi", "C++", ".NET" and "AC/DC" whole."""


def number_chunks(texts: Sequence[bytes], kinds: Ints) -> tuple[Ints, Ints, list[str]]:
    """Returns each chunk's number, where each text's chunks start, and the distinct chunks."""
    # A space ends each text, so the scan needs no bounds checks and may look ahead.
    text = b" ".join([*texts, b"  "])
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    hashes, spans, starts = _cut(np.frombuffer(text, np.uint8), ends, kinds)
    numbers = np.empty(len(hashes), np.int32)
    size = max(16, len(hashes) // 8)
    while len(examples := _number(hashes, 1 << size.bit_length(), numbers)) == 0 < len(hashes):
        size *= 4
    return numbers, starts, [text[first:end].decode() for first, end in spans[examples].tolist()]


@compiled
def _cut(text: Ints, ends: Ints, kinds: Ints) -> tuple[Ints, Ints, Ints]:
    """Each chunk's 64-bit FNV-1a hash and its two ends, and where each text's chunks start."""
    # Sized for the worst case; pages that are never written cost nothing.
    hashes = np.empty(len(text) // 2, np.int64)
    spans = np.empty((len(hashes), 2), np.uint32)
    starts = np.zeros(len(ends) + 1, np.int64)
    count = at = first = 0
    digest = _FNV_START
    for piece, end in enumerate(ends):
        while at < end:
            byte = text[np.uint64(at)]
            kind, width = kinds[byte], 1
            if kind > _BREAK:
                following = text[at + 1]
                if kind == _JOINER:
                    joins = at > first and kinds[following] in (_LETTER, _MAYBE_BREAK)
                elif kind == _GLUE:
                    # A dot may start a name, unless it follows one of ! ) . ? ]
                    may_start = byte == 46 and text[at - 1] not in (33, 41, 46, 63, 93)
                    joins = kinds[following] == _LETTER and (at > first or may_start)
                elif kind == _SUFFIX:
                    joins = at > first
                elif kind == _SLASH:  # between capitals, which few addresses have
                    joins = 65 <= text[at - 1] <= 90 and 65 <= following <= 90
                elif kind == _KEYCAP:
                    joins = following in (0xE2, 0xEF)
                elif byte == 0xC2:  # a no-break space
                    joins, width = following != 0xA0, 2
                else:  # dashes, double quotes and the ellipsis
                    joins, width = following != 0x80 or text[at + 2] not in (0x93, 0x94, 0x9C, 0x9D, 0xA6), 3
                kind = _LETTER if joins else _BREAK
            if kind == _LETTER:
                digest = (digest ^ byte) * _FNV_PRIME
                at += 1
            else:
                if at > first:
                    hashes[count], spans[count, 0], spans[count, 1] = digest, first, at
                    count += 1
                first = at = at + width
                digest = _FNV_START
        starts[piece + 1] = count
    return hashes[:count], spans[:count], starts


@compiled
def _number(hashes: Ints, slots: int, numbers: Ints) -> Ints:
    """Fills `numbers`, and returns the first place of each distinct hash; none if the table is too small."""
    table = np.zeros((slots, 2), np.int64)
    examples = np.empty(slots * 3 // 4, np.int64)
    distinct = 0
    for place, digest in enumerate(hashes):
        slot = (digest ^ digest >> 32) & (slots - 1)
        while table[slot, 1] and table[slot, 0] != digest:
            slot = (slot + 1) & (slots - 1)
        if not table[slot, 1]:
            if distinct == len(examples):
                return examples[:0]
            examples[distinct] = place
            distinct += 1
            table[slot, 0], table[slot, 1] = digest, distinct
        numbers[place] = table[slot, 1] - 1
    return examples[:distinct]


@compiled
def lay_out(
    chunks: Ints,
    starts: Ints,
    pieces: Ints,
    piece_starts: Ints,
    rows: Ints,
    row_starts: Ints,
    capitals: Bools,
) -> tuple[Ints, Ints, Ints, Ints]:
    """The arrays of `Tokens`, from each distinct chunk's `pieces` (a stopword's is negative) and `rows`."""
    # Most chunks are one piece and no more, which one look at this table then gives.
    only_pieces = np.zeros(len(capitals), np.int32)
    for each in range(len(capitals)):
        if piece_starts[each + 1] - piece_starts[each] == 1 and row_starts[each + 1] == row_starts[each]:
            only_pieces[each] = pieces[piece_starts[each]]
    size, joined_size = len(chunks), 0
    for chunk in chunks:
        if not only_pieces[np.uint32(chunk)]:
            size += piece_starts[chunk + 1] - piece_starts[chunk] - 1
            joined_size += row_starts[chunk + 1] - row_starts[chunk]
    numbers, stopwords = np.empty(size, np.int32), np.empty(size + 1, np.int32)
    joined, new_starts = np.empty((joined_size, 3), np.int64), np.zeros(len(starts), np.int64)
    size = joined_size = stopped = 0
    for text in range(len(starts) - 1):
        first, last = starts[text], starts[text + 1] - 1
        for place in range(first, last + 1):
            chunk = chunks[np.uint64(place)]
            piece = only_pieces[np.uint32(chunk)]
            if piece != 0:
                numbers[np.uint64(size)], stopwords[np.uint64(stopped)] = max(piece, 0), -piece
                size += 1
                stopped += 1 if piece < 0 else 0
                continue
            shift = size - piece_starts[chunk]
            for row in range(row_starts[chunk], row_starts[chunk + 1]):
                # A stopword in capitals is an acronym, unless the words on both sides are in capitals too.
                shouted = first < last and rows[row, 0] == rows[row, 1] and pieces[rows[row, 0]] < 0
                for neighbour in range(max(first, place - 1), min(last, place + 1) + 1):
                    shouted &= capitals[chunks[neighbour]]
                joined[joined_size, 0], joined[joined_size, 1] = rows[row, 0] + shift, rows[row, 1] + shift
                joined[joined_size, 2] = rows[row, 2]
                joined_size += not shouted
            for at in range(piece_starts[chunk], piece_starts[chunk + 1]):
                numbers[size], stopwords[stopped] = max(pieces[at], 0), -pieces[at]
                size += 1
                stopped += 1 if pieces[at] < 0 else 0
        new_starts[text + 1] = size
    return numbers, new_starts, stopwords[:stopped], joined[:joined_size]
