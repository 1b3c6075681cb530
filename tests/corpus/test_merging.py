"""Each case holds whether its fetches come in one build or in one build each."""

import tarfile

import numpy as np
import pytest

from feedstill import Entry, Fetch, Index, Searcher, add_fetches, build_index
from feedstill.corpus.sampling import draw_sample

A, B = "https://x.example/a", "https://x.example/b"
SHARED_GUID = [Entry("same", f"{A}{n}", "Title", "text", 5) for n in range(10)]

CASES = {
    "the same fetch twice": ([[Entry("1", A, "T", "x")]] * 2, ["x"]),
    "ten links under one guid": ([SHARED_GUID[:9], SHARED_GUID[1:]], ["text"] * 10),
    "no guid": ([[Entry("", A, "T", "x")], [Entry("", B, "U", "y"), Entry("", A, "T", "x")]], ["x", "y"]),
    "neither guid nor link": ([[Entry(text="x")], [Entry(text="y"), Entry(text="x")]], ["x", "y"]),
    "one link for all": (
        [[Entry("", A, "T", "x")], [Entry("", A, "U", "y"), Entry("", A, "T", "x")]],
        ["x", "y"],
    ),
    "one link for one item after another": (
        [[Entry("", A, "T", "x", 1)], [Entry("", A, "U", "y", 2)]],
        ["x", "y"],
    ),
    "a guid made relative": ([[Entry("http://x/?p=1", A, "T", "x")], [Entry("/?p=1", A, "T", "y")]], ["y"]),
    "a move to https": (
        [[Entry("http://x/1", "http://x/1", "T", "x")], [Entry("https://x/1", "https://x/1", "T", "x")]],
        ["x"],
    ),
    "a new guid each time": ([[Entry(str(n), A, "T", "x")] for n in range(4)], ["x"]),
    "a new link": ([[Entry("1", A, "T", "x")], [Entry("1", B, "T", "y")]], ["y"]),
    "an edit": ([[Entry("1", A, "T", "old and long")], [Entry("1", A, "U", "new")]], ["new"]),
    "an edit without guid or link": ([[Entry("", "", "T", "x", 1)], [Entry("", "", "T", "y", 1)]], ["y"]),
    "an old fetch that comes late": (
        [[Entry("1", A, "T", "new", 1, 9)], [Entry("1", A, "T", "old", 1, 2)]],
        ["new"],
    ),
    "a rerun on another date": ([[Entry("1", A, "T", "x", 1)], [Entry("2", A, "T", "x", 2)]], ["x", "x"]),
    "an item listed twice": ([[Entry("1", A, "T", "x")] * 2], ["x"]),
    "one guid, link and title for all": (
        [[Entry("1", A, "T", "x")], [Entry("1", A, "T", "y"), Entry("1", A, "T", "x")]],
        ["x", "y"],
    ),
    "revisions in one fetch": ([[Entry("1", A, "T", "new", 1, 9), Entry("1", A, "T", "old", 1, 2)]], ["new"]),
    "one guid and link for all, and an edit": (
        [
            [Entry("1", A, "T", "x"), Entry("1", A, "U", "y")],
            [Entry("1", A, "T", "z"), Entry("1", A, "U", "y")],
        ],
        ["y", "z"],
    ),
    "a bulletin that says the same each day": (
        [[Entry("", A, "T", "x", day)] for day in (1, 2, 3)],
        ["x"] * 3,
    ),
    "undated bulletins with their own files": (
        [
            [Entry(title="T", text="x", enclosure=f"{A}/{n}.mp3?t={last}") for n in range(last)]
            for last in (3, 4)
        ],
        ["x"] * 4,
    ),
    "items stamped with the time of the download": (
        [[Entry("", "", "T", "x", now), Entry("", "", "U", "y", now)] for now in (1, 2)],
        ["x", "y"],
    ),
    "a new session and an edit": (
        [[Entry("", f"{A}?sid=1", "T", "x", 1)], [Entry("", f"{A}?sid=2", "T", "y", 1)]],
        ["y"],
    ),
    "a new title and slug": (
        [[Entry(A, A, "T", "a b c d", 1)], [Entry(B, B, "U", "a b c d", 1)]],
        ["a b c d"],
    ),
    "a new link without a date": ([[Entry(A, A, "T", "x")], [Entry(B, B, "T", "x")]], ["x"]),
    "a move to another platform": ([[Entry("1", A, "T", "x", 1)], [Entry("p7", B, "T", "x", 1)]], ["x"]),
    "two posts of one day with one title": (
        [[Entry(A, A, "T", "x", 1)], [Entry(B, B, "T", "y", 1)]],
        ["x", "y"],
    ),
    "two posts of one day with a stock text": (
        [[Entry(A, A, "T", "Read more", 1)], [Entry(B, B, "U", "Read more", 1)]],
        ["Read more"] * 2,
    ),
    "fragments that tell releases apart": (
        [[Entry("", f"{A}#{n}", f"v{n}", "x", n) for n in (last, last - 1)] for last in (2, 3)],
        ["x"] * 3,
    ),
    "twins in one fetch": ([[Entry("1", A, "T", "x"), Entry("2", A, "T", "x")]] * 2, ["x", "x"]),
}


