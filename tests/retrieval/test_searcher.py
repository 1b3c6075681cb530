import math
import pickle

import pytest
from msgspec.structs import replace
from tests.feeds import feed, random_feeds

from feedstill import (
    AnalyzerSettings,
    Entry,
    FeedstillError,
    Fetch,
    Searcher,
    Topic,
    add_fetches,
    build_wiki,
    load_system,
    sample,
    write_run,
)
from feedstill.analysis.analyzer import get_analyzer
from feedstill.index.lucene.searching import Bag, _parser
from feedstill.index.manifest import LUCENE_FEEDS
from feedstill.model.query_syntax import format_query
from feedstill.model.system import Aggregation, Dependence, Scoring, System
from feedstill.retrieval.dependence import dependence_model
from feedstill.retrieval.marks import find_marks

LEXICAL = ["cmu-feed", "cmu-entry", "bm25", "qld", "bm25-rm3", "qld-rm3", "qld-sdm", "default"]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    directory = tmp_path_factory.mktemp("random")
    add_fetches(random_feeds(60), directory)
    return Searcher(directory)


def test_the_full_dependence_model_has_every_run_and_subset():
    assert format_query(dependence_model(("a", None, "b", "c"), Dependence(), "entry")).replace(
        ".(entry)", ""
    ) == (
        "#weight(0.8 #combine(a b c) 0.1 #combine(#1(a #any b) #1(a #any b c) #1(b c)) "
        "0.1 #combine(#uw8(a b) #uw8(a c) #uw8(b c) #uw12(a b c)))"
    )


def test_a_long_query_gets_adjacent_pairs_only():
    assert format_query(dependence_model(tuple("abcde"), Dependence())).count("#uw8") == 4


def test_stopwords_keep_their_places(searcher_of):
    searcher = searcher_of(feed("gap", "depth of field"), feed("none", "depth field"))
    assert searcher.rank(searcher.parse("#1(depth of field)"), "indri").ids == ["gap"]
    assert searcher.rank(searcher.parse("#1(depth field)"), "indri").ids == ["none"]


@pytest.mark.parametrize("name", ["cmu-feed", "cmu-entry"])
def test_the_explained_query_gives_the_same_scores_when_run_as_written(searcher, name):
    system = replace(load_system(name), first_stage="all")
    if system.aggregation:
        system = replace(system, aggregation=Aggregation(sampled=False))
    written = searcher.parse(searcher.explain("solar panels of glass", system))
    expected = dict(searcher.rank("solar panels of glass", system))
    assert dict(searcher.rank(written, "indri")) == pytest.approx(expected, abs=1e-9)


def test_an_entry_counts_as_often_as_it_is_drawn(searcher_of):
    searcher = searcher_of(feed("one", "solar lamp"), feed("other", "rye bread"))
    system = replace(load_system("indri"), aggregation=Aggregation())
    expected = math.log(100 * (1 + 2500 / 4) / (2 + 2500))
    assert dict(searcher.rank("solar", system)) == pytest.approx({"one": expected})


def test_bm25_is_lucenes(searcher):
    scoring, lucene = load_system("bm25").scoring, searcher.index._lucene[LUCENE_FEEDS]
    index, feeds = lucene
    documents = index.rank("oven lamp^2", scoring, 100)
    assert index.best(Bag({"oven": 1, "lamp": 2}, scoring), 4).tolist() == sorted(documents[:4])
    assert len(documents) > 5
    ranking = searcher.rank("lamp oven lamps", "bm25")
    assert list(ranking.ids) == [searcher.index.feed_ids[n] for n in feeds[documents]]
    query, java = _parser().parse("oven lamp^2"), index._searcher(scoring)
    expected = [java.explain(query, int(each)).getValue().floatValue() for each in documents]
    assert ranking.scores.tolist() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("name", LEXICAL)
def test_shares_add_up_to_the_score(searcher, name):
    hits = searcher.search("wind farm", name).hits
    assert hits
    assert [sum(hit.shares.values()) for hit in hits] == pytest.approx([hit.score for hit in hits])


@pytest.mark.parametrize(
    "query", ["what's C++/CLI?", "{", "#1 hits", "the of", "", "😀", "\ud800", '"a" OR (b']
)
def test_any_text_is_a_plain_query(searcher, query):
    results = searcher.search(query)
    assert results.hits == []
    assert results.notice


@pytest.mark.parametrize("name", ["cmu-feed", "qld-sdm"])
def test_more_words_than_lucene_allows_clauses(searcher, name):
    words = " ".join(f"w{number}" for number in range(1100))
    system = replace(load_system(name), depth=20)
    assert len(searcher.rank(f"heron {words}", system, 10)) == 10


def test_an_endless_query_is_refused(searcher):
    with pytest.raises(FeedstillError, match="longer than"):
        searcher.rank("a " * 60_000)


