"""Sends what is due. An alert counts as sent only once its message was accepted, so none is lost."""

import sqlite3
import time
from datetime import datetime, timedelta
from itertools import takewhile
from pathlib import Path

from feedstill.live.alerts import alerts_numbered
from feedstill.live.database import reading, transaction
from feedstill.live.delivery.channel import Channel
from feedstill.live.delivery.destinations import (
    Destination,
    destination_rows,
    list_destinations,
    row_of,
    waiting_alerts,
)
from feedstill.live.delivery.messages import compose
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.files import sole_writer

FIRST_RETRY_SECONDS = 15
LONGEST_RETRY_SECONDS = 3600

_LOCK_WAIT_SECONDS = 300


def deliver_alerts(index_dir: PathArg, *, backing_off: bool = False) -> list[Destination]:
    """Sends each destination the alerts that are due, and returns those at which that failed.

    With `backing_off`, one that failed before is left alone until its `retry_at`.
    """
    if not due_deliveries(index_dir, backing_off=backing_off):
        return []
    failed = set()
    with sole_writer(
        Path(index_dir, "deliver.lock"), f"the deliveries of {index_dir}", wait=_LOCK_WAIT_SECONDS
    ):
        for row, alert_ids in due_deliveries(index_dir, backing_off=backing_off):
            try:
                _deliver(row, alert_ids, index_dir)
            except FeedstillError as error:
                wait = min(FIRST_RETRY_SECONDS << min(row["failures"], 20), LONGEST_RETRY_SECONDS)
                retry_at = int(time.time()) + wait
                _update(row, index_dir, problem=str(error), failures=row["failures"] + 1, retry_at=retry_at)
                failed.add(row["id"])
    return [destination for destination in list_destinations(index_dir) if destination.id in failed]


def send_test_message(destination_id: int, index_dir: PathArg) -> None:
    """Raises FeedstillError, with the reason, if the message is not accepted."""
    with reading(index_dir) as database:
        row = row_of(database, destination_id)
    Channel(row["address"]).send(f"{row['name']}: a test", "feedstill will send this watch's alerts here.")
    if row["failures"]:
        _update(row, index_dir, retry_at=int(time.time()))


def due_deliveries(index_dir: PathArg, *, backing_off: bool) -> list[tuple[sqlite3.Row, list[int]]]:
    """The destinations that have alerts to send now, each with their ids."""
    with reading(index_dir) as database:
        rows = destination_rows(database)
        ready = (row for row in rows if not backing_off or (row["retry_at"] or 0) <= time.time())
        return [(row, ids) for row in ready if (ids := _due_alerts(database, row))]


def _due_alerts(database: sqlite3.Connection, row: sqlite3.Row) -> list[int]:
    waiting = waiting_alerts(database, row)
    if row["digest_hour"] is None:
        return [id for id, _ in waiting]
    # A digest holds what was found before its hour last came round, so a missed one is made up for.
    now = datetime.fromtimestamp(time.time())
    today = now.replace(hour=row["digest_hour"], minute=0, second=0, microsecond=0)
    closed = (today if today <= now else today - timedelta(days=1)).timestamp()
    return [id for id, _ in takewhile(lambda alert: alert[1] < closed, waiting)]


def _deliver(row: sqlite3.Row, alert_ids: list[int], index_dir: PathArg) -> None:
    channel = Channel(row["address"])
    with reading(index_dir) as database:
        alerts = alerts_numbered(database, alert_ids)
    for title, body, last_alert in compose(alerts, channel.room, is_literal=channel.is_literal):
        channel.send(title, body)
        _update(
            row,
            index_dir,
            last_alert=last_alert,
            sent=int(time.time()),
            problem="",
            failures=0,
            retry_at=None,
        )


def _update(row: sqlite3.Row, index_dir: PathArg, **values: object) -> None:
    with transaction(index_dir) as database:
        columns = ", ".join(f"{column} = ?" for column in values)
        database.execute(f"UPDATE destinations SET {columns} WHERE id = ?", (*values.values(), row["id"]))
