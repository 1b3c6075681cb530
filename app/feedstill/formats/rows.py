"""Rows of columns, as programs, people and spreadsheets write them.

Columns may be separated by spaces, tabs, commas, semicolons or bars, and may be quoted. Empty rows and
comments are passed over, as is a title above the rows. A header that names the columns sets their order.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from feedstill.formats.text import read_text
from feedstill.support.arrays import Floats
from feedstill.support.errors import InputError, PathArg

MAX_ROW_CHARACTERS = 100_000
WHITESPACE = " "
SEPARATORS = ("\t", ";", ",", "|", WHITESPACE)

_HEADINGS = {
    "topic": "topic topicid query queryid qid id num number no",
    "document": "document documentid doc docid docno feed feedid feedno corpusid id",
    "grade": "grade rel relevance relevant label judgment judgement score",
    "score": "score sim similarity",
    "rank": "rank position",
    "tag": "tag run runid runtag runname system name",
    "title": "title query text topic querytext question",
    "description": "description desc",
    "narrative": "narrative narr",
}
_NUMBER = re.compile(r"[-+−]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_YES_NO = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_SHAPES = {
    "iteration": re.compile(r"q?[\d.,]*", re.IGNORECASE),
    "grade": re.compile(r"[-+−]?\d+(?:[.,]0+)?|true|false|yes|no", re.IGNORECASE),
    "rank": re.compile(r"\d+(?:[.,]0+)?"),
    "score": _NUMBER,
}
_QUOTED_OR_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_COMMENTS = ("# ", "#\t", "##", "// ", "```")
_INSIDE = r'(?:[^"]++|"")*+'
_SAMPLE_ROWS = 40
_BLOCK_CHARACTERS = 1 << 15


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped, unquoted, and without the empty ones that spreadsheets add at the end."""


def read_rows(
    lines: Iterable[str],
    source: PathArg,
    fits: Callable[[list[str]], object] = lambda cells: len(cells) > 1,
    *,
    separators: Sequence[str] = SEPARATORS,
    comments: bool = True,
    limit: int = MAX_ROW_CHARACTERS,
) -> Iterator[Row]:
    """Streams every row, titles and headers too, split by the separator under which most of the first fit.

    A tie goes to the earlier separator. If no row fits under any, each line is one cell.
    """
    lines = iter(lines)
    head = list(islice(lines, 200))

    def misfits(separator: str) -> float:
        rows = list(split_rows(head, separator, source, comments=comments, limit=limit))
        return sum(not fits(row.cells) for row in rows) / len(rows) if rows else 1

    best = min(separators, key=misfits)
    return split_rows(
        chain(head, lines), best if misfits(best) < 1 else "\n", source, comments=comments, limit=limit
    )


def split_rows(
    lines: Iterable[str],
    separator: str,
    source: PathArg,
    first: int = 1,
    *,
    comments: bool = True,
    limit: int = MAX_ROW_CHARACTERS,
) -> Iterator[Row]:
    for number, text in _records(enumerate((line.rstrip("\r\n") for line in lines), first), separator, limit):
        if len(text) > limit:
            raise InputError(
                source,
                f"is longer than the limit of {limit:,} characters; put each row on its own line",
                number,
            )
        if text.strip(' \t,;|"\xa0\x1a') and not (comments and text.lstrip().startswith(_COMMENTS)):
            yield Row(number, split_cells(text, separator))


def _records(lines: Iterator[tuple[int, str]], separator: str, limit: int) -> Iterator[tuple[int, str]]:
    """Joins the lines of a quoted cell. A quote that is not closed as a cell's would be is only text."""
    if separator in (WHITESPACE, "\n"):
        yield from lines
        return
    cell = rf'(?: *+"{_INSIDE}" *+|(?! *")[^{separator}]*+)'
    leaves_open = re.compile(rf'(?:{cell}[{separator}])*+ *+"{_INSIDE}').fullmatch
    closes = re.compile(rf'{_INSIDE}" *+(?:[{separator}]|$)').match
    held: list[tuple[int, str]] = []
    size = 0
    for number, line in lines:
        if held and size <= limit and not _is_next_row(line, held[0][1], separator):
            if leaves_open(f'"{line}'):
                held.append((number, line))
                size += len(line)
                continue
            if closes(line):
                yield held[0][0], "\n".join([*(text for _, text in held), line])
                held = []
                continue
        yield from held
        held, size = [], len(line)
        if '"' in line and leaves_open(line):
            held = [(number, line)]
        else:
            yield number, line
    yield from held


