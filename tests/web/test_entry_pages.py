import json

import pytest
from lxml import html
from tests.web.client import texts

from feedstill import add_fetches
from feedstill.model.feed import Entry, Fetch


@pytest.fixture
def kayaks(serve, index):
    """An entry for each of the first 25 days of 1970, of which the last is in a second feed too."""
    entries = [
        Entry(str(n), "", f"Day {n}", f"The kayak went {n} miles.", (n - 1) * 86400 + 60)
        for n in range(1, 26)
    ]
    add_fetches([Fetch("log", tuple(entries), "Log"), Fetch("mirror", (entries[-1],), "Mirror")], index)
    return serve(index)


def days(page):
    return [int(text.split()[1]) for text in texts(page, "entry")]


def test_the_api_gives_what_the_command_prints(client, shared_index, cli):
    options = ["--since", "2026-02-01", "--newest", "--hits", 5, "--json"]
    printed = json.loads(cli("entries", "camera -film", "--index", shared_index, *options).out)["hits"]
    asked = {"q": "camera -film", "since": "2026-02-01", "newest": True, "hits": 5}
    assert printed and client.get("/api/entries", params=asked).json()["hits"] == printed


def test_order_dates_and_pages(kayaks):
    newest = kayaks.press(kayaks.follow(kayaks.page("/", q="kayak"), "Entries"), "Apply", newest="true")
    assert days(newest) + days(kayaks.follow(newest, "Next")) == list(range(25, 0, -1))
    assert "also in" in texts(newest, "entry")[0]
    limited = kayaks.press(newest, "Apply", since="1970-01-03", until="1970-01-05")
    assert days(limited) == [5, 4, 3]
    assert days(kayaks.press(limited, "Search", q="kayak -4")) == [5, 3]


def test_a_search_within_one_feed(kayaks):
    assert days(kayaks.press(kayaks.page("/feed", id="mirror"), "Find", q="kayak")) == [25]


@pytest.mark.parametrize("limit", ["since", "folder", "feed"])
def test_a_wrong_limit_is_named_in_the_form(client, limit):
    response = client.get("/entries", params={"q": "bread", limit: "nonsense"})
    [problem] = texts(html.fromstring(response.text).find_class("filters")[0], "problem")
    assert response.status_code == 400 and "nonsense" in problem


def test_an_unknown_word_leads_to_the_nearest(client):
    assert texts(client.follow(client.page("/entries", q="telscope"), "telescope"), "entry")


def test_one_click_makes_a_watch(kayaks):
    kayaks.press(kayaks.page("/entries", q='"the kayak" -canoe'), "Watch this search")
    assert [watch["query"] for watch in kayaks.get("/api/watches").json()] == ['"the kayak" -canoe']
