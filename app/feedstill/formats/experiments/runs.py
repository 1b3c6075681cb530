"""TREC run files: rows of `topic Q0 document rank score tag`."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from feedstill.formats.experiments.objects import cell_text, columns_of, flattened, table_of
from feedstill.formats.experiments.table import Table
from feedstill.formats.experiments.table_files import read_table
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.formats.rows import one_column, one_column_each
from feedstill.model.run import Ranking, Run
from feedstill.support import lazy_pandas as pd
from feedstill.support.arrays import Floats, Ints, starts_of
from feedstill.support.errors import InputError, PathArg
from feedstill.support.files import replacing

type RunArg = Run | PathArg | Mapping[Any, Any] | pd.DataFrame | Iterable[Any]
"""A run, its file, topic to document to score, a frame, or records such as ir_measures' `ScoredDoc`."""

_LAYOUTS = (
    "topic iteration document rank score tag",
    "topic iteration document rank score",
    "topic document rank score",
    "topic document score",
    "topic document rank",
)
# Leaves room below it for every tie to be broken within float32.
_LARGEST = 1e36


def read_run(path: PathArg) -> Run:
    """A run named after its file. Scores set the order; equal ones keep the order of their ranks."""
    return Run(_name(Path(path)), _rankings(read_table(path, _LAYOUTS)))


def read_ranking(path: PathArg, topic: str) -> Ranking:
    """From rows of `document score`, or the topic's rows of a run."""
    table = read_table(path, (*_LAYOUTS, "document score"))
    if not table.ids["document"]:
        raise InputError(path, "has no scores; a row looks like `73038 5.9`")
    table.ids.setdefault("topic", [topic] * len(table.ids["document"]))
    rankings = _rankings(table)
    if not (matched := match_topics([topic], rankings)):
        raise InputError(path, f"has no topic {topic}, only {', '.join(list(rankings)[:10])}")
    return rankings[matched[topic]]


def as_run(run: RunArg, name: str = "run") -> Run:
    """A run in any form, checked as a file's is. `name` is for one that has none."""
    if isinstance(run, str | os.PathLike):
        return read_run(run)
    if isinstance(run, Run):
        return as_run(run.rankings, run.name)
    if not isinstance(run, Mapping):
        return Run(name, _rankings(table_of(columns_of(run, name), _LAYOUTS, name)))
    return Run(name, {cell_text(topic): _as_ranking(each, topic, name) for topic, each in run.items()})


def write_run(run: RunArg, path: PathArg) -> None:
    """Any evaluator reads back the order of `run`. Spaces in an id become `%20`; `.gz` compresses."""
    import gzip

    run = as_run(run)
    longest = max(map(len, run.rankings.values()), default=0)
    ranks = [f" {rank} " for rank in range(1, longest + 1)]
    ending = f" {one_column(run.name) or 'run'}\n"
    with replacing(path) as scratch, scratch.open("wb") as file:
        for topic, ranking in run.rankings.items():
            if count := len(ranking):
                opening = f"{one_column(topic)} Q0 "
                pieces = [ending + opening] * (4 * count)
                pieces[0] = opening
                pieces[1::4] = one_column_each(ranking.ids)
                pieces[2::4] = ranks[:count]
                # msgspec prints numbers ten times as fast as `format` does.
                scores = msgspec.json.encode(strictly_decreasing(ranking.scores).tolist())
                pieces[3::4] = scores[1:-1].decode().split(",")
                pieces.append(ending)
                data = "".join(pieces).encode()
                file.write(gzip.compress(data, 3, mtime=0) if Path(path).suffix == ".gz" else data)


