import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from feedstill import InputError
from feedstill.formats.experiments.runs import read_run, strictly_decreasing, write_run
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
