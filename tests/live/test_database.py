"""The upgrade of a live.sqlite that the release wrote."""

import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from feedstill import live
from feedstill.live.database import FORMAT_VERSION, reading

DOOMED = """
import signal, sqlite3, sys
from feedstill.live.database import reading

def connect(*arguments, plain=sqlite3.connect, **options):
    database = plain(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")  # Changes reach the file before they are committed.
    database.set_trace_callback(lambda sql: sys.argv[2] in sql and signal.raise_signal(signal.SIGKILL))
    return database

sqlite3.connect = connect
with reading(sys.argv[1]):
    pass
"""


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "releases/format-1.tar.xz") as archive:
        archive.extract("index/live.sqlite", tmp_path, filter="data")
    return tmp_path / "index"


def stored(index):
    with closing(sqlite3.connect(index / "live.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0], list(database.iterdump())


def counts(index):
    with reading(index) as database:
        tables = ("subscriptions", "watches", "alerts", "destinations")
        return [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


@pytest.mark.parametrize("statement", ["CREATE TABLE settings", "PRAGMA user_version =", "COMMIT"])
def test_a_killed_upgrade_leaves_format_1_whole(released, statement):
    before = stored(released)
    assert subprocess.run([sys.executable, "-c", DOOMED, released, statement]).returncode == -signal.SIGKILL
    shutil.copytree(released, copy := released.with_name("copy"))
    assert stored(copy) == before
    assert counts(released) == [2, 1, 1, 0]
    assert stored(released)[0] == FORMAT_VERSION


def test_several_programs_may_upgrade_at_once(released):
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(counts, [released] * 8)) == [[2, 1, 1, 0]] * 8


def test_no_statement_needs_more_than_sqlite_3_34():
    newer = re.compile(
        r"\bRETURNING\b|ON CONFLICT DO|DROP COLUMN|\) STRICT|->>|unixepoch|(?:RIGHT|FULL) JOIN"
    )
    sources = list(Path(live.__file__).parent.rglob("*.py"))
    assert sources
    assert [(path.name, found) for path in sources for found in newer.findall(path.read_text())] == []


def test_the_upgrade_takes_tokens_out_of_old_alerts(released):
    with closing(sqlite3.connect(released / "live.sqlite")) as database, database:
        link = "https://a.example/1?token=c2VjcmV0"
        database.execute("UPDATE alerts SET link = ?, text = ?", (link, f"See {link}"))
    assert [alert.link for alert in live.list_alerts(released)] == ["https://a.example/1"]
    assert b"c2VjcmV0" not in (released / "live.sqlite").read_bytes()
