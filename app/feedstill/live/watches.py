"""Saved topics, each with the revision of the index up to which it has looked."""

import sqlite3
import time
import unicodedata
import uuid
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Unpack

import msgspec

from feedstill.index.manifest import read_feed_manifest
from feedstill.index.storage import has_index
from feedstill.live.database import reading, transaction
from feedstill.live.interests import Interest, WatchOptions, valid_text
from feedstill.live.subscribing.folders import members_of
from feedstill.support.errors import FeedstillError, PathArg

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
    threshold: float
    folder: str
    dropped_terms: tuple[str, ...]
    problem: str
    """Why it can raise no alert at present, if so."""


def add_watch(name: str, index_dir: PathArg, **options: Unpack[WatchOptions]) -> Watch:
    """Saves a topic given by a query, example entries or both. It watches from now on.

    An empty name is made from the topic. Adding the very same watch again changes nothing.
    """
    interest = Interest().changed(options)
    names = [_checked_name(name)] if name.strip() else _made_names(interest)
    interest.check(index_dir)
    manifest = read_feed_manifest(Path(index_dir)) if has_index(Path(index_dir)) else None
    seen = (manifest.uuid, manifest.revision) if manifest else ("", 0)
    with transaction(index_dir, create=True) as database:
        for name in names:
            database.execute(
                "INSERT OR IGNORE INTO watches (name, uuid, created, index_uuid, revision, topic, "
                "false_alarm, threshold, folder) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (name, str(uuid.uuid4()), int(time.time()), *seen, *interest.columns()),
            )
            (row,) = watch_rows(database, [name])
            if Interest.stored(row) == interest:
                return _shown(database, row)
    raise _taken(name)


def edit_watch(
    name: str, index_dir: PathArg, *, new_name: str = "", **options: Unpack[WatchOptions]
) -> Watch:
    """Changes the options that are given. The watch keeps its alerts and marks."""
    with reading(index_dir) as database:
        (row,) = watch_rows(database, [name])
    interest = Interest.stored(row).changed(options)
    new_name = _checked_name(new_name) if new_name.strip() else row["name"]
    interest.check(index_dir, row["folder"])
    with transaction(index_dir) as database:
        namesake = "SELECT 1 FROM watches WHERE name = ? AND uuid != ?"
        if database.execute(namesake, (new_name, row["uuid"])).fetchone():
            raise _taken(new_name)
        database.execute("PRAGMA defer_foreign_keys = ON")
        old_name = "(SELECT name FROM watches WHERE uuid = ?)"
        database.execute(f"UPDATE alerts SET watch = ? WHERE watch = {old_name}", (new_name, row["uuid"]))
        database.execute(
            "UPDATE watches SET name = ?, topic = ?, false_alarm = ?, threshold = ?, folder = ? "
            "WHERE uuid = ?",
            (new_name, *interest.columns(), row["uuid"]),
        )
        return _shown(database, *watch_rows(database, [new_name]))


def watch_options(name: str, index_dir: PathArg) -> WatchOptions:
    """All that `edit_watch` can change, with the examples as texts."""
    with reading(index_dir) as database:
        return Interest.stored(*watch_rows(database, [name])).options()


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
        row = database.execute("SELECT * FROM watches WHERE name = ?", (_one_line(name),)).fetchone()
        if row is None:
            raise FeedstillError(f"there is no watch named {name!r}; `feedstill watch list` shows them")
        rows[row["name"]] = row
    return list(rows.values())


def _one_line(text: str) -> str:
    """Joiners stay: Persian and emoji need them."""
    visible = (" " if unicodedata.category(sign) == "Cc" else sign for sign in valid_text(text))
    return " ".join("".join(visible).split())


def _checked_name(name: str) -> str:
    if not 0 < len(name := _one_line(name)) <= MAX_NAME_LENGTH:
        raise FeedstillError(f"a watch needs a name of 1 to {MAX_NAME_LENGTH} printable characters")
    return name


def _made_names(interest: Interest) -> Iterator[str]:
    topic = interest.topic
    text = topic.query or topic.examples[0].text.partition("\n")[0]
    start = _one_line(text[: MAX_NAME_LENGTH // 2]) + "…" * (len(text) > MAX_NAME_LENGTH // 2)
    yield start
    yield from (f"{start} ({number})" for number in count(2))


def _taken(name: str) -> FeedstillError:
    return FeedstillError(f"there is a watch named {name!r} already; edit it or choose another name")


def _shown(database: sqlite3.Connection, row: sqlite3.Row) -> Watch:
    interest = Interest.stored(row)
    tally = "SELECT count(*), total(verdict = 1), total(verdict = 0) FROM alerts WHERE watch = ?"
    alerts, right, wrong = map(int, database.execute(tally, (row["name"],)).fetchone())
    is_idle = bool(interest.folder) and not members_of(database, interest.folder)
    return Watch(
        row["name"],
        interest.topic.query,
        len(interest.topic.examples),
        interest.settings.false_alarm,
        row["created"],
        alerts,
        right,
        wrong,
        interest.settings.threshold,
        interest.folder,
        interest.topic.dropped_terms,
        f"its folder {interest.folder!r} holds no feed; move one there, or edit the watch" * is_idle,
    )
