import subprocess
import sys
from contextlib import suppress

import ir_measures
import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from feedstill import FeedstillError, InputError
from feedstill.formats.experiments.runs import as_run, read_ranking, read_run, strictly_decreasing, write_run
from feedstill.model.run import Ranking, Run

CLEAN = "1 Q0 b 1 2.5 x\n1 Q0 a 2 -1.25 x\n2 Q0 c 1 1e-3 x\n"


def read(tmp_path, text):
    (tmp_path / "mine.txt").write_text(text)
    return read_run(tmp_path / "mine.txt")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "".join(reversed(CLEAN.splitlines(keepends=True))),
        CLEAN.replace(" x", ""),
        CLEAN.replace(".", ","),
        CLEAN.replace("-1.25", "－１．２５"),
        CLEAN.replace(" x", "").replace(" Q0", ""),
        "\n  " + CLEAN.replace(" ", " \t ").replace("\n", " \n\n"),
        CLEAN.replace("\n1", "\n# Q0 z 9 9 x\n1"),
        CLEAN.replace("2.5", "+2.5").replace(" 2 ", " 02 "),
        CLEAN.replace(" ", ";").replace(".", ","),
        "My run\nqid,Q0,docno,rank,score,tag\n" + CLEAN.replace(" ", ","),
        "score\tdoc_id\tquery_id\n2.5\tb\t1\n0.001\tc\t2\n-1.25\ta\t1\n",
    ],
)
def test_every_way_of_saving_gives_the_same_run(tmp_path, text):
    run = read(tmp_path, text)
    assert run.name == "mine"
    assert {id: list(each) for id, each in run.rankings.items()} == {
        "1": [("b", 2.5), ("a", -1.25)],
        "2": [("c", 0.001)],
    }


def test_ties_follow_their_ranks(tmp_path):
    assert read(tmp_path, "1 Q0 c 3 1 x\n1 Q0 a 2 1 x\n1 Q0 b 1 1 x\n").rankings["1"].ids == ["b", "a", "c"]


def test_three_columns_of_ranks_are_not_taken_for_scores(tmp_path):
    assert read(tmp_path, "1\ta\t1\n1\tb\t2\n1\tc\t3\n2\td\t1\n").rankings["1"].ids == ["a", "b", "c"]


@pytest.mark.parametrize(("last", "ids"), [("4.5", ["a", "b"]), ("1", ["a", "b", "Total"])])
def test_a_spreadsheets_total_is_no_document(tmp_path, last, ids):
    assert read(tmp_path, f"1,a,2.5\n1,b,2\n1,Total,{last}\n").rankings["1"].ids == ids


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n1 Q0 b 3 -5 x\n", "line 5: b is listed for topic 1 on line 1 too"),
        (CLEAN + "2 Q0 d 2 nan x\n", "line 4: the score 'nan' is not a number"),
        ("2 Q0 d 2 n/a x\n" + CLEAN, "line 1: the score 'n/a' is not a number"),
        (CLEAN + "2 Q0 d", "line 4: expected the 6 columns"),
        (CLEAN + "2 Q0 d 2\n0.5 x\n", "line 4: expected the 6 columns"),
        (CLEAN + "2 Q0 d 2 0 x 2 Q0 e 3 0 x\n", "line 4: expected the 6 columns"),
        ("1 0 a 1\n1 0 b 1\n", "line 1: expected the columns"),
        ("1 0 17 1\n1 0 18 1\n", "line 1: expected the columns"),
        ("".join(f"1 Q0 d{n} {n} {-n} x\n" for n in range(600)) + "oops\n", "line 601"),
    ],
)
def test_a_bad_row_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_a_written_run_reads_back(tmp_path, name):
    rankings = {"t 1": Ranking(["my feed", "é"], np.array([0.3, -7.0])), "2": Ranking.from_scores({})}
    write_run(Run("my run", rankings), tmp_path / name)
    assert list(read_run(tmp_path / name).rankings["t%201"]) == [("my%20feed", 0.3), ("é", -7.0)]
    if name == "out":
        assert (
            tmp_path / name
        ).read_text() == "t%201 Q0 my%20feed 1 0.3 my%20run\nt%201 Q0 é 2 -7.0 my%20run\n"


@pytest.mark.parametrize(
    "scores", [[1.00000001, 1.0], [2e-60, 1e-60], [0.0, 0.0], [-5.0, -5.0], [1e300, 1e299]]
)
def test_trec_eval_sees_the_order_written(tmp_path, scores):
    write_run(Run("x", {"1": Ranking(["a", "b"], np.array(scores))}), tmp_path / "run")
    run = pytrec_eval.parse_run((tmp_path / "run").read_text().splitlines())
    assert pytrec_eval.RelevanceEvaluator({"1": {"a": 1}}, {"map"}).evaluate(run)["1"]["map"] == 1


