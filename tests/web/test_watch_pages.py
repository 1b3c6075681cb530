from lxml import etree, html
from tests.web.client import texts


def test_a_watch_from_adding_to_removing(serve, index, post_news, cli):
    client = serve(index)
    assert "Nothing is being watched" in client.page("/watches").text_content()
    added = client.post("/api/watches", json={"query": "bread baking"})
    assert (added.status_code, added.json()["name"]) == (201, "bread baking")
    assert "No alerts yet" in client.page("/watches").text_content()

    post_news()
    [alert] = client.post("/api/watches/run").json()
    assert alert["title"] == "A <b>better</b> loaf"
    assert "No new alerts" in client.post("/watches/run", follow_redirects=True).text
    assert alert["title"] in cli("watch", "run", "--index", index).out
    assert client.page("/watches", name="bread baking").xpath("//li//h2/a/text()") == [alert["title"]]
    assert len(etree.fromstring(client.get("/alerts.atom").content).findall("{*}entry")) == 1

    assert client.post(f"/api/alerts/{alert['id']}", json={"verdict": False}).json()["verdict"] is False
    assert client.page("/watches").xpath("//button[@aria-pressed='true']/text()") == ["Wrong"]
    client.post(f"/alerts/{alert['id']}", data={"verdict": ""})
    assert client.get("/api/alerts").json()[0]["verdict"] is None

    assert client.delete("/api/watches", params={"name": "bread baking"}).status_code == 204
    assert client.get("/api/watches").json() == client.get("/api/alerts").json() == []


def test_a_refused_watch_keeps_what_was_typed(serve, index):
    client = serve(index)
    client.press(client.page("/watch"), "Add watch", name="sky", query="comets")
    typed = {"name": "sky", "examples": "Saturn in the telescope", "false_alarm": "0.05"}
    refused = client.press(client.page("/watch"), "Add watch", **typed)
    for page in (refused, client.page(refused.base_url)):
        [form] = page.xpath("//form[@id='draft']")
        assert "sky" in texts(form, "problem")[0]
        assert set(typed.items()) < set(form.form_values())


def test_a_query_past_the_limit_stays_in_its_form(client):
    form = client.press(client.page("/watch"), "Add watch", query="a" * 10_001).get_element_by_id("draft")
    assert "too long" in texts(form, "problem")[0] and len(form.fields["query"]) == 10_001


def test_a_problem_is_shown_even_if_its_place_on_the_page_is_gone(client):
    marked = client.post("/alerts/5", data={"verdict": "true", "back": "/watches#alert-5"})
    assert "no alert 5" in texts(client.page(marked.headers["location"]), "problem")[0]


def test_a_form_sent_twice_does_one_thing_and_says_so_once(serve, index, post_news):
    client = serve(index)

    def twice(page, label, **fields):
        first, second = (client.press(page, label, **fields) for _ in range(2))
        assert texts(first, "notice") == texts(second, "notice") and not texts(second, "problem")
        assert not texts(client.page(second.base_url), "notice")
        return second

    page = twice(client.page("/watch", query="bread baking"), "Add watch")
    post_news()
    page = twice(page, "Check new entries")
    assert texts(page, "notice") == ["1 new alert."]
    page = twice(page, "Right")
    page = twice(client.follow(page, "Edit"), "Save changes", name="loaves")
    [watch] = client.get("/api/watches").json()
    assert (watch["name"], watch["alerts"], watch["right"]) == ("loaves", 1, 1)
    page = twice(client.follow(page, "Edit"), "Remove it and its alerts")
    assert texts(page, "notice") == ["The watch “loaves” is removed."]


def test_any_query_gets_a_name(serve, index):
    client = serve(index)
    for query in ["کتاب\u200cها", "👩\u200d🍳 bread", "bread " * 30 + "rye", "bread " * 30 + "spelt"]:
        assert not texts(client.press(client.page("/watch"), "Add watch", query=query), "problem")
    assert len({watch["name"] for watch in client.get("/api/watches").json()}) == 4


