"""Anserini's own command, on our Lucene indexes."""

import json
import subprocess
from compression import zstd

import pytest
from msgspec.structs import replace
from tests.feeds import feed, random_feeds

from feedstill import Searcher, add_fetches, index_info, read_run, rebuild_index, remove_feeds
from feedstill.index.lucene.searching import open_reader
from feedstill.java.jvm import anserini_jar, java_program
from feedstill.model.analyzer import ANSERINI

QUERY = "heron of the glass roof"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Built, and then updated in every way."""
    directory, feeds = tmp_path_factory.mktemp("index"), random_feeds(60)
    # Feedback takes no word that over a tenth of the feeds have.
    feeds = [
        replace(each, description=f"rare{'x' * (n % 14)} " * (1 + n % 5)) for n, each in enumerate(feeds)
    ]
    add_fetches(feeds[:40], directory, analyzer=ANSERINI)
    rebuild_index(directory, full_lucene=True)
    paths = index_info(directory)["lucene_feeds"], index_info(directory)["lucene_entries"]
    edited = [
        replace(each, entries=tuple(replace(e, text="roof") for e in each.entries)) for each in feeds[:9]
    ]
    add_fetches([*edited, *feeds[40:], feed("f010", "a heron on the roof")], directory)
    remove_feeds(["f020"], directory)
    assert paths == (index_info(directory)["lucene_feeds"], index_info(directory)["lucene_entries"])
    return directory


def test_each_feed_and_sampled_entry_is_there_once(index):
    facts = index_info(index)
    sampled = [json.loads(line)["id"] for line in zstd.open(facts["entries_jsonl"][0])]
    feeds = [json.loads(line)["id"] for line in zstd.open(facts["feeds_jsonl"][0])]
    assert len(feeds) == 59
    for name, ids in (("lucene_feeds", feeds), ("lucene_entries", sampled)):
        reader = open_reader(index / facts[name])
        documents = [reader.storedFields().document(number) for number in range(reader.maxDoc())]
        assert sorted(each.get("id") for each in documents) == sorted(ids)
        assert all(json.loads(each.get("raw"))["id"] == each.get("id") for each in documents)


@pytest.mark.parametrize(
    ("system", "options"), [("bm25", "-bm25"), ("qld-sdm", "-qld -sdm"), ("bm25-rm3", "-bm25 -rm3")]
)
def test_anserini_ranks_as_we_do(index, tmp_path, system, options):
    (tmp_path / "topics.tsv").write_text(f"1\t{QUERY}\n")
    command = [java_program(), "-cp", anserini_jar(), "io.anserini.search.SearchCollection", *options.split()]
    command += [
        "-index",
        index_info(index)["lucene_feeds"],
        "-topics",
        "topics.tsv",
        "-topicReader",
        "TsvInt",
    ]
    subprocess.run([*command, "-output", "run"], cwd=tmp_path, check=True, capture_output=True)
    theirs, ours = dict(read_run(tmp_path / "run").rankings["1"]), dict(Searcher(index).rank(QUERY, system))
    assert len(theirs) > 40
    # Anserini's RM3 divides by the number of the query's terms.
    scale = 3 if "rm3" in system else 1
    assert {id: score / scale for id, score in ours.items()} == pytest.approx(theirs, abs=2e-4)
