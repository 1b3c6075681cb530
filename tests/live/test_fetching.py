import json
import sqlite3
import stat
import subprocess
import sys
import time
from email.utils import formatdate

import pytest
from tests.live.site import MockNetwork, contents, healths, ok, opml, redirect, rss

from feedstill import FeedstillError, Index, build_index
from feedstill.live import fetch_feeds, list_subscriptions, unsubscribe
from feedstill.live.fetching import intake, run
from feedstill.support.errors import BusyError
from feedstill.support.files import sole_writer


def test_subscriptions_are_remembered_and_unchanged_feeds_are_not_sent_again(site, index, tmp_path):
    (tmp_path / "list.opml").write_text(opml(site.add("/a", rss("one")), site.add("/b", rss("two"))))
    first = fetch_feeds([tmp_path / "list.opml"], index)
    site.add("/b", rss("three"))
    second = fetch_feeds([], index)
    assert (first.subscribed, first.changed, first.new_entries) == (2, 2, 2)
    assert (second.subscribed, second.changed, second.unchanged, second.new_entries) == (0, 1, 1, 1)
    assert sorted(site.statuses[2:]) == [200, 304]
    assert list(contents(index).values()) == [["one"], ["three", "two"]]
    assert stat.S_IMODE((index / "live.sqlite").stat().st_mode) == 0o600


def test_an_edit_within_the_same_second_wins(site, index):
    for text in ("one:the first wording", "one:zebra", "one:aardvark"):
        fetch_feeds(site.add("/", rss(text)), index)
        assert [entry.text for entry in Index(index).entries()] == [text[4:]]


def test_a_new_etag_on_the_same_body_is_not_parsed(site, index, monkeypatch):
    url = site.add("/", lambda handler: handler.answer(200, rss("one"), ETag=len(site.requests)))
    fetch_feeds(url, index)
    monkeypatch.setattr(run, "read_body", pytest.fail)
    assert [fetch_feeds([], index).unchanged for _ in range(2)] == [1, 1]
    assert site.requests[2][1]["If-None-Match"] == "2"


def test_validators_are_saved_only_after_the_entries(site, index):
    fetch_feeds(site.add("/", rss("one")), index)
    site.add("/", rss("two"))
    with sole_writer(index / "feedstill.lock", "the index"), pytest.raises(BusyError):
        fetch_feeds([], index)
    assert fetch_feeds([], index).new_entries == 1