def test_feedback_from_one_accented_word(searcher_of):
    searcher = searcher_of(feed("a", "gītā"), feed("b", "bread"), feed("c", "bread"))
    assert searcher.expand("gītā").rm == [("gītā", 1.0)]
    assert all(math.isfinite(score) for _, score in searcher.rank("gita", "bm25-rm3"))


def test_feedback_leaves_out_function_words(searcher_of):
    searcher = searcher_of(feed("a", "I have what you would call a heron, I don't know"), feed("b", "rye"))
    assert {term for term, _ in searcher.expand("heron").rm} == {"heron", "call"}


@pytest.mark.parametrize("query", ["Pokémon", "Poke\u0301mon", "pokemon"])
def test_accents_do_not_matter_and_titles_keep_them(searcher_of, query):
    searcher = searcher_of(
        feed("a", "Poke\u0301mon cards", title="Pokémon 😀"), feed("😀 b", "pokemon"), feed("c", "x")
    )
    assert {hit.id: hit.title for hit in searcher.search(query).hits} == {"a": "Pokémon 😀", "😀 b": "😀 b"}


@pytest.mark.parametrize("name", LEXICAL)
def test_ties_go_by_id_at_any_depth(searcher_of, name):
    searcher = searcher_of(*(feed(f"f{n * 7 % 20:02}", "rye bread") for n in range(20)), feed("x", "heron"))
    assert searcher.rank("bread", name, 10).ids == [f"f{n:02}" for n in range(10)]
    assert searcher.rank("bread", name, 5) == searcher.rank("bread", name, 10).top(5)


