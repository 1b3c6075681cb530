import json
import shutil
from pathlib import Path

import ir_measures
import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from scipy import stats

from feedstill import FeedstillError
from feedstill.experiments.evaluation import evaluate
from feedstill.experiments.significance import corrected, p_value
from feedstill.formats.experiments.qrels import write_qrels
from feedstill.formats.experiments.runs import write_run
from feedstill.model.run import Ranking, Run

FAULTS = Path(__file__).parents[1] / "data/faults/evaluation"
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
    "name",
    [
        "nope",
        "R",
        "P_5x",
        "gm_map.5",
        "nDCG(gains={1:'a'})",
        "P(1)@5",
        "P@0",
        "P@x",
        "AP(foo=1)",
        "AP(rel=0)",
        "",
        "P@1.5",
        "ERR_IA@5",
    ],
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


def test_a_measure_does_not_depend_on_the_others():
    names = ["nDCG@10", "nDCG(gains={2:3,3:7})@10", "NumRet", "P(judged_only=True)@2"]
    for order in (names, names[::-1]):
        means = evaluate(FAULTS / "gains.qrels", FAULTS / "gains.run", order).means["gains"]
        assert [means[name] for name in names] == pytest.approx([0.6913, 0.5871, 4, 1], abs=5e-5)


def test_rounding_splits_no_ties_in_wilcoxons_test():
    runs = [FAULTS / "ties-a.run", FAULTS / "ties-b.run"]
    contrasts = evaluate(FAULTS / "ties.qrels", runs, "P@4 P@10", test="wilcoxon").contrasts["ties-b"]
    assert contrasts["P@4"].p == contrasts["P@10"].p == 0.0390625


@pytest.mark.parametrize("grade", [-1000, -2, -1, 0])
def test_a_topic_without_relevant_documents_scores_zero_on_any_measure(grade):
    names = "map bpref infAP iprec_at_recall_0.5 set_F Bpref(rel=2000000000) binG gm_bpref ndcg_rel ERR@5"
    evaluation = evaluate({"1": {"a": 1}, "2": {"b": grade}}, run_of(t1="a", t2="b"), names)
    assert evaluation.means["run"]["MAP"] == evaluation.means["run"]["Bpref"] == 0.5
    assert (evaluation.values[0, :, 1] <= 0).all()


def test_counts_take_in_unanswered_topics():
    means = evaluate(QRELS, run_of(t1="abc"), "NumQ NumRel NumRet NumRelRet").means["run"]
    assert list(means.values()) == [2, 3, 3, 2]


def test_err_by_hand_for_any_topic_id():
    evaluation = evaluate({"tea": {"a": 2, "c": 4, "d": 9}}, {"tea": {"a": 3, "b": 2, "c": 1}}, "ERR@20")
    assert evaluation.means["run"]["ERR@20"] == pytest.approx(3 / 16 + 13 / 16 * 15 / 16 / 3)


@pytest.mark.skipif(not shutil.which("perl"), reason="gdeval is a Perl program")
@pytest.mark.parametrize("measure", [ir_measures.ERR @ 10, ir_measures.nDCG(dcg="exp-log2") @ 10])
def test_the_web_tracks_measures_equal_gdevals(measure):
    qrels, (run, *_) = random_experiment()
    theirs = ir_measures.calc_aggregate([measure], qrels, {t: dict(r) for t, r in run.rankings.items()})
    assert evaluate(qrels, run, measure).values.mean() == pytest.approx(theirs[measure], abs=1e-5)


def test_other_tools_objects_are_measured_alike():
    run = run_of(t1="abc", t2="ab")
    frame = run.to_frame().rename(columns={"query_id": "qid", "doc_id": "docno"})
    scored = [ir_measures.ScoredDoc(topic, *hit) for topic, each in run.rankings.items() for hit in each]
    nested = {topic: dict(each) for topic, each in run.rankings.items()}
    judged = pd.DataFrame(
        [(t, *each) for t in QRELS for each in QRELS[t].items()], columns=["qid", "docno", "label"]
    )
    expected = {"MAP": pytest.approx(2 / 3), "P(rel=2)@3": pytest.approx(1 / 6)}
    measures = [ir_measures.AP, ir_measures.P(rel=2) @ 3]
    for one in (frame, scored, iter(scored), nested):
        assert evaluate(judged, one, measures).means == {"run": expected}
    named = {"a": frame, "b": scored, "c": nested, "d": run}
    assert evaluate(judged, named, measures).means == dict.fromkeys(named, expected)
    assert list(evaluate(judged, list(named.values()), measures).means.values()) == [expected] * 4


def test_a_ranking_is_measured_by_its_scores():
    assert evaluate(QRELS, Run("r", {"2": Ranking(["a", "b"], [1.0, 2.0])}), "RR").values.max() == 1


def test_a_hit_that_is_the_topic_itself_can_be_dropped(cli, tmp_path):
    write_qrels({"q": {"a": 1}}, tmp_path / "qrels")
    write_run({"q": {"q": 2, "a": 1}}, tmp_path / "run")
    command = ("eval", tmp_path / "qrels", tmp_path / "run", "-m", "RR")
    assert "0.5000" in cli(*command).out
    assert "1.0000" in cli(*command, "--ignore-identical-ids").out


@pytest.mark.parametrize("setting", [{"test": "sign"}, {"correction": "fdr"}, {"hits": -3}, {"level": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(FeedstillError, match=f"^{next(iter(setting))}: "):
        evaluate(QRELS, run_of(t1="a"), **setting)


def test_a_notebook_shows_a_table_of_text():
    shown = evaluate(QRELS, [run_of("<i>", t1="ac"), run_of(t1="x")])._repr_html_()
    assert "<td>&lt;i&gt;</td><td><b>0.5000</b></td>" in shown
