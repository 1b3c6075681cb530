import json
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from lxml import etree, html
from tests.web.client import texts

from feedstill import Searcher, add_fetches, load_system, sample, system_to_toml
from feedstill.model.feed import Entry, Fetch
from feedstill.wiki.build import build_wiki

ODD_ID = 'odd "id" <i>/?#'


def titles(page):
    return page.xpath("//li[starts-with(@id, 'hit-')]//h2/a/text()")


def terms(page):
    return page.xpath("//ul[@class='terms']//span/text()")


def test_home_counts_the_index(client):
    assert "38 feeds and 297 entries" in client.page("/").text_content()


@pytest.mark.parametrize("system", ["default", "bm25", "cmu-entry"])
def test_the_page_shows_the_searchers_ranking(client, shared_index, system):
    expected = Searcher(shared_index).search("bird watching", system).hits
    page = client.page("/", q="bird watching", system=system)
    assert titles(page) == [hit.title for hit in expected]
    assert page.xpath("//option[@selected]/@value") == [system]


def test_the_api_gives_what_the_command_prints(client, shared_index, cli):
    printed = json.loads(cli("search", "solar power", "--index", shared_index, "--json").out)
    assert client.get("/api/search", params={"q": "solar power"}).json()["hits"] == printed["hits"]


def test_a_hit_has_entries_highlights_and_a_timeline(client):
    [hit] = client.page("/", q="collimation telescope", system="bm25", hits=1).find_class("hit")
    assert "https://back-garden-sky.example.org/collimation-without-tears" in hit.xpath(".//h3/a/@href")
    assert "telescope" in hit.xpath(".//mark/text()")
    [hit] = client.page("/", q="telescope", system="bm25", hits=1).find_class("hit")
    assert "on the topic" in hit.xpath(".//svg/@aria-label")[0]


def test_a_term_can_be_struck_out_and_put_back(client):
    before = client.page("/", q="photography", system="cmu-feed")
    after = client.page(before.xpath("//a[@aria-label='Strike out camera']/@href")[0])
    assert "camera" in terms(before) and "camera" not in terms(after)
    assert after.xpath("//option[@selected]/@value") == ["cmu-feed"]
    assert terms(client.page(after.xpath("//a[@aria-label='Put back camera']/@href")[0])) == terms(before)


def test_terms_are_shown_as_words(client):
    assert {"lens", "exposure"} < set(terms(client.page("/", q="photography", system="cmu-feed")))


def test_more_feeds_extends_the_list(client):
    first = client.page("/", q="bird watching", hits=2)
    more = client.page(first.xpath("//a[.='More feeds']/@href")[0])
    assert len(titles(more)) == 4 and titles(more)[:2] == titles(first)


@pytest.mark.parametrize("query", ["xylophonist", "the of", "{", "#combine(", "\x00", "😀"])
def test_no_hits_is_explained(client, query):
    assert "No feeds found" in client.page("/", q=query).text_content()


def test_feeds_like_this_one(client):
    assert titles(client.page("/similar", feed="crust-and-crumb"))[0] in (
        "Four in the Morning",
        "The Miller's Table",
    )
    like = [
        hit["id"] for hit in client.get("/api/similar", params={"feed": "crust-and-crumb"}).json()["hits"]
    ]
    assert "four-am" in like and "crust-and-crumb" not in like


def test_a_feed_lists_its_entries_newest_first(client):
    headings = client.page("/feed", id="light-and-grain").xpath("//h3/a/text()")
    assert (len(headings), headings[0]) == (8, "Waiting for the golden hour")


def test_opml_holds_the_results_shown(client):
    link = client.page("/", q="marathon training", system="bm25", hits=3).xpath("//a[.='Export OPML']/@href")[
        0
    ]
    exported = etree.fromstring(client.get(link).content).xpath("//outline/@xmlUrl")
    shown = client.hits("marathon training", system="bm25", hits=3)
    assert exported == [f"https://{id}.example.org/feed" for id in shown]


@pytest.mark.parametrize(
    "path, parameters",
    [
        ("/", {"q": 'quokka "><script>x</script>', "without": '"><script>x</script>'}),
        ("/feed", {"id": ODD_ID}),
        ("/similar", {"feed": ODD_ID}),
        ("/entries", {"q": "quokka"}),
        ("/judgments", {"q": '"><script>x</script>'}),
        ("/watch", {"query": '"><script>x</script>'}),
    ],
)
def test_markup_and_script_addresses_stay_text(client, path, parameters):
    page = client.page(path, **parameters)
    assert not page.xpath("//body//script | //main//img | //b | //i | //*[@onerror]")
    assert all(link.startswith(("/", "#", "https://")) for link in page.xpath("//@href"))
    assert "<script>" in page.text_content() + "".join(page.xpath("//input/@value"))


