"""Subscriptions as the release stored them."""

import tarfile

import pytest
from tests.live.released import ARCHIVE, FEEDS, TOKEN, post
from tests.live.site import MockNetwork, contents

from feedstill import Index, Searcher, live


@pytest.fixture
def index(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "index"


def serving(feeds):
    class Pages(dict):
        def __missing__(self, key):
            return answer

    def answer(request):
        if request.headers.get("if-none-match"):
            return 304, {}, b""
        return 200, {"etag": '"1"'}, feeds[request.url.raw_path.decode()]

    return MockNetwork({}, Pages())


def test_each_feed_is_read_again_once_which_doubles_nothing_and_raises_no_alert(index):
    ids = [each.id for each in live.list_subscriptions(index)]
    reports = [live.fetch_feeds([], index, network=serving(FEEDS)) for _ in range(2)]
    assert [(report.changed, report.unchanged) for report in reports] == [(5, 0), (0, 5)]
    assert [each.id for each in live.list_subscriptions(index)] == ids
    assert contents(index) == dict(
        zip(
            ids,
            (
                ["Sourdough and honey"],
                ["Sourdough"] * 3,
                ["Sourdough robots"],
                ["Sourdough sums"],
                ["Sourdough secrets"],
            ),
            strict=True,
        )
    )
    assert live.run_watches(index) == []
    assert [hit.title for hit in Searcher(index).search("beekeeping", "bm25").hits] == ["Tags"]
    links = {entry.link.removeprefix("http://site.example/") for entry in Index(index).entries()}
    assert links == {"", "1", "artificial-intelligence/1", "2?assessment=maths", "3"}
    assert not any(TOKEN.encode() in path.read_bytes() for path in index.rglob("*.jsonl"))


def test_what_was_published_since_the_release_last_looked_is_news(index):
    added = f"<item>{post('Sourdough today', '4')}</item></channel>".encode()
    live.fetch_feeds(
        [], index, network=serving(FEEDS | {"/tags": FEEDS["/tags"].replace(b"</channel>", added)})
    )
    assert [alert.title for alert in live.run_watches(index)] == ["Sourdough today"]