@given(st.lists(st.floats(allow_nan=False), min_size=1), st.integers(1, 4))
def test_nudged_scores_fall_in_float32_and_barely_move(values, repeats):
    scores = np.repeat(sorted(values, reverse=True), repeats)
    nudged = strictly_decreasing(scores)
    assert (np.diff(nudged.astype(np.float32)) < 0).all()
    assert np.allclose(nudged, np.clip(scores, -1e36, 1e36), rtol=1e-4, atol=1e-40)


@given(st.lists(st.sampled_from([*'12a.\t\n ,;"', "1 Q0 a 1 ", "inf", "1e999", " x\n"])).map("".join))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    with suppress(InputError):
        for ranking in read(tmp_path_factory.mktemp("fuzz"), text).rankings.values():
            assert ranking.scores.tolist() == sorted(ranking.scores, reverse=True)


def test_run_files_need_no_pandas():
    code = (
        "import sys; from feedstill.formats.experiments import runs, topics; print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_large_run_reads_as_trec_evals_parser_reads_it(tmp_path):
    chance = np.random.default_rng(0)
    lines = [
        f"t{row // 700} Q0 {'é' * (row % 9)}{row} {row} {chance.normal() * 10.0 ** (row % 7 - 3)} x"
        for row in range(20_000)
    ]
    run = read(tmp_path, "\n".join(lines))
    assert {topic: dict(each) for topic, each in run.rankings.items()} == pytrec_eval.parse_run(lines)
    with pytest.raises(InputError, match="line 20001: 0 is listed for topic t0 on line 1 too"):
        read(tmp_path, "\n".join([*lines, lines[0]]))


@pytest.mark.parametrize(
    "text", ["a 1.5\nb 2.5\n", "7 a 2 1.5\n7 b 1 2.5\n8 c 1 1\n", "id,score\nb,2.5\na,1.5"]
)
def test_one_topics_ranking(tmp_path, text):
    (tmp_path / "scores").write_text(text)
    assert list(read_ranking(tmp_path / "scores", "07")) == [("b", 2.5), ("a", 1.5)]


def test_a_ranking_made_out_of_order_is_written_by_score(tmp_path):
    write_run(Run("x", {"1": Ranking(["a", "c", "b"], [1, 3, 3])}), tmp_path / "run")
    assert (tmp_path / "run").read_text().split()[2::6] == ["c", "b", "a"]
    assert read_run(tmp_path / "run").rankings["1"].scores == pytest.approx([3, 3, 1])
    with pytest.raises(FeedstillError, match="one score for each id"):
        Ranking(["a", "b"], [1.0, np.nan])


HITS = [("1", "a", -1.25), ("1", "b", 2.5), ("2", "c", 0.001)]


@pytest.mark.parametrize(
    "given",
    [
        {1: {"a": -1.25, "b": 2.5}, "2": Ranking(["c"], [0.001])},
        pd.DataFrame(HITS, columns=["qid", "docno", "score"]).assign(
            docid=[5, 6, 7], query="tea", rank=[1, 0, 0]
        ),
        pd.DataFrame(HITS, columns=["query_id", "doc_id", "score"]),
        [ir_measures.ScoredDoc(*hit) for hit in HITS],
    ],
)
def test_objects_give_the_same_run(tmp_path, given):
    run = as_run(given, "mine")
    assert run == read(tmp_path, CLEAN) == as_run(run.to_frame(), "mine")


def test_a_frame_of_ranks_alone():
    run = as_run(pd.DataFrame({"qid": 1, "docno": ["a", "b"], "rank": [1, 0]}))
    assert run.rankings["1"].ids == ["b", "a"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Run("x", {"1": Ranking(["a", "a"], [2, 1])}), "a is listed twice for topic 1"),
        (pd.DataFrame({"qid": 1, "docno": "a", "score": [2, 1]}), "row 2: a is listed for topic 1 on row 1"),
        ({"1": {"a": np.nan}}, "topic 1, row 1: the score is missing"),
    ],
)
def test_bad_objects_are_explained(given, message):
    with pytest.raises(InputError, match=message):
        as_run(given)


def test_a_notebook_shows_a_run_as_a_table_of_text():
    assert "<td>&lt;b&gt;</td>" in as_run({"1": {"<b>": 1}})._repr_html_()
