import pytest
from lxml import etree, html
from tests.live.site import rss
from tests.web.client import texts, wait_until

from feedstill import InputError, live


def opml(site):
    tea = site.add("/tea?token=s3cr3tS3CR3T", rss("Oolong: steeping tea", title="Tea"))
    pots = site.add("/pots", rss("Glaze: a pot for tea", title="Pots"))
    return f"""<opml><body>
        <outline text="Home">
            <outline text="Drinks"><outline text="My tea" xmlUrl="{tea}"/></outline>
        </outline>
        <outline text="Pots" xmlUrl="{pots}"/>
        <outline text="Lost" xmlUrl="http://127.0.0.1:{site.server_port}/lost"/>
        <outline text="No address"/>
    </body></opml>""".encode()


def test_subscriptions_from_the_import_to_the_export(serve, site, tmp_path):
    client = serve(tmp_path / "new")
    imported = client.press(client.page("/"), "Import", files={"file": ("mine.opml", opml(site))})
    [message] = texts(imported, "notice")
    assert "You follow 3 feeds from mine.opml" in message and "No address" in message
    client.finish_fetching()
    page = client.page("/subscriptions")
    assert sorted(texts(page, "health")) == ["Failing", "Healthy", "Healthy"]
    [lost] = texts(client.follow(page, "Failing 1"), "subscription")
    assert lost.startswith("Lost") and "404" in lost

    wait_until(lambda: len(client.hits("tea")) == 2)
    assert len(texts(client.press(client.page("/", q="tea"), "Limit", folder="Home"), "hit")) == 1
    [entry] = texts(client.press(client.page("/entries", q="tea"), "Apply", folder="Home/Drinks"), "entry")
    assert "Oolong" in entry

    page = client.press(client.follow(page, "Pots"), "Save", title="<b>Clay</b>", folder="Home/Crafts")
    assert len(texts(client.press(page, "Show", folder="Home"), "subscription")) == 2
    exported = client.get("/subscriptions.opml").content
    assert etree.fromstring(exported).xpath("//*[@text='Home']/*/*/@text") in (
        ["My tea", "<b>Clay</b>"],
        ["<b>Clay</b>", "My tea"],
    )
    tea = client.follow(page, "My tea")
    assert b"s3cr3t" not in exported + html.tostring(page) + html.tostring(tea)

    for _ in range(2):
        assert texts(client.press(tea, "Remove it and its entries"), "notice") == [
            "The subscription is removed."
        ]
    wait_until(lambda: len(client.hits("tea")) == 1)


def test_subscriptions_by_api(serve, site, tmp_path):
    client = serve(tmp_path / "new")
    site.add("/feed", rss("Gambit", title="Chess"))
    home = site.add(
        "/", b'<html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head></html>'
    )
    assert client.post("/api/subscriptions", json={"address": home, "folder": "Games"}).status_code == 201
    assert client.post("/api/subscriptions/import", content=opml(site)).json()["new"] == 3
    client.finish_fetching()
    [chess] = [each for each in client.get("/api/subscriptions").json() if each["title"] == "Chess"]
    assert (chess["url"], chess["folders"], chess["health"]) == (f"{home}feed", [["Games"]], "ok")

    changed = client.patch("/api/subscriptions", params={"id": chess["id"]}, json={"title": "Mine"}).json()
    assert (changed["title"], changed["folders"]) == ("Mine", [["Games"]])
    site.add("/feed", rss("Gambit", "Endgame", title="Chess"))
    assert client.post("/api/fetch").json()["busy"]
    client.finish_fetching()
    assert client.get("/api/fetch").json()["report"]["new_entries"] == 1
    assert client.delete("/api/subscriptions", params={"id": chess["id"]}).status_code == 204
    assert len(client.get("/api/subscriptions").json()) == 3


def test_mistakes_show_in_their_forms(serve, tmp_path):
    client = serve(tmp_path / "new")
    (tmp_path / "list.txt").write_text("http://127.0.0.1:1/feed")
    for address in ["ftp://127.0.0.1/feed", str(tmp_path / "list.txt")]:
        form = client.press(client.page("/"), "Add", address=address).get_element_by_id("add")
        assert texts(form, "problem") and form.fields["address"] == address
    page = client.press(client.page("/subscriptions"), "Import", files={"file": ("cat.png", b"\x89PNG")})
    assert "cat.png" in texts(page.get_element_by_id("import"), "problem")[0]
    broken = {"content": rb'{"address": "\ud800"}', "headers": {"Content-Type": "application/json"}}
    assert client.post("/api/subscriptions", **broken).status_code == 400
    assert client.post("/api/fetch", json={"ids": ["nobody"]}).status_code == 400
    assert client.get("/api/subscriptions").json() == []


def test_retention_is_off_until_it_is_set(serve, tmp_path):
    client = serve(tmp_path / "new")
    settings = client.get("/api/settings").json()
    assert (settings["scheduled"], settings["keep_days"]) == (False, None)
    page = client.press(client.page("/subscriptions"), "Delete older entries", keep_days="90")
    assert client.patch("/api/settings", json={"shortest_minutes": 30}).json()["keep_days"] == 90
    assert texts(client.press(page, "Delete older entries", keep_days="-1"), "problem")
    client.press(page, "Keep entries for good")
    assert client.get("/api/settings").json() == settings | {"shortest_minutes": 30}


def test_pages_follow_the_users_own_title(serve, site, tmp_path):
    address = site.add("/tea", rss("Oolong: steeping tea", title="Theirs"))
    live.fetch_feeds(address, tmp_path)
    client = serve(tmp_path)
    for title in "First", "Second":
        feed = live.rename_subscription(address, title, tmp_path)
        for path in "/", "/entries", "/api/search", "/api/entries", "/feed", "/similar":
            shown = client.get(path, params={"q": "tea", "id": feed.id, "feed": feed.id}).text
            assert title in shown and "Theirs" not in shown, path


@pytest.mark.parametrize(
    "typed", ["not a url", "tea", "", "https://not a url", "me@example.org", "./feeds.opml", "http://a..b/"]
)
def test_what_is_no_address_is_refused(client, shared_index, typed):
    with pytest.raises(InputError, match="not a web address"):
        live.subscribe(typed, shared_index)
    assert client.post("/api/subscriptions", json={"address": typed}).status_code == 400
    assert live.list_subscriptions(shared_index) == []
