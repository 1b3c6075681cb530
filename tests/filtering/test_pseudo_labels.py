import json
from contextlib import nullcontext
from math import log2

import pytest

from feedstill import FeedstillError, InputError, Ranking
from feedstill.filtering import (
    agreement,
    plot_sweep,
    pseudo_label,
    rank_documents,
    sweep_threshold,
)
from feedstill.formats.experiments.runs import read_ranking

STORIES = {
    "1": "<p>The convict repeated 12 offences.</p><p>Offenders, offenders!</p>",
    "2": "<p>Convicts of the café</p>",
    "3": "<p>A convict-run farm sold 300 sheep</p>",
    "4": "<p>Rain fell</p>",
    "5": "<p>Repeat rain</p>",
}
RANKING = Ranking.from_scores({"a": 4, "b": 3, "c": 3, "d": 1, "e": -1})


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newsitems")
    for id, text in STORIES.items():
        item = f'<newsitem itemid="{id}" id="root"><title>Offenders</title><text>{text}</text></newsitem>'
        (folder / f"{id}.xml").write_text(f'<?xml version="1.0" encoding="iso-8859-1" ?>\n{item}', "latin-1")
    return folder


def test_the_workshop_scores_labels_and_measures(cli, docs, tmp_path):
    def bm25(holders, count, length):
        # Without digits and before stopping, the lengths are 6, 4, 6, 2 and 2.
        return (
            log2((5 - holders + 0.5) / (holders + 0.5))
            * 2.2
            * count
            / (1.2 * (0.25 + 0.75 * length / 4) + count)
        )

    expected = {"1": bm25(3, 1, 6) + bm25(2, 1, 6) + bm25(1, 2, 6), "5": bm25(2, 1, 2), "4": 0}
    expected |= {"3": bm25(3, 1, 6), "2": bm25(3, 1, 4)}
    (tmp_path / "true.txt").write_text("R102 1 1\nR102 2 1\nR102 3 1\nR102 5 0\n")
    result = cli(
        *("pseudo-label", "--docs", docs, "--query", "Convicts, repeat offenders", "--topic", "R102"),
        *("--system", "bm25-robertson", "--threshold", 0, "--qrels", tmp_path / "true.txt", "--json"),
        *("--output", tmp_path / "labels.txt", "--scores", tmp_path / "scores.txt"),
    )
    ids, scores = zip(*map(str.split, (tmp_path / "scores.txt").read_text().splitlines()), strict=True)
    assert list(ids) == list(expected)
    assert list(map(float, scores)) == pytest.approx(list(expected.values()), abs=1e-12)
    assert (tmp_path / "labels.txt").read_text() == "R102 1 1\nR102 5 1\nR102 4 0\nR102 3 0\nR102 2 0\n"
    counts = {"relevant": 3, "retrieved": 2, "relevant_retrieved": 1}
    assert json.loads(result.out) == pytest.approx(
        counts | {"recall": 1 / 3, "precision": 1 / 2, "f1": 2 / 5}
    )


@pytest.mark.parametrize("system", ["bm25", "qld", "default"])
def test_every_document_is_ranked_and_a_common_word_counts_for_it(docs, system):
    ranking = rank_documents(docs, "convict", system)
    assert (set(ranking.ids[:3]), len(ranking)) == ({"1", "2", "3"}, 5)
    assert list(ranking.scores) == sorted(ranking.scores, reverse=True)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"threshold": 3}, "a1 b0 c0 d0 e0"),
        ({"threshold": 3, "lower": 1}, "a1 d0 e0"),
        ({"top": 2, "bottom": 1}, "a1 b1 e0"),
        ({"top": 4, "bottom": 3}, "a1 b1 c1 d1 e0"),
        ({"top": 9}, "a1 b1 c1 d1 e1"),
    ],
)
def test_rules(rule, expected):
    assert " ".join(f"{id}{label}" for id, label in pseudo_label(RANKING, **rule).items()) == expected


def test_a_band_must_lie_below_the_threshold():
    with pytest.raises(FeedstillError, match="swap"):
        pseudo_label(RANKING, threshold=1, lower=2)


def test_each_threshold_of_a_sweep_gives_what_it_says():
    truth = {"a": 1, "c": 1, "d": 0}
    sweep = sweep_threshold(RANKING, truth)
    assert [each.retrieved for _, each in sweep] == [1, 3, 4, 5]
    assert all(agreement(pseudo_label(RANKING, threshold=bar), truth) == each for bar, each in sweep)


def test_the_plot_shows_what_each_threshold_gives(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda figure, *_, **__: drawn.append(figure))
    monkeypatch.setattr("feedstill.filtering.plots.replacing", nullcontext)
    plot_sweep(RANKING, {"a": 1, "c": 1}, tmp_path / "sweep.png")
    precision = drawn[0].axes[0].patches[1].get_data()
    assert precision.edges.tolist() == [-1.5, -1, 1, 3, 4]
    assert precision.values == pytest.approx([2 / 5, 2 / 4, 2 / 3, 1])


@pytest.mark.parametrize(
    "text",
    [
        "b 1\na 2.5\n",
        "7 a 1 2.5\n7 b 2 1\n",
        "\ufeffDocID;Score\r\na;2,5\r\n\r\nb;1\r\n",
        "7 Q0 a 1 2.5 run\n7 Q0 b 2 1 run\n8 Q0 c 1 9 run\n",
    ],
)
def test_score_and_run_files(tmp_path, text):
    (tmp_path / "ranking").write_text(text)
    assert list(read_ranking(tmp_path / "ranking", "007")) == [("a", 2.5), ("b", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a 1\na 2", "line 2: a is listed"), ("8 Q0 a 1 2 r", "no topic 7"), ("", "no scores")],
)
def test_faulty_rankings(tmp_path, text, message):
    (tmp_path / "ranking").write_text(text)
    with pytest.raises(InputError, match=message):
        read_ranking(tmp_path / "ranking", "7")


def test_a_sweep_from_a_score_file(cli, tmp_path):
    (tmp_path / "scores").write_text("a 4\nb 3\nc 1\n")
    (tmp_path / "true").write_text("t a 1\nt b 1\nt lost 1\n")
    options = ("pseudo-label", "--ranking", tmp_path / "scores", "--qrels", tmp_path / "true")
    result = cli(*options, "--topic", "t", "--sweep", "--plot", tmp_path / "sweep.png")
    assert ["2.0", "2", "2", "0.6667", "1.0000", "0.8000", "best"] in map(str.split, result.out.splitlines())
    assert "1 of the 3 relevant documents" in result.err
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")
    assert "no judgments for topic u" in cli(*options, "--topic", "u", "--top", 1).err


def test_a_top_that_ties_decide_is_reported(cli, tmp_path):
    def top(scores):
        (tmp_path / "scores").write_text(scores)
        files = ("--ranking", tmp_path / "scores", "--output", tmp_path / "labels")
        return cli("pseudo-label", *files, "--topic", "t", "--top", 2)

    assert "there is no top" in top("a 0\nb 0\nc 0\n").err
    assert not (tmp_path / "labels").exists()
    assert "1 of the top 2 score no higher" in top("a 3\nb 0\nc 0\n").err
