import ir_measures
import pandas as pd
import pyterrier as pt
import pytest

from feedstill import read_qrels, sample
from feedstill.experiments import evaluate, pyterrier_stage


@pytest.fixture
def queries(topics):
    return pd.DataFrame({"qid": [each.id for each in topics], "query": [each.title for each in topics]})


def test_stages_stand_in_an_experiment(searcher, queries):
    judged = read_qrels(sample.QRELS)
    qrels = pd.DataFrame(
        [(id, *each) for id in judged for each in judged[id].items()], columns=["qid", "docno", "label"]
    )
    first, second = (pyterrier_stage(searcher, name) for name in ("bm25", "cmu-entry"))
    table = pt.Experiment(
        [first, first % 3 >> second], queries, qrels, [ir_measures.AP], validate="error", plan="tree"
    )
    runs = [
        searcher.run(queries, "bm25"),
        searcher.rerank(searcher.run(queries, "bm25", 3), queries, "cmu-entry"),
    ]
    assert table["AP"].tolist() == pytest.approx(evaluate(qrels, runs, "AP").values.mean(axis=2)[:, 0])
    assert table["name"][0] == "feedstill(bm25)"


def test_a_stage_keeps_its_inputs_columns_and_ranks_from_zero(searcher, topics):
    found = pyterrier_stage(searcher, "bm25", 2)(
        pd.DataFrame({"qid": [7], "query": topics[0].title, "note": "x"})
    )
    assert found.columns.tolist() == ["qid", "query", "note", "docno", "rank", "score"]
    assert found["docno"].tolist() == list(searcher.rank(topics[0].title, "bm25", 2).ids)
    assert (found["qid"].tolist(), found["rank"].tolist()) == ([7, 7], [0, 1])
    again = pyterrier_stage(searcher, "bm25")(found.assign(text=found["docno"])[::-1])
    assert again["text"].tolist() == again["docno"].tolist() == found["docno"].tolist()
    assert pyterrier_stage(searcher, "bm25").search("zzzzzz").empty