def _is_next_row(line: str, opening: str, separator: str) -> bool:
    """Programs that write tabs seldom quote, so there an id and as many tabs outweigh an open quote."""
    return (
        separator == "\t" and line.count("\t") == opening.count("\t") and bool(re.match(r'[^\s"]+\t', line))
    )


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    return re.compile(rf'(?: *+"({_INSIDE})" *+|([^{separator}]*+))[{separator}]')


@dataclass(frozen=True)
class Table:
    source: str
    columns: dict[str, list[str]]
    lines: list[int]
    """The line of the file on which each row stands."""

    def error(self, row: int, problem: str) -> InputError:
        return InputError(self.source, problem, self.lines[row])

    def numbers(self, name: str) -> Floats:
        cells = self.columns[name]
        try:
            numbers = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            numbers = np.array([_number(cell) for cell in cells], np.float64)
        for row in np.flatnonzero(np.isnan(numbers))[:1].tolist():
            raise self.error(row, _not_a_number(name, cells[row]))
        return numbers


def read_table(path: PathArg, layouts: Sequence[str], *, unused: Sequence[str] = ("iteration",)) -> Table:
    """Read a file that has one of `layouts`, such as "topic document grade" or "document score".

    The last layout names the columns that a file must have. The `unused` ones are not kept.
    """
    text = read_text(path)
    shapes = [layout.split() for layout in layouts]
    expected = " or ".join(f"`{layout}`" for layout in layouts)
    rows = (row for first, block in _blocks(text, 1) for row in filled(block.split("\n"), first))
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        return Table(str(path), {name: [] for name in shapes[-1]}, [])
    for number, line in sample:
        _check_length(line, str(path), number)
    _, separator, names, start = max(
        (_try_separator(sample, separator, shapes) for separator in SEPARATORS), key=lambda trial: trial[0]
    )
    if not names:
        number, line = sample[0]
        raise InputError(path, f"expected the columns {expected}, but found {line.strip()[:80]!r}", number)

    table = Table(str(path), {name: [] for name in names if name and name not in unused}, [])
    for first, block in _blocks("".join(text.split("\n", start - 1)[start - 1 :]), start):
        _add_block(table, block, first, separator, names)
    _check_preamble(table, [each for each in sample if each[0] < start], separator, names)
    if "score" in table.columns:
        _drop_total(table)
    for name in shapes[-1]:
        if not all(table.columns[name]):
            raise table.error(table.columns[name].index(""), f"the {name} is missing")
    if not "".join(topics := table.columns.get("topic", [])).isascii():
        topics[:] = [unicodedata.normalize("NFKC", topic) for topic in topics]
    return table


def one_column(text: str) -> str:
    """An id as it stands in a run or qrels file, with its spaces as `%20`. Ids are compared in this form."""
    if text.isprintable() and " " not in text:
        return text
    return re.sub(r"[\s\x00-\x1f]", lambda space: quote(space[0]), text)


def one_column_each(ids: Sequence[str]) -> Sequence[str]:
    joined = "".join(ids)
    return ids if joined.isprintable() and " " not in joined else [one_column(id) for id in ids]


def filled(lines: Sequence[str], first: int = 1) -> Iterator[tuple[int, str]]:
    """The lines that are neither empty nor comments, with their numbers."""
    for number, line in enumerate(lines, first):
        if line.strip(' \t,;|"\xa0\x1a') and not line.lstrip().startswith(_COMMENTS):
            yield number, line


def split_cells(line: str, separator: str) -> list[str]:
    """Without the empty cells that spreadsheets add at the end."""
    if separator == WHITESPACE:
        return [quoted or word for quoted, word in _QUOTED_OR_WORD.findall(line)]
    if '"' in line:
        # Not the csv module: its limit on a cell is the whole process's, and it drops the quotes of `"a" b`.
        found = _cell_pattern(separator).findall(line + separator)
        cells = [quoted.replace('""', '"') or plain for quoted, plain in found]
    else:
        cells = line.split(separator)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def name_columns(header: Sequence[str], names: Sequence[str]) -> list[str]:
    """Which of `names` each cell of a header stands for, or "" for none."""
    words = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    found = [""] * len(header)
    # Exact names first, except that "topic" can head the ids or the titles.
    exact = [(name, name) for name in names if name != "topic"]
    others = [(name, heading) for name in names for heading in _headings(name, words)]
    for name, heading in exact + others:
        if name not in found and heading in words and not found[words.index(heading)]:
            found[words.index(heading)] = name
    return found


def _headings(name: str, words: Sequence[str]) -> list[str]:
    """The name's other spellings; those that could mean another column come last."""
    shared = ("topic", "query", "id", "score")
    return sorted(
        (word for word in _HEADINGS.get(name, "").split() if word in words), key=shared.__contains__
    )