def test_the_run_does_not_depend_on_threads(searcher, tmp_path):
    topics = [Topic(str(n), f.title) for n, f in enumerate(random_feeds(40, seed=5))]
    for threads in (1, 3):
        write_run(searcher.run(topics, "cmu-feed", threads=threads), tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes() != b""


def test_scores_do_not_depend_on_earlier_queries(searcher):
    queries = [f.title for f in random_feeds(12, seed=5)]
    for name in ("cmu-feed", "cmu-entry", "qld-rm3", "qld-sdm"):
        warm = [searcher.rank(query, name) for query in queries]
        assert warm == [Searcher(searcher.index.path).rank(query, name) for query in queries]


@pytest.mark.parametrize("name", ["indri", "cmu-feed", "default"])
def test_only_lucenes_hits_are_scored_unless_the_system_says_all(searcher_of, name):
    searcher = searcher_of(*(feed(f"f{n:03}", "heron " * (1 + n // 4) + "river " * 150) for n in range(120)))
    shallow = load_system(name).with_settings({"depth": 50, "first_stage_terms": 0})
    exhaustive = shallow.with_settings({"first_stage": "all"})
    assert [len(searcher.features("heron", each).ids) for each in (shallow, exhaustive)] == [50, 120]
    assert searcher.rank("heron", shallow, 20).ids == searcher.rank("heron", exhaustive, 20).ids


@pytest.mark.parametrize("first_stage", ["lucene", "all"])
def test_redde_sums_only_the_best_sampled_entries(searcher_of, first_stage):
    searcher = searcher_of(
        feed("a", "heron heron"), feed("b", "heron mud"), feed("c", "heron mud mud", "rye " * 20)
    )
    system = System(aggregation=Aggregation(), depth=2, first_stage=first_stage, scoring=Scoring(mu=1))
    assert searcher.features("heron", system).rank(10).ids == ["a", "b"]


@pytest.mark.parametrize("name", ["bm25", "cmu-feed", "cmu-entry", "default", "best-entries"])
def test_operators_select_entries(searcher_of, name):
    searcher = searcher_of(
        feed("mixed", "linux windows", "linux linux windows", "linux kernel"),
        feed("pure", "linux shell", "linux desktop", "linux kernel"),
        feed("dual", "linux linux linux windows"),
        feed("other", "rye bread " * 20),
    )
    hits = searcher.search("linux -windows", name).hits
    assert [(hit.id, hit.on_topic_count, hit.entry_count) for hit in hits] == [
        ("pure", 3, 3),
        ("mixed", 1, 3),
    ]
    assert searcher.rank('"linux shell"', name).ids == ["pure"]
    assert "dual" in searcher.run([Topic("1", "linux -windows")], name).rankings["1"].ids


@pytest.mark.parametrize("name", [*LEXICAL, "best-entries", "small-document"])
def test_a_search_can_be_limited_to_some_feeds(searcher, name):
    some = searcher.rank("heron", name, 6).ids[1::2]
    assert sorted(searcher.rank("heron", name, feeds=[*some, "unknown"]).ids) == sorted(some)
    assert searcher.search("heron", name, feeds=[]).hits == []


@pytest.mark.parametrize("call", ["search", "rank", "similar", "run"])
@pytest.mark.parametrize("hits", [-3, 0, 2.5])
def test_a_wrong_number_of_hits_is_named(searcher, call, hits):
    asked = {"similar": searcher.index.feed_ids[0], "run": [Topic("1", "heron")]}.get(call, "heron")
    with pytest.raises(FeedstillError, match="hits: expected"):
        getattr(searcher, call)(asked, hits=hits)


def test_topics_may_be_in_indris_language(searcher):
    run = searcher.run({"1": "#1(heron oven)", "2": "heron.(title)"}, "indri", indri=True)
    assert run.rankings["2"] == searcher.rank(searcher.parse("heron.(title)"), "indri") != []
    assert searcher.run({"1": "#1(heron oven)"}, "indri").rankings["1"] == run.rankings["1"]
    with pytest.raises(FeedstillError, match="topic 7"):
        searcher.run({"7": "#combine(heron"})


@pytest.mark.parametrize(
    ("language", "text", "query"),
    [
        ("hi", "आज क्रिकेट का खेल है।", "क्रिकेट"),
        ("zh", "我们今天去图书馆看书。", "图书馆"),
        ("en", "(a heron)", "heron"),
    ],
)
def test_just_the_word_is_highlighted(language, text, query):
    analyzer = get_analyzer(AnalyzerSettings(language))
    ((mark,),) = find_marks([text], dict.fromkeys(filter(None, analyzer.analyze(query)), 1.0), analyzer)
    assert text[mark[0] : mark[1]] == query


def test_a_snapshot_outlives_its_lucene_index(tmp_path):
    add_fetches(random_feeds(40), tmp_path)
    old, shallow = Searcher(tmp_path), replace(load_system("bm25"), depth=5)
    expected = Searcher(tmp_path).rank("heron", "bm25", 3)
    add_fetches([feed("new", "heron heron")], tmp_path)
    assert old.rank("heron", shallow, 3) == expected


def test_lucenes_operators_are_plain_terms(searcher):
    terms = dict.fromkeys(["NOT", "AND", "OR", "heron"], 1.0)
    search = searcher.index.best_feeds
    scoring = load_system("bm25").scoring
    assert search(Bag(terms, scoring), 5).tolist() == search(Bag({"heron": 1.0}, scoring), 5).tolist() != []


def test_feedback_from_huge_scores_is_finite(searcher):
    system = replace(load_system("bm25-rm3"), feedback=load_system("cmu-feed").feedback)
    weights = [weight for _, weight in searcher.expand("heron oven " * 5000, system).rm]
    assert sum(weights) == pytest.approx(1)


def test_a_worker_refuses_a_wiki_that_has_been_rebuilt(searcher, tmp_path):
    build_wiki([sample.WIKI], tmp_path / "wiki")
    sent = pickle.dumps(Searcher(searcher.index, tmp_path / "wiki"))
    (tmp_path / "other.xml").write_text(sample.WIKI.read_text().replace("camera", "lens"))
    build_wiki([tmp_path / "other.xml"], tmp_path / "wiki")
    with pytest.raises(FeedstillError, match="updated during the run"):
        pickle.loads(sent)


def test_best_entries_have_snippets_around_the_query(searcher_of):
    long = Entry(
        "1", "https://a.example/1", "Notes", "mud " * 200 + "two grey Herons stood " + "sand " * 200, 86400
    )
    searcher = searcher_of(Fetch("a", (long, Entry("2", title="Taxes"))), feed("b", "rye " * 3000))
    (hit,) = searcher.search("heron", "indri").hits
    (entry,) = hit.entries
    assert [entry.snippet[start:end] for start, end in entry.highlights] == ["Herons"]
    assert entry.snippet.startswith("… mud") and entry.snippet.endswith("sand …")
    assert (entry.date, hit.timeline, hit.entry_count) == ("1970-01-02T00:00:00+00:00", ["1970-01-02"], 2)


def test_a_struck_term_leaves_the_query(searcher):
    assert "garden" in dict(searcher.search("heron", "cmu-feed").expansions.rm)
    assert "garden" not in searcher.explain("heron", "cmu-feed", without=["garden"])


def test_similar_feeds_leave_out_the_feed_itself(searcher_of):
    searcher = searcher_of(feed("a", "rye bread oven"), feed("b", "rye bread"), feed("c", "heron river " * 9))
    assert [hit.id for hit in searcher.similar("a").hits] == ["b"]


def test_results_as_frames(searcher):
    results = searcher.search("heron", hits=3)
    assert results.to_frame()["id"].tolist() == [hit.id for hit in results.hits]
    assert "<table" in results._repr_html_() and results.hits[0].id in results._repr_html_()
    frame = searcher.run([Topic("7", "heron")], hits=3).to_frame()
    assert frame[["query_id", "rank"]].to_numpy().tolist() == [["7", 1], ["7", 2], ["7", 3]]