def test_a_preview_shows_past_matches_and_saves_nothing(client):
    page = client.press(client.page("/watch"), "Preview", query="golden hour")
    shown = page.xpath("//*[@id='preview']//h2/a/text()")
    assert "Waiting for the golden hour" in shown and texts(page, "reason")
    preview = client.post("/api/watches/preview", json={"query": "golden hour"}).json()
    assert [alert["title"] for alert in preview["alerts"]] == shown
    assert client.get("/api/watches").json() == []


def test_aspects_that_are_not_kept_stay_dropped_through_an_edit(serve, index):
    client = serve(index)
    example = (
        "Sourdough starter, flour, dough and a hot oven. Then Saturn, Jupiter and the telescope's eyepiece."
    )
    aspects = client.post("/api/watches/aspects", json={"examples": [example]}).json()
    page = client.press(client.page("/watch"), "Preview", examples=example, name="mixed")
    first, *others = page.xpath("//input[@name='kept']/@value")
    assert others and [each.split() for each in (first, *others)] == [aspect["terms"] for aspect in aspects]
    editing = client.follow(client.press(page, "Add watch", kept=first), "Edit")
    assert editing.xpath("//input[@name='kept'][@checked]/@value") == [first]
    client.press(editing, "Save changes", threshold="0.9")
    changed = client.patch("/api/watches", params={"name": "mixed"}, json={"query": "bread"}).json()
    assert (changed["query"], changed["examples"], changed["threshold"]) == ("bread", 1, 0.9)
    assert set(changed["dropped_terms"]) == set(" ".join(others).split())


def test_the_page_announces_an_atom_feed_that_names_itself(serve, index):
    client = serve(index)
    page = client.press(client.page("/watch", query="bread & butter"), "Add watch")
    response = client.get(page.xpath("//link[@type='application/atom+xml']/@href")[0])
    assert etree.fromstring(response.content).find("{*}link[@rel='self']").get("href") == response.url


def test_delivery_is_tested_from_the_page_and_its_address_stays_secret(serve, index, mailbox, site):
    client = serve(index)
    page = client.follow(client.press(client.page("/watch", query="bread"), "Add watch"), "Edit")
    refused = client.press(page, "Add address", address="nonsense://hunter2hunter2")
    assert texts(refused.get_element_by_id("delivery"), "problem")

    hook = client.press(
        page,
        "Add address",
        address=f"json://me:hunter2hunter2@127.0.0.1:{site.server_port}/in",
        digest_hour="7",
    )
    assert "Daily at 7:00" in texts(hook, "destination")[0]
    failed = client.press(hook, "Send a test")
    assert texts(failed.get_element_by_id("delivery"), "problem")
    for each in (refused, hook, failed):
        assert b"hunter2" not in html.tostring(each) + each.base_url.encode()
    assert "hunter2" not in client.get("/api/destinations").text
    assert texts(client.press(hook, "Remove"), "notice") == texts(client.press(hook, "Remove"), "notice")

    tested = client.press(client.press(page, "Add address", address=mailbox.address), "Send a test")
    assert "A test message was sent." in texts(tested, "notice") and len(mailbox.messages) == 1


def test_destinations_by_api(serve, index, mailbox):
    client = serve(index)
    client.post("/api/watches", json={"query": "bread"})
    added = client.post("/api/destinations", json={"watch": "bread", "address": mailbox.address})
    assert added.status_code == 201 and client.get("/api/destinations").json() == [added.json()]
    path = f"/api/destinations/{added.json()['id']}"
    assert client.post(f"{path}/test").status_code == 204 and len(mailbox.messages) == 1
    assert client.delete(path).status_code == 204 and client.get("/api/destinations").json() == []


def test_mistakes_about_watches_are_refused(client):
    assert "query" in client.post("/api/watches", json={}).json()["error"]
    assert client.post("/api/watches", json={"query": "a", "false_alarm": 2}).status_code == 400
    assert "treshold" in client.patch("/api/watches?name=a", json={"treshold": 0.5}).json()["error"]
    assert client.post("/api/alerts/99", json={"verdict": True}).status_code == 400
    assert client.post(f"/api/alerts/{2**63}", json={"verdict": True}).status_code == 400
    assert client.delete("/api/watches", params={"name": "nobody"}).status_code == 400
