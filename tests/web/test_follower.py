import weakref
from concurrent.futures import ThreadPoolExecutor

from tests.web.client import wait_until

from feedstill import Searcher, add_fetches, remove_feeds
from feedstill.model.feed import Entry, Fetch
from feedstill.web.snapshot import Snapshot

CHESS = Fetch("chess", (Entry("1", "", "Openings", "The gambit gives up a pawn."),), "Chess")


def test_the_server_can_start_before_the_first_index(serve, tmp_path):
    client = serve(tmp_path / "later")
    assert "No feeds yet" in client.page("/").text_content()
    assert client.get("/api/search?q=gambit").status_code == 503
    assert "Nothing is being watched" in client.page("/watches").text_content()
    assert not (tmp_path / "later").exists()
    add_fetches([CHESS], tmp_path / "later")
    assert client.hits("gambit") == ["chess"]


def test_an_index_that_has_lost_its_last_feed_opens_on_the_import(serve, tmp_path):
    add_fetches([CHESS], tmp_path)
    remove_feeds(["chess"], tmp_path)
    assert serve(tmp_path).page("/").xpath("//input[@type='file']")


def test_a_first_index_that_will_not_open_is_explained(serve, tmp_path, caplog):
    client = serve(tmp_path)
    (tmp_path / "manifest.json").write_text('{"kind": "feed", "format_version": 99}')
    wait_until(lambda: "not in use" in caplog.text)
    assert "upgrade feedstill" in client.get("/").text


def test_no_request_fails_while_the_index_changes(serve, index):
    client = serve(index)
    with ThreadPoolExecutor(1) as pool:
        for change, found in [
            (lambda: add_fetches([CHESS], index), True),
            (lambda: remove_feeds(["chess"], index), False),
        ]:
            writing = pool.submit(change)
            wait_until(
                lambda found=found: ("chess" in client.hits("gambit bread", system="bm25", hits=50)) == found
            )
            writing.result()


def test_a_search_that_fails_does_not_keep_the_server_on_the_old_index(serve, index, monkeypatch, caplog):
    client = serve(index)
    monkeypatch.setattr(Searcher, "entries", lambda *_: 1 / 0)
    add_fetches([CHESS], index)
    wait_until(lambda: "chess" in client.hits("gambit"))
    assert "ZeroDivisionError" in caplog.text


def test_a_damaged_index_does_not_replace_a_working_one(serve, index, caplog):
    client = serve(index)
    before = client.hits("bread")
    (index / "manifest.json").write_text("{")
    wait_until(lambda: "not in use" in caplog.text)
    assert client.hits("bread") == before


def test_a_repeated_search_shows_the_new_index_and_the_old_one_is_let_go(serve, index, monkeypatch):
    opened = []

    def snapshot(searcher, systems):
        opened.append(searcher.index)
        return Snapshot(searcher, systems)

    monkeypatch.setattr("feedstill.web.follower.Snapshot", snapshot)
    client = serve(index)
    assert "No feeds found" in client.get("/?q=gambit").text
    first = weakref.ref(opened.pop())
    add_fetches([CHESS], index)
    wait_until(lambda: client.get("/api/info").json()["feeds"] == 39)
    assert "Openings" in client.get("/?q=gambit").text
    wait_until(lambda: first() is None)
