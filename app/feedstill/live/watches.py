"""Saved topics, each with the revision of the index up to which it has looked."""

import sqlite3
import time
import uuid
from collections.abc import Sequence
from pathlib import Path

import msgspec

from feedstill.filtering.topic import Document, TrackedTopic
from feedstill.index.manifest import read_feed_manifest
from feedstill.index.storage import has_index
from feedstill.live.database import reading, transaction
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.errors import FeedstillError, PathArg

LOWEST_FALSE_ALARM = 0.0001
MAX_NAME_LENGTH = 100


class Watch(msgspec.Struct, frozen=True):
    """A saved topic, with counts of its examples, its alerts, and those marked right and wrong."""

    name: str
    query: str
    examples: int
    false_alarm: float
    created: int
    alerts: int
    right: int
    wrong: int


def add_watch(
    name: str, index_dir: PathArg, *, query: str = "", examples: Sequence[str] = (), false_alarm: float = 0.01
) -> Watch:
    """Saves a topic given by a query, the texts of example entries, or both. It watches from now on.

    `false_alarm` is the share of off-topic entries that may raise an alert.
    """
    from feedstill.index.analysis import get_analyzer

    name, query = " ".join(name.split()), " ".join(query.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise FeedstillError(f"a watch needs a name of 1 to {MAX_NAME_LENGTH} printable characters")
    if not LOWEST_FALSE_ALARM <= false_alarm <= 0.5:
        raise FeedstillError(f"the false-alarm rate lies between {LOWEST_FALSE_ALARM} and 0.5; 0.01 is 1%")
    manifest = read_feed_manifest(Path(index_dir)) if has_index(Path(index_dir)) else None
    query, *texts = (text.encode(errors="replace").decode() for text in (query, *examples))
    analyzer = get_analyzer(manifest.analyzer if manifest else AnalyzerSettings())
    if not analyzer.tokenize([query, *texts]).lengths().any():
        raise FeedstillError(f"the watch {name!r} has no words to look for; give it a query or examples")
    distinct = dict.fromkeys(filter(None, map(str.strip, texts)))
    documents = tuple(Document(f"example-{number}", text) for number, text in enumerate(distinct, 1))
    topic = msgspec.json.encode(TrackedTopic(name, query, documents)).decode()
    with transaction(index_dir, create=True) as database:
        added = database.execute(
            "INSERT OR IGNORE INTO watches (name, uuid, topic, false_alarm, created, revision) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (
                name,
                str(uuid.uuid4()),
                topic,
                false_alarm,
                int(time.time()),
                manifest.revision if manifest else 0,
            ),
        )
        if not added.rowcount:
            raise FeedstillError(f"there is a watch named {name!r} already; remove it or choose another name")
        return _shown(database, *watch_rows(database, [name]))


def list_watches(index_dir: PathArg) -> list[Watch]:
    """The watches of an index, by name."""
    with reading(index_dir) as database:
        return [_shown(database, row) for row in watch_rows(database)]


def remove_watch(name: str, index_dir: PathArg) -> None:
    """Deletes a watch and its alerts."""
    with transaction(index_dir) as database:
        (row,) = watch_rows(database, [name])
        database.execute("DELETE FROM watches WHERE name = ?", (row["name"],))


def watch_rows(database: sqlite3.Connection, names: Sequence[str] = ()) -> list[sqlite3.Row]:
    """Those of these names, or all."""
    if not names:
        return database.execute("SELECT * FROM watches ORDER BY name").fetchall()
    rows = {}
    for name in [names] if isinstance(names, str) else names:
        wanted = " ".join(name.encode(errors="replace").decode().split())
        row = database.execute("SELECT * FROM watches WHERE name = ?", (wanted,)).fetchone()
        if row is None:
            raise FeedstillError(f"there is no watch named {name!r}; `feedstill watch list` shows them")
        rows[row["name"]] = row
    return list(rows.values())


def taught_topic(database: sqlite3.Connection, row: sqlite3.Row) -> TrackedTopic:
    """The topic as it was saved, with the marked alerts as further examples and negatives."""
    topic = msgspec.json.decode(row["topic"], type=TrackedTopic)
    marked = "SELECT id, text, verdict FROM alerts WHERE watch = ? AND verdict IS NOT NULL ORDER BY id"
    for alert_id, text, verdict in database.execute(marked, (row["name"],)):
        topic = topic.with_feedback(Document(f"alert-{alert_id}", text), bool(verdict))
    return topic


def _shown(database: sqlite3.Connection, row: sqlite3.Row) -> Watch:
    topic = msgspec.json.decode(row["topic"], type=TrackedTopic)
    tally = "SELECT count(*), total(verdict = 1), total(verdict = 0) FROM alerts WHERE watch = ?"
    alerts, right, wrong = map(int, database.execute(tally, (row["name"],)).fetchone())
    return Watch(
        row["name"],
        topic.query,
        len(topic.examples),
        row["false_alarm"],
        row["created"],
        alerts,
        right,
        wrong,
    )