def test_many_feeds_are_indexed_in_batches(site, index, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_BYTES", 2 * len(rss("entry 1")))
    report = fetch_feeds([site.add(f"/{n}", rss(f"entry {n}")) for n in range(5)], index)
    assert report.new_entries == 5
    assert len({entry.revision for entry in Index(index).entries()}) >= 3


def test_a_feed_that_left_the_index_is_fetched_whole_again(site, index, tmp_path):
    fetch_feeds(site.add("/", rss("one")), index)
    (tmp_path / "new").mkdir()
    (index / "live.sqlite").rename(tmp_path / "new/live.sqlite")
    assert fetch_feeds([], tmp_path / "new").new_entries == 1


def test_a_feed_keeps_its_id_when_it_moves_and_is_renamed(site, index):
    old = site.add("/old", rss("one", title="Before"))
    fetch_feeds(old, index)
    (before,) = list_subscriptions(index)
    new = site.add("/new", rss("two", title="After"))
    site.add("/old", lambda handler: handler.answer(301, Location="/new"))
    fetch_feeds([], index)
    assert fetch_feeds([old, new], index).subscribed == 0
    (after,) = list_subscriptions(index)
    assert (after.id, after.url, after.title) == (before.id, new, "After")
    assert [path for path, _ in site.requests] == ["/old", "/old", "/new", "/new"]
    assert contents(index) == {before.id: ["one", "two"]}


def test_a_move_to_something_that_is_no_feed_is_not_remembered(site, index):
    url = site.add("/", rss("one"))
    fetch_feeds(url, index)
    site.add("/", lambda handler: handler.answer(301, Location=site.add("/parked", b"<html>For sale</html>")))
    assert fetch_feeds([], index).failed == 1
    assert list_subscriptions(index)[0].url == url


def test_a_moved_feed_may_not_turn_private_later(index):
    names = {"blog.example": "93.184.216.34", "new.example": "93.184.216.35"}
    network = MockNetwork(
        names, {"blog.example/": redirect("//new.example/", 301), "new.example/": ok(rss("one"))}
    )
    fetch_feeds("http://blog.example/", index, network=network)
    names["new.example"] = "10.0.0.5"
    assert "private address" in fetch_feeds([], index, network=network).problems[0].reason
    assert fetch_feeds("http://new.example/", index, network=network).unchanged == 1


def test_feeds_that_look_alike_stay_apart(site, index):
    head = '<link>http://site.example/</link><link xmlns="http://www.w3.org/2005/Atom" rel="self" href="http://x/"/>'
    paths = ["/feed", "/feed/", "/feed?token=a", "/feed?token=b"]
    fetch_feeds([site.add(path, rss(f"entry {n}", head=head)) for n, path in enumerate(paths)], index)
    assert sorted(contents(index).values()) == [[f"entry {n}"] for n in range(4)]


@pytest.mark.parametrize(
    "head",
    [
        "<link>http://site.example/</link>",
        '<link xmlns="http://www.w3.org/2005/Atom" rel="self" href="http://site.example/rss"/>',
    ],
)
def test_a_feed_that_was_indexed_from_a_file_does_not_double(site, index, tmp_path, head):
    (tmp_path / "saved.xml").write_bytes(rss("one", head=head))
    build_index(tmp_path / "saved.xml", index)
    (feed_id,) = Index(index).feed_ids
    fetch_feeds(site.add("/", rss("one", "two", head=head)), index)
    assert contents(index) == {feed_id: ["one", "two"]}
    assert [subscription.id for subscription in list_subscriptions(index)] == [feed_id]


def test_a_gone_feed_is_asked_again_only_by_name(site, index):
    url = site.add("/", lambda handler: handler.answer(410))
    fetch_feeds(url, index)
    assert (fetch_feeds([], index).gone, healths(index), len(site.requests)) == (1, ["gone"], 1)
    fetch_feeds(site.add("/", rss("one")), index)
    assert healths(index) == ["ok"]


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed_for_that_feed_alone(site, index, monkeypatch, status):
    busy = site.add("/busy", lambda handler: handler.answer(status, Retry_After=600))
    fetch_feeds([busy, site.add("/", rss("one"))], index)
    site.add("/busy", rss("two"))
    report = fetch_feeds([], index)
    assert (report.waiting, report.unchanged, healths(index)) == (1, 1, ["waiting", "ok"])
    later = time.time() + 602
    monkeypatch.setattr(time, "time", lambda: later)
    assert fetch_feeds([], index).new_entries == 1


def test_a_cut_off_download_keeps_its_entries_but_no_validators(site, index):
    body = rss("one", "two")

    def cut(handler):
        handler.answer(200, body[: body.index(b"two")], Content_Length=len(body), ETag='"v1"')
        handler.close_connection = True

    report = fetch_feeds(site.add("/", cut), index)
    assert (report.new_entries, healths(index)) == (1, ["failing"])
    fetch_feeds(site.add("/", body), index)
    assert site.requests[-1][1]["If-None-Match"] is None
    assert list(contents(index).values()) == [["one", "two"]]


def test_a_whole_download_of_a_cut_off_feed_is_reported(site, index):
    body = rss("one", "two")
    report = fetch_feeds(site.add("/", body[: body.index(b"two")]), index)
    assert report.new_entries == 1
    assert ["1 entry was kept" in str(problem) for problem in report.problems] == [True]


def test_the_address_of_a_site_or_of_a_list_leads_to_its_feeds(site, index):
    urls = [site.add(f"/{n}", rss(f"entry {n}")) for n in range(3)]
    page = site.add("/", b'<html><head><link rel="alternate" type="application/rss+xml" href="0"></head>')
    sources = [page, site.add("/list", opml(*urls[1:]).encode())]
    for expected in (3, 0):
        report = fetch_feeds(sources, index)
        assert (report.subscribed, report.new_entries, report.failed) == (expected, expected, 0)
        assert sorted(subscription.url for subscription in list_subscriptions(index)) == urls


def test_a_public_list_cannot_lead_to_a_private_address(index):
    network = MockNetwork(
        {"blog.example": "93.184.216.34"}, {"blog.example/": ok(opml("http://10.0.0.5/").encode())}
    )
    for sources in (["http://blog.example/"], []):
        assert "private address" in fetch_feeds(sources, index, network=network).problems[0].reason
    assert len(network.requests) == 1


def test_a_new_password_replaces_the_old_and_another_user_is_another_feed(site, index):
    url = site.add("/", rss("one"))
    for login in ("", "me:old@", "me:new@", ""):
        fetch_feeds(url.replace("//", f"//{login}"), index)
    assert (site.requests[-1][1]["Authorization"], healths(index)) == ("Basic bWU6bmV3", ["ok"])
    assert fetch_feeds(url.replace("//", "//you:own@"), index).subscribed == 1
    with pytest.raises(FeedstillError, match="by its id"):
        unsubscribe([url], index)


def test_credentials_reach_nothing_but_the_private_database(site, index, cli):
    body = rss("one").replace(b"</link>", b"?token=t0ps3cret</link>")
    urls = [site.add("/a?token=t0ps3cret", body), site.add("/b?api_key=t0ps3cret", b"no feed")]
    urls = [url.replace("//", "//me:t0ps3cret@") for url in urls]
    commands = [
        ("fetch", *urls),
        ("fetch", "--json"),
        ("fetch", "http://me:t0ps3cret/#@127.0.0.1/"),
        ("fetch", "me:t0ps3cret@127.0.0.1/feed"),
        ("feeds",),
        ("feeds", "--json"),
        ("feeds", "export"),
        ("feeds", "remove", urls[0] + "x"),
        ("feeds", "remove", "me:t0ps3cret@127.0.0.1/feed"),
        ("feeds", "remove", urls[1]),
    ]
    for command in commands:
        result = cli(*command, "--index", index)
        assert "127.0.0.1" in result.out + result.err
        assert "t0ps3cret" not in result.out + result.err
    holders = [path.name for path in index.rglob("*") if path.is_file() and b"t0ps3cret" in path.read_bytes()]
    assert holders == ["live.sqlite"]


def test_the_exit_status_tells_some_failures_from_all(site, index, cli):
    failed = cli("fetch", site.add("/bad", lambda handler: handler.answer(500)), "--index", index)
    assert failed.status == 1
    assert "/bad: HTTP 500 Internal Server Error" in failed.err
    partly = cli("fetch", site.add("/", rss("one")), "--index", index)
    assert (partly.status, partly.out) == (
        0,
        "New subscriptions: 1. Feeds: 1 read, 1 failed. Entries: 1 new.\n",
    )
    assert vars(cli("fetch", "--quiet", "--index", index)) == {"status": 0, "out": "", "err": ""}
    (failing,) = json.loads(cli("feeds", "--failing", "--json", "--index", index).out)
    assert (failing["health"], failing["failures"], failing["succeeded"]) == ("failing", 3, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fetch"], "no subscriptions"),
        (["fetch", "missing.opml"], "no such file"),
        (["fetch", "file:///feed.xml"], "only http"),
        (["feeds", "remove", "nothing"], "no subscription has"),
        (["feeds", "export"], "no subscriptions"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing_behind(index, cli, arguments, message):
    result = cli(*arguments, "--index", index)
    assert (result.status, index.exists()) == (1, False)
    assert message in result.err


def test_removing_and_exporting(site, index, cli, tmp_path):
    urls = [site.add(f"/{n}", rss(f"entry {n}")) for n in range(3)]
    fetch_feeds(urls, index)
    cli("feeds", "remove", urls[0], "--index", index)
    cli("feeds", "--index", index, "remove", "--keep-entries", urls[1])
    assert list(contents(index).values()) == [["entry 1"], ["entry 2"]]
    assert urls[2] in cli("feeds", "--index", index).out
    cli("feeds", "export", "--output", tmp_path / "out.opml", "--index", index)
    fetch_feeds(tmp_path / "out.opml", tmp_path / "other")
    assert list(contents(tmp_path / "other").values()) == [["entry 2"]]


def test_a_newer_or_damaged_database_is_named(index):
    index.mkdir()
    sqlite3.connect(index / "live.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(FeedstillError, match="upgrade feedstill"):
        list_subscriptions(index)
    (index / "live.sqlite").write_text("something else" * 100)
    with pytest.raises(FeedstillError, match="is damaged"):
        list_subscriptions(index)


def test_a_local_feeds_id_does_not_depend_on_the_order_of_subscribing(site, tmp_path):
    urls = [site.add(f"/{name}", rss(name)) for name in ("one", "two")]
    ids = []
    for number, order in enumerate((urls, urls[::-1])):
        fetch_feeds(order, tmp_path / str(number))
        ids.append({each.url: each.id for each in list_subscriptions(tmp_path / str(number))})
    assert ids[0] == ids[1]
    assert ids[0][urls[0]].endswith("-one")


def test_with_nothing_new_neither_java_nor_numba_starts(site, index):
    def stamped(handler):
        handler.serve(rss("two", head=f"<lastBuildDate>{formatdate(len(site.requests))}</lastBuildDate>"))

    fetch_feeds([site.add("/same", rss("one")), site.add("/stamped", stamped), site.add("/bad", b"")], index)
    script = "import sys; from feedstill.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "fetch", "--index", index]
    summary, modules = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert summary == "Feeds: 2 unchanged, 1 failed. Entries: none new."
    assert not {"jnius", "numba", "pandas", "apprise"} & set(modules.split())


def test_the_analyzers_options_are_for_a_new_index(site, index, cli):
    assert cli("fetch", site.add("/", rss("Häuser")), "--language", "de", "--index", index).status == 0
    assert Index(index).manifest.analyzer.language == "de"
    assert cli("fetch", "--language", "de", "--index", index).status == 0
    assert "--rebuild" in cli("fetch", "--language", "fr", "--index", index).err
