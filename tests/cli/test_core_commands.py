import json
import subprocess
import sys

import pytest
from tests.feeds import feed

from feedstill import build_index, sample
from feedstill.cli.main import COMMANDS

HEAVY = {"numpy", "numba", "pandas", "jnius", "scipy", "lxml", "feedparser", "httpx", "fastapi", "torch"}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    build_index(sample.FEEDS, directory := tmp_path_factory.mktemp("sample"))
    return directory


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_help_imports_nothing_heavy():
    code = f"from feedstill.cli.main import build_parser\nfor name in {list(COMMANDS)}: build_parser(name)"
    assert not modules_after(code) & HEAVY


def test_search_imports_only_what_it_needs(index):
    modules = modules_after(
        f"from feedstill.cli.main import main; main(['search', 'bread', '--index', '{index}'])"
    )
    assert "jnius" in modules
    assert not modules & {"torch", "pandas", "feedparser", "sklearn", "matplotlib", "onnxruntime"}


def test_index_then_info(cli, tmp_path):
    built = cli("index", sample.FEEDS, "--index", tmp_path)
    facts = json.loads(cli("info", "--index", tmp_path, "--json").out)
    assert (built.status, built.out) == (0, "")
    assert f"holds {facts['feeds']} feeds and {facts['entries']} entries" in built.err
    assert "Added 0 feeds and 0 entries" in cli("index", sample.FEEDS, "--index", tmp_path).err


def test_search_as_json_and_text_agree(cli, index):
    hits = json.loads(cli("search", "sourdough", "--index", index, "--hits", 2, "--json").out)["hits"]
    text = cli("search", "sourdough", "--index", index, "--hits", 2, "--explain").out
    assert [hit["rank"] for hit in hits] == [1, 2]
    assert {"title", "link", "date"} <= hits[0]["entries"][0].keys()
    assert "#weight(" in text and f" 1. {hits[0]['title']}" in text


def test_a_feeds_text_cannot_drive_the_terminal(cli, searcher_of):
    index = searcher_of(feed("a\x1b[2J", "heron \x1b]0;x\x07", title="\x9b31m")).index.path
    assert not set(cli("search", "heron", "--index", index).out) & set("\x1b\x07\x9b")


def test_run_saves_its_settings(cli, index, tmp_path):
    arguments = ("run", "--index", index, "--topics", sample.TOPICS, "--system", "cmu-feed", "--output")
    cli(*arguments, tmp_path / "title")
    cli(*arguments, tmp_path / "long", "--fields", "title", "description")
    settings = json.loads((tmp_path / "long.json").read_text())
    assert settings["fingerprint"] == json.loads(cli("info", "--index", index, "--json").out)["fingerprint"]
    assert (settings["system"]["name"], settings["fields"]) == ("cmu-feed", ["title", "description"])
    assert (tmp_path / "title").read_text() != (tmp_path / "long").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "x", "--system", "cmu-feed-wiki"], "feedstill index-wiki"),
        (["search", "x", "--system", "nothing"], "neither a file nor a preset"),
        (["search", "#combine(x", "--indri"], "is missing"),
        (["search", "nobody", "--like"], "has no feed 'nobody'"),
        (["index", "missing.xml"], "missing.xml"),
        (["index", "-"], "not from standard input"),
        (["run", "--topics", "missing.txt", "--output", "unused"], "missing.txt"),
    ],
)
def test_mistakes_get_one_message(cli, index, arguments, message):
    result = cli(*arguments, "--index", index)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


def test_a_rebuild_changes_only_the_analyzers_settings_that_are_named(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": "a", "contents": "Häuser"}\n')
    cli("index", tmp_path / "a.jsonl", "--index", tmp_path / "i", "--language", "de")
    cli("index", "--rebuild", "--keep-accents", "--index", tmp_path / "i")
    analyzer = json.loads(cli("info", "--json", "--index", tmp_path / "i").out)["analyzer"]
    assert (analyzer["language"], analyzer["fold_accents"]) == ("de", False)


def test_a_missing_index_says_how_to_build_one(cli, tmp_path):
    assert "feedstill index FEEDS" in cli("search", "x", "--index", tmp_path / "none").err
