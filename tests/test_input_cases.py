"""Inputs that break tools of this kind, from the files to what the command prints."""

import json
import random

import pytest
from tests.feeds import rss

from feedstill import Index


@pytest.fixture
def index(cli, tmp_path):
    """Adds files to one folder and indexes it."""

    def add(files, *options):
        for name, text in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_text(text, encoding="utf-8")
        return cli("index", tmp_path / "in", "--index", tmp_path / "index", *options)

    return add


@pytest.fixture
def run(cli, tmp_path):
    """The rows of a run on that index for one query."""

    def rank(query, *options):
        (tmp_path / "topics").write_text(f"1\t{query}\n", encoding="utf-8")
        files = ("--index", tmp_path / "index", "--topics", tmp_path / "topics", "--output", tmp_path / "run")
        assert cli("run", *files, *options).status == 0
        return [line.split() for line in (tmp_path / "run").read_text(encoding="utf-8").splitlines()]

    return rank


def lines(*documents):
    return "".join(json.dumps({"id": id, "contents": text}) + "\n" for id, text in documents)


def trec(*documents):
    return "".join(f"<DOC>\n<DOCNO>{id}</DOCNO><TEXT>{text}</TEXT></DOC>\n" for id, text in documents)


NAMESAKES = {
    "pages": ({"a/x.html": "<p>one", "b/x.html": "<p>two"}, "a/x.html", "b/x.html"),
    "a page and a text": ({"x.html": "<p>one", "x.txt": "two"}, "x.html", "x.txt"),
    "pages without a suffix": ({"a/x": "<html>one", "b/x": "<html>two"}, "a/x", "b/x"),
}


@pytest.mark.parametrize(("files", "first", "second"), NAMESAKES.values(), ids=NAMESAKES)
def test_different_documents_with_one_id_are_refused(index, tmp_path, files, first, second):
    result = index(files)
    assert result.status == 1
    assert f"in/{second}: has the same id (x) as {tmp_path}/in/{first}, but another text" in result.err


@pytest.mark.parametrize(
    "files",
    [
        {"d": lines(("x", "one"), ("x", "two"))},
        {"d": trec(("x", "one"), ("x", "two"))},
        {"d": lines(("x", "one")), "e": trec(("x", "two"))},
    ],
    ids=["json lines", "trec", "two formats"],
)
def test_an_explicit_id_seen_again_is_an_edit(index, tmp_path, files):
    assert "updated 1 edited" in index(files).err
    assert [entry.text for entry in Index(tmp_path / "index").entries()] == ["two"]


def test_a_namesake_that_comes_later_replaces_nothing(index, tmp_path):
    index({"a/x.html": "<p>one"})
    assert "has the same id (x)" in index({"b/x.html": "<p>two"}).err
    assert [entry.text for entry in Index(tmp_path / "index").entries()] == ["one"]


def test_copies_and_edits_of_a_document_are_one_document(index, tmp_path):
    assert "merged 2 repeats" in index({"a/x.html": "<p>one", "b/x.txt": "one", "d": lines(("x", "one"))}).err
    assert "updated 1 edited" in index({"a/x.html": "<p>longer", "b/x.txt": "longer"}).err
    assert [entry.text for entry in Index(tmp_path / "index").entries()] == ["longer"]


def test_feeds_that_claim_one_address_are_one_only_on_one_site(index, tmp_path):
    def claiming(site, title):
        own = f'<link href="https://{site}/"/><link rel="self" href="https://tea.example/feed"/>'
        return f"<feed><title>{title}</title>{own}<entry><id>{title}</id></entry></feed>"

    sites = [("tea.example", "Tea"), ("www.tea.example", "Renamed"), ("copy.example", "Copy")]
    index({title: claiming(site, title) for site, title in sites})
    assert list(Index(tmp_path / "index").feed_ids) == ["tea.example/feed", "tea.example/feed~copy.example"]


def test_a_cut_off_feed_is_reported_until_it_is_whole(index):
    whole = rss("tea", "<title>one</title>", "<title>two</title>")
    for result in index({"f": whole[: whole.index("two")]}), index({}):
        assert "in/f: is cut off; 1 entry was kept" in result.err
        assert "holds 1 feeds and 1 entries" in result.err
    result = index({"f": whole})
    assert "skipped 0" in result.err
    assert "holds 1 feeds and 2 entries" in result.err


@pytest.mark.parametrize("system", ["default", "cmu-feed", "cmu-entry", "bm25"])
def test_odd_ids_and_terms_reach_a_run_of_six_columns(index, run, system):
    documents = lines(("my doc", "heron"), ("🦩", "heron 🦩"), ("long", "x" * 40_000))
    assert "holds 4 feeds and 3 entries" in index({"d": documents, "e": rss("empty")}).err
    rows = run("heron", "--system", system)
    assert {len(row) for row in rows} == {6}
    assert {row[2] for row in rows[:2]} == {"my%20doc", "🦩"}
    assert run("🦩", "--system", system)[0][2] == "🦩"


@pytest.mark.parametrize("system", ["default", "cmu-feed", "cmu-entry", "bm25-rm3"])
def test_identical_documents_rank_by_id_in_any_order_and_at_any_depth(index, run, system):
    ids = [f"d{number:02}" for number in range(20)]
    index({"d": lines(*((id, "grey heron") for id in random.Random(0).sample(ids, 20)))})
    ten = run("heron", "--system", system, "--hits", 10, "--threads", 2)
    assert [row[2] for row in ten] == ids[:10]
    assert run("heron", "--system", system, "--hits", 5, "--threads", 1) == ten[:5]


@pytest.mark.parametrize("query", ["", "{", "the of"])
def test_a_query_without_terms_gets_a_notice(cli, index, tmp_path, query):
    index({"d": lines(("a", "the heron of {"))})
    result = cli("search", query, "--index", tmp_path / "index", "--json")
    assert (result.status, json.loads(result.out)["hits"]) == (0, [])
    assert "no searchable words" in result.err
