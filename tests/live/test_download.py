"""Addresses other than the test's own server exist only in MockNetwork, which opens no socket."""

import gzip
import shutil
import ssl
import subprocess
import threading
import time
import zlib
from email.utils import formatdate
from ipaddress import ip_address
from urllib.parse import urlsplit

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.live.site import Handler, MockNetwork, Site, ok, redirect

from feedstill.live.downloads import background, download, hosts, responses
from feedstill.live.downloads.background import downloading
from feedstill.live.downloads.hosts import Network
from feedstill.live.downloads.responses import Received, Wanted

NAMES = {
    "blog.example": "93.184.216.34",
    "cdn.example": "93.184.216.35",
    "inside.example": "10.0.0.5",
    "both.example": "10.0.0.5 93.184.216.36",
    "twin.example": "93.184.216.37 93.184.216.38",
}


def get(*urls, network=None, timeout=10, **known):
    wanted = [Wanted(url, urlsplit(url).hostname, **known) for url in urls]
    with downloading(wanted, network or Network(), timeout) as arrivals:
        outcomes = dict(arrivals)
    return [outcomes[place] for place in range(len(urls))]


@pytest.mark.parametrize(
    "target",
    [
        "127.0.0.1",
        "10.1.2.3:8080",
        "192.168.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "[::1]",
        "[fd00::1]",
        "[::ffff:10.0.0.1]",
        "[64:ff9b::a00:1]",
        "inside.example",
    ],
)
@pytest.mark.parametrize("proxy", [None, "http://proxy.example"])
def test_a_public_feed_cannot_redirect_to_a_private_address(target, proxy):
    network = MockNetwork(NAMES, {"blog.example/": redirect(f"http://{target}/")}, proxy)
    (outcome,) = get("http://blog.example/", network=network)
    assert "private address" in outcome.problem
    assert len(network.requests) == 1


def test_a_private_feed_cannot_be_reached_again_by_way_of_a_public_one():
    pages = {
        "inside.example/": redirect("http://blog.example/"),
        "blog.example/": redirect("//inside.example/x"),
    }
    (outcome,) = get("http://inside.example/", network=MockNetwork(NAMES, pages))
    assert "private address" in outcome.problem


def test_a_private_feed_may_redirect_only_within_its_machine():
    pages = {
        "inside.example/a": redirect("/feed"),
        "inside.example/feed": ok(b"feed"),
        "inside.example/b": redirect("http://10.0.0.6/"),
    }
    near, far = get("http://inside.example/a", "http://inside.example/b", network=MockNetwork(NAMES, pages))
    assert near.body == b"feed"
    assert "private address" in far.problem


def test_the_address_that_was_checked_is_the_one_called():
    pages = {"blog.example/": redirect("https://both.example/"), "both.example/": ok(b"feed")}
    network = MockNetwork(NAMES, pages)
    get("http://blog.example/", network=network)
    request = network.requests[1]
    assert (request.url.host, request.extensions["sni_hostname"]) == ("93.184.216.36", "both.example")


def test_the_next_address_is_tried_when_one_is_down():
    def page(request):
        if request.url.host == "93.184.216.37":
            raise httpx.ConnectError("down")
        return ok(b"feed")

    assert get("http://twin.example/", network=MockNetwork(NAMES, {"twin.example/": page}))[0].body == b"feed"


@pytest.mark.parametrize(
    ("target", "sent"),
    [
        ("https://blog.example/next", True),
        ("http://blog.example/next", False),
        ("https://blog.example:8443/next", False),
        ("https://cdn.example/next", False),
    ],
)
def test_a_login_goes_only_to_its_own_site(target, sent):
    pages = {"blog.example/": redirect(target, 301), target.split("//")[1]: ok(b"feed")}
    network = MockNetwork(NAMES, pages)
    (outcome,) = get("https://me:p%40ss@blog.example/", network=network)
    logins = [request.headers.get("authorization") for request in network.requests]
    assert logins == ["Basic bWU6cEBzcw==", "Basic bWU6cEBzcw==" if sent else None]
    assert ("me:" in outcome.permanent_url) == sent


