"""Real kills, at random places among the writes that `fetch` and `watch run` make."""

import json
import random
import signal
import subprocess
import sys

import feedparser
from tests.live.site import rss

from feedstill import Index
from feedstill.live import add_watch, fetch_feeds, list_alerts

# Most of a short run is start-up, so a timer would seldom hit a write. This counts renames and
# SQL writes instead, and kills the process before the one that it is told.
DOOMED = """
import os, signal, sqlite3, sys
from feedstill.cli.main import main

steps = int(sys.argv[1])

def step():
    global steps
    steps -= 1
    if not steps:
        os.kill(os.getpid(), signal.SIGKILL)

def connect(*arguments, plain=sqlite3.connect, **options):
    database = plain(*arguments, **options)
    database.set_trace_callback(lambda sql: sql.startswith(("INSERT", "UPDATE", "COMMIT")) and step())
    return database

sqlite3.connect = connect
sys.addaudithook(lambda event, arguments: event == "os.rename" and step())
sys.exit(main(sys.argv[2:]))
"""


def run_doomed(step, *arguments):
    command = [sys.executable, "-c", DOOMED, str(step), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_kills_lose_no_entry_and_repeat_no_alert(site, index, cli, tmp_path):
    chance, atom = random.Random(1), tmp_path / "alerts.xml"
    fetch_feeds(site.add("/", rss("old sourdough")), index)
    add_watch("bread", index, query="sourdough")
    watch = ("watch", "run", "--json", "--atom", atom, "--index", index)
    published, printed = [], ""
    # Early, in the middle and late in each command's writes.
    for round, (fetch_steps, watch_steps) in enumerate(
        [((1, 3), (1, 4)), ((4, 5), (5, 5)), ((6, 7), (6, 7))]
    ):
        published += (news := [f"sourdough {round}a", f"sourdough {round}b"])
        site.add("/", rss(*news, f"tyres {round}"))
        assert (
            run_doomed(chance.randint(*fetch_steps), "fetch", "--index", index).returncode == -signal.SIGKILL
        )
        assert cli("fetch", "--index", index).status == 0
        killed = run_doomed(chance.randint(*watch_steps), *watch)
        assert killed.returncode == -signal.SIGKILL
        printed += killed.stdout + cli(*watch).out

    assert Index(index).manifest.entries == 10
    assert sorted(alert.title for alert in list_alerts(index)) == published
    assert sorted(entry.title for entry in feedparser.parse(atom.read_bytes()).entries) == published
    reports = {(alert["id"], alert["title"]) for alert in map(json.loads, printed.splitlines())}
    assert sorted(title for _, title in reports) == published
