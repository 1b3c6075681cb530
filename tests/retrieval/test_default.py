import math
import random
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from feedstill import (
    Entry,
    Fetch,
    Searcher,
    System,
    add_fetches,
    build_index,
    load_system,
    read_qrels,
    read_topics,
    remove_feeds,
)
from feedstill.index.term_vectors import find_neighbours
from feedstill.model.system import Scoring, Weights
from feedstill.retrieval.profiles import Profiles

FAULTS = Path(__file__).parents[1] / "data/faults"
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
    ranking = found.rank("fox", System(weights=Weights(recurrence=1.0)))
    share, prior = 4 / 6, 0.2 * 3
    assert dict(ranking) == pytest.approx(
        {"a": math.log1p(3 / share / (4 + prior)), "b": math.log1p(1 / share / (2 + prior))}
    )


def test_pivoted_scores_by_hand(searcher_of):
    found = searcher_of(feed("a", "fox fox hen"), feed("b", "fox owl elk elk elk"), feed("c", "hen"))
    ranking = found.rank("fox", System(scoring=Scoring("pivoted", b=0.5)))
    # Two of the six pairs of a feed and a term are the fox's, and the mean length is 3.
    assert dict(ranking) == pytest.approx({"a": math.log1p(2 / (3 / 3)), "b": math.log1p(1 / (4 / 3))})


def test_likeness_is_the_cosine_of_the_profiles(searcher):
    profiles, feeds = Profiles(searcher.index), np.arange(len(searcher.index))
    dense = np.zeros((len(feeds), len(searcher.index.counter.frequencies)))
    terms, weights, owners = profiles.of(feeds)
    dense[owners, terms] = weights
    cosines = dense @ dense.T * (1 - np.eye(len(feeds)))
    nearest, products = profiles.neighbours(feeds, 4)
    assert products == pytest.approx(np.take_along_axis(cosines, nearest, 1))
    assert products == pytest.approx(np.sort(cosines)[:, :-5:-1])
    # Twice, since the first call must leave nothing behind.
    for shares in (np.eye(len(feeds))[3], feeds % 3 / 30):
        assert profiles.likeness(feeds, shares) == pytest.approx(cosines @ shares, abs=1e-3)


def test_a_term_proposes_only_the_feeds_in_which_it_weighs_most():
    # One term, which weighs 2, 5, 3 and 5 in four feeds. The fifth is empty.
    rows = np.array([0, 1, 2, 3, 4, 4]), np.ones(4, np.int32), np.array([2, 5, 3, 5], np.int16)
    nearest, products = find_neighbours(rows, 2, 2, 2)
    assert nearest.tolist() == [[1, 3], [3, 1], [1, 3], [1, 3], [4, 4]]
    assert products.tolist() == [[10, 10], [25, 0], [15, 15], [25, 0], [0, 0]]


@pytest.mark.parametrize("pool", [300, 3])
def test_an_updated_index_ranks_exactly_like_a_fresh_one(searcher, tmp_path, pool):
    system = load_system("default").with_settings({"peers.pool": pool})
    add_fetches([replace(each, entries=each.entries[1:]) for each in blogs()[1:]], tmp_path)
    add_fetches(blogs(), tmp_path)
    updated = Searcher(tmp_path)
    for query in ("sourdough", "comet weekend"):
        assert len(updated.rank(query, system)) >= 5
        assert updated.rank(query, system) == searcher.rank(query, system)


def test_peers_follow_the_aggregation_of_entries(searcher):
    system = load_system("redde").with_settings({"peers.resemblance": 1})
    hits = searcher.search("sourdough loaf", system).hits
    alone = dict(searcher.rank("sourdough loaf", "redde"))
    assert any(hit.shares["neighbours"] > 0 for hit in hits)
    for hit in hits:
        assert hit.score - hit.shares["resemblance"] - hit.shares["neighbours"] == pytest.approx(
            alone[hit.id]
        )


def test_a_feed_that_is_named_for_the_query_beats_one_that_mentions_it(searcher_of):
    named = replace(feed("named", *posts("stars", 8)), title="NightSky")
    talkative = feed("talkative", "night sky", "the night sky", *posts("birds", 9))
    assert searcher_of(*blogs(), named, talkative).rank("night sky").ids[:2] == ["named", "talkative"]


def test_the_only_feed_with_the_word_is_first(tmp_path):
    build_index(FAULTS / "thin-feeds", tmp_path)
    (hit,) = Searcher(tmp_path).search("knitting").hits
    assert (hit.title, hit.on_topic_count) == ("Needles Blog", 1)


def test_entries_that_only_share_the_feeds_other_words_are_not_on_topic(tmp_path):
    build_index(FAULTS / "on-topic-count", tmp_path)
    hit = Searcher(tmp_path).search("Quint").hits[0]
    assert (hit.on_topic_count, hit.entry_count) == (1, 20)
    assert [entry.title for entry in hit.entries] == ["Poet Quint dies aged 90"]


def test_the_timeline_has_the_entries_on_topic(searcher):
    hit = searcher.search("sourdough", entries=20).hits[0]
    assert hit.on_topic_count == len(hit.timeline) == len(hit.entries) == 7
    assert all("sourdough" in entry.snippet for entry in hit.entries)


def test_every_hit_shows_why_it_is_there(searcher_of):
    described = replace(feed("described", *posts("bikes", 7)), description="My sourdough years")
    hits = {hit.id: hit for hit in searcher_of(*blogs(), described).search("sourdough", hits=50).hits}
    assert (hits["described"].description, hits["described"].description_highlights) == (
        "My sourdough years",
        [(3, 12)],
    )
    assert {peer.id for peer in hits["bread-4"].resembles} == {"bread-0", "bread-1", "bread-2"}
    assert hits["bread-4"].on_topic_count == 0 and hits["bread-0"].entries


