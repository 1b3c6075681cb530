"""Topics as rows: under a header, as an id and a query, or as bare queries."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from feedstill.formats.rows import SAMPLE_LINES, WHOLE_LINE, Row, choose_separator, name_columns, split_rows
from feedstill.model.run import TOPIC_FIELDS
from feedstill.support.errors import InputError, PathArg

type Found = Iterator[tuple[int | None, dict[str, str]]]
"""Each topic's line, and the text of its COLUMNS."""

COLUMNS = ("topic", *TOPIC_FIELDS)
"""`topic` is the id."""
HEADINGS = (
    ("topic", "topicid queryid questionid qid id num number no"),
    ("title", "title"),
    ("topic", "topic"),
    ("title", "query querytext text content question topic"),
    ("topic", "query"),
    ("description", "description desc question"),
    ("narrative", "narrative narr background"),
)

_SEPARATORS = "\t;,|"
_NUMBERED_LINE = re.compile(r"([A-Za-z_-]{0,8})(\d[\w-]*+(?:\.\d+)*+)(\s*+[:.)]\s*+|\s++|$)(.*)")
_ID_HEADING = re.compile(r"#|n[ro°º]?\.?$|n[uú]m|topi|query|.*id$", re.IGNORECASE)
_ID_PREFIX = re.compile(r"(?:q|t|qid|query|topic)?[_-]?", re.IGNORECASE)
_ROWS_ABOVE = 5
_MANY_LINES = 10


def topics_in_rows(text: str, path: PathArg) -> Found:
    lines = text.split("\n")
    head = lines[:SAMPLE_LINES]
    rows = list(split_rows(lines, choose_separator(head, path, _header, separators=_SEPARATORS), path))
    for place, row in enumerate(rows[:_ROWS_ABOVE]):
        if names := _header(row.cells):
            return _under_header(rows[place + 1 :], names, path)
    # Queries hold commas too, but seldom straight after a number.
    for separators, has_id in (("\t", _has_id), (";,|", _has_numeric_id)):
        separator = choose_separator(head, path, has_id, separators=separators)
        rows = list(split_rows(lines, separator, path))
        if 2 * sum(has_id(row.cells) for row in rows) >= len(rows):
            return _with_ids(
                [Row(line, _id_first(cells, separator, lines[line - 1])) for line, cells in rows], path
            )
    queries = [(row.line, row.cells[0]) for row in split_rows(lines, WHOLE_LINE, path) if row.cells]
    if _are_numbered([query for _, query in queries]):
        return _with_ids([Row(line, _numbered(query)) for line, query in queries], path)
    return ((line, {"topic": str(id), "title": query}) for id, (line, query) in enumerate(queries, 1))


def _header(cells: list[str]) -> list[str]:
    names = name_columns(cells, HEADINGS)
    return names if "topic" in names and not set(names).isdisjoint(TOPIC_FIELDS) else []


def _has_id(cells: list[str]) -> bool:
    return len(cells) > 1


def _has_numeric_id(cells: list[str]) -> bool:
    return len(cells) > 1 and bool(re.fullmatch(r"(?=\D*\d)[\w.-]++", cells[0]))


def _under_header(rows: Sequence[Row], names: list[str], path: PathArg) -> Found:
    for line, cells in rows:
        if len(cells) > len(names) or (len(cells) == 1 and " " in cells[0]):
            raise InputError(
                path, f"expected {len(names)} columns; put quotes round text that holds a separator", line
            )
        # Joined files repeat the header, and a rule of dashes may lie under it.
        if _header(cells) != names and any(map(str.isalnum, "".join(cells))):
            yield line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))


def _with_ids(rows: Sequence[Row], path: PathArg) -> Found:
    """Rows without cells at the top are a title. A header is the only row whose id has no digit."""
    start = next((place for place, (_, cells) in enumerate(rows) if cells), 0)
    worded = [cells for _, cells in rows[start:] if cells and re.fullmatch(r"\D+", cells[0])]
    if len(rows) > start + 2 and worded == [rows[start].cells] and _ID_HEADING.match(worded[0][0]):
        start += 1
    for line, cells in rows[start if start <= _ROWS_ABOVE else 0 :]:
        if not cells:
            raise InputError(path, "this line has no id, though most have; write id, tab, query", line)
        yield line, dict(zip(COLUMNS, cells, strict=False))


def _id_first(cells: list[str], separator: str, line: str) -> list[str]:
    """The id and the fields of a row in a file whose rows mostly have a separator; nothing for a title."""
    id, *parts = cells or [""]
    if not parts and (separator not in line or " " in id):
        return _numbered(id)
    # Without a header, only a tab is sure to start another field.
    return [id, *(parts or [""])] if separator == "\t" else [id, f"{separator} ".join(parts)]


def _are_numbered(lines: Sequence[str]) -> bool:
    """Whether the first words are ids, as in `q1 chess`, or parts of the queries, as in `mp3 players`."""
    found = [match for line in lines if (match := _NUMBERED_LINE.fullmatch(line))]
    if 2 * len(found) <= len(lines):
        return False
    if len(found) > 1 and all(match[3].strip() for match in found):
        return True
    if any(re.search(r"[^\W\d_]$", match[2]) for match in found):
        return False
    if all(re.fullmatch(r"\d{1,9}", match[1] + match[2]) for match in found):
        return _look_like_ids([match[2] for match in found], unnumbered=len(lines) - len(found))
    lettered = [match for match in found if not _ID_PREFIX.fullmatch(match[1])]
    return len({match[1] for match in lettered}) < 2 and (
        not lettered
        or lettered[0][2][0] == "0"
        or lettered[0][2] == "1"
        or (lettered[0][1].isupper() and len(lettered[0][2]) > 2)
    )


def _look_like_ids(numbers: Sequence[str], unnumbered: int) -> bool:
    """As `301` and `302` do, but not the numbers of `12 angry men` and `2001 space odyssey`."""
    values = list(map(int, numbers))
    has_year = any(1900 <= value < 2100 for value in values)
    # A repeated id is a mistake that must be reported, but queries may share a year.
    run_on = [has_year <= after - before <= 1 for before, after in pairwise(sorted(values))]
    if 2 * sum(run_on) >= len(run_on) > 0 or any(re.match(r"0|\d{5}", each) for each in numbers):
        return True
    if unnumbered > (len(values) > 2):  # One may be a title.
        return False
    return len(values) >= _MANY_LINES or (not has_year and values == sorted(set(values)))


def _numbered(line: str) -> list[str]:
    """The id and query of `12 chess` or `12: chess`."""
    return [match[1] + match[2], match[4]] if (match := _NUMBERED_LINE.fullmatch(line)) else []
