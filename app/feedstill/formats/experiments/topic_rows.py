"""Topics as rows: under a header, as an id and a query, or as bare queries."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from feedstill.formats.rows import filled, name_columns, split_cells
from feedstill.model.run import TOPIC_FIELDS
from feedstill.support.errors import InputError, PathArg

type Found = Iterator[tuple[int | None, dict[str, str]]]
"""Each topic's line, and the text of its COLUMNS."""

COLUMNS = ("topic", *TOPIC_FIELDS)
"""`topic` is the id."""

_SEPARATORS = "\t;,|"
_NUMBERED_LINE = re.compile(r"\s*+([A-Za-z_-]{0,8}\d[\w-]*+(?:\.\d+)*+)(?:\s*+[:.)]\s*+|\s++|$)(.*)")
_ID_HEADING = re.compile(r"#|n[ro°º]?\b|n[uú]m|topi|query|.*id$", re.IGNORECASE)
_ROWS_ABOVE = 5


def topics_in_rows(text: str, path: PathArg) -> Found:
    lines = text.split("\n")
    rows = list(filled(lines))
    for number, line in rows[:_ROWS_ABOVE]:
        for separator in _SEPARATORS:
            names = name_columns(split_cells(line, separator), COLUMNS)
            if "topic" in names and len(set(names) - {""}) > 1:
                return _under_header("\n".join(lines[number:]), number, separator, names, path)
    for separator in _SEPARATORS:
        marked = sum(_starts_with_id(line, separator) for _, line in rows)
        if marked and 2 * marked >= len(rows):
            return _with_ids([(number, _cells(line, separator)) for number, line in rows], path)
    if 2 * sum(bool(_NUMBERED_LINE.fullmatch(line)) for _, line in rows) > len(rows):
        return _with_ids([(number, _numbered(line)) for number, line in rows], path)
    return ((number, {"topic": str(id), "title": line}) for id, (number, line) in enumerate(rows, 1))


def _under_header(text: str, above: int, separator: str, names: list[str], path: PathArg) -> Found:
    """Here a quoted cell may hold several lines, as a spreadsheet's narrative does."""
    # Programs that write tabs seldom quote, so there `"dark matter" physics` is just text.
    literal = separator == "\t" and re.search(r'(?m)(?:^|\t)"[^"\t]*+"[^"\t\n]', text)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
    )
    try:
        for cells in reader:
            line = above + reader.line_num
            if (
                not any(filled([separator.join(cells)]))
                or name_columns(cells, COLUMNS)[: len(names)] == names
            ):
                continue
            if len(cells) < 2 or any(map(str.strip, cells[len(names) :])):
                problem = f"expected {len(names)} columns; put quotes round text that holds {separator!r}"
                raise InputError(path, problem, line)
            yield line, dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise InputError(path, f"check the quotes in this row ({error})", above + reader.line_num) from None


def _with_ids(rows: Sequence[tuple[int, list[str]]], path: PathArg) -> Found:
    """Rows without cells at the top are a title. A header is the only row whose id has no digit."""
    start = next((place for place, (_, cells) in enumerate(rows) if cells), 0)
    worded = [cells for _, cells in rows[start:] if cells and re.fullmatch(r"\D+", cells[0])]
    if worded == [rows[start][1]] and len(rows) > start + 2 and _ID_HEADING.match(worded[0][0]):
        start += 1
    for number, cells in rows[start if start <= _ROWS_ABOVE else 0 :]:
        if not cells:
            raise InputError(path, "this line has no id, though most have; write id, tab, query", number)
        yield number, dict(zip(COLUMNS, cells, strict=False))


def _starts_with_id(line: str, separator: str) -> bool:
    """Queries hold commas too, but seldom straight after a number."""
    first, found, rest = line.strip(" ").partition(separator)
    if " " in first.strip() and not rest.strip(' \t"'):  # A spreadsheet's empty column.
        return False
    return bool(found) and (separator == "\t" or bool(re.fullmatch(r'"?(?=\D*\d)[\w.-]++"? *', first)))


def _cells(line: str, separator: str) -> list[str]:
    if separator not in line:
        return _numbered(line)
    id, *parts = split_cells(line, separator) or [""]
    if " " in id and not parts:
        return []
    # Without a header, only a tab is sure to start another field.
    return [id, *(parts or [""])] if separator == "\t" else [id, f"{separator} ".join(parts)]


def _numbered(line: str) -> list[str]:
    """The id and query of `12 chess` or `12: chess`."""
    return list(match.groups()) if (match := _NUMBERED_LINE.fullmatch(line)) else []
