"""Relevance judgments: rows of `topic 0 document grade`, or of `topic document grade`."""

from feedstill.formats.rows import one_column, read_table
from feedstill.model.run import Qrels
from feedstill.support.errors import PathArg
from feedstill.support.files import replacing

MAX_GRADE = 1000


def read_qrels(path: PathArg) -> Qrels:
    """Topic id to document id to grade. A grade of 1 or more means relevant."""
    table = read_table(path, ("topic iteration document grade", "topic document grade"))
    qrels: dict[str, dict[str, int]] = {}
    rows = zip(
        table.columns["topic"], table.columns["document"], table.numbers("grade").tolist(), strict=True
    )
    for row, (topic, document, grade) in enumerate(rows):
        if not grade.is_integer() or abs(grade) > MAX_GRADE:
            raise table.error(row, f"the grade {grade:g} is not a whole number of at most {MAX_GRADE}")
        earlier = qrels.setdefault(topic, {}).setdefault(document, int(grade))
        if earlier != grade:
            raise table.error(
                row, f"{document} has the grades {earlier} and {grade:g} for topic {topic}; keep one of them"
            )
    return qrels


def write_qrels(qrels: Qrels, path: PathArg) -> None:
    """In TREC's four columns. Spaces in an id become `%20`, as they do in a run."""
    rows = (
        f"{one_column(topic)} 0 {one_column(document)} {grade}\n"
        for topic, grades in qrels.items()
        for document, grade in grades.items()
    )
    with replacing(path) as scratch:
        scratch.write_bytes("".join(rows).encode())
