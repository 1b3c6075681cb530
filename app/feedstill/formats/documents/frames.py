"""Documents in typed columns or objects: Parquet, data frames, dicts and ir_datasets' corpora."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO, Protocol, runtime_checkable

from feedstill.formats.documents.columns import Columns, Layout, Layouts, RowError
from feedstill.formats.records import InputFile, Record
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import FeedstillError, InputError, PathArg

_ROWS_AT_A_TIME = 1000
_FRAME = "the data frame"
_DOCUMENTS = "the documents"


@runtime_checkable
class _Frame(Protocol):
    """Of pandas, Arrow or Polars."""

    def __arrow_c_stream__(self) -> object: ...

    @property
    def columns(self) -> object: ...


class _Dataset(Protocol):
    """Of ir_datasets."""

    def docs_iter(self) -> Iterable[object]: ...


type Documents = _Frame | _Dataset | Iterable[Mapping[str, object] | tuple[object, ...]]


def is_parquet(file: InputFile) -> bool:
    return file.head.startswith(b"PAR1")


def cut_parquet(file: InputFile) -> Iterator[Record | Skipped]:
    """Its table of contents is at its end, so one that lies inside something else is taken whole."""
    if file.on_disk is not None:
        with Path(file.on_disk).open("rb") as stream:
            yield from _cut_batches(file, stream)
        return
    for found in file.whole(lambda _: ()):
        if isinstance(found, Skipped):
            yield Skipped(file.source, f"{found.reason}; unpack it first")
        else:
            yield from _cut_batches(file, io.BytesIO(found.body))


def paths_or_documents(
    inputs: PathArg | Iterable[PathArg] | Documents, columns: Columns
) -> tuple[list[Path], Iterable[Fetch | Skipped]]:
    """Whichever a caller has given. Documents are read as they are asked for."""
    if isinstance(inputs, str | os.PathLike):
        return [Path(inputs)], ()
    if isinstance(inputs, _Frame):
        return [], _read_frame(inputs, columns)
    given = inputs.docs_iter() if hasattr(inputs, "docs_iter") else inputs
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        wanted = (
            "give paths, a data frame, an iterable of dicts, or an ir_datasets dataset that has documents"
        )
        raise FeedstillError(f"a {type(given).__name__} cannot be indexed; {wanted}")
    items: Iterator[Any] = iter(given)
    first = list(islice(items, 1))
    if first and isinstance(first[0], str | os.PathLike):
        return list(map(Path, chain(first, items))), ()
    return [], _read_objects(chain(first, items), columns)


def _read_frame(frame: Any, columns: Columns) -> Iterator[Fetch | Skipped]:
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


def _read_objects(documents: Iterable[object], columns: Columns) -> Iterator[Fetch | Skipped]:
    """Dicts, or named tuples such as those of ir_datasets. They need not all have the same fields."""
    layouts = Layouts(columns, is_table=True)
    for number, document in enumerate(documents, 1):
        try:
            yield layouts.document(_fields(document))
        except RowError as error:
            raise InputError(f"{_DOCUMENTS}, item {number}", str(error)) from None
    yield from layouts.notes(_DOCUMENTS)


def _fields(document: object) -> Mapping[Any, object]:
    fields = document._asdict() if hasattr(document, "_asdict") else document
    if not isinstance(fields, Mapping):
        raise RowError(f'{document!r:.40} is not a dict such as {{"id": "a1", "text": "the text"}}')
    return fields


def _cut_batches(file: InputFile, stream: BinaryIO) -> Iterator[Record | Skipped]:
    import pyarrow
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(stream)
        names = table.schema_arrow.names
        used = [names[place] for place in Layout(names, file.columns).used]
        for number, batch in enumerate(table.iter_batches(_ROWS_AT_A_TIME, columns=used)):
            yield Record(file, b"", partial(_parse_batch, batch, 1 + number * _ROWS_AT_A_TIME))
    except RowError as error:
        yield Skipped(file.source, str(error))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(file.source, f"is not a whole Parquet file ({error})") from None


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
