import json
from pathlib import Path

import pytest

from feedstill import Entry, Fetch, add_fetches, build_index, read_run

FAULTS = Path(__file__).parents[1] / "data/faults/topics"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """a: green tea is steamed. b: coffee is roasted. c: lose weight and combine diets."""
    build_index([FAULTS / "docs.jsonl"], path := tmp_path_factory.mktemp("runs") / "index")
    return "--index", path


@pytest.mark.parametrize("flags", [[], ["--indri"], ["--system", "qld"]])
@pytest.mark.parametrize("name", ["indri-topics.tsv", "indri-params.xml"])
def test_indris_operators_are_not_searched_for(cli, index, tmp_path, name, flags):
    assert cli("run", *index, "--topics", FAULTS / name, "--output", tmp_path / "run", *flags).status == 0
    assert read_run(tmp_path / "run").rankings["1"].ids == ["a"]


def test_a_microblog_topic_is_numbered_as_in_its_qrels(cli, index, tmp_path):
    cli("run", *index, "--topics", FAULTS / "mb-topics.txt", "--output", tmp_path / "run")
    assert (tmp_path / "run").read_text().startswith("1 Q0 a 1 ")
    assert "1.0000" in cli("eval", FAULTS / "mb.qrels", tmp_path / "run").out


def test_rerank_scores_the_runs_documents_and_no_others(cli, index, tmp_path):
    (tmp_path / "topics").write_text("01\troasted coffee and tea\n")
    (tmp_path / "old").write_text("1 Q0 c 1 2 x\n1 Q0 a 2 1 x\n")
    command = ("rerank", tmp_path / "old", *index, "--topics", tmp_path / "topics", "--system", "bm25")
    cli(*command, "--output", tmp_path / "new")
    assert [each.ids for each in read_run(tmp_path / "new").rankings.values()] == [["a", "c"]]
    assert json.loads((tmp_path / "new.json").read_text())["reranked"] == "old"
    cli(*command, "--output", tmp_path / "new", "--hits", 1)
    assert [each.ids for each in read_run(tmp_path / "new").rankings.values()] == [["c"]]


def test_a_run_whose_ids_have_spaces_is_reranked(cli, tmp_path):
    add_fetches([Fetch("my feed", (Entry(title="tea"),))], tmp_path / "index")
    (tmp_path / "topics").write_text("1\ttea\n")
    (tmp_path / "old").write_text("1 Q0 my%20feed 1 2 x\n")
    cli(
        "rerank", tmp_path / "old", *(f"--{name}={tmp_path / name}" for name in ("index", "topics", "output"))
    )
    assert (tmp_path / "output").read_text().startswith("1 Q0 my%20feed 1 ")
