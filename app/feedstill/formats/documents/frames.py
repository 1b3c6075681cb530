"""Documents in typed columns or objects: Parquet, data frames, dicts and ir_datasets' corpora."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from feedstill.formats.documents.columns import Columns, Layout, RowError
from feedstill.formats.records import InputFile, Record
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError

_ROWS_AT_A_TIME = 1000
_FRAME = "the data frame"
_DOCUMENTS = "the documents"


def is_parquet(file: InputFile) -> bool:
    return file.head.startswith(b"PAR1")


def cut_parquet(file: InputFile) -> Iterator[Record | Skipped]:
    """Its table of contents is at its end, so one that is inside something else is taken whole."""
    import pyarrow
    from pyarrow import parquet

    if file.on_disk is None:
        (found,) = file.whole(lambda _: ())
        if isinstance(found, Skipped):
            yield Skipped(file.source, f"{found.reason}; unpack it first")
            return
    try:
        with io.BytesIO(found.body) if file.on_disk is None else Path(file.on_disk).open("rb") as stream:
            table = parquet.ParquetFile(stream)
            names = table.schema_arrow.names
            used = [names[place] for place in Layout(names, file.columns).used]
            for number, batch in enumerate(table.iter_batches(_ROWS_AT_A_TIME, columns=used)):
                yield Record(file, b"", partial(_parse_batch, batch, 1 + number * _ROWS_AT_A_TIME))
    except RowError as error:
        yield Skipped(file.source, str(error))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(file.source, f"is not a whole Parquet file ({error})") from None


def is_frame(data: object) -> bool:
    """Of pandas, Arrow or Polars."""
    return hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")


def read_frame(frame: Any, columns: Columns) -> Iterator[Fetch | Skipped]:
    if hasattr(frame, "iloc") and any(name not in (None, *frame.columns) for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)  # As after set_index("docno").
    names = list(getattr(frame, "column_names", frame.columns))
    try:
        layout = Layout(names, columns)
    except RowError as error:
        raise InputError(_FRAME, str(error)) from None
    used = [names[place] for place in layout.used]
    for start in range(0, len(frame), 10 * _ROWS_AT_A_TIME):
        rows = slice(start, start + 10 * _ROWS_AT_A_TIME)
        part = frame.iloc[rows] if hasattr(frame, "iloc") else frame[rows]
        yield from _documents(_FRAME, used, [_values(part[name]) for name in used], columns, start + 1)


def read_objects(documents: Iterable[object], columns: Columns) -> Iterator[Fetch | Skipped]:
    """Dicts, or named tuples such as those of ir_datasets. They need not all have the same fields."""
    layouts: dict[tuple[object, ...], Layout] = {}
    for number, document in enumerate(documents, 1):
        try:
            names, values = _fields(document)
            if (layout := layouts.get(names)) is None:
                layout = layouts[names] = Layout(names, columns)
            yield layout.document(values)
        except RowError as error:
            raise InputError(f"{_DOCUMENTS}, item {number}", str(error)) from None
    for layout in layouts.values():
        yield from layout.notes(_DOCUMENTS)


def _fields(document: Any) -> tuple[tuple[object, ...], Sequence[object]]:
    if isinstance(document, Mapping):
        return tuple(document), tuple(document.values())
    if isinstance(document, tuple) and hasattr(document, "_fields"):
        return document._fields, document
    raise RowError(f'{document!r:.40} is not a dict such as {{"id": "a1", "text": "the text"}}')


def _parse_batch(batch: Any, first: int, record: Record) -> Iterator[Fetch | Skipped]:
    values = list(map(_values, batch.columns))
    return _documents(record.file.source, batch.column_names, values, record.file.columns, first)


def _values(column: Any) -> list[object]:
    values: list[object] = column.to_pylist() if hasattr(column, "to_pylist") else column.to_list()
    return values


def _documents(
    source: str, names: Sequence[object], values: Sequence[Sequence[object]], columns: Columns, first: int
) -> Iterator[Fetch | Skipped]:
    layout = Layout(names, columns)
    for number, row in zip(count(first), zip(*values, strict=True)):
        try:
            yield layout.document(row)
        except RowError as error:
            raise InputError(f"{source}, row {number}", str(error)) from None
    yield from layout.notes(source)
