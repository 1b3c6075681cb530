"""Queries as people type them, from the feeds' files to the results."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace
from tests.feeds import feed

from feedstill import AnalyzerSettings, Entry, Searcher, add_fetches, build_index, index_info, live, sample
from feedstill.formats.sources import read_fetches

FAULTS = Path(__file__).parents[1] / "data/faults"
FIRST_FEEDS = {
    "C#": "Managed Notes",
    "C++": "Template Corner",
    ".NET": "Runtime Weekly",
    "anime": "Otaku Desk",
    "iOS": "Pocket Apps",
    "university": "Campus",
    "O'Malley's": "Pub Shelf",
    "IT": "Helpdesk",
    "wifi": "Router Lab",
    "spiderman": "Panel Talk",
    "AI": "Policy",
    "默想": "Chinese",
    "커피": "Korean",
    "ケース": "Japanese",
    "กาแฟ": "Thai",
    "node": "Event Loop",
    "nodejs": "Event Loop",
    "max connections": "DBA",
    "beekeeping": "tags",
    "apiary": "tags",
    "quillon": "tags",
    "astrophysique": "Ciel",
    "zigbee": "Wide",
    "hydroponics": "Hydro",
    "penguin": "comic",
    "entropy": "comic",
    "python -snake": "Packager",
}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    directory = tmp_path_factory.mktemp("words")
    build_index([FAULTS / "words", sample.FEEDS], directory)
    return Searcher(directory)


@pytest.mark.parametrize(("query", "feed"), FIRST_FEEDS.items())
def test_the_feed_comes_first_and_shows_the_word(searcher, query, feed):
    results = searcher.search(query)
    assert (results.hits[0].title, results.notice) == (feed, None)
    entry = results.hits[0].entries[0]
    assert entry.highlights or entry.title_highlights
    assert feed in [hit.feed_title for hit in searcher.entries(query, 3).hits]


def test_a_feed_whose_entries_are_all_excluded_is_no_hit(searcher):
    assert "Snakes" not in [hit.title for hit in searcher.search("python -snake", hits=100).hits]


@pytest.mark.parametrize(
    ("file", "language", "query", "found"),
    [
        ("polish", "pl", "książka", "b"),
        ("polish", "pl", "kubernetes", "a"),
        ("hungarian", "hu", "könyv", "a"),
    ],
)
def test_stemmers_get_their_accents(tmp_path, file, language, query, found):
    build_index(FAULTS / f"languages/{file}.jsonl", tmp_path, analyzer=AnalyzerSettings(language))
    assert Searcher(tmp_path).rank(query, "bm25").ids[0] == found


def test_an_index_keeps_its_analyzer_until_it_is_rebuilt(tmp_path, cli):
    def first(query):
        return json.loads(cli("search", query, "--index", tmp_path, "--json").out)["hits"][0]["title"]

    cli("index", FAULTS / "words/otaku-desk.xml", "--index", tmp_path, "--analyzer", "anserini")
    cli("index", FAULTS / "words/shelter-diary.xml", "--index", tmp_path)
    assert first("animals") == first("anime")
    assert cli("index", "--rebuild", "--analyzer", "default", "--index", tmp_path).status == 0
    assert (first("animals"), first("anime")) == ("Shelter Diary", "Otaku Desk")
    assert AnalyzerSettings(**index_info(tmp_path)["analyzer"]) == AnalyzerSettings()


def test_a_watch_agrees_with_search(tmp_path):
    fetches = list(read_fetches([FAULTS / "words"], pytest.fail))
    build_index(sample.FEEDS, tmp_path)
    add_fetches(
        [replace(fetch, entries=(Entry(guid="first", title="Hello"),)) for fetch in fetches], tmp_path
    )
    for number, query in enumerate(FIRST_FEEDS):
        live.add_watch(str(number), tmp_path, query=query)
    add_fetches(fetches, tmp_path)
    alerted = {query: set() for query in FIRST_FEEDS}
    for alert in live.run_watches(tmp_path):
        alerted[list(FIRST_FEEDS)[int(alert.watch)]].add(alert.feed_title)
    assert alerted == {query: {feed} for query, feed in FIRST_FEEDS.items()}


@pytest.mark.parametrize(
    ("query", "text"),
    [("spider man", "Spiderman"), ("PS 5", "PS5"), (".NET8", ".NET 8"), (".NET 8", ".NET8")],
)
def test_a_space_more_or_less(searcher_of, query, text):
    searcher = searcher_of(feed("it", f"All about {text} today"), feed("other", "All about tea today"))
    (hit,) = searcher.search(query).hits
    assert (hit.id, hit.on_topic_count, bool(hit.entries[0].highlights)) == ("it", 1, True)
    for results in searcher.entries(query), searcher.entries(query, newest=True):
        assert [hit.feed_id for hit in results.hits] == ["it"]


@pytest.mark.parametrize(
    ("query", "notice"),
    [("-tea", "only says what to leave out"), ("tea -milk", "No entry fits"), ("+tea +rye", "No entry fits")],
)
def test_operators_that_leave_nothing_are_named(searcher_of, query, notice):
    searcher = searcher_of(feed("a", "tea with milk"), feed("b", "rye bread"))
    for results in searcher.search(query), searcher.entries(query):
        assert not results.hits and notice in results.notice
