import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if the browser reports an error, such as a breach of the policy."""
    pages, errors = [], []

    def open_page(client, path="/", **options):
        page = browser.new_page(base_url=str(client.base_url), **options)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        pages.append(page)
        page.goto(path)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not errors


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


@pytest.mark.parametrize("scripts", [True, False], ids=["with JavaScript", "without"])
def test_searching_striking_out_and_judging(visit, serve, index, scripts):
    page = visit(serve(index), java_script_enabled=scripts)
    page.get_by_role("searchbox").fill("photography")
    page.keyboard.press("Enter")
    expect(page.locator(".hit h2", has_text="Light and Grain")).to_be_visible()

    page.get_by_label("System").select_option("cmu-feed")
    if not scripts:
        button(page, "Switch").click()
    page.wait_for_url("**system=cmu-feed#system")
    page.get_by_label("Strike out camera").click()
    expect(page.get_by_label("Put back camera")).to_be_visible()
    expect(page.get_by_label("Strike out camera")).to_have_count(0)

    hit = page.locator(".hit", has_text="Light and Grain")
    for choice, pressed, qrels in [
        ("Not relevant", "true", "1 0 light-and-grain 0\n"),
        ("Relevant", "true", "1 0 light-and-grain 1\n"),
        ("Relevant", "false", ""),
    ]:
        button(hit, choice).click()
        expect(button(hit, choice)).to_have_attribute("aria-pressed", pressed)
        assert (index / "judgments/qrels.txt").read_text() == qrels
    expect(page.get_by_label("Put back camera")).to_be_visible()


def test_watching(visit, serve, index, post_news):
    client = serve(index)
    page = visit(client, "/?q=bread+baking")
    page.get_by_role("link", name="Watch this topic").click()
    button(page, "Add watch").click()
    expect(page.get_by_text("No alerts yet")).to_be_visible()
    post_news()
    button(page, "Check new entries").click()
    expect(page.locator(".alert h2")).to_have_text(["A <b>better</b> loaf"])
    button(page, "Right").click()
    expect(button(page, "Right")).to_have_attribute("aria-pressed", "true")
    assert client.get("/api/watches").json()[0]["right"] == 1


def test_markup_in_feeds_and_queries_stays_text(visit, client):
    page = visit(client, "/?q=quokka+<img+src=x+onerror=alert(1)>&system=bm25")
    expect(page.locator(".hit h2").first).to_contain_text("<script>document.title='run'</script>")
    expect(page.locator("h1")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("main img, main script, a[href*='javascript:' i]")).to_have_count(0)
    assert page.title().endswith("feedstill")
