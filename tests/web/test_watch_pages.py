from lxml import etree, html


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
    form = {"name": "sky", "query": "", "examples": "Saturn in the telescope", "false_alarm": "0.05"}
    assert client.post("/watches", data=form).status_code == 303
    again = client.post("/watches", data=form)
    page = html.fromstring(again.text)
    assert again.status_code == 400 and "sky" in page.find_class("problem")[0].text
    assert page.xpath("//textarea/text() | //option[@selected]/@value") == ["Saturn in the telescope", "0.05"]


def test_mistakes_about_watches_are_refused(client):
    assert "topic" in client.post("/api/watches", json={}).json()["error"]
    assert client.post("/api/watches", json={"query": "a", "false_alarm": 2}).status_code == 400
    assert client.post("/api/alerts/99", json={"verdict": True}).status_code == 400
    assert client.post(f"/api/alerts/{2**63}", json={"verdict": True}).status_code == 400
    assert client.post("/watches/remove", data={"name": "nobody"}).status_code == 400