def _try_separator(
    sample: list[tuple[int, str]], separator: str, shapes: list[list[str]]
) -> tuple[int, str, list[str], int]:
    """How many sample lines this separator explains, the columns that it gives, and their first line."""
    rows = [(number, split_cells(line, separator)) for number, line in sample]
    for place, (number, cells) in enumerate(rows):
        names = name_columns(cells, shapes[0])
        if set(shapes[-1]) <= set(names):
            return (
                1 + sum(_fits(cells, names) for _, cells in rows[place + 1 :]),
                separator,
                names,
                number + 1,
            )
    names = max(shapes, key=lambda shape: sum(_fits(cells, shape) for _, cells in rows))
    fitting = [number for number, cells in rows if _fits(cells, names)]
    return (len(fitting), separator, names, fitting[0]) if fitting else (0, separator, [], 0)


def _fits(cells: Sequence[str], names: Sequence[str]) -> bool:
    if list(names) == ["topic", "document", "rank", "score"] and cells[1:2] in (["0"], ["Q0"]):
        return False  # A row of qrels.
    return len(cells) == len(names) and all(
        name not in _SHAPES or _SHAPES[name].fullmatch(cell) for name, cell in zip(names, cells, strict=True)
    )


def _blocks(text: str, first: int) -> Iterator[tuple[int, str]]:
    """Whole lines, a few hundred at a time, with the number of the first."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield first, text[start:end]
        first, start = first + text.count("\n", start, end), end


def _add_block(table: Table, block: str, first: int, separator: str, names: list[str]) -> None:
    cells = _plain_cells(block, len(names)) if separator == WHITESPACE else []
    if cells:
        table.lines.extend(range(first, first + len(cells) // (len(names) + 1)))
    else:
        for number, line in filled(block.split("\n"), first):
            _check_length(line, table.source, number)
            row = split_cells(line, separator)
            if len(row) > len(names) or any(names[len(row) :]):
                raise InputError(table.source, _misfit(line, names), number)
            cells += row + [""] * (len(names) + 1 - len(row))
            table.lines.append(number)
    for place, name in enumerate(names):
        if name in table.columns:
            column = cells[place :: len(names) + 1]
            # All but scores repeat, and one copy of each takes less memory and less time in dictionaries.
            table.columns[name] += column if name == "score" else map(sys.intern, column)


def _check_length(line: str, source: str, number: int) -> None:
    if len(line) > MAX_ROW_CHARACTERS:
        problem = (
            f"is longer than the limit of {MAX_ROW_CHARACTERS:,} characters; put each row on its own line"
        )
        raise InputError(source, problem, number)


def _plain_cells(block: str, width: int) -> list[str]:
    """All cells in one split, with a mark after each row; none unless every line is a plain, full row."""
    if '"' in block or any(mark[0] in block and mark in block for mark in _COMMENTS):
        return []
    cells, rows = block.replace("\n", " \0 ").split(), block.count("\n")
    return cells if len(cells) == rows * (width + 1) and cells[width :: width + 1] == ["\0"] * rows else []


def _check_preamble(table: Table, above: list[tuple[int, str]], separator: str, names: list[str]) -> None:
    """A line above the rows is a title or a header, unless it looks like a damaged row."""
    first_column = table.columns.get(names[0], [])
    for number, line in above:
        start = re.split(r"[\s,;|]", line.strip().replace('"', ""), maxsplit=1)[0]
        cells = split_cells(line, separator)
        has_id = len(cells) == len(names) and any(map(str.isdigit, start))
        if has_id or start.isdigit() or start in first_column:
            pairs = zip(names, cells, strict=True) if len(cells) == len(names) else ()
            faults = (_not_a_number(name, cell) for name, cell in pairs if not _fits([cell], [name]))
            raise InputError(table.source, next(faults, _misfit(line, names)), number)


def _drop_total(table: Table) -> None:
    """A spreadsheet's sum below the scores would rank first."""
    last_row = {cell.lower().rstrip(":") for column in table.columns.values() for cell in column[-1:]}
    if last_row & {"total", "grand total", "sum"}:
        scores = table.numbers("score")
        if np.isclose(scores[-1], scores[:-1].sum(), rtol=1e-3):
            table.lines.pop()
            for column in table.columns.values():
                column.pop()


def _misfit(line: str, names: Sequence[str]) -> str:
    columns = " ".join(name or "…" for name in names)
    return f"expected the {len(names)} columns `{columns}` of the other rows, but found {line.strip()[:80]!r}"


def _not_a_number(name: str, cell: str) -> str:
    return f"the {name} {cell[:40]!r} is not a {'whole ' if _NUMBER.fullmatch(cell) else ''}number"


def _number(cell: str) -> float:
    cell = _YES_NO.get(cell.lower(), cell)
    return float(cell.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(cell) else np.nan
