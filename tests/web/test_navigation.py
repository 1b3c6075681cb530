"""Back, reload, double clicks, the keyboard and a phone's width, in Chromium and in Firefox."""

import shutil

import pytest
from tests.live.site import rss
from tests.web import browsers

PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}
PRESSED = "[aria-pressed=true]"


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, tmp_path_factory):
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)):
        pytest.skip(f"{request.param} is not on PATH")
    with getattr(browsers, request.param)(program, tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def server(browser, serve, index):
    client = serve(index)
    browser.base = str(client.base_url).rstrip("/")
    return client


def value(selector):
    return f"document.querySelector({selector!r}).value"


def in_view(selector):
    top = f"document.querySelector({selector!r}).getBoundingClientRect().top"
    return f"0 <= {top} && {top} < innerHeight"


def test_back_shows_the_earlier_search_and_what_is_saved(browser, server):
    browser.open("/?q=photography")
    browser.choose("#system", "bm25")
    browser.expect("location.search", "?q=photography&system=bm25")
    browser.fill("[name=q]", "bread")
    browser.press("Enter")
    browser.expect_texts("h1", ["Feeds about “bread”"])
    browser.back()
    browser.expect(
        f"[{value('[name=q]')}, {value('#system')}, location.hash]", ["photography", "bm25", "#system"]
    )
    browser.back()
    browser.expect(f"[{value('#system')}, location.search]", ["default", "?q=photography"])

    browser.click("[data-verdict=true]")
    browser.expect_texts(PRESSED, ["Relevant"])
    browser.click("a[href='/judgments']")
    browser.click("td a")
    browser.click("[data-verdict=false]")
    browser.expect_texts(PRESSED, ["Not relevant"])
    browser.evaluate("history.go(-2)")
    browser.expect_texts(f".hit {PRESSED}", ["Not relevant"])


def test_a_double_click_is_one_action_and_a_reload_repeats_nothing(browser, server, post_news):
    browser.open("/watch?query=bread+baking")
    browser.click("#draft .primary", times=2)
    browser.expect_texts("main > .notice", ["The watch “bread baking” is saved."])
    post_news()
    browser.click("[action='/watches/run'] button", times=2)
    browser.expect_texts("main > .notice", ["1 new alert."])
    browser.click("[data-verdict=true]", times=2)
    browser.expect_texts(PRESSED, ["Right"])
    browser.reload()
    browser.expect_texts(f"main > .notice, {PRESSED}", ["Right"])
    browser.click("a.button[href^='/watch?name']")
    browser.click("details.card summary")
    browser.click(".danger", times=2)
    browser.expect_texts("main > .notice", ["The watch “bread baking” is removed."])


def test_the_keyboard_keeps_its_place(browser, server):
    browser.open("/?q=photography")
    browser.press("Tab")
    browser.press("Enter")
    browser.expect_focus("#results")
    browser.press("Tab")
    browser.expect_focus("#hit-1 h2 a")

    systems = server.get("/api/info").json()["systems"]
    browser.evaluate("document.querySelector('#system').focus()")
    for _ in range(2):
        browser.press("ArrowDown")
    browser.expect(f"[{value('#system')}, location.search]", [systems[2], "?q=photography"])
    browser.press("Enter")
    browser.expect("location.search", f"?q=photography&system={systems[2]}")
    browser.expect_focus("#system")

    browser.open("/?q=photography&system=cmu-feed")
    for place in (3, 12):
        browser.evaluate("document.querySelector('details').open = true")
        browser.evaluate(f"document.querySelector('#added-{place}').focus()")
        word = browser.evaluate("document.activeElement.textContent")
        browser.press("Enter")
        browser.expect_texts(".struck li:last-child", [word])
        browser.expect_focus(f"#added-{place}")


def test_a_phone_shows_the_outcome_and_counts_hidden_terms_truly(browser, server):
    for number in range(15):
        server.post("/api/watches", json={"query": f"bread baking {number}"})
    browser.open("/watches", width=320)
    browser.click("[action='/watches/run'] button")
    browser.expect(in_view(".notice"))

    browser.open("/?q=photography&system=cmu-feed", width=320)
    terms = "[...document.querySelectorAll('.terms a')]"
    seen = browser.evaluate(
        f"{terms}.filter(a => a.checkVisibility() && a.getBoundingClientRect().right <= 320).length"
    )
    browser.expect_texts("summary", [f"{browser.evaluate(f'{terms}.length') - seen} more"])

    for path in [
        "/",
        "/?q=bread+baking",
        "/?q=quokka+" + "x" * 90,
        "/entries?q=bread",
        "/feed?id=four-am&q=bread",
        "/subscriptions",
        "/watches",
        "/watch?name=bread+baking+1",
        "/judgments",
    ]:
        browser.open(path, width=320)
        assert browser.evaluate("document.documentElement.scrollWidth <= 320"), path


def test_an_import_shows_its_progress_until_the_feeds_are_healthy(browser, serve, site, tmp_path):
    browser.base = str(serve(tmp_path / "new").base_url).rstrip("/")
    (tmp_path / "list.txt").write_text(site.add("/tea", rss("Oolong", title="Tea")))
    browser.open("/")
    browser.upload("[type=file]", tmp_path / "list.txt")
    browser.click("#import button")
    browser.expect("document.querySelectorAll('progress').length", 1)
    browser.fill("[name=shortest_minutes]", "45")
    browser.expect_texts(".health, progress", ["Healthy"])
    assert browser.evaluate(value("[name=shortest_minutes]")) == "45"
