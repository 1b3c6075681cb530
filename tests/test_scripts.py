import gzip
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from feedstill import Index, Searcher, build_index, read_run, read_topics, sample

SCRIPTS = Path(__file__).parents[1] / "scripts"


@pytest.fixture
def script(tmp_path):
    """Runs a script from `tmp_path`, beside a launcher that uses this Python and so installs nothing."""
    folder = shutil.copytree(SCRIPTS, tmp_path / "a checkout/scripts")
    (folder / "feedstill").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m feedstill "$@"\n')

    def run(name, *arguments):
        return subprocess.run([folder / name, *arguments], cwd=tmp_path, capture_output=True, text=True)

    return run


def test_index_feeds_reads_a_folder(script, tmp_path):
    shutil.copytree(sample.FEEDS, tmp_path / "my feeds")
    result = script("index-feeds", "my feeds", "--seed", "7")
    assert result.returncode == 0, result.stderr
    manifest = Index(tmp_path / "indexes/default").manifest
    assert (manifest.feeds, manifest.seed) == (37, 7)


@pytest.mark.parametrize(("options", "index"), [((), "indexes/blogs06"), (("--index", "mine"), "mine")])
def test_index_blogs06_reads_the_bundles_alone(script, tmp_path, options, index):
    for day in ("20260531", "20260831"):
        (folder := tmp_path / "the copy" / day).mkdir(parents=True)
        (folder / "feeds-000.gz").write_bytes(gzip.compress((sample.FEEDS / f"feeds-{day}.txt").read_bytes()))
    (tmp_path / "the copy/about.html").write_text("<html><body>About this collection</body></html>")
    result = script("index-blogs06", "the copy", *options)
    assert result.returncode == 0, result.stderr
    manifest = Index(tmp_path / index).manifest
    assert (manifest.feeds, manifest.entries) == (33, 33 * 8)


def test_index_blogs06_names_a_folder_without_bundles(script, tmp_path):
    result = script("index-blogs06", "elsewhere")
    assert result.returncode == 1 and "elsewhere holds no bundles" in result.stderr
    assert not (tmp_path / "indexes").exists()


def test_run_topics_writes_a_run_for_each_system(script, tmp_path):
    build_index(sample.FEEDS, tmp_path / "index", threads=1)
    (tmp_path / "mine.toml").write_text('extends = "cmu-entry"')
    result = script("run-topics", sample.TOPICS, "my runs", "bm25", "mine.toml", "--index=index", "--hits=3")
    assert result.returncode == 0, result.stderr
    searcher = Searcher(tmp_path / "index")
    for name, system in (("bm25", "bm25"), ("mine", "cmu-entry")):
        written = read_run(tmp_path / f"my runs/{name}.run").rankings
        for topic in read_topics(sample.TOPICS):
            assert list(written[topic.id].ids) == searcher.rank(topic.title, system, 3).ids


@pytest.mark.parametrize(
    "command",
    ["index-feeds", "index-blogs06 --help", "run-topics t runs", "run-topics t runs qld --system bm25"],
)
def test_wrong_arguments_get_the_usage(script, command):
    result = script(*command.split())
    assert result.returncode == 2 and result.stderr.startswith(f"usage: {command.split()[0]} ")
