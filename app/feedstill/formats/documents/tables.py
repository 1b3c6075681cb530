"""Documents as the rows of a table in text: CSV, TSV and the like."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import batched, chain, islice

from feedstill.formats.documents.columns import NO_COLUMNS, Layout, RowError, count_known
from feedstill.formats.documents.lines import text_blocks
from feedstill.formats.records import MAX_RECORD_BYTES, InputFile, Record
from feedstill.formats.rows import Row, read_rows
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError

_SUFFIXES = (".csv", ".tsv", ".tab")
_ROWS_AT_A_TIME = 500
_HEADER_WITHIN_LINES = 10


def is_table(file: InputFile) -> bool:
    """Its name says so, or else its first line names the id and the text."""
    if not file.start or file.start.startswith(("<", "{", "[")) or file.start.count("\0", 0, 1000) > 2:
        return False
    if file.suffix in _SUFFIXES:
        return True

    def is_header(cells: list[str]) -> bool:
        with suppress(RowError):
            return bool(Layout(cells, file.columns))
        return False

    return any(_rows(file, file.start[:1000].splitlines()[:1], is_header, only_fitting=True))


def cut_table(file: InputFile) -> Iterator[Record | Skipped]:
    notes: list[Skipped] = []
    lines = (line for _, text in text_blocks(file, notes) for line in io.StringIO(text))
    try:
        header, layout, rows = _open(file, lines)
    except RowError as error:
        yield Skipped(file.source, str(error))
        return
    for batch in batched(rows, _ROWS_AT_A_TIME, strict=False):
        yield Record(file, b"", partial(_parse, header, layout, batch))
    yield from notes


def _open(file: InputFile, lines: Iterator[str]) -> tuple[list[str], Layout, Iterator[Row]]:
    """The header, below any title, and the rows after it."""

    def known(cells: list[str]) -> int:
        return count_known(cells, file.columns) if len(cells) > 1 and not cells[0].isdigit() else 0

    top = list(islice(lines, _HEADER_WITHIN_LINES))
    if headers := list(_rows(file, top, known, only_fitting=True)):
        line, header = max(headers, key=lambda row: known(row.cells))
        rows = _rows(file, chain(top, lines), lambda cells: cells == header)
        return header, Layout(header, file.columns), (row for row in rows if row.line > line)
    rows = _rows(file, chain(top, lines), lambda cells: len(cells) > 1)
    first = next((row for row in rows if len(row.cells) > 1), Row(1, [line.strip() for line in top[:1]]))
    numbers = [str(number) for number in range(1, len(first.cells) + 1)]
    if set(numbers) & {*file.columns.id, *file.columns.text}:
        return numbers, Layout(numbers, file.columns), chain([first], rows)
    # MS MARCO's way: an id and a text, without a header.
    if len(numbers) == 2 and file.columns == NO_COLUMNS and any(map(str.isdigit, first.cells[0])):
        return numbers, Layout(["id", "text"], NO_COLUMNS), chain([first], rows)
    return first.cells, Layout(first.cells, file.columns), rows


def _rows(
    file: InputFile, lines: Iterable[str], fits: Callable[[list[str]], object], *, only_fitting: bool = False
) -> Iterator[Row]:
    rows = read_rows(lines, file.source, fits, separators="\t,;|", comments=False, limit=MAX_RECORD_BYTES)
    return (row for row in rows if fits(row.cells)) if only_fitting else rows


def _parse(
    header: list[str], layout: Layout, rows: Sequence[Row], record: Record
) -> Iterator[Fetch | Skipped]:
    for line, cells in rows:
        try:
            if len(cells) > len(header):
                advice = "put a text that holds the separator in double quotes"
                raise RowError(f"has {len(cells)} cells, but the table has {len(header)} columns; {advice}")
            # Files that were joined repeat the header, and pasted ones end in a rule or a fence.
            if cells != header and (len(cells) > 1 or any(map(str.isalnum, cells[0]))):
                yield layout.document(cells + [""] * (len(header) - len(cells)))
        except RowError as error:
            raise InputError(record.file.source, str(error), line) from None
    yield from layout.notes(record.file.source)
