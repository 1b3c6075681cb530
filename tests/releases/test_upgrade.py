"""The one migration of an index, from format 1."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.releases.make_fixture import unpack

import feedstill

KILLED_AT = """
import importlib, os, sys, feedstill
module, _, step = sys.argv[2].partition(":")
setattr(importlib.import_module(f"feedstill.index.building.{module}"), step, lambda *_, **__: os._exit(9))
feedstill.Index(sys.argv[1])
"""


@pytest.fixture
def index(tmp_path):
    return unpack(1, tmp_path) / "index"


def manifest(index):
    return json.loads((index / "manifest.json").read_text())


def roles(index):
    return sorted(path.name.partition("-")[0] for path in index.iterdir() if path.is_dir())


def test_it_keeps_the_analyzer_and_the_fingerprint_and_the_users_folders(index):
    before = manifest(index)
    (index / "backup-2024010112000000").mkdir()
    facts = feedstill.index_info(index)
    assert (before["format_version"], facts["format_version"]) == (1, 2)
    assert facts["fingerprint"] == before["fingerprint"]
    assert facts["analyzer"] == before["analyzer"] | {"name": "classic"}
    assert roles(index) == ["backup", "build", "current"]


def test_one_command_changes_to_the_default_analyzer(index, cli):
    assert cli("index", "--rebuild", "--analyzer", "default", "--index", index).status == 0
    assert feedstill.Index(index).manifest.analyzer == feedstill.AnalyzerSettings()
    assert feedstill.index_info(index)["entries"] == 5


@pytest.mark.parametrize("step", ["parts:draw_sample", "writer:publish", "writer:link_build", "writer:tidy"])
def test_it_survives_a_kill(index, step):
    assert subprocess.run([sys.executable, "-c", KILLED_AT, index, step], check=False).returncode == 9
    assert len(list(feedstill.Index(index).entries())) == 5
    assert (index / "current/lucene-feeds").is_dir()
    feedstill.rebuild_index(index)
    assert roles(index) == ["build", "current"]


def test_readers_that_come_at_once_all_get_it(index):
    with ThreadPoolExecutor(3) as threads:
        assert len({each.folder for each in threads.map(feedstill.Index, [index] * 3)}) == 1


def test_it_needs_no_manifest(index):
    (index / "manifest.json").unlink()
    assert feedstill.rebuild_index(index).entries == 5
    assert feedstill.Index(index).manifest.analyzer.name == "classic"
