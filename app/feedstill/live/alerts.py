"""The stored alerts: listing, marking and reporting them."""

import json
import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from feedstill.live.database import reading, transaction
from feedstill.live.watches import watch_rows
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.files import sole_writer

FEED_DAYS = 90
"""The Atom feed reaches this far back from its newest alert."""

_SUMMARY_LENGTH = 300
_AMONG = "IN (SELECT value FROM json_each(?))"


class Alert(Struct, frozen=True):
    """A new entry that matched a watch. Times are Unix seconds."""

    id: int
    """Never used again for another alert."""
    watch: str
    entry_id: str
    feed_id: str
    feed_title: str
    title: str
    link: str
    summary: str
    date: int | None
    """The entry's own, if it has one."""
    found: int
    score: float
    verdict: bool | None
    """True if it was marked right, False if wrong."""


def list_alerts(index_dir: PathArg, names: Sequence[str] = (), *, limit: int | None = None) -> list[Alert]:
    """The alerts of the named watches, or of all, newest first."""
    with reading(index_dir) as database:
        order = f"watch {_AMONG} ORDER BY id DESC LIMIT ?"
        return _select(database, order, _names(watch_rows(database, names)), -1 if limit is None else limit)


def mark_alert(alert_id: int, verdict: bool | None, index_dir: PathArg) -> Alert:
    """Right (True) or wrong (False), which teaches the watch from its next run on. None takes a mark back."""
    with transaction(index_dir) as database:
        if not alerts_numbered(database, [alert_id]):
            raise FeedstillError(
                f"there is no alert {alert_id}; `feedstill watch alerts` shows their numbers"
            )
        database.execute("UPDATE alerts SET verdict = ? WHERE id = ?", (verdict, alert_id))
        return alerts_numbered(database, [alert_id])[0]


@contextmanager
def reporting_alerts(index_dir: PathArg, names: Sequence[str] = ()) -> Iterator[list[Alert]]:
    """Yields the alerts not yet reported, oldest first. They count as reported once the block succeeds."""
    with sole_writer(Path(index_dir, "watch.lock"), f"the alerts of {index_dir}"):
        with reading(index_dir) as database:
            watches = _names(watch_rows(database, names))
            alerts = _select(database, f"NOT reported AND watch {_AMONG} ORDER BY id", watches)
        yield alerts
        if alerts:
            with transaction(index_dir) as database:
                ids = json.dumps([alert.id for alert in alerts])
                database.execute(f"UPDATE alerts SET reported = 1 WHERE id {_AMONG}", (ids,))


def alerts_feed(index_dir: PathArg, names: Sequence[str] = ()) -> str:
    """The alerts of the named watches, or of all, as an Atom document, newest first."""
    from feedstill.formats.feeds.atom_output import AtomEntry, atom_document

    with reading(index_dir) as database:
        rows = watch_rows(database, names)
        newest = f"(SELECT max(found) FROM alerts WHERE watch {_AMONG})"
        recent = f"watch {_AMONG} AND found >= {newest} - ? ORDER BY id DESC"
        alerts = _select(database, recent, _names(rows), _names(rows), FEED_DAYS * 86400)
    uuids = {row["name"]: uuid.UUID(row["uuid"]) for row in rows}
    entries = [
        AtomEntry(
            id=uuid.uuid5(uuids[alert.watch], str(alert.id)).urn,
            title=alert.title or alert.summary[:80],
            text=alert.summary,
            link=alert.link,
            author=alert.feed_title or alert.feed_id,
            category=alert.watch,
            updated=alert.found,
            published=alert.date,
        )
        for alert in alerts
    ]
    chosen = sorted(uuids) if names else []
    feed_id = uuid.uuid5(uuid.NAMESPACE_URL, ascii([Path(index_dir).resolve().as_uri(), *chosen])).urn
    title = f"feedstill: {', '.join(chosen) or 'alerts'}"
    return atom_document(feed_id, title, entries, min((row["created"] for row in rows), default=0))


def alerts_numbered(database: sqlite3.Connection, ids: Sequence[int]) -> list[Alert]:
    return _select(database, f"id {_AMONG} ORDER BY id", json.dumps(ids))


def _names(rows: Sequence[sqlite3.Row]) -> str:
    return json.dumps([row["name"] for row in rows])


def _select(database: sqlite3.Connection, condition: str, *values: object) -> list[Alert]:
    rows = database.execute(f"SELECT * FROM alerts WHERE {condition}", values)
    derived = ("summary", "verdict")
    return [
        Alert(
            **{name: row[name] for name in Alert.__struct_fields__ if name not in derived},
            summary=_summary(row["text"].removeprefix(row["title"])),
            verdict=None if row["verdict"] is None else bool(row["verdict"]),
        )
        for row in rows
    ]


def _summary(text: str) -> str:
    text = " ".join(text[: 4 * _SUMMARY_LENGTH].split())
    return text if len(text) <= _SUMMARY_LENGTH else f"{text[:_SUMMARY_LENGTH].rsplit(' ', 1)[0]}…"
