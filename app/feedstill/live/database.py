"""One SQLite file in the index directory holds subscriptions, watches, alerts and deliveries."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from feedstill.formats.addresses import text_without_credentials, without_credentials
from feedstill.live import alert_tables, service_tables
from feedstill.support.errors import BusyError, FeedstillError, PathArg

FILE_NAME = "live.sqlite"

# A new file takes every step, so it cannot differ from one that was upgraded.
_STEPS = (
    service_tables.FORMAT_1 + alert_tables.FORMAT_1,
    service_tables.FORMAT_2 + alert_tables.FORMAT_2,
)
FORMAT_VERSION = len(_STEPS)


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
def scratch() -> Iterator[sqlite3.Connection]:
    """Empty tables in memory, whose rows need not refer to any others."""
    with _connect(":memory:") as database:
        database.execute("PRAGMA foreign_keys = OFF")
        yield database


@contextmanager
def _connect(path: PathArg) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA secure_delete = ON")
            if _format(database, path) < FORMAT_VERSION:
                _upgrade(database, path)
            database.execute("PRAGMA foreign_keys = ON")
            yield database
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_BUSY":
            raise BusyError(f"another process is writing to {path}; try again when it has finished") from None
        if name in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise FeedstillError(f"{path} is damaged; restore it, or delete it and subscribe again") from None
        raise FeedstillError(f"{path}: {error}") from error


def _format(database: sqlite3.Connection, path: PathArg) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise FeedstillError(
            f"{path} has format {version} and this feedstill reads up to {FORMAT_VERSION}; upgrade feedstill"
        )
    return version


def _upgrade(database: sqlite3.Connection, path: PathArg) -> None:
    """In one transaction, so a kill leaves the earlier format whole."""
    for cleaner in (without_credentials, text_without_credentials):
        database.create_function(cleaner.__name__, 1, cleaner)
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Another process may have done it while this one waited.
        for step in _STEPS[_format(database, path) :]:
            for statement in step:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
