"""Each model of entries against its formula, worked out directly from the words."""

from math import exp, log

import pytest
from msgspec.structs import replace

from feedstill import Entry, FeedstillError, Fetch, Searcher, add_fetches, load_system

FEEDS = {
    "a": ["fox fox hen", "fox owl", "owl elk elk elk"],
    "b": ["fox"],
    "c": ["hen hen", "elk"],
    "d": [],
}
WORDS = {id: [text.split() for text in texts] for id, texts in FEEDS.items()}
COLLECTION = 4 / 13


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    directory = tmp_path_factory.mktemp("index")
    fetches = [Fetch(id, tuple(Entry(guid=text, text=text) for text in each)) for id, each in FEEDS.items()]
    add_fetches(fetches, directory)
    return Searcher(directory)


def scores(searcher, **settings):
    system = load_system("redde")
    ranking = searcher.rank("fox", replace(system, aggregation=replace(system.aggregation, **settings)))
    return dict(zip(ranking.ids, ranking.scores.tolist(), strict=True))


def likelihood(count, length):
    return (count + 200 * COLLECTION) / (length + 200)


A1, A2, B = likelihood(2, 3), likelihood(1, 2), likelihood(1, 1)


def test_redde_sums_every_matching_entry(searcher):
    assert scores(searcher) == pytest.approx({"a": log(A1 + A2), "b": log(B)})


def test_only_the_best_entries_vote(searcher):
    assert scores(searcher, method="expcombsum", voters=2) == pytest.approx({"a": log(A1), "b": log(B)})


def test_expcombmnz_multiplies_by_the_votes(searcher):
    assert scores(searcher, method="expcombmnz") == pytest.approx({"a": log(2 * (A1 + A2)), "b": log(B)})


def test_a_feed_with_too_few_best_entries_is_filled_up_with_the_worst(searcher):
    assert scores(searcher, method="best-entries", best=1) == pytest.approx({"a": log(A1), "b": log(B)})
    assert scores(searcher, method="best-entries", best=2) == pytest.approx(
        {"a": log(A1 * A2) / 2, "b": log(B * A2) / 2}
    )


def test_small_document_model(searcher):
    def expected(entries):
        in_feed = sum(entry.count("fox") for entry in entries) / sum(map(len, entries))
        in_entries = [entry.count("fox") / len(entry) for entry in entries]
        centralities = [exp(share * log(in_feed)) for share in in_entries]
        likelihoods = [0.6 * share + 0.3 * in_feed + 0.1 * COLLECTION for share in in_entries]
        mean = sum(c * p for c, p in zip(centralities, likelihoods, strict=True)) / sum(centralities)
        return log(log(1 + len(entries)) * mean)

    assert scores(searcher, method="small-document") == pytest.approx(
        {id: expected(WORDS[id]) for id in "ab"}
    )


def test_small_document_model_refuses_operators_that_it_cannot_score(searcher):
    with pytest.raises(FeedstillError, match="#wsum"):
        searcher.rank(searcher.parse("#wsum(1 fox 2 hen)"), "small-document")


@pytest.mark.parametrize("system", ["redde", "expcombsum", "expcombmnz", "best-entries", "small-document"])
@pytest.mark.parametrize("query", ["zebra", "the"])
def test_no_match_gives_no_hits(searcher, system, query):
    assert searcher.search(query, system).hits == []
    assert len(searcher.rank(query, system)) == 0
