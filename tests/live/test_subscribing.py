import json
import shlex
import shutil
import subprocess
import threading
import time

import pytest
from tests.live.site import contents, healths, opml, rss

from feedstill import FeedstillError, Index, build_index, live, read_opml
from feedstill.live.subscribing.removing import end_subscriptions
from feedstill.live.subscriptions import sole_fetcher

FOLDERS = """<opml version="2.0"><body>
<outline text="Tech"><outline text="Linux &amp; BSD"><outline text="Kernel “news”" xmlUrl="{}"/></outline>
<outline text="Chips" xmlUrl="{}"/></outline>
<outline text="AC/DC"><outline xmlUrl="{}"/></outline><outline text="Loose" xmlUrl="{}"/>
</body></opml>"""


@pytest.fixture
def urls(site, index):
    urls = [site.add(f"/{n}", rss(f"entry {n}", title=f"Feed {n}")) for n in range(4)]
    assert live.import_subscriptions(FOLDERS.format(*urls).encode(), "mine.opml", index).new == 4
    return urls


def test_folders_and_titles_survive_a_fetch_and_an_export(urls, index, cli, tmp_path):
    live.fetch_feeds([], index)
    cli("feeds", "export", "--output", tmp_path / "out.opml", "--index", index)
    assert [(each.title, each.folders) for each in read_opml(tmp_path / "out.opml", pytest.fail)] == [
        ("Kernel “news”", (("Tech", "Linux & BSD"),)),
        ("Chips", (("Tech",),)),
        ("Feed 2", (("AC/DC",),)),
        ("Loose", ()),
    ]


