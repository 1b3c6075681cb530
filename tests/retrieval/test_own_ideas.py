"""A researcher's own feature, aggregation or first-stage run."""

import math

import numpy as np
import pytest
from tests.feeds import random_feeds

from feedstill import Entry, FeedstillError, Fetch, Searcher, add_fetches, load_system, system_to_toml

DAY = 86400


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    def blog(id, day, *texts):
        return Fetch(id, tuple(Entry(text, text=text, published=day and day * DAY) for text in texts))

    directory = tmp_path_factory.mktemp("index")
    herons = [
        blog("old", 1, "heron heron", "heron mud"),
        blog("new", 990, "heron rye"),
        blog("undated", None, "heron elk"),
    ]
    add_fetches([*herons, blog("newest", 900, "taxes"), Fetch("empty", ())], directory)
    return directory


def recency(candidates):
    return -np.log1p((1000 * DAY - candidates.newest) / DAY)


@pytest.mark.parametrize("name", ["bm25", "indri", "redde", "default"])
def test_a_feature_is_weighted_and_explained(index, name):
    searcher = Searcher(index, features={"recency": recency})
    assert searcher.rank("heron", name).ids[0] == "old"
    hits = searcher.search("heron", load_system(name).with_weights({"recency": 50})).hits
    assert [hit.id for hit in hits] == ["new", "old", "undated"]
    assert hits[0].shares["recency"] > hits[1].shares["recency"]
    assert [sum(hit.shares.values()) for hit in hits] == pytest.approx([hit.score for hit in hits])


def test_a_system_with_a_custom_weight_is_saved_and_needs_its_feature(index, tmp_path):
    (tmp_path / "mine.toml").write_text(system_to_toml(load_system("bm25").with_weights({"recency": 2})))
    with pytest.raises(FeedstillError, match="recency: there is no such feature"):
        Searcher(index).rank("heron", tmp_path / "mine.toml")
    found = Searcher(index, features={"recency": recency}).rank("heron", tmp_path / "mine.toml")
    assert dict(found)["new"] == pytest.approx(
        dict(Searcher(index).rank("heron", "bm25"))["new"] - 2 * math.log(11)
    )


def test_mistakes_in_a_feature_are_named(index):
    with pytest.raises(FeedstillError, match="title is built in"):
        Searcher(index, features={"title": recency})
    with pytest.raises(FeedstillError, match="one number for each of the 3 candidates"):
        Searcher(index, features={"one": lambda _: 1.0}).rank(
            "heron", load_system("bm25").with_weights({"one": 1})
        )


def test_an_aggregation_gets_each_feeds_scores_best_first(index):
    searcher = Searcher(index, aggregations={"max": lambda scores: scores[0]})
    own, built_in = (
        load_system("redde").with_settings(each)
        for each in (
            {"aggregation.custom": "max"},
            {"aggregation.method": "best-entries", "aggregation.best": 1},
        )
    )
    assert dict(searcher.rank("heron", own)) == pytest.approx(dict(searcher.rank("heron", built_in)))
    with pytest.raises(FeedstillError, match=r"aggregation\.custom"):
        Searcher(index).rank("heron", own)


@pytest.mark.parametrize("name", ["bm25", "cmu-feed", "cmu-entry", "default", "best-entries", "expcombmnz"])
@pytest.mark.parametrize("query", ["heron", "zeppelin", "the"])
def test_rerank_scores_the_runs_documents_and_no_others(index, name, query):
    run = {"1": {"empty": 3.0, "newest": 2.0, "new": 1.0}}
    (ranking,) = Searcher(index).rerank(run, {"1": query, "2": "taxes"}, name).rankings.values()
    assert sorted(ranking.ids) == ["empty", "new", "newest"] and np.isfinite(ranking.scores).all()
    assert query != "heron" or ranking.ids[0] == "new"


@pytest.mark.parametrize("name", ["bm25", "qld-rm3", "cmu-feed"])
def test_reranked_scores_are_those_of_a_full_run(searcher_of, name):
    searcher, topics = searcher_of(*random_feeds(40)), {"1": "heron oven"}
    first, full = searcher.run(topics, "qld", hits=5), dict(searcher.run(topics, name).rankings["1"])
    reranked = searcher.rerank(first, topics, name).rankings["1"]
    assert dict(reranked) == pytest.approx({id: full[id] for id in first.rankings["1"].ids})


def test_rerank_names_what_it_lacks(index):
    with pytest.raises(FeedstillError, match="no feed 'ghost'"):
        Searcher(index).rerank({"1": {"ghost": 1.0}}, {"1": "heron"})
    with pytest.raises(FeedstillError, match="'2', have no query"):
        Searcher(index).rerank({"2": {"new": 1.0}}, {"1": "heron"})
