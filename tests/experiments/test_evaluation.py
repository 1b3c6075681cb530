import json

import numpy as np
import pytest
import pytrec_eval
from scipy import stats

from feedstill import FeedstillError
from feedstill.experiments.evaluation import evaluate
from feedstill.experiments.significance import corrected, p_value
from feedstill.formats.experiments.qrels import write_qrels
from feedstill.formats.experiments.runs import write_run
from feedstill.model.run import Ranking, Run

QRELS = {"1": {"a": 1, "c": 2, "x": 0}, "2": {"b": 1}}


def run_of(name="run", **orders):
    return Run(
        name, {id[1:]: Ranking(list(ids), -np.arange(len(ids), dtype=float)) for id, ids in orders.items()}
    )


def random_experiment(topics=12):
    random = np.random.default_rng(1)
    ids = [f"d{number}" for number in range(40)]
    qrels = {str(t): {id: int(random.integers(-1, 3)) for id in ids[t : t + 15]} for t in range(topics)}
    runs = [
        Run(name, {t: Ranking.from_scores(dict(zip(ids, random.random(40), strict=True))) for t in qrels})
        for name in "ABC"
    ]
    return qrels, runs


def test_the_default_measures_by_hand():
    means = evaluate(QRELS, run_of(t1="abc", t2="ab")).means["run"]
    assert means == pytest.approx({"MAP": ((1 + 2 / 3) / 2 + 1 / 2) / 2, "R-prec": 1 / 4, "P@10": 0.15})


def test_measures_equal_trec_evals():
    qrels, (run, *_) = random_experiment()
    names = ["map", "Rprec", "P_10", "ndcg_cut_10", "recip_rank", "bpref", "recall_5"]
    theirs = pytrec_eval.RelevanceEvaluator(qrels, names).evaluate(
        {t: dict(r) for t, r in run.rankings.items()}
    )
    ours = evaluate(qrels, run, names).per_topic_frame().loc["A"]
    assert ours.to_numpy() == pytest.approx(
        np.array([[theirs[t][name] for name in names] for t in ours.index])
    )


def test_measures_may_be_spelt_in_any_usual_way():
    evaluation = evaluate(
        QRELS, run_of(t1="abc"), ["ap,MAP r-prec", "NDCG@5", "P(rel=2,judged_only=False)@3"]
    )
    assert evaluation.measures == ("MAP", "R-prec", "nDCG@5", "P(rel=2)@3")


@pytest.mark.parametrize(
    "name", ["nope", "P", "P@0", "P@x", "AP(foo=1)", "AP(rel=0)", "", "P@1.5", "ERR_IA@5"]
)
def test_a_bad_measure_is_explained(name):
    with pytest.raises(FeedstillError, match="measure"):
        evaluate(QRELS, run_of(t1="a"), name)


def test_a_judged_topic_without_hits_counts_as_zero_and_is_reported():
    evaluation = evaluate(QRELS, run_of(t2="b", t9="a"))
    assert evaluation.to_frame().loc["run", "MAP"] == 0.5
    assert evaluation.unanswered == {"run": 1}
    assert "no hits for 1 of 2" in evaluation.notices[0]
    assert "no judgments for 1" in evaluation.notices[1]


def test_ids_that_differ_are_matched_or_reported():
    assert evaluate(QRELS, run_of(t001="ac", t02="b")).means["run"]["MAP"] == 1
    assert "none of its documents" in evaluate(QRELS, run_of(t1="A", t2="B")).notices[0]
    with pytest.raises(FeedstillError, match="has the topics 7, but the qrels judge 1, 2"):
        evaluate(QRELS, run_of(t7="a"))


def test_ids_with_spaces_match_in_memory_and_through_files(tmp_path):
    qrels, run = {"t 1": {"my feed": 1}}, Run("r", {"t 1": Ranking.from_scores({"my feed": 1.0})})
    write_qrels(qrels, tmp_path / "q")
    write_run(run, tmp_path / "r")
    for judged in (qrels, tmp_path / "q"):
        assert evaluate(judged, [run, tmp_path / "r"]).to_frame()["MAP"].tolist() == [1, 1]


@pytest.mark.parametrize("scores", [("1.00000001", "1.0"), ("2e-60", "1e-60"), ("3", "3")])
def test_the_order_written_is_the_order_evaluated(tmp_path, scores):
    (tmp_path / "r").write_text("1 Q0 a 1 {} x\n1 Q0 b 2 {} x\n".format(*scores))
    evaluation = evaluate({"1": {"a": 1}}, tmp_path / "r")
    assert evaluation.means["r"]["MAP"] == 1
    assert "--trec-eval-ties" in evaluation.notices[0]
    assert evaluate({"1": {"a": 1}}, tmp_path / "r", trec_eval_ties=True).means["r"]["MAP"] == 0.5


def test_significance_equals_scipys():
    qrels, runs = random_experiment()
    first, second, _ = evaluate(qrels, runs).values[:, 0]
    flips = 1 - 2 * (np.arange(2**12)[:, None] >> np.arange(12) & 1)
    expected = {
        "t": stats.ttest_rel(second, first).pvalue,
        "wilcoxon": stats.wilcoxon(second, first).pvalue,
        "permutation": np.mean(abs(flips @ (second - first)) >= abs(sum(second - first)) - 1e-12),
    }
    for test, p in expected.items():
        contrast = evaluate(qrels, runs, "MAP", test=test, correction="bonferroni").contrasts["B"]["MAP"]
        assert (contrast.p_uncorrected, contrast.p) == pytest.approx((p, min(1, 2 * p)))
        assert (contrast.wins, contrast.ties, contrast.losses) == (
            sum(second > first),
            0,
            sum(second < first),
        )


def test_holms_correction_by_hand():
    assert corrected(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("test", ["t", "wilcoxon", "permutation"])
def test_equal_runs_and_single_topics_are_not_significant(test):
    assert p_value(np.zeros(5), test) == p_value(np.array([0.5]), test) == 1


def test_the_command(cli, tmp_path):
    write_qrels(QRELS, tmp_path / "qrels")
    paths = [tmp_path / "old/run.txt", tmp_path / "new/run.txt"]
    write_run(run_of(t1="abc", t2="ab"), paths[0])
    write_run(run_of(t1="ac", t2="b"), paths[1])
    assert cli("eval", tmp_path / "qrels", paths[0]).out.split()[4:8] == ["run", "0.6667", "0.2500", "0.1500"]
    assert "2/0/0" in cli("eval", tmp_path / "qrels", *paths, "--per-topic").out
    old, new = json.loads(cli("eval", "-q", "-m", "RR", tmp_path / "qrels", *paths, "--json").out)["runs"]
    assert (old["name"], old["per_topic"]) == (str(paths[0]), {"1": {"RR": 1}, "2": {"RR": 0.5}})
    assert new["against_first"]["RR"] == pytest.approx(
        {"p": 0.5, "p_uncorrected": 0.5, "wins": 1, "ties": 1, "losses": 0}
    )
    assert cli("eval", paths[0], tmp_path / "qrels").status == 1
