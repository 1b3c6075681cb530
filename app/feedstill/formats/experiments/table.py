"""The named columns of a run or of qrels, wherever they came from."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from feedstill.formats.rows import name_columns
from feedstill.support.arrays import Floats, Ints
from feedstill.support.errors import InputError

IDS = ("topic", "document")
NUMBERS = ("grade", "rank", "score")
NUMBER = re.compile(r"[-+−]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)

_HEADINGS = (
    ("document", "document documentid doc docno docid feed feedid feedno corpusid pid passageid"),
    ("topic", "topicid queryid questionid qid num number no topic query id"),
    ("document", "id"),
    ("grade", "grade rel relevance relevant label judgment judgement score"),
    ("score", "score sim similarity"),
    ("rank", "rank position"),
)
_YES_NO = {"true": "1", "yes": "1", "false": "0", "no": "0"}


class Table(NamedTuple):
    source: str
    ids: dict[str, list[str]]
    numbers: dict[str, Floats]
    lines: Ints | None = None
    """The line on which each row stands, if they come from a file."""

    def error(self, row: int, problem: str) -> InputError:
        if self.lines is None:
            return InputError(f"{self.source}, {self.place(row)}", problem)
        return InputError(self.source, problem, int(self.lines[row]))

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def add(self, name: str, cells: list[Any]) -> None:
        """Takes one of the IDS as text, or one of the NUMBERS as numbers or text."""
        if name in IDS:
            if not all(cells):
                raise self.error(cells.index(""), f"the {name} is missing")
            self.ids[name] = cells
            return
        try:
            numbers = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            numbers = np.array([_number(str(cell)) for cell in cells], np.float64)
        for row in np.flatnonzero(np.isnan(numbers))[:1].tolist():
            raise self.error(row, not_a_number(name, cells[row]))
        self.numbers[name] = numbers


def name_header(header: Collection[object], layouts: Sequence[str]) -> list[str]:
    """The name of each column or "", if the header names all that one of the layouts needs; else nothing."""
    for layout in map(str.split, layouts):
        names = name_columns(header, (each for each in _HEADINGS if each[0] in layout))
        if set(needed(layout)) <= set(names):
            return names
    return []


def needed(layout: Iterable[str]) -> list[str]:
    return [name for name in layout if name in IDS + NUMBERS]


def not_a_number(name: str, cell: str) -> str:
    if not cell:
        return f"the {name} is missing"
    return f"the {name} {cell[:40]!r} is not a {'whole ' if NUMBER.fullmatch(cell) else ''}number"


def _number(cell: str) -> float:
    cell = _YES_NO.get(cell.lower(), unicodedata.normalize("NFKC", cell))
    return float(cell.replace(",", ".").replace("−", "-")) if NUMBER.fullmatch(cell) else np.nan
