import json
import os
import resource
import shutil
import subprocess
import sys
from compression import zstd

import numpy as np
import pytest
from tests.feeds import feed, random_feeds, rss

from feedstill import (
    AnalyzerSettings,
    BusyError,
    DamagedIndexError,
    FeedstillError,
    Index,
    Searcher,
    add_fetches,
    build_index,
    build_wiki,
    index_info,
    rebuild_index,
    sample,
)
from feedstill.index import storage
from feedstill.index.building import assembly, parts, writer
from feedstill.java.jvm import java_class


@pytest.fixture
def index(tmp_path):
    add_fetches(random_feeds(20), tmp_path / "index")
    return tmp_path / "index"


def ranking(index):
    return Searcher(index).rank("solar heron", "cmu-entry")


def test_parts_order_and_workers_do_not_change_the_ranking(tmp_path, monkeypatch):
    files = sorted(sample.FEEDS.iterdir())
    build_index(files, tmp_path / "one", threads=1)
    monkeypatch.setattr(writer, "PART_BYTES", 20_000)
    monkeypatch.setattr(writer, "SHARE_WORK_FROM_BYTES", 0)
    build_index(files[::-1], tmp_path / "many", threads=2)
    one, many = Searcher(tmp_path / "one"), Searcher(tmp_path / "many")
    for name in ("tokens.npy", "positions.npy", "postings.npy", "extent_draws.npy"):
        assert (one.index.folder / name).read_bytes() == (many.index.folder / name).read_bytes()
    assert one.index.manifest.fingerprint == many.index.manifest.fingerprint
    for system in ("cmu-feed", "cmu-entry", "bm25-rm3", "default"):
        assert one.rank("baking bread", system) == many.rank("baking bread", system)


def test_pyserinis_own_searcher_reads_both_indexes(tmp_path):
    add_fetches([feed("a", "grey herons", "rye"), feed("empty"), feed("b 😀", "bread")], tmp_path)
    facts = index_info(tmp_path)
    searcher = java_class("io.anserini.search.SimpleSearcher")
    assert [hit.docid for hit in searcher(facts["lucene_feeds"]).search("Heron breads", 5)] == ["b 😀", "a"]
    (hit,) = searcher(facts["lucene_entries"]).search("heron", 5)
    rows = [json.loads(line) for line in zstd.open(facts["entries_jsonl"][0])]
    assert [row["contents"] for row in rows if row["id"] == hit.docid] == ["grey herons"]
    assert sum(row["draws"] for row in rows if row["feed_id"] == "a") == 100


def test_a_huge_term_is_indexed(searcher_of):
    assert searcher_of(feed("a", "x" * 40_000 + " heron"), feed("b")).rank("heron").ids == ["a"]


def test_a_second_run_reads_only_what_changed(tmp_path):
    (folder := tmp_path / "feeds").mkdir()
    (folder / "a.xml").write_text(rss("a", "<guid>1</guid><title>heron</title>"))
    (folder / "bad.xml").write_bytes(b"\x00\x01\x02")
    first = build_index(folder, tmp_path / "index")
    (folder / "b.xml").write_text(rss("b", "<guid>1</guid><title>rye</title>"))
    second = build_index(folder, tmp_path / "index")
    assert (first.feeds, len(first.skipped), second.feeds, second.unchanged_files) == (1, 1, 2, 1)
    (folder / "a.xml").rename(folder / "renamed.xml")
    assert build_index(folder, tmp_path / "index").new_entries == 0


def test_nothing_readable_is_an_error_and_makes_no_index(tmp_path):
    (tmp_path / "bad.xml").write_bytes(b"\x00\x01\x02")
    with pytest.raises(FeedstillError, match=r"bad.xml"):
        build_index(tmp_path / "bad.xml", tmp_path / "index")
    assert not storage.has_index(tmp_path / "index")


def test_a_bad_json_line_leaves_the_index_untouched(index, tmp_path):
    before = Index(index)
    (tmp_path / "docs.jsonl").write_text('{"id": "b", "contents": "x"}\n{"id": "a"}\n')
    with pytest.raises(FeedstillError, match=r"docs.jsonl, line 2.*contents"):
        build_index(tmp_path / "docs.jsonl", index)
    assert before.is_current()


def test_a_second_writer_is_refused(index):
    with storage.writing(index), pytest.raises(BusyError):
        add_fetches([feed("a")], index)


def test_settings_come_from_the_index_and_change_by_rebuilding(index):
    unstemmed = AnalyzerSettings(stemmer="none")
    with pytest.raises(FeedstillError, match="--rebuild"):
        build_index(sample.FEEDS, index, analyzer=unstemmed)
    assert Searcher(index).rank("herons")
    rebuild_index(index, analyzer=unstemmed, sample_size=7)
    add_fetches([feed("new", "herons")], index)
    assert Searcher(index).rank("herons", "bm25").ids == ["new"]
    assert Index(index).catalog.extent_draws.max() == 7


def test_a_newer_format_is_named(index):
    manifest = json.loads((index / "manifest.json").read_text())
    (index / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99, "files": 1}))
    for attempt in (Index, rebuild_index):
        with pytest.raises(FeedstillError, match=r"format 99.*upgrade"):
            attempt(index)


@pytest.mark.parametrize("pattern", ["build-*/tokens.npy", "build-*/lucene-feeds/*.cfs", "manifest.json"])
@pytest.mark.parametrize("damage", ["flip", "cut", "delete"])
def test_damage_is_found_and_a_rebuild_repairs_it(index, pattern, damage):
    before, path = ranking(index), next(index.glob(pattern))
    data, status = path.read_bytes(), path.stat()
    path.unlink()
    if damage != "delete":
        half = len(data) // 2
        path.write_bytes(data[:half] + (b"\x00\xff" + data[half + 2 :]) * (damage == "flip"))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + 10**9))
    with pytest.raises(DamagedIndexError, match="--rebuild"):
        Index(index)
    rebuild_index(index)
    assert ranking(index) == before