def strictly_decreasing(scores: Floats) -> Floats:
    """The scores to nine digits, each lowered just enough to be below the last one in float32.

    trec_eval compares scores in float32 and orders equal ones by id, whatever their ranks say.
    """
    rounded = _nine_digits(np.fmin(np.fmax(scores, -_LARGEST, dtype=np.float64), _LARGEST))
    # As sign and magnitude, the bits of neighbouring floats are neighbouring integers.
    bits = rounded.astype(np.float32).view(np.int32).astype(np.int64)
    steps = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)
    places = np.arange(len(steps))
    lowered = np.minimum.accumulate(steps + places) - places
    if len(moved := np.flatnonzero(lowered != steps)):
        sizes = np.abs(lowered[moved]).astype(np.int32).view(np.float32)
        rounded[moved] = _nine_digits(np.sign(lowered[moved]) * sizes.astype(np.float64))
    return rounded


def _nine_digits(numbers: Floats) -> Floats:
    """Nine digits tell any two float32 values apart."""
    scale = 10.0 ** (8 - np.floor(np.log10(np.maximum(np.abs(numbers), 1e-290))))
    rounded: Floats = np.rint(numbers * scale) / scale
    return rounded


def _as_ranking(given: object, topic: object, source: str) -> Ranking:
    if not isinstance(given, Ranking):
        table = table_of(flattened({topic: given}, "score", source), _LAYOUTS, f"{source}, topic {topic}")
        given = Ranking.from_scores(dict(zip(table.ids["document"], table.numbers["score"], strict=True)))
    if given.has_repeats:
        repeated = Counter(given.ids).most_common(1)[0][0]
        raise InputError(source, f"{repeated} is listed twice for topic {topic}; remove one")
    return given


def _rankings(table: Table) -> dict[str, Ranking]:
    topics, numbers = _numbered(table.ids["topic"])
    starts = starts_of(np.bincount(numbers))
    ranks, scores = table.numbers.get("rank", np.zeros(len(numbers))), table.numbers.get("score")
    if scores is None:
        scores = -ranks
    elif "rank" not in table.numbers and _are_ranks(scores, numbers, starts):
        scores = -scores
    documents = table.ids["document"]
    tied = (scores[1:] == scores[:-1]) & (ranks[1:] >= ranks[:-1])
    if not np.where(
        numbers[1:] == numbers[:-1], (scores[1:] < scores[:-1]) | tied, numbers[1:] > numbers[:-1]
    ).all():
        order = np.lexsort((ranks, -scores, numbers))
        documents, scores = [documents[row] for row in order.tolist()], scores[order]
    rankings = {}
    for topic, (start, end) in zip(topics, pairwise(starts.tolist()), strict=True):
        rankings[topic] = Ranking(documents[start:end], scores[start:end])
        if rankings[topic].has_repeats:
            _report_repeat(table, topic)
    return rankings


def _numbered(topics: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct topics as they first appear, and each row's number among them."""
    numbers: dict[str, int] = {}
    stretches = [
        (numbers.setdefault(topic, len(numbers)), len(list(rows))) for topic, rows in groupby(topics)
    ]
    return list(numbers), np.repeat(*np.array(stretches, np.int32).reshape(-1, 2).T)


def _are_ranks(values: Floats, numbers: Ints, starts: Ints) -> bool:
    """MS MARCO's runs give `topic document rank`: 1, 2, 3 down each topic."""
    order = np.argsort(numbers, kind="stable")
    return np.array_equal(values[order], np.arange(1, len(order) + 1) - starts[numbers[order]])


def _report_repeat(table: Table, topic: str) -> None:
    first_rows: dict[str, int] = {}
    for row, (its_topic, document) in enumerate(zip(table.ids["topic"], table.ids["document"], strict=True)):
        if its_topic == topic and (first := first_rows.setdefault(document, row)) != row:
            raise table.error(
                row, f"{document} is listed for topic {topic} on {table.place(first)} too; remove one"
            )


def _name(path: Path) -> str:
    while path.suffix.lower() in (
        ".gz",
        ".bz2",
        ".xz",
        ".zst",
        ".txt",
        ".run",
        ".res",
        ".trec",
        ".tsv",
        ".csv",
    ):
        path = path.with_suffix("")
    return path.name
