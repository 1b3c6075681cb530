"""What users stored with a release opens, whole, in every later one."""

import math

import pytest
from tests.feeds import feed
from tests.releases.make_fixture import unpack

import feedstill
from feedstill import filtering, live
from feedstill.index.lucene.searching import Bag
from feedstill.index.storage import FORMAT_VERSION


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    return unpack(request.param, tmp_path)


def titles(directory, query):
    return [hit.title for hit in feedstill.Searcher(directory).search(query, "bm25").hits]


def test_the_index_has_its_entries_and_scores(stored):
    facts = feedstill.index_info(stored / "index", verify=True)
    assert (facts["feeds"], facts["entries"]) == (2, 5)
    searcher = feedstill.Searcher(stored / "index")
    assert sorted(entry.text for entry in searcher.index.entries()) == [
        "A grey heron stood in the river",
        "A heron nest",
        "Rye bread needs a sour starter",
        "Steam gives bread its crust",
        "The swifts are back",
    ]
    # Birds has 12 of the 25 terms, and all three herons.
    expected = math.log((3 + 2500 * 3 / 25) / (12 + 2500))
    assert searcher.rank("heron", "indri").scores.tolist() == pytest.approx([expected])
    assert len(searcher.index.best_feeds(Bag({"rye": 1}, feedstill.System().scoring), 5)) == 1
    assert titles(stored / "index", "left") == []


def test_the_index_takes_updates_and_rebuilds(stored):
    feedstill.add_fetches([feed("new", "A heron again", title="New")], stored / "index")
    assert feedstill.rebuild_index(stored / "index").entries == 6
    assert titles(stored / "index", "herons") == ["Birds", "New"]


def test_subscriptions_watches_and_alerts_are_kept(stored):
    assert sorted(each.title for each in live.list_subscriptions(stored / "index")) == ["Birds", "Bread"]
    (watch,), (alert,) = live.list_watches(stored / "index"), live.list_alerts(stored / "index")
    assert (watch.name, watch.query, watch.false_alarm) == ("herons", "heron", 0.02)
    assert (alert.title, alert.verdict) == ("Nests", True)
    assert live.run_watches(stored / "index") == []


def test_the_wiki_the_system_and_the_topic_open(stored):
    searcher = feedstill.Searcher(stored / "index", stored / "wiki")
    assert searcher.expand("photography", stored / "system.toml").wiki
    topic = filtering.load_topic(stored / "topic.json")
    assert (topic.query, [example.text for example in topic.examples]) == ("heron", ["Herons nest"])
