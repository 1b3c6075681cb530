from pathlib import Path

import pytest
from tests.live.site import healths, opml, rss

from feedstill.live import fetch_feeds, list_subscriptions, subscribe
from feedstill.live.fetching.discovery import announced_feeds


@pytest.fixture
def site(site):
    for path in (Path(__file__).parents[1] / "data/faults/discovery").iterdir():
        site.add(f"/{path.name}", path.read_bytes())
    return site


def address(site, name):
    return f"http://127.0.0.1:{site.server_port}/{name}"


@pytest.mark.parametrize(
    ("page", "feed"),
    [("plain", "posts.xml"), ("comments", "posts.xml"), ("deadfirst", "posts.xml"), ("json", "feed.json")],
)
def test_a_site_in_a_list_of_addresses_leads_to_its_main_feed(site, index, tmp_path, page, feed):
    (tmp_path / "urls").write_text(address(site, f"{page}.html"))
    for new in (1, 0):
        report = fetch_feeds(tmp_path / "urls", index)
        assert (report.subscribed, report.problems) == (new, [])
        assert [(each.url, each.health) for each in list_subscriptions(index)] == [
            (address(site, feed), "ok")
        ]


@pytest.mark.parametrize(
    ("head", "paths"),
    [
        ('<link rel="alternate" type="application/feed+json" href="f.json">', ["/blog/f.json"]),
        (
            '<base href="/other/"><link rel="Alternate" type="Application/RSS+XML; charset=x" href="f">',
            ["/other/f"],
        ),
        (
            '<link rel="service.post" type="application/atom+xml" href="/post">'
            '<link rel="alternate" type="application/json" href="/api">'
            '<link rel="alternate" type="application/atom+xml" href="/comments/feed/">'
            '<link rel="alternate" type="application/atom+xml" href="/feed/">',
            ["/feed/", "/api"],
        ),
        (
            '<link rel="alternate" type="application/rss+xml" title="No Comment: comments" href="/1">'
            '<link rel="alternate" type="application/rss+xml" title="No Comment" href="/2">',
            ["/2"],
        ),
        (
            '<link rel="alternate" type="application/rss+xml" title="Blog » Tea Category Feed" href="/1">'
            '<link rel="alternate" type="application/rss+xml" title="Blog » Feed" href="/2">',
            ["/2"],
        ),
        ('<link rel="alternate" type="application/rss+xml" href="file:///feed.xml">', []),
    ],
)
def test_what_a_page_announces(head, paths):
    found = announced_feeds(f"<html><head>{head}</head></html>", "http://a.example/blog/")
    assert found == [f"http://a.example{path}" for path in paths]


def test_the_feed_gets_the_title_and_the_folder_that_its_site_was_given(site, index):
    subscribe(address(site, "plain.html"), index, folder="Tech / Linux", title="Mine")
    fetch_feeds([], index)
    (feed,) = list_subscriptions(index)
    assert (feed.url, feed.title, feed.folders) == (address(site, "posts.xml"), "Mine", (("Tech", "Linux"),))


def test_a_feed_that_has_become_a_page_is_broken_and_not_replaced(site, index, tmp_path):
    fetch_feeds(site.add("/once", rss("one")), index)
    site.add("/once", site.pages["/plain.html"])
    (tmp_path / "list.opml").write_text(opml(address(site, "plain.html")))
    assert fetch_feeds(tmp_path / "list.opml", index).failed == 2


def test_a_page_that_announces_itself_fails(site, index):
    page = site.add("/self", b'<html><link rel="alternate" type="application/rss+xml" href="/self"></html>')
    assert (fetch_feeds(page, index).failed, healths(index)) == (1, ["failing"])
