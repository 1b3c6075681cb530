"""Relevance judgments: rows of `topic 0 document grade`, or of `topic document grade`."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from feedstill.formats.experiments.objects import columns_of, flattened, table_of
from feedstill.formats.experiments.table import Table
from feedstill.formats.experiments.table_files import read_table
from feedstill.formats.rows import one_column
from feedstill.model.run import Qrels
from feedstill.support import lazy_pandas as pd
from feedstill.support.errors import PathArg
from feedstill.support.files import replacing

type QrelsArg = Qrels | PathArg | pd.DataFrame | Iterable[Any]
"""Topic to document to grade, a file, a frame, or records such as ir_measures' `Qrel`."""

MAX_GRADE = 1000

_LAYOUTS = ("topic iteration document grade", "topic document grade")


def read_qrels(path: PathArg) -> Qrels:
    """Topic id to document id to grade. A grade of 1 or more means relevant."""
    return _judgments(read_table(path, _LAYOUTS))


def as_qrels(qrels: QrelsArg) -> Qrels:
    """Judgments in any form, checked as a file's are."""
    if isinstance(qrels, str | os.PathLike):
        return read_qrels(qrels)
    source = "the qrels"
    columns = flattened(qrels, "grade", source) if isinstance(qrels, Mapping) else columns_of(qrels, source)
    return _judgments(table_of(columns, _LAYOUTS, source))


def write_qrels(qrels: QrelsArg, path: PathArg) -> None:
    """In TREC's four columns. Spaces in an id become `%20`, as they do in a run."""
    rows = (
        f"{one_column(topic)} 0 {one_column(document)} {grade}\n"
        for topic, grades in as_qrels(qrels).items()
        for document, grade in grades.items()
    )
    with replacing(path) as scratch:
        scratch.write_bytes("".join(rows).encode())


def _judgments(table: Table) -> Qrels:
    grades = table.numbers["grade"]
    for row in np.flatnonzero((grades != grades.round()) | (abs(grades) > MAX_GRADE))[:1].tolist():
        raise table.error(row, f"the grade {grades[row]:g} is not a whole number of at most {MAX_GRADE}")
    qrels: dict[str, dict[str, int]] = defaultdict(dict)
    rows = zip(table.ids["topic"], table.ids["document"], grades.astype(int).tolist(), strict=True)
    for row, (topic, document, grade) in enumerate(rows):
        if (earlier := qrels[topic].setdefault(document, grade)) != grade:
            raise table.error(
                row, f"{document} has the grades {earlier} and {grade} for topic {topic}; keep one of them"
            )
    return dict(qrels)
