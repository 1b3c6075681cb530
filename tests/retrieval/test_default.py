import math
import random

import numpy as np
import pytest
from msgspec.structs import replace

from feedstill import (
    Entry,
    FeedstillError,
    Fetch,
    Searcher,
    add_fetches,
    load_system,
    read_qrels,
    read_topics,
    remove_feeds,
)
from feedstill.model.system import Weights
from feedstill.retrieval.profiles import Profiles

SUBJECTS = {
    "bread": "flour oven crust dough yeast loaf knead crumb",
    "bikes": "pedal saddle chain gear tyre brake helmet spoke",
    "stars": "telescope orbit comet nebula lens planet galaxy moon",
    "birds": "feather nest beak wing finch heron migration song",
    "chess": "pawn rook bishop gambit opening endgame castle knight",
    "plant": "compost seed prune root mulch bloom spade weed",
}
COMMON = ["morning", "friend", "weekend", "idea", "photo", "question", "plan", "story", "week", "town"]


def feed(id, *texts):
    return Fetch(id, tuple(Entry(guid=str(n), text=text, published=n) for n, text in enumerate(texts)))


def posts(subject, seed, count=20):
    chance = random.Random(f"{subject}{seed}")
    words = SUBJECTS[subject].split() + COMMON
    return [" ".join(chance.choices(words, k=15)) for _ in range(count)]


def blogs():
    """Thirty feeds of twenty entries. Three bakers say "sourdough" now and then, and two never do."""
    texts = {f"{subject}-{n}": posts(subject, n) for subject in SUBJECTS for n in range(5)}
    for n in range(3):
        texts[f"bread-{n}"][::3] = [f"sourdough {text}" for text in texts[f"bread-{n}"][::3]]
    return [feed(id, *each) for id, each in texts.items()]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    directory = tmp_path_factory.mktemp("blogs")
    add_fetches(blogs(), directory)
    return Searcher(directory)


def test_feeds_on_the_topic_are_found_without_its_word_and_no_others(searcher):
    ids = searcher.rank("sourdough").ids
    assert sorted(ids[:3]) == ["bread-0", "bread-1", "bread-2"]
    assert sorted(ids[3:]) == ["bread-3", "bread-4"]


@pytest.mark.parametrize("others", [0, 19])
@pytest.mark.parametrize("repeats", [1, 60])
def test_one_lucky_entry_loses_to_feeds_that_return_to_the_topic(searcher_of, others, repeats):
    lucky = feed("a-lucky", "sourdough " * repeats + "flour dough", *posts("bikes", 9, others))
    ids = searcher_of(*blogs(), lucky).rank("sourdough").ids
    assert sorted(ids[:3]) == ["bread-0", "bread-1", "bread-2"]
    assert "a-lucky" in ids


@pytest.mark.parametrize("query", ["zeppelin", "the of", ""])
def test_a_query_without_a_known_word_finds_nothing(searcher, query):
    results = searcher.search(query)
    assert results.hits == [] and results.notice
    assert len(searcher.rank(query)) == 0


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["red fox"], ["0"]),
        (["red fox", "red fox"], ["0", "1"]),
        (["blue whale", "fox den and fox cubs", "a fox among many other wild animals here"], ["1", "2"]),
        (["", "fox"], ["1"]),
    ],
)
def test_a_few_documents(searcher_of, texts, expected):
    ranking = searcher_of(*(feed(str(n), text) for n, text in enumerate(texts))).rank("fox")
    assert ranking.ids == expected
    assert np.isfinite(ranking.scores).all()


@pytest.mark.parametrize("system", ["default", "best-entries", "small-document", "expcombmnz"])
def test_shares_add_up_to_the_score(searcher, system):
    hits = searcher.search("sourdough loaf", system).hits
    assert hits and all(len(hit.shares) > 1 for hit in hits)
    assert [sum(hit.shares.values()) for hit in hits] == pytest.approx([hit.score for hit in hits])


@pytest.mark.parametrize("method", ["combsum", "combmnz", "rrf"])
def test_a_fusions_shares_add_up_to_the_score(searcher, method):
    system = load_system("best-entries")
    hits = searcher.search("sourdough", replace(system, fusion=replace(system.fusion, method=method))).hits
    assert hits
    assert [sum(hit.shares.values()) for hit in hits] == pytest.approx([hit.score for hit in hits])


def test_a_term_that_is_struck_out_no_longer_counts(searcher):
    before = searcher.search("sourdough")
    after = searcher.search("sourdough", without=["flour"])
    assert "flour" in dict(before.expansions.rm) and "flour" not in dict(after.expansions.rm)
    assert before.hits[0].shares["rm"] != after.hits[0].shares["rm"]


def test_an_index_without_feeds(searcher_of):
    directory = searcher_of(feed("a", "fox")).index.path
    remove_feeds(["a"], directory)
    assert Searcher(directory).search("fox").hits == []


def test_recurrence_by_hand(searcher_of):
    found = searcher_of(feed("a", "fox", "fox fox", "fox", "hen"), feed("b", "fox fox fox fox", "hen"))
    ranking = found.rank("fox", replace(load_system("indri"), weights=Weights(recurrence=1.0)))
    prior = 50 * 4 / 6
    assert ranking.ids == ["a", "b"]
    assert ranking.scores == pytest.approx([math.log1p(2 / prior) - math.log1p(3 / 50), -math.log1p(1 / 50)])


def test_likeness_is_the_cosine_of_the_profiles(searcher):
    profiles, feeds = Profiles(searcher.index), np.arange(len(searcher.index))
    dense = np.zeros((len(feeds), len(searcher.index.counter.frequencies)))
    for number in feeds.tolist():
        terms, weights = profiles.of(number)
        dense[number, terms] = weights / np.linalg.norm(weights)
    assert profiles.similarities(feeds) + np.eye(len(feeds)) == pytest.approx(dense @ dense.T, abs=2e-3)


def test_an_updated_index_ranks_exactly_like_a_fresh_one(searcher, tmp_path, monkeypatch):
    monkeypatch.setattr("feedstill.index.writer.COMPACT_BELOW_BYTES", 0)
    system = load_system("default")
    system = replace(system, peers=replace(system.peers, pool=12))
    add_fetches([replace(each, entries=each.entries[1:]) for each in blogs()[1:]], tmp_path)
    add_fetches(blogs(), tmp_path)
    updated = Searcher(tmp_path)
    assert len(updated.index.recent.rows)
    for query in ("sourdough", "comet weekend"):
        ours, theirs = updated.rank(query, system), searcher.rank(query, system)
        assert len(ours) >= 5 and (ours.ids, ours.scores.tolist()) == (theirs.ids, theirs.scores.tolist())


def test_peers_cannot_be_mixed_with_entry_scores(searcher):
    with pytest.raises(FeedstillError, match="member of a"):
        searcher.rank(
            "sourdough", replace(load_system("default"), aggregation=load_system("redde").aggregation)
        )


@pytest.mark.parametrize(
    ("collection", "suffix", "least"),
    [("podcasts", "", 1.17 * 0.354), ("communities", "", 1.17 * 0.572), ("cacm", ".cacm", 0.95 * 0.3648)],
)
def test_it_beats_anserini(data, real_index, collection, suffix, least):
    from feedstill.experiments.evaluation import evaluate

    run = Searcher(real_index(collection)).run(read_topics(data / collection / f"topics{suffix}.txt"))
    means = evaluate(read_qrels(data / collection / f"qrels{suffix}.txt"), [run], measures=["MAP"]).means
    assert means["default"]["MAP"] >= least
