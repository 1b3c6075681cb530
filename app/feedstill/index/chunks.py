"""Cuts UTF-8 text into chunks at places where every Lucene tokenizer also cuts, and numbers them.

A corpus has few distinct chunks, so Lucene's analyzer runs once for each instead of once per word.
"""

import numpy as np

from feedstill.support.arrays import Ints, compiled

_WORD, _BREAK, _JOINER, _KEYCAP = 0, 1, 2, 3


def _byte_kinds() -> Ints:
    kinds = np.full(256, _WORD, np.uint8)
    kinds[[code for code in range(128) if not chr(code).isalnum() and chr(code) != "_"]] = _BREAK
    # Unicode's word rules (UAX 29) let these stand inside a word: "don't", "3.14", "1,000".
    kinds[list(b".,;:'\"")] = _JOINER
    kinds[list(b"#*")] = _KEYCAP
    return kinds


_KINDS = _byte_kinds()


@compiled
def _break_width(text: Ints, at: int, end: int, inside_chunk: bool) -> int:
    """How many bytes of separator start here; 0 if the byte belongs to a chunk."""
    byte = text[at]
    kind = _KINDS[byte]
    if kind == _BREAK:
        return 1
    if kind == _JOINER:
        return 0 if inside_chunk and at + 1 < end and _KINDS[text[at + 1]] == _WORD else 1
    if kind == _KEYCAP:
        return 0 if at + 1 < end and text[at + 1] in (0xE2, 0xEF) else 1
    if byte == 0xC2 and text[at + 1] == 0xA0:  # no-break space
        return 2
    if byte == 0xE2 and text[at + 1] == 0x80 and text[at + 2] in (0x93, 0x94, 0x9C, 0x9D, 0xA6):  # –—“”…
        return 3
    return 0


@compiled
def _grown(table: Ints, hashes: Ints, count: int) -> Ints:
    larger = np.full(4 * len(table), -1, np.int32)
    for chunk in range(count):
        slot = hashes[chunk] & (len(larger) - 1)
        while larger[slot] >= 0:
            slot = (slot + 1) & (len(larger) - 1)
        larger[slot] = chunk
    return larger


@compiled
def number_chunks(text: Ints, text_starts: Ints) -> tuple[Ints, Ints, Ints]:
    """Returns each chunk's number, where each text's chunks start, and the distinct chunks as lines."""
    most = len(text) + 1
    # Sized for the worst case; pages that are never written cost nothing.
    numbers = np.empty(most, np.int32)
    lines = np.empty(2 * most, np.uint8)
    line_starts = np.empty(most + 1, np.int64)
    hashes = np.empty(most, np.int64)
    starts = np.zeros(len(text_starts), np.int64)
    table = np.full(256, -1, np.int32)
    line_starts[0] = count = distinct = 0
    for piece in range(len(text_starts) - 1):
        at, end = text_starts[piece], text_starts[piece + 1]
        while at < end:
            first, digest, width = at, 0, 0
            while at < end:
                if _KINDS[text[at]] != _WORD or text[at] >= 0xC2:
                    width = _break_width(text, at, end, at > first)
                    if width:
                        break
                digest = (digest ^ text[at]) * 0x100000001B3
                at += 1
            size = at - first
            at += width
            if size == 0:
                continue
            digest ^= digest >> 29
            slot = digest & (len(table) - 1)
            while True:
                chunk = table[slot]
                if chunk < 0:
                    break
                line = line_starts[chunk]
                if hashes[chunk] == digest and line_starts[chunk + 1] - line == size + 1:
                    same = 0
                    while same < size and lines[line + same] == text[first + same]:
                        same += 1
                    if same == size:
                        break
                slot = (slot + 1) & (len(table) - 1)
            if chunk < 0:
                chunk, line = distinct, line_starts[distinct]
                for offset in range(size):
                    lines[line + offset] = text[first + offset]
                lines[line + size] = 10
                line_starts[chunk + 1], hashes[chunk], table[slot] = line + size + 1, digest, chunk
                distinct += 1
                if 2 * distinct > len(table):
                    table = _grown(table, hashes, distinct)
            numbers[count] = chunk
            count += 1
        starts[piece + 1] = count
    return numbers[:count], starts, lines[: line_starts[distinct]]


@compiled
def substitute(numbers: Ints, starts: Ints, pieces: Ints, piece_starts: Ints) -> tuple[Ints, Ints]:
    """Replaces each number by the piece of that number. Returns the result and the new `starts`."""
    total = 0
    for number in numbers[starts[0] : starts[-1]]:
        total += piece_starts[number + 1] - piece_starts[number]
    result = np.empty(total, pieces.dtype)
    new_starts = np.zeros(len(starts), np.int64)
    size = 0
    for text in range(len(starts) - 1):
        for number in numbers[starts[text] : starts[text + 1]]:
            for at in range(piece_starts[number], piece_starts[number + 1]):
                result[size] = pieces[at]
                size += 1
        new_starts[text + 1] = size
    return result, new_starts
