import gzip

import numpy as np
from scripts import reproduce_blogs06, reproduce_cacm, reproduce_tables

from feedstill import Searcher, build_wiki, sample
from feedstill.experiments import Evaluation, evaluate
from feedstill.experiments.anserini import BASELINES, PREFIX


def test_cacm_gives_anserinis_published_figures(data, tmp_path, capsys):
    index = tmp_path / "index"
    assert reproduce_cacm.main([str(data / "cacm"), "--index", str(index)]) == 0, capsys.readouterr().out


def test_a_baseline_that_strays_from_anserinis_is_reported():
    runs = (*BASELINES, *(PREFIX + name for name in BASELINES))
    values = np.zeros((len(runs), 1, 2))
    values[1, 0, 1] = 0.01
    evaluation = Evaluation(runs, ("MAP",), ("7", "8"), values, np.ones((len(runs), 2), bool))
    assert list(reproduce_tables.mismatches(evaluation)) == [
        "qld is +0.0050 MAP from Anserini's, and differs most on topic 8"
    ]


def test_one_table_has_a_column_for_each_collection_and_measure():
    first = Evaluation(
        ("bm25",), ("MAP", "P@10"), ("1", "2"), np.array([[[0.5, 0.25], [0.1, 0.3]]]), np.ones((1, 2), bool)
    )
    second = Evaluation(
        ("hybrid",), ("MAP", "P@10"), ("1",), np.array([[[1.0], [0.4]]]), np.ones((1, 1), bool)
    )
    table = reproduce_tables.joint_table({"a": first, "b": second})
    assert table.header == ["system", "a MAP", "a P@10", "b MAP", "b P@10"]
    assert table.plain_rows() == [
        ["bm25", "0.3750", "0.2000", "", ""],
        ["hybrid", "", "", "1.0000", "0.4000"],
    ]


def test_the_blogs06_tables_on_a_small_bundle(tmp_path, topics, capsys):
    records = (
        f"<DOC>\n<FEEDNO>BLOG06-feed-{number:06}</FEEDNO>\n<DOCHDR>\nhttp://blog.example/{number}\n</DOCHDR>\n"
        f"<rss><channel><title>Blog</title><item><title>{topic.title}</title><description>{topic.description}"
        "</description></item></channel></rss>\n</DOC>\n"
        for number, topic in enumerate(topics)
    )
    (tmp_path / "blogs/20051206").mkdir(parents=True)
    (tmp_path / "blogs/20051206/feeds-000.gz").write_bytes(gzip.compress("".join(records).encode()))
    qrels = "".join(f"{topic.id} 0 BLOG06-feed-{n // 2:06} 1\n" for n, topic in enumerate(topics))
    (tmp_path / "qrels").write_text(qrels)
    build_wiki([sample.WIKI], tmp_path / "wiki", threads=1)

    paths = {"topics": sample.TOPICS} | {name: tmp_path / name for name in ("qrels", "wiki", "index")}
    reproduce_blogs06.main([str(tmp_path / "blogs"), *(f"--{name}={path}" for name, path in paths.items())])
    out = capsys.readouterr().out
    run = Searcher(paths["index"], paths["wiki"]).run(topics, "cmu-feed-wiki")
    ours = f"{evaluate(paths['qrels'], run).values[0, 0].mean():.4f}"
    assert f"| cmu-feed-wiki (CMUfeedW) | {ours} | 0.3695 |" in out
    assert f"| 0.3695 | {ours} | 0.3536 |" in out
    assert out.count("| without ") == 4
