"""What the user has chosen for an index: scheduled fetching, and how long entries are kept."""

import sqlite3
from typing import Annotated

import msgspec
from msgspec import Meta

from feedstill.live.database import reading, transaction
from feedstill.model.settings import Settings
from feedstill.support.errors import PathArg


class ServiceSettings(Settings, frozen=True):
    scheduled: bool = False
    """Whether `feedstill serve` fetches by itself."""
    shortest_minutes: Annotated[float, Meta(ge=0.01, le=7 * 24 * 60)] = 15.0
    """The schedule asks no feed more often than this."""
    keep_days: Annotated[int, Meta(ge=1, le=36_500)] | None = None
    """Older entries are deleted. None keeps them all."""


def service_settings(index_dir: PathArg) -> ServiceSettings:
    """The schedule and the retention of an index."""
    with reading(index_dir) as database:
        return stored_settings(database)


def change_settings(index_dir: PathArg, **changes: object) -> ServiceSettings:
    """Saves new values for the named fields of `ServiceSettings`."""
    ServiceSettings().with_settings(changes)  # A mistake makes no file.
    with transaction(index_dir, create=True) as database:
        settings = stored_settings(database).with_settings(changes)
        store_value(database, "service", settings)
    return settings


def stored_value[T](database: sqlite3.Connection, name: str, default: T) -> T:
    row = database.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return msgspec.json.decode(row["value"], type=type(default)) if row else default


def store_value(database: sqlite3.Connection, name: str, value: object) -> None:
    database.execute("REPLACE INTO settings VALUES (?, ?)", (name, msgspec.json.encode(value).decode()))


def stored_settings(database: sqlite3.Connection) -> ServiceSettings:
    return stored_value(database, "service", ServiceSettings())
