"""A searcher as a stage of a PyTerrier pipeline. Only those who ask for one need PyTerrier."""

from typing import Any

import numpy as np

import feedstill
from feedstill.formats.experiments.objects import cell_text
from feedstill.formats.experiments.runs import strictly_decreasing
from feedstill.formats.rows import one_column
from feedstill.model.run import Ranking, Run
from feedstill.model.system import System
from feedstill.support import lazy_pandas as pd
from feedstill.support.errors import FeedstillError, PathArg


def pyterrier_stage(
    searcher: feedstill.Searcher, system: System | PathArg = "default", hits: int = 1000
) -> Any:
    """A `pyterrier.Transformer`. Given queries it finds `hits` for each; given results it reranks them."""
    try:
        import pyterrier as pt
    except ImportError:
        raise FeedstillError("a PyTerrier stage needs PyTerrier: pip install pyterrier") from None
    loaded = searcher.check(system)

    class Stage(pt.Transformer):  # type: ignore[misc]
        def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
            with pt.validate.any(inp) as valid:
                valid.query_frame(extra_columns=["query"])
                valid.result_frame(extra_columns=["query"])
            return _transform(inp, searcher, loaded, hits)

        def __repr__(self) -> str:
            return f"feedstill({loaded.name})"

    return Stage()


def _transform(given: pd.DataFrame, searcher: feedstill.Searcher, system: System, hits: int) -> pd.DataFrame:
    topics = given[["qid", "query"]].drop_duplicates("qid")
    rows = given.drop(columns=["score", "rank"], errors="ignore").assign(_topic=given["qid"].map(cell_text))
    if "docno" not in given:
        found = _frame(searcher.run(topics, system, hits))
        return _joined(rows, found, ["_topic"])
    found = _frame(searcher.rerank(given[["qid", "docno"]].assign(score=0.0), topics, system))
    found["_id"] = found.pop("docno").map(one_column)
    return _joined(rows.assign(_id=given["docno"].map(cell_text).map(one_column)), found, ["_topic", "_id"])


def _frame(run: Run) -> pd.DataFrame:
    """Ranks count from 0. No scores are tied, since PyTerrier's evaluator would order ties by id."""
    untied = {
        topic: Ranking(each.ids, strictly_decreasing(each.scores)) for topic, each in run.rankings.items()
    }
    frame = Run(run.name, untied).to_frame().rename(columns={"query_id": "_topic", "doc_id": "docno"})
    return frame.assign(rank=np.subtract(frame["rank"], 1))


def _joined(rows: pd.DataFrame, found: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    as_text = dict.fromkeys(keys, str)
    return rows.astype(as_text).merge(found.astype(as_text), "right", keys).drop(columns=keys)