@pytest.mark.skipif(not shutil.which("newsboat"), reason="needs Newsboat")
def test_newsboat_imports_the_export(urls, index, cli, tmp_path):
    cli("feeds", "export", "--output", tmp_path / "out.opml", "--index", index)
    (tmp_path / "urls").touch()
    command = [shutil.which("newsboat"), "-u", "urls", "-c", "cache.db", "-i", "out.opml"]
    environment = {"HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    rows = list(map(shlex.split, (tmp_path / "urls").read_text().splitlines()))
    assert [row[0] for row in rows] == urls
    assert [[tag for tag in row[1:] if tag[0] != "~"] for row in rows] == [
        ["Tech/Linux & BSD"],
        ["Tech"],
        ["AC/DC"],
        [],
    ]


def test_a_folder_holds_its_subfolders(urls, index):
    ids = [each.id for each in live.list_subscriptions(index)]
    assert live.list_folders(index) == ["AC/DC", "Tech", "Tech/Linux & BSD"]
    assert live.feeds_in_folder("tech", index) == ids[:2]
    assert (
        live.feeds_in_folder("Tech / Linux & BSD", index)
        == live.feeds_in_folder("linux & bsd", index)
        == ids[:1]
    )
    assert live.feeds_in_folder("AC/DC", index) == ids[2:3]
    for name in ("Tec", "/"):
        with pytest.raises(FeedstillError, match="the folders are AC/DC, Tech, "):
            live.feeds_in_folder(name, index)


def test_renaming_and_moving_by_command(urls, index, cli):
    cli("feeds", "rename", urls[3], " My \n own ", "--index", index)
    cli("feeds", "move", urls[3], urls[1], "AC/DC", "--index", index)
    listed = json.loads(cli("feeds", "--folder", "ac/dc", "--json", "--index", index).out)
    assert [(each["title"], each["folders"]) for each in listed] == [
        (title, [["AC/DC"]]) for title in ("Chips", "", "My own")
    ]
    assert live.move_subscription(urls[3], "", index).folders == ()


def test_what_the_user_does_during_a_fetch_holds(urls, site, index):
    def meddle(handler):
        live.rename_subscription(urls[0], "Renamed", index)
        end_subscriptions([urls[1]], index, keep_entries=False)
        live.subscribe(urls[2].replace("//", "//me:new@"), index)
        handler.serve(rss("entry 3"))

    site.add("/3", meddle)
    live.fetch_feeds([], index)
    site.add("/3", rss("entry 3"))
    live.fetch_feeds([], index)
    assert [each.title for each in live.list_subscriptions(index)] == ["Renamed", "Feed 2", "Loose"]
    assert sorted(contents(index).values()) == [["entry 0"], ["entry 2"], ["entry 3"]]
    assert [headers["Authorization"] for path, headers in site.requests if path == "/2"][
        -1
    ] == "Basic bWU6bmV3"


def test_a_fetch_waits_for_another(urls, index):
    with sole_fetcher(index):
        (other := threading.Thread(target=live.fetch_feeds, args=([], index))).start()
        time.sleep(0.3)
        assert healths(index) == ["new"] * 4
    other.join()
    assert healths(index) == ["ok"] * 4


@pytest.mark.parametrize("old_still_works", [True, False])
def test_a_rotated_token_continues_the_subscription(site, index, cli, old_still_works):
    def private(token, *titles):
        return rss(*titles).replace(b"</link>", f"?token={token}</link>".encode())

    old, new = "c2VjcmV0LXRva2Vu==", "bmV3LXNlY3JldA9x=="
    live.fetch_feeds(site.add(f"/paid?token={old}", private(old, "one")), index)
    (before,) = live.list_subscriptions(index)
    live.move_subscription(before.id, "Paid", index)
    refuse = lambda handler: handler.answer(403)  # noqa: E731
    site.add(f"/paid?token={old}", private(old, "two") if old_still_works else refuse)
    result = cli("fetch", site.add(f"/paid?token={new}", private(new, "two")), "--index", index)
    (after,) = live.list_subscriptions(index)
    assert (result.status, result.err, after.id, after.health) == (0, "", before.id, "ok")
    assert (after.folders, contents(index)) == ((("Paid",),), {before.id: ["one", "two"]})
    assert all("token" not in entry.link for entry in Index(index).entries())
    site.requests.clear()
    live.fetch_feeds([], index)
    assert [path for path, _ in site.requests] == [f"/paid?token={new}"]


@pytest.mark.parametrize("first_is_down", [False, True])
def test_another_token_that_gives_another_feed_is_another_subscription(site, index, first_is_down):
    live.fetch_feeds(site.add("/paid?token=a", rss("entry a")), index)
    if first_is_down:
        site.add("/paid?token=a", lambda handler: handler.answer(500))
    live.fetch_feeds(site.add("/paid?token=b", rss("entry b")), index)
    assert sorted(contents(index).values()) == [["entry a"], ["entry b"]]


def test_a_mistyped_token_is_replaced(site, index):
    live.fetch_feeds(site.add("/paid?token=a", lambda handler: handler.answer(401)), index)
    assert live.fetch_feeds(site.add("/paid?token=b", rss("one")), index).problems == []
    assert healths(index) == ["ok"]


def test_a_token_stays_secret_when_a_redirect_renames_it(site, index, cli):
    token = "c2VjcmV0LXRva2Vu"
    moved = site.add(f"/paid?reader={token}", rss("one").replace(b"</link>", f"/{token}</link>".encode()))
    live.fetch_feeds(
        site.add(f"/paid?token={token}", lambda handler: handler.answer(301, Location=moved)), index
    )
    site.add(f"/paid?reader={token}", b"no feed")
    for command in (["fetch", "--json"], ["feeds"], ["feeds", "export"]):
        result = cli(*command, "--index", index)
        assert "/paid" in result.out
        assert token not in result.out + result.err
    assert not any(token in path.read_text() for path in index.rglob("*.jsonl"))


def test_an_export_read_back_keeps_the_token(site, index):
    url = site.add("/paid?token=a", rss("one"))
    live.fetch_feeds(url, index)
    assert live.import_subscriptions(opml(url.partition("?")[0]).encode(), "export", index).new == 0
    assert live.fetch_feeds([], index).unchanged == 1


def test_a_parameter_that_chooses_the_feed_stays(site, index):
    url = site.add("/ai?key=artificial-intelligence", rss("one:on artificial-intelligence"))
    live.fetch_feeds(url, index)
    assert [entry.text for entry in Index(index).entries()] == ["on artificial-intelligence"]
    assert live.list_subscriptions(index)[0].url == url


def test_a_feed_from_a_file_is_removed_by_its_id_or_address(index, cli, tmp_path):
    for name in "abc":
        head = f'<link xmlns="http://www.w3.org/2005/Atom" rel="self" href="http://{name}.example/rss"/>'
        (tmp_path / f"{name}.xml").write_bytes(rss(name, head=head))
    build_index(sorted(tmp_path.glob("*.xml")), index)
    assert cli("feeds", "remove", "a.example/rss", "http://b.example/rss", "--index", index).status == 0
    assert list(contents(index).values()) == [["c"]]


def test_every_feed_of_a_host_that_answers_once_a_run_gets_its_turn(site, index):
    quota = threading.Semaphore(0)

    def page(handler):
        if quota.acquire(blocking=False):
            handler.serve(rss(f"entry {handler.path}"))
        else:
            handler.answer(429, Retry_After=0)

    urls = [site.add(f"/{n}", page) for n in range(6)]
    for _ in range(6):
        quota.release()
        live.fetch_feeds(urls, index)
    assert len(contents(index)) == 6


def test_quiet_reports_a_feed_once_when_it_dies(site, index, cli):
    urls = [site.add(f"/{n}", rss(f"entry {n}")) for n in range(3)]
    live.fetch_feeds(urls, index)
    site.add("/0", lambda handler: handler.answer(410))
    site.add("/1", lambda handler: handler.answer(404))
    results = [cli("fetch", "--quiet", "--index", index) for _ in range(7)]
    gone, missing = f"{urls[0]}: HTTP 410 Gone\n", f"{urls[1]}: HTTP 404 Not Found\n"
    assert [result.out + result.err for result in results] == [gone, "", "", "", missing, "", ""]


def test_a_search_can_keep_to_a_folder(urls, index, cli):
    live.fetch_feeds([], index)
    found = json.loads(cli("search", "entry", "--folder", "Tech", "--json", "--index", index).out)
    assert sorted(hit["title"] for hit in found["hits"]) == ["Chips", "Kernel “news”"]
