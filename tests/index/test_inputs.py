"""Frames, groups of documents and other indexes as inputs, and updates of what format 1 stored."""

import json
import subprocess

import pandas as pd
import pytest
from msgspec.structs import replace

from feedstill import Entry, FeedstillError, Fetch, Index, Searcher, add_fetches, build_index, live
from feedstill.java.jvm import anserini_jar, java_program

PASSAGES = [
    {"id": "p1", "feed": "birds", "title": "Héron 🦩", "contents": "grey heron"},
    {"id": "p2", "feed": "birds", "title": "", "contents": "night heron"},
    {"id": "p3", "feed": None, "title": "", "contents": "tomato"},
]


def held(index):
    return sorted((entry.feed_id, entry.guid, entry.contents) for entry in Index(index).entries())


def write_lines(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_frame_gives_the_index_that_its_jsonl_does(tmp_path):
    report = build_index(pd.DataFrame(PASSAGES), tmp_path / "frame")
    build_index(write_lines(tmp_path / "d.jsonl", PASSAGES), tmp_path / "file")
    assert (report.feeds, report.entries) == (2, 3)
    assert list(Index(tmp_path / "frame").entries()) == list(Index(tmp_path / "file").entries())
    assert list(Searcher(tmp_path / "frame").rank("heron", "bm25").ids) == ["birds"]


def test_a_document_follows_its_feed_field(tmp_path):
    build_index(PASSAGES, tmp_path)
    moves = [PASSAGES[0] | {"feed": None, "title": ""}, PASSAGES[2] | {"feed": "plants"}]
    assert build_index(moves, tmp_path).feeds == 3
    assert held(tmp_path) == [
        ("birds", "p2", "night heron"),
        ("p1", "p1", "grey heron"),
        ("plants", "p3", "tomato"),
    ]


def test_nothing_or_invalid_text_is_refused(tmp_path):
    with pytest.raises(FeedstillError, match="no feed or document"):
        build_index(iter([]), tmp_path)
    with pytest.raises(FeedstillError, match="'a': holds half of a surrogate pair"):
        build_index([{"id": "a", "text": "\ud800"}], tmp_path)


def test_a_file_is_read_again_with_other_columns(cli, tmp_path):
    (tmp_path / "d.csv").write_text("pmid,aims,results\n1,tea,good\n")
    command = ("index", tmp_path / "d.csv", "--index", tmp_path / "index")
    assert "the columns are: pmid, aims, results" in cli(*command).err
    cli(*command, "--column", "id=pmid", "--column", "text=aims")
    cli(*command, "--column", "id=pmid", "--column", "text=aims", "--column", "text=results")
    assert held(tmp_path / "index") == [("1", "1", "tea\ngood")]


def test_the_record_of_an_index_is_an_input(tmp_path):
    entry = Entry("1", "https://a.example/1", "T", "x", 5, image_text="i", categories=("c",), authors=("a",))
    add_fetches(
        [Fetch("empty", (), "Empty"), Fetch("feed", (entry,), "F", authors=("b",))], tmp_path / "first"
    )
    build_index(PASSAGES, tmp_path / "first")
    build_index(Index(tmp_path / "first").folder / "feeds.jsonl.zst", tmp_path / "second")
    first, second = Index(tmp_path / "first"), Index(tmp_path / "second")
    assert first.manifest.fingerprint == second.manifest.fingerprint
    assert [replace(entry, revision=1) for entry in first.entries()] == list(second.entries())


@pytest.mark.parametrize("stored", ["-storeRaw", "-storeContents", "-storePositions"])
def test_an_index_of_anserini(tmp_path, stored):
    write_lines(tmp_path / "in/d.jsonl", [row | {"feed": row["feed"] or ""} for row in PASSAGES])
    indexer = [java_program(), "-cp", anserini_jar(), "io.anserini.index.IndexCollection", stored]
    options = ["-collection", "JsonCollection", "-input", tmp_path / "in", "-index", tmp_path / "lucene"]
    subprocess.run([*indexer, *options, "-threads", "1"], check=True, capture_output=True)
    if stored == "-storePositions":
        with pytest.raises(FeedstillError, match="without stored ids and text"):
            build_index(tmp_path / "lucene", tmp_path / "index")
        return
    build_index(tmp_path / "lucene", tmp_path / "index")
    first = ("birds", "p1", "Héron 🦩\ngrey heron") if stored == "-storeRaw" else ("p1", "p1", "grey heron")
    assert (held(tmp_path / "index")[0], len(held(tmp_path / "index"))) == (first, 3)


def test_an_id_repeated_in_one_input_is_reported(tmp_path, cli):
    rows = [
        ("a", "", "heron"),
        ("a", "", "egret"),
        ("b", "f", "x"),
        ("b", "f", "y"),
        *[("c", "", "same")] * 2,
    ]
    frame = pd.DataFrame(rows, columns=["docno", "feed", "text"])
    assert build_index(frame, tmp_path / "frame").repeated_ids == ("a", "b")
    assert build_index(frame[:1], tmp_path / "frame").repeated_ids == ()
    frame.to_csv(tmp_path / "rows.csv", index=False)
    assert "last text is kept: a, b." in cli("index", tmp_path / "rows.csv", "--index", tmp_path / "csv").err


def test_a_document_is_found_under_its_own_id(tmp_path):
    build_index([*PASSAGES[:2], {"id": "alone", "contents": "heron"}], tmp_path)
    searcher = Searcher(tmp_path)
    results = searcher.entries("heron")
    assert sorted(results.to_frame().id) == ["alone", "p1", "p2"]
    assert "<td>p1</td>" in results._repr_html_()
    assert searcher.search("night").hits[0].entries[0].id == "p2"
    assert [each.text for each in live.find_examples(["p2"], tmp_path, pytest.fail)] == ["night heron"]
