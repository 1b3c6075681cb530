"""Runs and qrels as programs write them, cut into columns by NumPy. Only the ids become Python strings."""

import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec
import numpy as np

from feedstill.formats.experiments.table import NUMBERS, Table, needed
from feedstill.support.arrays import Floats, Ints

_BLOCK_CHARACTERS = 1 << 18
_WIDEST_CELL = 500
_SPACE = ord(" ")
_COMMENT_MARKS = np.frombuffer(b"#/`", np.uint8)


def read_plain(text: str, names: list[str], source: str, first_line: int) -> Table | None:
    """None unless every line is empty, or a full row of bare words and of numbers as JSON spells them."""
    if '"' in text or not (text.isascii() or re.search(r"[^\S\0- ]", text) is None):
        return None
    ids: dict[str, list[str]] = defaultdict(list)
    numbers: dict[str, list[Floats]] = defaultdict(list)
    lines = []
    for block in _blocks(text):
        edges = np.flatnonzero(np.diff(block > _SPACE, prepend=False))
        if not len(edges) or len(edges) % (2 * len(names)):
            return None
        starts, ends = edges.reshape(-1, len(names), 2).T
        breaks = np.flatnonzero(block == ord("\n"))
        rows = np.searchsorted(breaks, starts[0])
        if (
            (breaks[rows] < ends[-1]).any()
            or not np.diff(rows).all()
            or (ends - starts).max() >= _WIDEST_CELL
            or (block[starts[0], None] == _COMMENT_MARKS).any()
        ):
            return None
        lines.append(rows + first_line)
        first_line += len(breaks)
        for name in needed(names):
            cells = _padded(block, starts[names.index(name)], ends[names.index(name)])
            if name not in NUMBERS:
                ids[name] += _repeating_words(cells) if name == "topic" else _words(cells)
            elif (column := _numbers(cells)) is None:
                return None
            else:
                numbers[name].append(column)
    if not lines:
        return None
    columns = {name: np.concatenate(pieces) for name, pieces in numbers.items()}
    return Table(source, dict(ids), columns, np.concatenate(lines))


def _blocks(text: str) -> Iterator[Ints]:
    """Whole lines, as many as stay in the processor's cache, with room after them for the widest cell."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        lines = text[start:end] + ("" if text[end - 1] == "\n" else "\n")
        yield np.frombuffer((lines + " " * _WIDEST_CELL).encode(), np.uint8)
        start = end


def _padded(block: Ints, starts: Ints, ends: Ints) -> Ints:
    """A row of bytes for each cell, filled up with at least one space."""
    lengths = ends - starts
    width = int(lengths.max()) + 1
    # As one item each, the windows are copied several times as fast as rows of bytes are.
    windows = np.ndarray(len(block) - width + 1, f"V{width}", block, strides=(1,))
    cells: Ints = windows[starts].view(np.uint8).reshape(-1, width)
    for place in range(int(lengths.min()), width):
        np.putmask(cells[:, place], lengths <= place, _SPACE)
    return cells


def _words(cells: Ints) -> list[str]:
    return cells.tobytes().decode().split()


def _repeating_words(cells: Ints) -> list[str]:
    """One string for each stretch of equal cells."""
    whole = cells.view(f"S{cells.shape[1]}")[:, 0]
    changes = np.flatnonzero(np.append(True, whole[1:] != whole[:-1]))
    words: list[str] = (
        np.array(_words(cells[changes]), object).repeat(np.diff(changes, append=len(cells))).tolist()
    )
    return words


def _numbers(cells: Ints) -> Floats | None:
    """msgspec reads numbers several times as fast as `float` does."""
    cells[:-1, -1] = ord(",")
    try:
        numbers = msgspec.json.decode(b"[%b]" % cells.tobytes(), type=list[float])
    except msgspec.DecodeError:
        return None
    # A decimal comma would make two of one.
    return np.fromiter(numbers, np.float64, len(cells)) if len(numbers) == len(cells) else None
