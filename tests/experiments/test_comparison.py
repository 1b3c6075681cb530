import base64
import csv
import json
import os
import re
import shutil

import pytest

import feedstill
from feedstill import sample
from feedstill.experiments import Experiment, anserini, compare, evaluate
from feedstill.experiments.report import precision_at_recall
from feedstill.formats.experiments.runs import write_run
from feedstill.model.analyzer import ANSERINI
from feedstill.model.feed import Entry, Fetch
from feedstill.model.run import Ranking, Run, Topic


def test_presets_files_and_anserini_share_one_table(cli, bench, searcher, topics, tmp_path):
    write_run(searcher.run(topics, "qld"), tmp_path / "<b>$old$.run")
    (tmp_path / "mine.toml").write_text(feedstill.system_to_toml(feedstill.load_system("qld")))
    systems = "qld", "anserini:qld", tmp_path / "<b>$old$.run", tmp_path / "mine.toml", "cmu-feed"
    done = cli("compare", *systems, *bench, "--format", "csv", "--output", tmp_path / "out")
    assert "analyzer" not in done.err
    rows = {row["system"]: row for row in csv.DictReader(done.out.splitlines())}
    assert list(rows) == ["qld", "anserini:qld", "<b>$old$", "mine", "cmu-feed"]
    assert [rows[name]["MAP ties"] for name in list(rows)[1:4]] == [str(len(topics))] * 3
    assert [bool(row["ms/topic"]) for row in rows.values()] == [True, True, False, True, True]
    saved = evaluate(sample.QRELS, tmp_path / "out/runs/cmu-feed.run")
    assert saved.means["cmu-feed"]["MAP"] == float(rows["cmu-feed"]["MAP"])

    page = (tmp_path / "out/report.html").read_text()
    plots = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert len(plots) == page.count("src=") == len(systems)
    assert "<b>$old" not in page
    assert b"&lt;b&gt;$old$" in base64.b64decode(plots[0])


def test_a_saved_experiment_gives_the_same_table_after_a_move(cli, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path / "mine")
    shutil.copytree(sample.FEEDS.parent, "data")
    settings = 'systems = ["bm25", "cmu-feed"]\r\ninputs = \'data\\feeds\'\r\ntopics = "data/topics.txt"\r\n'
    (tmp_path / "mine/e.toml").write_text(
        settings + 'qrels = "data/qrels.txt"\r\nhits = 3', encoding="utf-16"
    )
    first = cli(
        "compare", "e.toml", "--measures", "NumRet", "RR", "--no-times", "--threads", 1, "--output", "out"
    )
    assert first.out.split()[:3] == ["system", "NumRet", "RR"]
    monkeypatch.chdir(tmp_path)
    shutil.move("mine", "theirs")
    assert cli("compare", "theirs/out/rerun.toml", "--no-times").out == first.out
    feedstill.add_fetches([Fetch("new", (Entry(title="more"),))], "theirs/indexes/default")
    assert "another corpus" in cli("compare", "theirs/out/rerun.toml").err


def test_run_files_need_no_index(cli, tmp_path):
    (tmp_path / "qrels").write_text("1 0 a 1\n")
    (tmp_path / "one").write_text("1 Q0 b 1 2 x\n1 Q0 a 2 1 x\n")
    done = cli(
        "compare", tmp_path / "one", "--qrels", tmp_path / "qrels", "--json", "--html", tmp_path / "r.html"
    )
    assert json.loads(done.out)["runs"][0]["measures"]["MAP"] == 0.5
    assert "0.5000" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bm26"], "no file and no preset"),
        (["anserini:bm26"], "choose one of anserini:bm25"),
        (["bm25", "--alpha", "5"], "--alpha"),
        (["bm25", "cmu-feed-wiki"], "--wiki"),
    ],
)
def test_a_mistake_is_explained(cli, bench, arguments, message):
    done = cli("compare", *arguments, *bench)
    assert done.status == 1
    assert message in done.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('systems = ["bm25"]\nqrels = "q"\nhitz = 3', "unknown field `hitz`"),
        ('systems = ["bm25"]\nqrels = "q"\nformat = 2', "newer feedstill"),
        ("systems = [bm25]", "not valid TOML"),
    ],
)
def test_a_bad_experiment_file_is_explained(tmp_path, text, message):
    (tmp_path / "e.toml").write_text(text)
    with pytest.raises(feedstill.InputError, match=message):
        compare(tmp_path / "e.toml")


def test_the_precision_recall_curve_by_hand():
    run = Run("r", {"1": Ranking.from_scores({"a": 4, "x": 3, "y": 2, "b": 1})})
    assert precision_at_recall({"1": {"a": 1, "b": 1}}, [run]).tolist() == [[1] * 6 + [0.5] * 5]


def test_anserini_copes_with_odd_ids_and_queries_and_a_read_only_index(tmp_path, monkeypatch):
    fetches = [Fetch("my feed", (Entry(title="Pokémon cards"),)), Fetch("b", (Entry(title="chess"),))]
    feedstill.add_fetches(fetches, tmp_path)
    index = feedstill.Index(tmp_path)
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    topics = [Topic("R 1", "Pokémon\tcards"), Topic("2", "the of"), Topic("3")]
    with anserini.anserini_index(index) as lucene:
        run, _ = anserini.search(lucene, index.manifest.analyzer, topics, "qld-sdm")
    assert {id: each.ids for id, each in run.rankings.items()} == {"R 1": ["my feed"], "2": [], "3": []}
    assert not (tmp_path / "anserini").exists()


def test_a_comparison_with_anserini_on_another_analyzer_says_so(cli, tmp_path):
    feedstill.add_fetches([Fetch("a", (Entry(title="chess"),))], tmp_path / "index")
    (tmp_path / "topics").write_text("1\tchess\n")
    (tmp_path / "qrels").write_text("1 0 a 1\n")
    (mine := tmp_path / "index/anserini/notes").mkdir(parents=True)
    done = cli(
        "compare",
        "bm25",
        "anserini:bm25",
        *(f"--{name}={tmp_path / name}" for name in ("index", "topics", "qrels")),
    )
    assert "The others use the default analyzer" in done.out
    assert "--analyzer anserini" in done.err
    assert mine.is_dir()


def test_our_baselines_equal_anserinis_on_podcasts(data, tmp_path):
    index = tmp_path / "index"
    feedstill.build_index([data / "podcasts/feeds"], index, analyzer=ANSERINI)
    systems = (*anserini.BASELINES, *(anserini.PREFIX + name for name in anserini.BASELINES))
    files = (str(data / "podcasts" / name) for name in ("qrels.txt", "topics.txt"))
    means = compare(Experiment(systems, *files, str(index))).evaluation.means
    for name in anserini.BASELINES:
        assert means[name]["MAP"] == pytest.approx(means[anserini.PREFIX + name]["MAP"], abs=0.002)
