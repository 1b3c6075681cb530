import pytest

JUDGMENT = {"q": "bread", "feed": "four-am", "verdict": "true"}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_names_are_served(client, host):
    assert client.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "127.0.0.1.example.org:8000", ""])
def test_other_names_are_refused(client, host):
    assert client.get("/api/info", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_site_cannot_change_anything(client, headers):
    assert client.post("/judgments", data=JUDGMENT, headers=headers).status_code == 403
    for path in ("/api/watches/run", "/fetch", "/api/fetch", "/subscriptions/import", "/destinations/1/test"):
        assert client.post(path, headers=headers).status_code == 403
    assert client.patch("/api/settings", json={"scheduled": True}, headers=headers).status_code == 403
    assert client.get("/api/judgments").json() == []


@pytest.mark.parametrize("use, status", [("document", 200), ("script", 403), ("iframe", 403), ("empty", 403)])
def test_another_site_may_only_link_here(client, use, status):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": use}
    assert client.get("/?q=bread", headers=headers).status_code == status


@pytest.mark.parametrize(
    "back", ["https://example.org/", "//example.org", "/\\example.org", "/\t/example.org"]
)
def test_a_form_returns_only_to_this_server(client, back):
    assert client.post("/judgments", data=JUDGMENT | {"back": back}).status_code == 400


def test_a_form_that_fails_returns_only_to_this_server(client):
    assert client.post("/watches", data={"back": "//example.org"}).status_code == 400


def test_large_bodies_are_refused(client):
    assert client.post("/api/watches", content=b" " * (2**20 + 1)).status_code == 413
    assert client.post("/api/watches", content=iter([b"{}"])).status_code == 411


@pytest.mark.parametrize("path", ["/", "/api/info", "/static/icon.svg", "/nowhere"])
def test_every_response_has_the_content_policy(client, path):
    policy = client.get(path).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
