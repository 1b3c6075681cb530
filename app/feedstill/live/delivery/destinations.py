"""Where each watch's alerts go, and which of them have yet to. Addresses stay in the database."""

import sqlite3
from collections.abc import Sequence

from msgspec import Struct

from feedstill.live.database import reading, transaction
from feedstill.live.delivery.channel import Channel
from feedstill.live.watches import watch_rows
from feedstill.support.errors import FeedstillError, PathArg


class Destination(Struct, frozen=True):
    """A place that a watch's alerts are sent to. Times are Unix seconds."""

    id: int
    watch: str
    address: str
    """Only its kind and its site, such as `E-Mail at example.org`."""
    digest_hour: int | None
    """The local hour of the daily digest. None sends at once."""
    waiting: int
    """How many alerts have yet to be sent."""
    sent: int | None
    problem: str
    """Why the last attempt failed, if it did."""
    failures: int
    retry_at: int | None


def add_destination(
    watch: str, address: str, index_dir: PathArg, *, digest_hour: int | None = None
) -> Destination:
    """Sends the watch's alerts to an Apprise address from now on. Given again, only the hour changes."""
    if digest_hour is not None and digest_hour not in range(24):
        raise FeedstillError("the hour of a digest is a whole number from 0 to 23")
    address = address.strip()
    channel = Channel(address)
    with transaction(index_dir) as database:
        (row,) = watch_rows(database, [watch])
        database.execute(
            "INSERT INTO destinations (watch, address, shown, digest_hour, last_alert) "
            "VALUES (?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM alerts)) "
            "ON CONFLICT (watch, address) DO UPDATE SET digest_hour = excluded.digest_hour",
            (row["uuid"], address, channel.name, digest_hour),
        )
        added = (each for each in destination_rows(database) if each["watch"] == row["uuid"])
        return next(shown(database, each) for each in added if each["address"] == address)


def list_destinations(index_dir: PathArg, names: Sequence[str] = ()) -> list[Destination]:
    """Those of the named watches, or of all, oldest first."""
    with reading(index_dir) as database:
        watches = {row["uuid"] for row in watch_rows(database, names)}
        return [shown(database, row) for row in destination_rows(database) if row["watch"] in watches]


def remove_destination(destination_id: int, index_dir: PathArg) -> None:
    """Stops sending there. The alerts stay."""
    with transaction(index_dir) as database:
        database.execute("DELETE FROM destinations WHERE id = ?", (row_of(database, destination_id)["id"],))


def destination_rows(database: sqlite3.Connection) -> list[sqlite3.Row]:
    """Each has its watch's `name` too."""
    return database.execute(
        "SELECT destinations.*, name FROM destinations JOIN watches ON watch = uuid ORDER BY destinations.id"
    ).fetchall()


def row_of(database: sqlite3.Connection, destination_id: int) -> sqlite3.Row:
    for row in destination_rows(database):
        if row["id"] == destination_id:
            return row
    raise FeedstillError(f"there is no destination {destination_id}; `feedstill deliver` lists them")


def waiting_alerts(database: sqlite3.Connection, row: sqlite3.Row) -> list[tuple[int, int]]:
    """Their ids and when they were found, oldest first. One that is marked wrong is no longer wanted."""
    query = "SELECT id, found FROM alerts WHERE id > ? AND watch = ? AND verdict IS NOT 0 ORDER BY id"
    return [(id, found) for id, found in database.execute(query, (row["last_alert"], row["name"]))]


def shown(database: sqlite3.Connection, row: sqlite3.Row) -> Destination:
    return Destination(
        id=row["id"],
        watch=row["name"],
        address=row["shown"],
        digest_hour=row["digest_hour"],
        waiting=len(waiting_alerts(database, row)),
        sent=row["sent"],
        problem=row["problem"],
        failures=row["failures"],
        retry_at=row["retry_at"],
    )
