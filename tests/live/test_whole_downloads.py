"""A download counts as fetched only when it is whole, and validators stay where they came from."""

import gzip

import pytest
from tests.live.site import contents, healths, rss

from feedstill.live import add_watch, fetch_feeds, run_watches

TITLES = [f"sourdough {number:02}" for number in range(40)]
BODY = rss(*TITLES)
HALF = len(BODY) // 2
AFTER_AN_ITEM = BODY.index(b"</item>", HALF) + len("</item>")


def versioned(*bodies, **headers):
    """Sends each body in turn, and the last from then on, all with one ETag."""
    bodies = list(bodies)

    def page(handler):
        if handler.headers["If-None-Match"]:
            handler.answer(304)
        else:
            handler.answer(200, bodies.pop(0) if bodies[1:] else bodies[0], ETag='"1"', **headers)
        handler.close_connection = True

    return page


@pytest.mark.parametrize(
    ("cut", "whole", "headers"),
    [
        (BODY[:HALF], BODY, {"Content_Length": None}),
        (BODY[:AFTER_AN_ITEM], BODY, {"Content_Length": None}),
        (gzip.compress(BODY)[:-300], gzip.compress(BODY), {"Content_Encoding": "gzip"}),
        (gzip.compress(BODY[:HALF]), gzip.compress(BODY), {"Content_Length": None}),
    ],
    ids=["unframed", "between entries", "gzip", "a member is missing"],
)
def test_the_rest_of_a_cut_download_comes_next_time_and_is_no_news(site, index, cut, whole, headers):
    add_watch("bread", index, query="sourdough")
    first = fetch_feeds(site.add("/", versioned(cut, cut, whole, **headers)), index)
    assert 0 < first.new_entries < 40
    assert healths(index) == ["failing"]
    for _ in range(3):
        fetch_feeds([], index)
    assert (list(contents(index).values()), healths(index)) == ([TITLES], ["ok"])
    assert site.statuses == [200, 200, 200, 304]
    assert run_watches(index) == []


def test_a_cut_that_a_proxy_has_framed_keeps_no_validators(site, index):
    fetch_feeds(site.add("/", versioned(BODY[:HALF], BODY)), index)
    fetch_feeds([], index)
    assert list(contents(index).values()) == [TITLES]


def test_a_gzip_body_of_two_members(site, index):
    body = gzip.compress(BODY[:HALF]) + gzip.compress(BODY[HALF:])
    report = fetch_feeds(site.add("/", versioned(body, Content_Encoding="gzip")), index)
    assert (report.new_entries, report.problems) == (40, [])


@pytest.mark.parametrize("status", [301, 302])
def test_validators_do_not_follow_a_feed_to_another_address(site, index, status):
    fetch_feeds(site.add("/old", versioned(rss("one"))), index)
    site.add("/new", versioned(rss("two")))
    site.add("/old", lambda handler: handler.answer(status, Location="/new"))
    assert fetch_feeds([], index).new_entries == 1
    fetch_feeds([], index)
    assert site.statuses[-1] == 304