def test_only_the_permanent_start_of_a_chain_is_remembered():
    pages = {
        "blog.example/1": redirect("/2", 308),
        "blog.example/2": redirect("/3", 307),
        "blog.example/3": redirect("/4", 301),
        "blog.example/4": ok(b"feed"),
    }
    (outcome,) = get("http://blog.example/1", network=MockNetwork(NAMES, pages))
    assert (outcome.permanent_url, outcome.url) == ("http://blog.example/2", "http://blog.example/4")


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ("/", "more than 10 times"),
        ("file:///feed.xml", "not http or https"),
        ("http://nowhere.example/", "was not found"),
        ("http://blog.example:99999/", "malformed"),
        ("http://[1::2::3]/", "malformed"),
    ],
)
def test_a_bad_redirect_is_named(target, problem):
    network = MockNetwork(NAMES, {"blog.example/": redirect(target)})
    assert problem in get("http://blog.example/", network=network)[0].problem


@given(st.text(), st.text("/:@[]%.?#\\ axn-01"))
def test_no_location_header_stops_the_run(noise, syntax):
    for location in (noise, f"http://{noise}", f"http://{syntax}", syntax):
        network = MockNetwork(NAMES, {})
        network.answer = lambda _, to=location: httpx.Response(302, headers={b"location": to.encode()})
        assert get("http://blog.example/", network=network)[0].problem


def test_a_public_host_that_keeps_refusing_is_left_in_peace():
    network = MockNetwork(NAMES, {"blog.example/": (429, {}, b"")})
    outcomes = get(*(f"http://blog.example/?{n}" for n in range(100)), network=network)
    assert sum(outcome.asked for outcome in outcomes) == len(network.requests) < 15


def test_stalling_and_dripping_feeds_time_out_while_others_finish(site):
    urls = site.add("/stall", Handler.stall), site.add("/drip", Handler.drip), site.add("/", b"feed")
    stalled, dripping, healthy = get(*urls, timeout=1)
    assert stalled.problem == dripping.problem == "timed out after 1 s"
    assert healthy.body == b"feed"


def test_a_stalled_feed_of_a_quick_host_is_cut_short_only_once(site, monkeypatch):
    monkeypatch.setattr(download, "_STALL_SECONDS", 0.1)
    urls = [site.add(f"/{n}", b"feed") for n in range(12)]
    urls.append(site.add("/slow", lambda handler: (time.sleep(1.5), handler.serve(b"feed"))))
    cut = get(*urls, timeout=3)[-1]
    assert cut.slow
    assert cut.problem.startswith("stalled")
    assert get(*urls, timeout=3, known_slow=True)[-1].body == b"feed"


def test_a_host_gets_few_calls_at_once_and_waiting_for_a_turn_is_free(site, monkeypatch):
    monkeypatch.setattr(hosts, "CALLS_PER_PRIVATE_HOST", 2)
    active, peaks = set(), []

    def slow(handler):
        active.add(threading.current_thread())
        peaks.append(len(active))
        time.sleep(0.1)
        active.remove(threading.current_thread())
        handler.serve(b"feed")

    outcomes = get(*(site.add(f"/{n}", slow) for n in range(30)), timeout=1)
    assert all(isinstance(outcome, Received) for outcome in outcomes)
    assert max(peaks) == 2


def test_downloads_pause_while_the_caller_is_behind(monkeypatch):
    monkeypatch.setattr(background, "WAITING_BYTES", 1)
    network = MockNetwork(NAMES, {"blog.example/": ok(b"feed")})
    with downloading([Wanted("http://blog.example/", "")] * 200, network, 10) as arrivals:
        next(arrivals)
        time.sleep(0.3)
        assert len(network.requests) < 30


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(b"feed", mtime=0)),
        ("", gzip.compress(b"feed", mtime=0)),
        ("gzip", b"feed"),
        ("deflate", zlib.compress(b"feed")),
        ("deflate", zlib.compress(b"feed", wbits=-15)),
    ],
)
def test_compressed_bodies(site, encoding, body):
    url = site.add("/", lambda handler: handler.answer(200, body, Content_Encoding=encoding))
    assert get(url)[0].body == b"feed"


