"""The one reader of rows, as programs, people and spreadsheets write them.

Cells may be separated by tabs, semicolons, commas, bars or spaces, and may be quoted. Empty rows and comments
are passed over. Which rows are titles, headers or data is for the caller to say.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from feedstill.support.errors import InputError, PathArg

MAX_ROW_CHARACTERS = 100_000
SAMPLE_LINES = 200
"""How many lines at the top of a file settle its separator."""
WHITESPACE = " "
WHOLE_LINE = "\n"
SEPARATORS = ("\t", ";", ",", "|", WHITESPACE)

type Fits = Callable[[list[str]], object]
"""Whether these cells are what a row of the file should hold."""

_COMMENTS = ("# ", "#\t", "##", "// ", "```")
_INSIDE_QUOTES = r'(?:[^"]++|"")*+'


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped, unquoted, and without the empty ones that spreadsheets add at the end."""


def read_rows(
    lines: Iterable[str],
    source: PathArg,
    fits: Fits = lambda cells: len(cells) > 1,
    *,
    separators: Sequence[str] = SEPARATORS,
    comments: bool = True,
    limit: int = MAX_ROW_CHARACTERS,
) -> Iterator[Row]:
    """Streams every row, split by the separator that `choose_separator` finds."""
    lines = iter(lines)
    head = list(islice(lines, SAMPLE_LINES))
    separator = choose_separator(head, source, fits, separators=separators, comments=comments, limit=limit)
    return split_rows(chain(head, lines), separator, source, comments=comments, limit=limit)


def choose_separator(
    head: Sequence[str],
    source: PathArg,
    fits: Fits,
    *,
    first: int = 1,
    separators: Sequence[str] = SEPARATORS,
    comments: bool = True,
    limit: int = MAX_ROW_CHARACTERS,
) -> str:
    """The first of those under which the most rows fit. If none fits, each line is one cell."""
    best, best_share = WHOLE_LINE, 0.0
    for separator in separators:
        rows = list(split_rows(head, separator, source, first, comments=comments, limit=limit))
        if (share := sum(bool(fits(row.cells)) for row in rows) / max(len(rows), 1)) > best_share:
            best, best_share = separator, share
    return best


def split_rows(
    lines: Iterable[str],
    separator: str,
    source: PathArg,
    first: int = 1,
    *,
    comments: bool = True,
    limit: int = MAX_ROW_CHARACTERS,
) -> Iterator[Row]:
    numbered = enumerate((line.rstrip("\r\n") for line in lines), first)
    spanning = separator not in (WHITESPACE, WHOLE_LINE)
    for number, text in _join_quoted(numbered, separator, limit) if spanning else numbered:
        if len(text) > limit:
            problem = f"is longer than the limit of {limit:,} characters; put each row on its own line"
            raise InputError(source, problem, number)
        if text.strip(' \t,;|"\xa0\x1a') and not (comments and text.lstrip().startswith(_COMMENTS)):
            yield Row(number, _split_cells(text, separator))


def _split_cells(text: str, separator: str) -> list[str]:
    if '"' not in text:
        cells = text.split(None if separator == WHITESPACE else separator)
    else:
        # Not the csv module: its limit on a cell is the whole process's, and it drops the quotes of `"a" b`.
        found = _cell_pattern(separator).findall(text + separator)
        cells = [quoted.replace('""', '"') or plain for quoted, plain in found]
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def name_columns(header: Iterable[object], headings: Iterable[tuple[str, str]]) -> list[str]:
    """The name that each cell of a header stands for, or "".

    `headings` pairs a name with its spellings, in lower case and without signs. Earlier ones come first.
    """
    words = [re.sub(r"[\W_]", "", str(cell)).lower() for cell in header]
    names = [""] * len(words)
    for name, spellings in headings:
        for word in spellings.split():
            if name not in names and word in words and not names[words.index(word)]:
                names[words.index(word)] = name
    return names


def one_column(text: str) -> str:
    """An id as it stands in a run or qrels file, with its spaces as `%20`. Ids are compared in this form."""
    if text.isprintable() and " " not in text:
        return text
    from urllib.parse import quote

    return re.sub(
        r"[\s\x00-\x1f\udc80-\udcff]", lambda space: quote(space[0], errors="surrogateescape"), text
    )


def one_column_each(ids: Sequence[str]) -> Sequence[str]:
    joined = "".join(ids)
    return ids if joined.isprintable() and " " not in joined else [one_column(id) for id in ids]


def _join_quoted(lines: Iterator[tuple[int, str]], separator: str, limit: int) -> Iterator[tuple[int, str]]:
    """Joins the lines of a quoted cell. A quote that is not closed as a cell's would be is only text."""
    cell = rf'(?: *+"{_INSIDE_QUOTES}" *+|(?! *")[^{separator}]*+)'
    leaves_open = re.compile(rf'(?:{cell}[{separator}])*+ *+"{_INSIDE_QUOTES}').fullmatch
    closes = re.compile(rf'{_INSIDE_QUOTES}" *+(?:[{separator}]|$)').match
    held: list[tuple[int, str]] = []
    size = 0
    for number, line in lines:
        if held:
            size += len(line) + 1
            still_open = leaves_open(f'"{line}')
            if still_open and size <= limit:
                held.append((number, line))
                continue
            texts = [*(text for _, text in held), line]
            if (still_open or closes(line)) and not _are_rows(texts, separator):
                yield held[0][0], "\n".join(texts)
                held = []
                continue
        yield from held
        held, size = [], len(line)
        if '"' in line and leaves_open(line):
            held = [(number, line)]
        else:
            yield number, line
    yield from held


def _are_rows(lines: Sequence[str], separator: str) -> bool:
    """Programs that write tabs seldom quote, so there lines of an id and as many tabs outweigh a quote."""
    tabs = lines[0].count("\t")
    return separator == "\t" and all(
        re.match(r'[^\s"]++\t', line) and line.count("\t") == tabs for line in lines[1:] if line
    )


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    if separator == WHITESPACE:
        return re.compile(r'"([^"]*+)"(?!\S)|(\S++)')
    return re.compile(rf'(?: *+"({_INSIDE_QUOTES})" *+|([^{separator}]*+))[{separator}]')
