"""Operators, folders, copies, previews, aspects, editing and the Atom feed."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree
from tests.live.entries import baking, other, publish, titles
from tests.live.site import rss

from feedstill import FeedstillError, add_fetches, build_index, live
from feedstill.formats.sources import read_fetches
from feedstill.model.feed import Entry, Fetch

FAULTS = Path(__file__).parents[1] / "data/faults"
ATOM = {"a": "http://www.w3.org/2005/Atom"}
WORDS = {
    **{"C#": "Managed Notes", "C++": "Template Corner", ".NET": "Runtime Weekly", "anime": "Otaku Desk"},
    **{"iOS": "Pocket Apps", "university": "Campus", "O'Malley's": "Pub Shelf", "IT": "Helpdesk"},
    **{"wifi": "Router Lab", "spiderman": "Panel Talk", "AI": "Policy", "默想": "Chinese", "커피": "Korean"},
    **{"ケース": "Japanese", "กาแฟ": "Thai", "node": "Event Loop", "nodejs": "Event Loop", "zigbee": "Wide"},
    **{
        "max connections": "DBA",
        "beekeeping": "tags",
        "apiary": "tags",
        "quillon": "tags",
        "penguin": "comic",
    },
    **{"entropy": "comic", "astrophysique": "Ciel", "hydroponics": "Hydro", "python -snake": "Packager"},
    '"Acme Robotics"': "News",
}


@pytest.fixture
def watched(index):
    publish(index, *map(other, range(300)), *map(baking, range(5)))
    live.add_watch("bread", index, query="sourdough")
    return index


def test_watches_find_words_as_search_does(index):
    from feedstill import Searcher

    news = Fetch("news", (Entry("a", text="Acme Robotics가 로봇을 발표했다"),), "News")
    fetches = [*read_fetches([FAULTS / "words"], print), news]
    add_fetches([Fetch(fetch.feed_id, (other(0),), fetch.title) for fetch in fetches], index)
    for query in WORDS:
        live.add_watch(query, index, query=query)
    add_fetches(fetches, index)
    found, searcher = {query: set() for query in WORDS}, Searcher(index)
    for alert in live.run_watches(index):
        found[alert.watch].update(alert.feeds)
    assert [query for query, feed in WORDS.items() if feed not in found[query]] == []
    assert found == {query: {hit.feed_title for hit in searcher.entries(query).hits} for query in WORDS}


def test_the_query_in_a_title_alerts_unless_an_operator_excludes_it(watched):
    for query in ("sourdough -pizza", '+sourdough -"rye and oil"'):
        live.add_watch(query, watched, query=query, threshold=1)
    pizza = Entry("p", title="Sourdough pizza", text="Flour, rye and oil")
    publish(
        watched, pizza, Entry("r", title="Rye sourdough", text="With rye flour"), Entry("b", text="sourdough")
    )
    alerts = [alert for alert in live.run_watches(watched) if alert.watch != "bread"]
    assert [(each.title, each.reason) for each in alerts] == [
        ("Rye sourdough", "Its title has the query.")
    ] * 2


def test_a_watch_without_a_threshold_works_in_a_tiny_index(index):
    live.add_watch("bread", index, query="sourdough", threshold=0)
    publish(index, other(0))
    publish(index, other(1), Entry("a", title="Notes", text="On sourdough"))
    assert titles(live.run_watches(index)) == ["Notes"]


def test_a_phrase_of_stopwords_can_be_watched(watched):
    live.add_watch("hamlet", watched, query='"to be or not to be"')
    publish(watched, Entry("a", title="A", text="To be, or not to be"), Entry("b", text="not to be or to be"))
    assert titles(live.run_watches(watched)) == ["A"]


def test_an_alert_names_the_words_that_raised_it(watched):
    publish(watched, Entry("a", title="Notes", text="Two sourdoughs"))
    (alert,) = live.run_watches(watched)
    assert alert.reason == "It has the word “sourdoughs”."
    assert alert.probability >= live.DEFAULT_THRESHOLD


def test_one_article_in_three_feeds_is_one_alert(index):
    build_index(FAULTS / "one-article/fetch1", index)
    live.add_watch("kayak", index, query="kayak")
    build_index(FAULTS / "one-article/fetch2", index)
    (alert,) = live.run_watches(index)
    assert sorted(alert.feeds) == ["front", "sport", "weekend"]


def test_a_later_copy_joins_the_alert(watched):
    add_fetches([Fetch("mirror", (other(1),), "Mirror")], watched)
    publish(watched, baking(50))
    live.run_watches(watched)
    add_fetches([Fetch("mirror", (baking(50),), "Mirror")], watched)
    assert live.run_watches(watched) == []
    assert [alert.feeds for alert in live.list_alerts(watched)] == [("The blog", "Mirror")]


def test_a_watch_can_be_limited_to_a_folder(site, index):
    addresses = [site.add(f"/{name}", rss("old")) for name in ("in", "out")]
    live.fetch_feeds(addresses, index)
    inside = next(each for each in live.list_subscriptions(index) if each.url.endswith("/in"))
    live.move_subscription(inside.id, "Food/Bread", index)
    live.add_watch("bread", index, query="sourdough", folder="Food")
    live.fetch_feeds([site.add(f"/{name}", rss(f"sourdough {name}side")) for name in ("in", "out")], index)
    assert titles(live.run_watches(index)) == ["sourdough inside"]


def test_a_watch_whose_folder_empties_says_so_and_can_be_edited(site, index, cli):
    live.fetch_feeds(site.add("/", rss("old")), index)
    (feed,) = live.list_subscriptions(index)
    live.move_subscription(feed.id, "Food", index)
    assert not live.add_watch("bread", index, query="sourdough", folder="Food").problem
    live.move_subscription(feed.id, "Cars", index)
    for action in (["run"], ["list"], ["edit", "bread", "--query", "rye"]):
        result = cli("watch", *action, "--index", index)
        assert result.status == 0
        assert "bread: its folder 'Food' holds no feed" in result.err
    assert live.preview_watch(index, "bread").alerts == []
    with pytest.raises(FeedstillError, match="no folder named 'Drink'"):
        live.edit_watch("bread", index, folder="Drink")
    live.move_subscription(feed.id, "Food", index)
    live.fetch_feeds(site.add("/", rss("rye at last")), index)
    assert titles(live.run_watches(index)) == ["rye at last"]
    assert not live.list_watches(index)[0].problem


def test_a_watch_outlives_its_index_even_at_the_same_revision(watched, tmp_path):
    publish(watched, other(1000))
    live.run_watches(watched)
    publish(tmp_path / "new", other(0))
    publish(tmp_path / "new", baking(7))
    shutil.copy(watched / "live.sqlite", tmp_path / "new")
    assert titles(live.run_watches(tmp_path / "new")) == ["Sourdough bread 7"]


def test_names_are_made_and_adding_twice_adds_once(index):
    long = "solar panels and heat pumps for old houses with slate roofs in "
    queries = ["کتاب\u200cها", f"{long} Wales", f"{long} Devon", f"{long} Wales"]
    names = [live.add_watch("", index, query=query).name for query in queries]
    assert names == [queries[0], f"{long[:50]}…", f"{long[:50]}… (2)", f"{long[:50]}…"]
    assert live.add_watch("", index, examples=["Winter tyres\nHow to choose"]).name == "Winter tyres"
    assert len(live.list_watches(index)) == 4


def test_editing_keeps_alerts_and_marks(watched):
    publish(watched, baking(50))
    live.mark_alert(live.run_watches(watched)[0].id, True, watched)
    watch = live.edit_watch("bread", watched, new_name="tyres", query="tyres", false_alarm=0.02)
    assert (watch.name, watch.query, watch.false_alarm, watch.alerts, watch.right) == (
        "tyres",
        "tyres",
        0.02,
        1,
        1,
    )
    assert live.edit_watch("tyres", watched, **live.watch_options("tyres", watched)) == watch
    publish(watched, Entry("t", title="Winter tyres"))
    assert [(alert.watch, alert.title) for alert in live.run_watches(watched)] == [("tyres", "Winter tyres")]
    live.add_watch("cars", watched, query="cars")
    with pytest.raises(FeedstillError, match="already"):
        live.edit_watch("cars", watched, new_name="TYRES")


def test_a_preview_shows_the_latest_matches_and_stores_nothing(index):
    def dated(entry, day):
        return Entry(entry.guid, entry.link, entry.title, entry.text, published=day * 86400)

    publish(index, *(dated(baking(day) if day % 100 == 9 else other(day), day) for day in range(400)))
    preview = live.preview_watch(index, query="sourdough")
    assert (preview.entries, titles(preview.alerts)) == (200, ["Sourdough bread 309", "Sourdough bread 209"])
    assert not (index / "live.sqlite").exists()


def test_only_the_aspects_that_are_kept_raise_alerts(watched, cli, tmp_path):
    bees = "queen swarm nectar drone honeycomb smoker brood pollen apiary wax"
    cars = "engine gearbox clutch piston exhaust radiator camshaft bumper diesel axle"
    (tmp_path / "post.txt").write_text(f"{bees}. {'And then it was as it is. ' * 4} {cars}")
    example = ("--example", tmp_path / "post.txt", "--index", watched)
    aspects = [
        set(each["terms"]) for each in json.loads(cli("watch", "preview", "--json", *example).out)["aspects"]
    ]
    assert all(terms <= set(bees.split()) or terms <= set(cars.split()) for terms in aspects)
    meant = [number for number, terms in enumerate(aspects, 1) if terms <= set(bees.split())]
    assert cli("watch", "add", "bees", *example, "--aspects", *meant).status == 0
    publish(watched, Entry("b", title="Bees", text=bees), Entry("c", title="Cars", text=cars))
    assert titles(live.run_watches(watched)) == ["Bees"]


def test_nothing_new_starts_neither_java_nor_numba(watched):
    publish(watched, baking(1), feed="a first fetch")
    code = "import sys; from feedstill.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    ran = subprocess.run(
        [sys.executable, "-c", code, "watch", "run", "--index", watched], capture_output=True
    )
    assert b"feedstill.live.watching" in ran.stdout.split()
    assert not {b"jnius", b"numba", b"scipy"} & set(ran.stdout.split())


@pytest.fixture
def atom(watched, cli, tmp_path):
    odd = Entry("odd", "https://bücher.example/a b/[1]?q=100%|x^#a#b", "Sourdough, oddly linked")
    publish(watched, baking(50), baking(51), odd)
    wrong = next(alert for alert in live.run_watches(watched) if alert.title == "Sourdough bread 51")
    live.mark_alert(wrong.id, False, watched)
    (path := tmp_path / "alerts.xml").touch(0o600)
    cli("watch", "run", "--atom", path, "--atom-url", "https://me.example/my alerts.xml", "--index", watched)
    return path


def test_the_atom_feed_keeps_to_rfc_4287(atom):
    feed = etree.parse(atom).getroot()
    entries = feed.findall("a:entry", ATOM)
    assert sorted(e.findtext("a:title", None, ATOM) for e in entries) == [
        "Sourdough bread 50",
        "Sourdough, oddly linked",
    ]
    for element in (feed, *entries):
        assert [len(element.findall(f"a:{tag}", ATOM)) for tag in ("id", "title", "updated")] == [1, 1, 1]
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", element.findtext("a:updated", None, ATOM))
    assert all(entry.findtext("a:author/a:name", None, ATOM) for entry in entries)
    assert feed.xpath("a:link[@rel='self']/@href", namespaces=ATOM) == ["https://me.example/my%20alerts.xml"]
    part = r"(?:[\w.~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*"
    for iri in feed.xpath("//@href | //a:id/text()", namespaces=ATOM):
        assert re.fullmatch(rf"[a-z]+:{part}(?:#{part})?", iri), iri
    assert atom.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(not shutil.which("newsboat"), reason="needs Newsboat")
def test_newsboat_reads_the_atom_feed(atom, tmp_path):
    (tmp_path / "urls").write_text(f"{atom.as_uri()}\n")
    files = ("-u", tmp_path / "urls", "-c", tmp_path / "cache.db", "-C", "/dev/null")
    command = [shutil.which("newsboat"), *files, "-x", "reload", "print-unread"]
    assert (
        subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True).stdout
        == b"2 unread articles\n"
    )


def test_embeddings_join_in_where_the_index_has_them(watched):
    pytest.importorskip("onnxruntime")
    from feedstill import embed_index

    live.add_watch("jaguar", watched, query="jaguar", examples=["Big cats hunt in the jungle"])
    live.remove_watch("bread", watched)
    publish(watched, Entry("cat", title="Cat", text="A jaguar, like a leopard, stalks prey", published=2))
    publish(watched, Entry("os", title="System", text="Install Jaguar, like Windows, from disk", published=1))

    def probabilities():
        return [alert.probability for alert in live.preview_watch(watched, "jaguar", threshold=1e-9).alerts]

    before = probabilities()
    embed_index(watched)
    after = probabilities()
    assert after[0] / before[0] > max(after[1] / before[1], 1)
