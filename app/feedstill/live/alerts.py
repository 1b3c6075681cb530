"""The stored alerts: listing, marking and reporting them."""

import json
import sqlite3
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from feedstill.live.database import reading, scratch, transaction
from feedstill.live.subscribing.titles import own_titles, stored_titles
from feedstill.live.watches import watch_rows
from feedstill.model.copies import first_copies
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.files import sole_writer

if TYPE_CHECKING:
    from feedstill.index.reader import Index
    from feedstill.live.matching import Match

FEED_DAYS = 90
"""The Atom feed reaches this far back from its newest alert."""

_SUMMARY_LENGTH = 300
_KEPT_CHARACTERS = 20_000
"""Of an entry, to learn from if its alert is marked."""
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
    probability: float | None = None
    """That the entry is on the topic."""
    reason: str = ""
    """Why it was raised, as a sentence."""
    feeds: tuple[str, ...] = ()
    """The titles of all feeds that have the article."""


class _Copy(Struct, array_like=True):
    feed_id: str
    entry_id: str
    feed_title: str


def store_alerts(
    database: sqlite3.Connection, index: Index, watch: str, matches: Sequence[Match]
) -> list[int]:
    """Returns the new alerts' ids. A copy of an article only adds its feed to the article's alert."""
    catalog, now, ids = index.catalog, int(time.time()), []
    ordered = sorted(
        matches, key=lambda m: (catalog.extent_revisions[m.entry], catalog.extent_dates[m.entry])
    )
    for match, entry in zip(ordered, index.entries(match.entry for match in ordered), strict=True):
        title = index.header(index.feed_number(entry.feed_id)).title
        keys = catalog.extent_copy_keys[match.entry].tolist()
        if _joins_an_alert(database, watch, _Copy(entry.feed_id, entry.id, title), keys):
            continue
        added = database.execute(
            "INSERT OR IGNORE INTO alerts (watch, found, score, probability, reason, text_key, page_key, "
            "entry_id, feed_id, feed_title, title, link, date, text) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(watch, now, match.score, match.probability, match.reason, *keys),
                *(entry.id, entry.feed_id, title, entry.title, entry.link, entry.date),
                entry.contents[:_KEPT_CHARACTERS],
            ),
        )
        if added.rowcount and added.lastrowid:
            ids.append(added.lastrowid)
    return ids


@contextmanager
def scratch_alerts(index_dir: PathArg) -> Iterator[sqlite3.Connection]:
    """Tables in memory, for alerts that are only shown."""
    with scratch() as database:
        titled = "INSERT INTO subscriptions (id, own_title, state) VALUES (?, ?, '')"
        database.executemany(titled, own_titles(index_dir).items())
        yield database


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


def alerts_feed(index_dir: PathArg, names: Sequence[str] = (), *, address: str = "") -> str:
    """The alerts of the named watches, or of all, as an Atom document, without those marked wrong.

    `address` is where readers get it.
    """
    from feedstill.formats.feeds.atom_output import AtomEntry, atom_document

    with reading(index_dir) as database:
        rows = watch_rows(database, names)
        newest = f"(SELECT max(found) FROM alerts WHERE watch {_AMONG})"
        recent = f"watch {_AMONG} AND found >= {newest} - ? AND verdict IS NOT 0 ORDER BY id DESC"
        alerts = _select(database, recent, _names(rows), _names(rows), FEED_DAYS * 86400)
    uuids = {row["name"]: uuid.UUID(row["uuid"]) for row in rows}
    entries = [
        AtomEntry(
            id=uuid.uuid5(uuids[alert.watch], str(alert.id)).urn,
            title=alert.title or alert.summary[:80],
            text=f"{alert.summary}\n\n{alert.reason}".strip(),
            link=alert.link,
            authors=alert.feeds,
            category=alert.watch,
            updated=alert.found,
            published=alert.date,
        )
        for alert in alerts
    ]
    chosen = sorted(uuids) if names else []
    feed_id = uuid.uuid5(uuid.NAMESPACE_URL, ascii([Path(index_dir).resolve().as_uri(), *chosen])).urn
    title = f"feedstill: {', '.join(chosen) or 'alerts'}"
    return atom_document(feed_id, title, entries, min((row["created"] for row in rows), default=0), address)


def alerts_numbered(database: sqlite3.Connection, ids: Sequence[int]) -> list[Alert]:
    return _select(database, f"id {_AMONG} ORDER BY id", json.dumps(ids))


def _joins_an_alert(database: sqlite3.Connection, watch: str, new: _Copy, keys: Sequence[int]) -> bool:
    rows = database.execute(
        "SELECT id, text_key, page_key, feed_id, entry_id, feed_title, copies FROM alerts "
        "WHERE +watch = ? AND (text_key = ? OR page_key = ?) ORDER BY id DESC LIMIT 100",
        (watch, *(key or None for key in keys)),
    ).fetchall()
    known = [(row, copy) for row in reversed(rows) for copy in _copies(row)]
    if any((copy.feed_id, copy.entry_id) == (new.feed_id, new.entry_id) for _, copy in known):
        return True
    all_keys = [*((row["text_key"], row["page_key"]) for row, _ in known), keys]
    first = first_copies(all_keys, [*(copy.feed_id for _, copy in known), new.feed_id])[-1]
    if first == len(known):
        return False
    row = known[first][0]
    copies = msgspec.json.encode([*_copies(row)[1:], new]).decode()
    database.execute("UPDATE alerts SET copies = ? WHERE id = ?", (copies, row["id"]))
    return True


def _copies(row: sqlite3.Row) -> list[_Copy]:
    """The alert's own entry first."""
    own = _Copy(row["feed_id"], row["entry_id"], row["feed_title"])
    return [own, *msgspec.json.decode(row["copies"], type=list[_Copy])]


def _names(rows: Sequence[sqlite3.Row]) -> str:
    return json.dumps([row["name"] for row in rows])


def _select(database: sqlite3.Connection, condition: str, *values: object) -> list[Alert]:
    rows = database.execute(f"SELECT * FROM alerts WHERE {condition}", values)
    derived = ("feed_title", "summary", "verdict", "feeds")
    titles = stored_titles(database)
    return [
        Alert(
            **{name: row[name] for name in Alert.__struct_fields__ if name not in derived},
            feed_title=titles.get(row["feed_id"], row["feed_title"]),
            summary=_summary(row["text"].removeprefix(row["title"])),
            verdict=None if row["verdict"] is None else bool(row["verdict"]),
            feeds=tuple(titles.get(copy.feed_id, copy.feed_title) or copy.feed_id for copy in _copies(row)),
        )
        for row in rows
    ]


def _summary(text: str) -> str:
    text = " ".join(text[: 4 * _SUMMARY_LENGTH].split())
    return text if len(text) <= _SUMMARY_LENGTH else f"{text[:_SUMMARY_LENGTH].rsplit(' ', 1)[0]}…"
