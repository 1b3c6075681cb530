"""One SQLite file in the index directory holds subscriptions, watches and alerts."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from feedstill.support.errors import BusyError, FeedstillError, PathArg

FILE_NAME = "live.sqlite"
FORMAT_VERSION = 1

_TABLES = (
    "subscriptions (id TEXT PRIMARY KEY, state TEXT NOT NULL)",
    """watches (
        name TEXT PRIMARY KEY COLLATE NOCASE,
        uuid TEXT NOT NULL UNIQUE,
        topic TEXT NOT NULL,
        false_alarm REAL NOT NULL,
        created INTEGER NOT NULL,
        -- Everything up to this revision of the index has been looked at.
        revision INTEGER NOT NULL
    )""",
    """alerts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        watch TEXT NOT NULL COLLATE NOCASE REFERENCES watches ON DELETE CASCADE,
        entry_id TEXT NOT NULL,
        feed_id TEXT NOT NULL,
        feed_title TEXT NOT NULL,
        title TEXT NOT NULL,
        link TEXT NOT NULL,
        date INTEGER,
        found INTEGER NOT NULL,
        score REAL NOT NULL,
        verdict INTEGER,
        reported INTEGER NOT NULL DEFAULT 0,
        text TEXT NOT NULL,
        UNIQUE (watch, feed_id, entry_id)
    )""",
)


@contextmanager
def reading(index_dir: PathArg) -> Iterator[sqlite3.Connection]:
    """Where there is no file yet, the tables are empty and none is made."""
    path = Path(index_dir, FILE_NAME)
    with _connect(path if path.exists() else ":memory:") as database:
        yield database


@contextmanager
def transaction(index_dir: PathArg, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block's changes are saved, or none."""
    if create:
        if Path(index_dir).is_file():
            raise FeedstillError(f"{index_dir} is a file; --index names a directory")
        path = Path(index_dir, FILE_NAME)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            # For its owner alone: addresses may hold passwords. SQLite gives its journal the same mode.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    with reading(index_dir) as database, database:
        database.execute("BEGIN IMMEDIATE")
        yield database


@contextmanager
def _connect(path: PathArg) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")
            _check_format(database, path)
            yield database
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_BUSY":
            raise BusyError(f"another process is writing to {path}; try again when it has finished") from None
        if name in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise FeedstillError(f"{path} is damaged; restore it, or delete it and subscribe again") from None
        raise FeedstillError(f"{path}: {error}") from error


def _check_format(database: sqlite3.Connection, path: PathArg) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise FeedstillError(
            f"{path} has format {version} and this feedstill reads up to {FORMAT_VERSION}; upgrade feedstill"
        )
    if version == 0:
        tables = "".join(f"CREATE TABLE IF NOT EXISTS {table};" for table in _TABLES)
        database.executescript(f"BEGIN IMMEDIATE; {tables} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