def test_a_damaged_record_is_not_rebuilt_from(index):
    record = next(index.glob("build-*/feeds.jsonl.zst"))
    status = record.stat()
    record.write_bytes(record.read_bytes()[:-20] + bytes(20))
    os.utime(record, ns=(status.st_atime_ns, status.st_mtime_ns))
    for attempt in (lambda: index_info(index, verify=True), lambda: rebuild_index(index)):
        with pytest.raises(DamagedIndexError, match=r"feeds.jsonl"):
            attempt()


@pytest.mark.parametrize(
    ("module", "step"),
    [(parts, "draw_sample"), (assembly, "write_index"), (writer, "publish"), (storage, "replacing")],
)
def test_an_interrupted_build_leaves_the_old_index_and_resumes(index, monkeypatch, module, step):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    before = ranking(index)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, step, interrupt)
        build_index(sample.FEEDS, index)
    assert ranking(index) == before
    monkeypatch.setattr("feedstill.corpus.spill.read_file", interrupt)
    assert build_index(sample.FEEDS, index).new_feeds > 30
    assert {path.name for path in index.iterdir() if path.is_dir()} == {
        *Index(index).manifest.folders,
        "current",
    }


def test_a_killed_build_leaves_the_old_index_and_no_lock(index):
    before = ranking(index)
    with subprocess.Popen(
        [sys.executable, "-m", "feedstill", "index", sample.FEEDS, "--index", index]
    ) as process:
        while process.poll() is None and not any(index.glob("*work-*/feeds.jsonl.zst")):
            pass
        process.kill()
    assert process.returncode < 0
    assert ranking(index) == before
    assert build_index(sample.FEEDS, index).new_feeds > 30
    assert not list(index.glob("*work-*"))


def test_a_full_disk_leaves_the_old_index(index):
    before, names = ranking(index), set(index.iterdir())
    done = subprocess.run(
        [sys.executable, "-m", "feedstill", "index", sample.FEEDS, "--index", index],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "no room" in done.stderr and "Traceback" not in done.stderr
    assert (ranking(index), set(index.iterdir())) == (before, names)


def test_a_lost_manifest_loses_neither_feeds_nor_settings(index):
    rebuild_index(index, analyzer=AnalyzerSettings("de"))
    (index / "manifest.json").unlink()
    assert add_fetches([feed("new", "Häuser")], index).feeds == 21
    assert Searcher(index).rank("Haus").ids == ["new"]


def test_only_our_own_folders_are_deleted(tmp_path):
    names = ["backup-2024010112000000", "part-0123456789abcdef", "work-0123456789abcdef-01234567"]
    for name in names:
        (tmp_path / name).mkdir()
        (tmp_path / name / "notes.txt").write_text("mine")
    add_fetches([feed("a", "heron")], tmp_path)
    rebuild_index(tmp_path)
    build_wiki(sample.WIKI, shutil.copytree(tmp_path / names[0], tmp_path / "wiki" / names[0]).parent)
    assert [(tmp_path / name / "notes.txt").read_text() for name in [*names, f"wiki/{names[0]}"]] == [
        "mine"
    ] * 4


@pytest.mark.parametrize("name", ["manifest.json", "current"])
def test_a_users_file_under_one_of_our_names_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text('{"name": "my app"}')
    builds = [lambda: build_index(sample.FEEDS, tmp_path), lambda: rebuild_index(tmp_path)]
    for build in builds + [lambda: build_wiki(sample.WIKI, tmp_path)] * (name == "manifest.json"):
        with pytest.raises(FeedstillError):
            build()
    assert (tmp_path / name).read_text() == '{"name": "my app"}'


def test_a_copy_without_links_takes_updates(index, tmp_path):
    copy = shutil.copytree(index, tmp_path / "copy")
    assert add_fetches([feed("new", "heron")], copy).feeds == 21
    assert (copy / "current").resolve() == Index(copy).folder


def test_a_file_that_is_restored_with_its_old_time_is_read_again(tmp_path):
    def index_with(text, time):
        (tmp_path / "a.jsonl").write_text(json.dumps({"id": "a", "contents": text}))
        os.utime(tmp_path / "a.jsonl", (time, time))
        build_index(tmp_path / "a.jsonl", tmp_path / "index")
        return [entry.text for entry in Index(tmp_path / "index").entries()]

    assert [index_with(*step) for step in [("tea", 1), ("rye", 2), ("tea", 1), ("oat", 1)]] == [
        ["tea"],
        ["rye"],
        ["tea"],
        ["oat"],
    ]


def test_damaged_embeddings_fail_verification(index):
    (path := index / "semantic/vectors.npz").parent.mkdir()
    np.savez(path, feeds=np.zeros(1000))
    index_info(index, verify=True)
    path.write_bytes(path.read_bytes().replace(bytes(800), b"x" * 800, 1))
    with pytest.raises(DamagedIndexError, match=r"vectors.npz"):
        index_info(index, verify=True)


@pytest.mark.parametrize(
    "setting", [{"sample_size": 0}, {"seed": -1}, {"threads": -2}, {"analyzer": "porter"}]
)
def test_a_bad_setting_is_named(tmp_path, setting):
    with pytest.raises(FeedstillError, match=next(iter(setting))):
        build_index(sample.FEEDS, tmp_path, **setting)