@pytest.mark.parametrize(("fetches", "texts"), CASES.values(), ids=CASES)
def test_each_entry_is_kept_once(tmp_path, fetches, texts):
    fetches = [Fetch("feed", tuple(entries)) for entries in fetches]
    add_fetches(fetches, tmp_path / "together")
    for fetch in fetches:
        add_fetches([fetch], tmp_path / "apart")
    together, apart = Index(tmp_path / "together"), Index(tmp_path / "apart")
    assert sorted(entry.text for entry in together.entries()) == texts
    assert together.manifest.fingerprint == apart.manifest.fingerprint


def test_an_edit_keeps_its_id_and_first_sighting_and_loses_its_old_words(tmp_path):
    add_fetches([Fetch("feed", (Entry("1", A, "T", "heron", 50),), fetched=100)], tmp_path)
    (before,) = Index(tmp_path).entries()
    report = add_fetches([Fetch("feed", (Entry("1", A, "T", "tomato", 50),), fetched=200)], tmp_path)
    (after,) = Index(tmp_path).entries()
    assert (report.new_entries, report.edited_entries) == (0, 1)
    assert (after.id, after.published, after.first_seen, after.revision) == (before.id, 50, 100, 1)
    assert (len(Searcher(tmp_path).rank("heron")), len(Searcher(tmp_path).rank("tomato"))) == (0, 1)


def test_a_feeds_first_fetch_is_not_news(tmp_path):
    add_fetches([Fetch("a", (Entry("1", text="old"),))], tmp_path)
    add_fetches([Fetch("a", (Entry("2", text="news"),)), Fetch("b", (Entry("1", text="history"),))], tmp_path)
    index = Index(tmp_path)
    assert [entry.text for entry in index.entries(index.entry_numbers(news_only=True))] == ["news"]
    assert [entry.text for entry in index.entries(index.entry_numbers(after=1))] == ["news", "history"]


def test_the_sample_is_uniform_with_replacement_and_steady():
    keys = np.random.default_rng(0).integers(0, 2**64, 201, np.uint64)
    draws = draw_sample(keys[:200], np.array([0, 200]), 20_000, 0)
    assert draws.sum() == 20_000
    # Chi-squared with 199 degrees of freedom lies here 999 times in 1,000.
    assert 140 < ((draws - 100) ** 2 / 100).sum() < 271
    grown = draw_sample(keys, np.array([0, 201]), 20_000, 0)
    assert (grown[:200] <= draws).all()
    assert (draw_sample(keys[:200][::-1].copy(), np.array([0, 200]), 20_000, 0)[::-1] == draws).all()
    assert (draw_sample(keys[:200], np.array([0, 200]), 20_000, 1) != draws).any()


def test_three_real_fetches_merge(data, tmp_path):
    with tarfile.open(data / "raw-feeds/2006-2007.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    days = sorted(path for path in tmp_path.glob("2007-*") if path.is_dir())
    report = build_index(days, tmp_path / "together")
    assert 195 <= report.feeds <= 205
    assert 9200 <= report.entries <= 9400
    for day in days:
        build_index(day, tmp_path / "apart")
    assert Index(tmp_path / "apart").manifest.fingerprint == Index(tmp_path / "together").manifest.fingerprint