def test_only_systems_given_to_the_server_can_be_named(client, serve, shared_index, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(system_to_toml(load_system("bm25")))
    refused = client.get("/api/search", params={"q": "bread", "system": str(file)})
    assert refused.status_code == 400 and "no system named" in refused.json()["error"]
    own = serve(shared_index, systems=[file])
    assert own.get("/api/info").json()["systems"][0] == str(file)
    assert own.hits("bread") == own.hits("bread", system=str(file)) == client.hits("bread", system="bm25")


def test_wikipedia_systems_are_offered_only_with_a_wiki(client, serve, shared_index, tmp_path):
    assert "cmu-feed-wiki" not in client.get("/api/info").json()["systems"]
    assert "index-wiki" in client.get("/", params={"q": "bread", "system": "cmu-feed-wiki"}).text
    build_wiki([sample.WIKI], tmp_path / "wiki", threads=1)
    page = serve(shared_index, wiki=tmp_path / "wiki").page("/", q="photography", system="cmu-feed-wiki")
    assert "depth of field" in terms(page)


@pytest.mark.parametrize(
    "address, status, cause",
    [
        ("/?q=a&hits=0", 400, "hits"),
        ("/api/search?q=a&hits=many", 400, "hits"),
        ("/api/search?q=" + "a" * 10_001, 400, "10000"),
        ("/feed?id=nobody", 400, "nobody"),
        ("/api/similar?feed=nobody", 400, "nobody"),
        ("/similar", 400, "feed"),
        ("/docs", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named(client, address, status, cause):
    response = client.get(address)
    assert response.status_code == status and cause in response.text
    assert ("json" in response.headers["content-type"]) == address.startswith("/api/")


def test_the_api_describes_itself(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert "/api/search" in paths and all(path.startswith("/api/") for path in paths)


@pytest.mark.parametrize(
    "query, hits, sentence",
    [
        ("bread", 5000, "The number of hits can be at most 200."),
        ("نان " * 8000, 10, "The query is too long: the most is 10000 characters."),
    ],
    ids=["hits", "query"],
)
def test_a_search_past_a_limit_gives_the_form_again(client, query, hits, sentence):
    # httpx takes no address this long.
    address = f"{client.base_url.join('/')}?{urlencode({'q': query, 'hits': hits})}"
    with pytest.raises(HTTPError) as refusal:
        build_opener(ProxyHandler({})).open(address)
    page = html.fromstring(refusal.value.read().decode())
    assert texts(page, "problem") == [sentence] and page.xpath("//input[@name='q']/@value") == [query]


def test_an_unknown_word_is_named_and_the_nearest_is_a_link(client):
    page = client.page("/", q="marathn training", system="bm25")
    assert "marathn" in texts(page, "notice")[0]
    corrected = client.follow(page, "marathon training")
    assert not texts(corrected, "notice") and corrected.xpath("//option[@selected]/@value") == ["bm25"]


def test_every_hit_shows_a_reason(client):
    hits = client.page("/", q="sourdough", hits=20).find_class("hit")
    assert all(hit.xpath(".//mark") or hit.find_class("reason") for hit in hits)
    assert any(reason.startswith("Resembles") for hit in hits for reason in texts(hit, "reason"))


def test_another_system_keeps_the_number_of_feeds(client):
    more = client.follow(client.page("/", q="bird watching", hits=2), "More feeds")
    assert len(titles(client.press(more, "Switch", system="cmu-feed"))) == 4


def test_similar_feeds_are_paged_and_lead_back_to_the_search(client):
    results = client.page("/", q="bread", system="cmu-feed")
    similar = client.follow(results, "Feeds like this")
    more = client.follow(client.page(f"{similar.base_url}&hits=2"), "More feeds")
    assert titles(more) == titles(similar)[:4]
    assert titles(client.follow(more, "← Feeds about “bread”")) == titles(results)
    assert client.press(more, "Search").xpath("//option[@selected]/@value") == ["cmu-feed"]


def test_a_feed_pages_its_entries_on_topic_and_all_of_them(serve, index):
    entries = [
        Entry(str(n), "", f"Day {n}", "Kayak and paddle." if n % 2 else "Tax forms.", n * 86400)
        for n in range(120)
    ]
    add_fetches([Fetch("log", tuple(entries), "Log")], index)
    client = serve(index)
    results = client.page("/", q="kayak", system="bm25")
    assert "60 of 120 entries on topic" in texts(results, "hit")[0]
    first = client.follow(results, "Log")
    shown = texts(first, "entry") + texts(client.follow(first, "Next"), "entry")
    assert len(set(shown)) == 60 and all("Kayak" in text for text in shown)
    last = client.follow(client.follow(client.follow(first, "120 entries"), "Next"), "Next")
    assert [text.split()[1] for text in texts(last, "entry")] == [str(n) for n in range(19, -1, -1)]
    assert not last.xpath("//a[@rel='next']")


def test_a_feed_shows_as_many_entries_on_topic_as_its_hit_counts(client):
    hits = client.get("/api/search", params={"q": "photography"}).json()["hits"]
    assert {bool(hit["on_topic_count"]) for hit in hits} == {True, False}
    for hit in hits:
        page = client.page("/feed", id=hit["id"], q="photography")
        # With none on the topic, it lists them all.
        assert len(texts(page, "entry")) == (hit["on_topic_count"] or hit["entry_count"])


def test_the_export_names_the_feeds_that_it_leaves_out(client):
    page = client.page("/", q="quokka bread", system="bm25")
    [note] = page.xpath("//*[@role='note']")
    assert "lack of a feed address: <script>" in note.text_content()
    exported = etree.fromstring(client.get(page.xpath("//a[.='Export OPML']/@href")[0]).content)
    assert len(exported.xpath("//outline")) == len(titles(page)) - 1
