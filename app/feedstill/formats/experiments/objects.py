"""Frames, dicts and other libraries' records, as the cells that a file of them would hold."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeGuard

import numpy as np

from feedstill.formats.experiments.table import IDS, Table, name_header, needed
from feedstill.support import lazy_pandas as pd
from feedstill.support.errors import InputError


def is_frame(value: object) -> TypeGuard[pd.DataFrame]:
    """Whoever has a frame has imported pandas, so we need not."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def is_record(value: object) -> bool:
    """A named tuple, as ir_measures and ir_datasets give, or a dict of single values."""
    if isinstance(value, Mapping):
        return bool(value) and all(map(np.isscalar, value.values()))
    return isinstance(value, tuple) and hasattr(value, "_fields")


def columns_of(rows: pd.DataFrame | Iterable[Any], source: str) -> dict[str, Sequence[Any]]:
    """The columns of a frame, or of dicts or named tuples."""
    if is_frame(rows):
        frame = rows.reset_index(drop=not any(rows.index.names) or rows.index.name in rows.columns)
        return {
            str(name): column.astype(object).where(column.notna(), None).tolist()
            for name, column in frame.items()
        }
    if not isinstance(rows, Iterable):
        raise InputError(
            source, f"expected a file's name, a dict, a frame or records, not {type(rows).__name__}"
        )
    records: list[Any] = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    for record in records:
        if not isinstance(record, Mapping):
            raise InputError(source, f"expected dicts or named tuples, but found {record!r:.60}")
    return {
        name: [each.get(name) for each in records]
        for name in {name: None for each in records for name in each}
    }


def table_of(columns: Mapping[str, Sequence[Any]], layouts: Sequence[str], source: str) -> Table:
    table = Table(source, {}, {})
    columns = columns or dict.fromkeys(layouts[0].split(), ())
    if not (names := name_header(columns, layouts)):
        expected = ", ".join(needed(layouts[-1].split()))
        raise InputError(source, f"expected columns such as {expected}, but found {', '.join(columns)}")
    for name, values in zip(names, columns.values(), strict=True):
        if name:
            ready = (str,) if name in IDS else (str, int, float)
            table.add(
                name, [each if type(each) in ready and each == each else cell_text(each) for each in values]
            )
    return table


def flattened(nested: Mapping[Any, Any], number: str, source: str) -> dict[str, Sequence[Any]]:
    """The columns of topic to document to number."""
    for topic, inner in nested.items():
        if not isinstance(inner, Mapping):
            raise InputError(source, f"topic {topic} should map each document to its {number}")
    return {
        "topic": [topic for topic, inner in nested.items() for _ in inner],
        "document": [document for inner in nested.values() for document in inner],
        number: [value for inner in nested.values() for value in inner.values()],
    }


def cell_text(value: object) -> str:
    """pandas makes 7.0 of the id 7 when its column has a gap, and NaN of the gap."""
    if (
        isinstance(value, float | np.floating)
        and (number := float(value)).is_integer()
        and abs(number) < 2**53
    ):
        return str(int(number))
    return "" if value is None or value != value else str(value)
