"""Which columns a run or qrels file has. A header may order them, and a title above it is passed over."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from feedstill.formats.experiments.plain_table import read_plain
from feedstill.formats.experiments.table import IDS, NUMBER, Table, name_header, needed, not_a_number
from feedstill.formats.rows import SAMPLE_LINES, WHITESPACE, WHOLE_LINE, Row, choose_separator, split_rows
from feedstill.formats.text import read_text
from feedstill.support.errors import InputError, PathArg

_SHAPES = {
    "iteration": re.compile(r"q?[\d.,]*", re.IGNORECASE),
    "grade": re.compile(r"[-+−]?\d+(?:[.,]0+)?|true|false|yes|no", re.IGNORECASE),
    "rank": re.compile(r"\d+(?:[.,]0+)?"),
    "score": NUMBER,
}
_MOST_TITLES = 20
_TOTALS = {"total", "grand total", "sum"}


def read_table(path: PathArg, layouts: Sequence[str]) -> Table:
    """Reads a file that has one of `layouts`, such as "topic document grade". A tie goes to the earlier."""
    text = read_text(path)
    shapes = [layout.split() for layout in layouts]

    def fits(cells: list[str]) -> bool:
        return len(cells) > 1 and (
            any(_fits(cells, each) for each in shapes) or bool(name_header(cells, layouts))
        )

    if not (first := next(split_rows(_lines(text), WHOLE_LINE, path), None)):
        return _table_of([], shapes[0], str(path))
    head = list(islice(_lines(_from_line(text, first.line)), SAMPLE_LINES))
    separator = choose_separator(head, path, fits, first=first.line)
    sample = list(split_rows(head, separator, path, first.line))
    names, start = _find_columns(sample, layouts)
    if not names:
        expected = " or ".join(f"`{layout}`" for layout in layouts)
        raise InputError(
            path, f"expected the columns {expected}, but found {_shown(sample[0])}", sample[0].line
        )

    body = _from_line(text, start)
    plain = separator == WHITESPACE or (separator == "\t" and " " not in body)
    table = read_plain(body, names, str(path), start) if plain else None
    if table is None:
        table = _table_of(list(split_rows(_lines(body), separator, path, start)), names, str(path))
    data = [row.cells for row in sample if row.line >= start]
    for row in sample[: len(sample) - len(data)]:
        if row.cells and not name_header(row.cells, layouts) and _is_like(row.cells, data, names):
            raise InputError(path, _fault(row, names), row.line)
    if not "".join(topics := table.ids.get("topic", [])).isascii():
        topics[:] = [unicodedata.normalize("NFKC", topic) for topic in topics]
    return _without_total(table)


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r".*+\n|.++", text))


def _from_line(text: str, number: int) -> str:
    return text[sum(map(len, islice(_lines(text), number - 1))) :]


def _find_columns(sample: Sequence[Row], layouts: Sequence[str]) -> tuple[list[str], int]:
    """The name of each column, or "" for one to leave out, and the line on which the data starts."""
    for line, cells in sample[:_MOST_TITLES]:
        if names := name_header(cells, layouts):
            return names, line + 1
    names = max(map(str.split, layouts), key=lambda shape: sum(_fits(row.cells, shape) for row in sample))
    return next(((names, row.line) for row in sample if _fits(row.cells, names)), ([], 0))


def _fits(cells: Sequence[str], names: Sequence[str]) -> bool:
    if len(cells) != len(names):
        return False
    # Qrels have four columns too.
    if len(names) == 4 and names[1] == "document" and cells[1] in ("0", "Q0"):
        return False
    pairs = zip(names, cells, strict=True)
    return all(name not in _SHAPES or _SHAPES[name].fullmatch(cell) for name, cell in pairs)


def _table_of(rows: Sequence[Row], names: list[str], source: str) -> Table:
    for row in rows:
        if len(row.cells) > len(names) or any(names[len(row.cells) :]):
            raise InputError(source, _misfit(row, names), row.line)
    table = Table(source, {}, {}, np.array([row.line for row in rows], np.int64))
    for name in needed(names):
        place = names.index(name)
        table.add(name, [row.cells[place] for row in rows])
    return table


def _is_like(cells: list[str], data: Sequence[list[str]], names: list[str]) -> bool:
    """Whether a line above the data is a mistyped row, and not a title or a header in other words."""
    first = re.split(r"[\s,;|]", cells[0].replace('"', ""), maxsplit=1)[0]
    if first.isdigit() or any(row[:1] == [first] for row in data):
        return True
    if abs(len(cells) - len(names)) < 2 < len(cells) and any(
        cell and cell == theirs for row in data for cell, theirs in zip(cells, row, strict=False)
    ):
        return True
    return len(cells) == len(names) and any(
        re.search(r"\d", cell) if name in IDS else len(cell) in (1, 2) and not _fits([cell], [name])
        for name, cell in zip(names, cells, strict=True)
    )


def _fault(row: Row, names: list[str]) -> str:
    pairs = zip(names, row.cells, strict=True) if len(row.cells) == len(names) else ()
    faults = (not_a_number(name, cell) for name, cell in pairs if not _fits([cell], [name]))
    return next(faults, _misfit(row, names))


def _without_total(table: Table) -> Table:
    """A spreadsheet's sum below the scores would rank first."""
    scores = table.numbers.get("score", np.zeros(0))
    last_row = {cell.lower().rstrip(":") for column in table.ids.values() for cell in column[-1:]}
    if not (len(scores) and last_row & _TOTALS and np.isclose(scores[-1], scores[:-1].sum(), rtol=1e-3)):
        return table
    return table._replace(
        ids={name: column[:-1] for name, column in table.ids.items()},
        numbers={name: column[:-1] for name, column in table.numbers.items()},
    )


def _misfit(row: Row, names: Sequence[str]) -> str:
    columns = " ".join(name or "…" for name in names)
    return f"expected the {len(names)} columns `{columns}` of the other rows, but found {_shown(row)}"


def _shown(row: Row) -> str:
    return repr(" ".join(row.cells)[:80])