def test_the_size_limit_holds_before_and_after_decompression(site, monkeypatch):
    monkeypatch.setattr(responses, "MAX_BODY_BYTES", 1 << 20)
    large = b" " * (2 << 20)
    outcomes = get(site.add("/plain", large), site.add("/packed", gzip.compress(large)))
    assert [outcome.problem for outcome in outcomes] == ["larger than the limit of 1 MB"] * 2


def test_validators_go_back_as_they_came(site):
    url = site.add("/", lambda handler: handler.answer(200, b"feed", ETag='"é"', Last_Modified="Monday"))
    (first,) = get(url)
    get(url, etag=first.etag, last_modified=first.last_modified)
    headers = site.requests[1][1]
    assert (headers["If-None-Match"], headers["If-Modified-Since"]) == ('"é"', "Monday")
    assert headers["User-Agent"].startswith("feedstill/")


@pytest.mark.parametrize(
    ("header", "wait"),
    [("120", 120), (formatdate(1_000_600, usegmt=True), 600), ("soon", 900), ("9" * 400, 7 * 86400)],
)
def test_retry_after(header, wait, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_000_000.0)
    assert responses.retry_time(header) == 1_000_000 + wait


class NoLookups(Network):
    """Real connections, but every name leads to this machine or nowhere."""

    async def resolve(self, name):
        return [ip_address("127.0.0.1")] if name.endswith(".test") else []


def test_a_proxy_is_used_for_public_hosts(site, monkeypatch):
    site.add("http://blog.example/feed", b"feed")
    monkeypatch.setenv("http_proxy", site.add("/", b""))
    monkeypatch.setenv("no_proxy", "")
    assert get("http://blog.example/feed", network=NoLookups())[0].body == b"feed"


@pytest.mark.parametrize(
    ("no_proxy", "direct"),
    [
        ("blog.example:8080", [True, False]),
        ("blog.example:80", [False, True]),
        ("other.example, .example", [True, True]),
        ("other.example:8080", [False, False]),
    ],
)
def test_no_proxy_may_name_a_port(monkeypatch, no_proxy, direct):
    monkeypatch.setenv("http_proxy", "http://proxy.example")
    monkeypatch.setenv("no_proxy", no_proxy)
    urls = map(httpx.URL, ("http://blog.example:8080/", "http://blog.example/"))
    assert [Network().proxy(url) is None for url in urls] == direct


def test_a_cookie_lasts_through_redirects_and_stays_on_its_site():
    def gate(request):
        if request.headers.get("cookie") == "seen=1":
            return redirect("http://cdn.example/")
        return 302, {"location": "/", "set-cookie": "seen=1; Path=/"}, b""

    network = MockNetwork(NAMES, {"blog.example/": gate, "cdn.example/": ok(b"feed")})
    assert get("http://blog.example/", network=network)[0].body == b"feed"
    assert [request.headers.get("cookie") for request in network.requests] == [None, "seen=1", None]


@given(st.lists(st.binary(max_size=40_000), min_size=1, max_size=4), st.sampled_from([b"", b"<!-- 1 s -->"]))
def test_every_member_of_a_gzip_body_is_read_and_a_cut_is_noticed(members, junk):
    body = b"".join(map(gzip.compress, members))
    assert responses.inflate(body + junk, "gzip") == (b"".join(members), True)
    assert not responses.inflate(body[:-3], "gzip")[1]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_is_checked_against_the_name_and_not_the_address(tmp_path, monkeypatch):
    pem = tmp_path / "site.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=right.test"
    names = ["-addext", "subjectAltName=DNS:right.test"]
    subprocess.run([*make.split(), *names, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    monkeypatch.setattr(hosts, "_certificates", lambda: ssl.create_default_context(cafile=pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    site = Site()
    site.socket = context.wrap_socket(site.socket, server_side=True)
    site.add("/", b"feed")
    with site:
        urls = (f"https://{name}.test:{site.server_port}/" for name in ("right", "wrong"))
        right, wrong = get(*urls, network=NoLookups())
    assert right.body == b"feed"
    assert "certificate" in wrong.problem