def test_thin_feeds_and_a_hosts_footer_do_not_decide_what_is_similar(searcher_of):
    def hosted(id, texts):
        return feed(id, *(f"{text} hosted by podhut see podhut privacy terms" for text in texts))

    others = [hosted("cyclist", posts("bikes", 6)), hosted("empty", []), hosted("stub", posts("bread", 7, 1))]
    similar = searcher_of(*blogs(), hosted("baker", posts("bread", 6)), *others).similar("baker", 5)
    assert sorted(hit.id for hit in similar.hits) == [f"bread-{n}" for n in range(5)]
    words = {word for word, _ in similar.expansions.rm}
    assert words >= set(SUBJECTS["bread"].split()) and words.isdisjoint(["podhut", "privacy"])


def test_pages_of_results_join_up(searcher):
    for find in (partial(searcher.search, "weekend", "default"), partial(searcher.similar, "bread-0")):
        assert find(2).hits + find(2, skip=2).hits == find(4).hits


@pytest.mark.parametrize(
    ("collection", "suffix", "least"),
    [("podcasts", "", 1.17 * 0.354), ("communities", "", 1.17 * 0.572), ("cacm", ".cacm", 0.95 * 0.3648)],
)
def test_it_beats_anserini(data, real_index, collection, suffix, least):
    from feedstill.experiments.evaluation import evaluate

    run = Searcher(real_index(collection)).run(read_topics(data / collection / f"topics{suffix}.txt"))
    means = evaluate(read_qrels(data / collection / f"qrels{suffix}.txt"), [run], measures=["MAP"]).means
    assert means["default"]["MAP"] >= least


def test_a_word_that_only_titles_have(searcher_of):
    pots = Fetch("pots", (Entry("1", text="a jug for tea"),), title="Pots")
    assert searcher_of(pots, feed("tea", "steeping tea")).rank("pot for tea").ids == ["pots", "tea"]


def test_a_word_in_a_sponsors_line_puts_no_entry_on_topic(searcher_of):
    texts = [f"{text} brought to you by Acme sourdough kits for busy people" for text in posts("bikes", 9)]
    texts[0] = f"my sourdough failed {texts[0]}"
    (hit,) = searcher_of(*blogs(), feed("sponsored", *texts)).describe("sourdough", ["sponsored"])
    assert (hit.on_topic_count, hit.entry_count) == (1, 20)


def test_a_sponsors_line_makes_no_leader(searcher_of):
    texts = [
        f"{text} brought to you by Acme sourdough kits for busy people" for text in posts("bikes", 9, 60)
    ]
    texts[:2] = [f"{start} sourdough {text}" for start, text in zip(("my", "his"), texts, strict=False)]
    hits = searcher_of(*blogs(), feed("sponsored", *texts)).search("sourdough").hits
    leads = {hit.id: hit.shares["leader"] for hit in hits}
    assert sorted(hit.id for hit in hits[:3]) == ["bread-0", "bread-1", "bread-2"]
    assert leads["sponsored"] < min(leads[f"bread-{n}"] for n in range(3))


def test_a_short_query_is_also_scored_as_one_phrase(searcher):
    assert "#1(flour oven crust)" in searcher.explain("flour oven crust")
    assert "#1(flour oven crust dough yeast)" not in searcher.explain("flour oven crust dough yeast")


def test_a_rerun_counts_once(searcher_of):
    text, stock = "my sourdough starter failed again and here is what I did about it", posts("bread", 8, 1)[0]
    entries = [("Starter", text), ("Starter", text), ("Encore: Starter", text)]
    entries += [(f"Sourdough {name}", stock) for name in ("rye", "spelt", "oat", "corn", "barley")]
    show = Fetch(
        "show", tuple(Entry(str(n), title=a, text=b, published=n) for n, (a, b) in enumerate(entries))
    )
    (hit,) = searcher_of(*blogs(), show).describe("sourdough", ["show"])
    assert (hit.on_topic_count, hit.entry_count) == (6, 8)


def test_a_small_number_alone_does_not_match_a_title(searcher_of):
    racing = feed("racing", "the formula 1 season", "a formula 1 car", *posts("bikes", 7))
    books = [replace(feed(f"book-{n}", *posts("stars", n + 7)), title=f"1 Samuel {n}x") for n in range(4)]
    fan = feed("fan", "we watched formula 1", *posts("plant", 7))
    assert searcher_of(*blogs(), racing, fan, *books).rank("formula 1").ids[:2] == ["racing", "fan"]


def test_feeds_that_touch_on_a_topic_bring_neither_their_like_nor_their_other_words(searcher_of):
    asides = [
        feed(f"aside-{subject}-{n}", "zeppelin airship hangar", *posts(subject, n, 200))
        for subject, n in (("stars", 7), ("stars", 8), ("stars", 9), ("plant", 7))
    ]
    others = [feed(f"{subject}-{n}", *posts(subject, n, 200)) for subject in SUBJECTS for n in range(5)]
    results = searcher_of(*others, *asides).search("zeppelin")
    assert {word for word, _ in results.expansions.rm} == {"zeppelin", "airship", "hangar"}
    assert sorted(hit.id for hit in results.hits) == sorted(each.feed_id for each in asides)


@pytest.mark.parametrize(("title", "start", "expected"), [("Sourdough", "", 1), ("News", "sourdough", 0)])
def test_one_mention_in_a_long_entry_counts_only_in_its_title(searcher_of, title, start, expected):
    show = Fetch("show", (Entry("1", title=title, text=" ".join([start, *posts("bikes", 9)])),))
    (hit,) = searcher_of(*blogs(), show).describe("sourdough", ["show"])
    assert hit.on_topic_count == expected
