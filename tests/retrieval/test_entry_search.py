import json
import time
from datetime import UTC, date, datetime

import pytest

from feedstill import Entry, FeedstillError, Fetch, Index, add_fetches
from feedstill.retrieval.entry_search import search_entries


def post(title, text="", day=None, link=""):
    moment = None if day is None else int(datetime(2026, 3, day, 23, 30, tzinfo=UTC).timestamp())
    return Entry(guid=title, title=title, text=text, published=moment, link=link)


TRIP = post("Kayak trip", "Three lakes by kayak, and the kayak held.", 5, "https://paper.example/5")
FEEDS = [
    Fetch(
        "front", (TRIP, post("Tax", "Forms, and a kayak to deduct among many other things", 9)), "Front page"
    ),
    Fetch("sport", (TRIP, post("Sea kayak", "Waves", 1), post("Rowing", "Sea air", 12)), "Kayak sport"),
    Fetch("notes", (post("Old kayak"), post("To be", "or not to be", 2)), "Notes"),
    Fetch("many", tuple(post(f"Heron {n}", "heron " * (n % 7), 1 + n % 28) for n in range(250)), "Many"),
    Fetch("fresh", (Entry(guid="1", title="Otter", published=int(time.time()) - 3 * 86_400),)),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    directory = tmp_path_factory.mktemp("entries")
    add_fetches(FEEDS, directory)
    return Index(directory)


def titles(index, query, **options):
    return [hit.title for hit in search_entries(index, query, **options).hits]


def test_copies_of_an_article_are_one_hit(index):
    results = search_entries(index, "kayak")
    first = results.hits[0]
    assert (results.total, len(results.hits), results.notice) == (4, 4, None)
    assert (first.rank, first.title, first.feed_id, first.feed_title) == (
        1,
        "Kayak trip",
        "front",
        "Front page",
    )
    assert [(feed.id, feed.title) for feed in first.also_in] == [("sport", "Kayak sport")]
    assert [first.snippet[start:end] for start, end in first.highlights] == ["kayak", "kayak"]
    assert results.hits[-1].title == "Tax"


def test_a_feed_shows_its_own_copy(index):
    hits = search_entries(index, "trip", feeds=["sport", "unread"]).hits
    assert [(hit.feed_id, hit.also_in) for hit in hits] == [("sport", [])]
    assert titles(index, "trip", feeds=[]) == []


def test_newest_first_and_undated_last(index):
    assert titles(index, "kayak", newest=True) == ["Tax", "Kayak trip", "Sea kayak", "Old kayak"]


def test_an_order_by_date_needs_every_word(index):
    assert titles(index, "sea kayak")[0] == "Sea kayak"
    assert search_entries(index, "sea kayak").total == 5
    assert titles(index, "sea kayak", newest=True) == ["Sea kayak"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("kayak -lake -sea", {"Tax", "Old kayak"}),
        ("kayak +sea", {"Sea kayak", "Rowing"}),
        ('"a kayak"', {"Tax"}),
        ('"not to be"', {"To be"}),
        ("-kayak", set()),
        ("the of", set()),
    ],
)
def test_operators(index, query, expected):
    assert set(titles(index, query)) == expected


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        ("2026-03-05", None, ["Tax", "Kayak trip"]),
        (None, "2026-03-05", ["Kayak trip", "Sea kayak"]),
        (date(2026, 3, 5), "5 March 2026", ["Kayak trip"]),
        (None, "2026-03-05T12:00", ["Sea kayak"]),
        ("2026", "2026-03", ["Tax", "Kayak trip", "Sea kayak"]),
        (None, "2026-02", []),
    ],
)
def test_both_ends_of_a_period_are_included(index, since, until, expected):
    assert titles(index, "kayak", since=since, until=until, newest=True) == expected


def test_an_age_counts_back_from_today(index):
    assert titles(index, "otter", since="1w") == ["Otter"]
    results = search_entries(index, "otter", since="yesterday")
    assert (results.total, results.notice) == (
        0,
        "Entries match the query, but none within these dates and feeds.",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "03/04/2026"}, "since: '03/04/2026' is not a date"),
        ({"until": "2026-02-30"}, "until: '2026-02-30' is not a date"),
        ({"since": "2026-03-02", "until": "2026-03-01"}, "later than until"),
        ({"hits": 0}, "hits"),
        ({"offset": -1}, "offset"),
    ],
)
def test_bad_options_are_named(index, options, message):
    with pytest.raises(FeedstillError, match=message):
        search_entries(index, "kayak", **options)


@pytest.mark.parametrize("newest", [False, True])
def test_pages_cover_every_entry_and_not_the_sample(index, newest):
    pages = [search_entries(index, "heron", 60, offset=at, newest=newest) for at in range(0, 360, 60)]
    hits = [hit for page in pages for hit in page.hits]
    assert {page.total for page in pages} == {250}
    assert [hit.rank for hit in hits] == list(range(1, 251))
    assert [hit.id for hit in hits] == [
        hit.id for hit in search_entries(index, "heron", 999, newest=newest).hits
    ]
    assert len({hit.id for hit in hits}) == 250


def test_the_command(index, cli):
    found = cli("entries", "kayak -tax", "--index", index.path, "--newest", "--since", "2026-03-02", "--json")
    (hit,) = json.loads(found.out)["hits"]
    assert hit.keys() >= {"rank", "id", "feed_id", "feed_title", "title", "link", "date", "snippet", "score"}
    assert (hit["link"], hit["date"]) == ("https://paper.example/5", "2026-03-05T23:30:00+00:00")

    shown = cli("entries", "kayak", "--index", index.path, "--hits", 1, "--page", 2, "--newest")
    assert " 2. Front page (also in Kayak sport)" in shown.out
    assert "Page 2 of 4" in shown.err
    assert cli("entries", "kayak", "--index", index.path, "--page", 2).err == "The last page is 1.\n"
    for option, name in (("--feed", "nobody"), ("--folder", "Nowhere")):
        refused = cli("entries", "kayak", "--index", index.path, option, name)
        assert (refused.status, name in refused.err) == (1, True)
