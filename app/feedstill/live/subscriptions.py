"""What is remembered of each subscription from one fetch to the next."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from feedstill.formats.addresses import secrets_in, without_credentials
from feedstill.live.database import reading, transaction
from feedstill.support.errors import PathArg
from feedstill.support.files import sole_writer

type Health = Literal["new", "ok", "failing", "waiting", "gone"]

LOCK_WAIT_SECONDS = 600
"""How long a fetch waits for another, such as the server's, to finish."""


class FeedState(msgspec.Struct, omit_defaults=True):
    """Its addresses may hold credentials. Times are Unix seconds."""

    id: str
    given_url: str
    url: str
    """`given_url`, or where that has moved to for good."""
    named_host: str
    title: str = ""
    link: str = ""
    may_be_page: bool = False
    edition: int = 0
    """Counts the times that the user has given the address anew."""

    etag: str = ""
    last_modified: str = ""
    validated_url: str = ""
    digest: str = ""
    """Of the last whole body whose entries are in the index."""
    content_digest: str = ""
    """Of what was last read from a body. A feed without one is read in full, whatever its validators say."""

    problem: str = ""
    failures: int = 0
    checked: int | None = None
    succeeded: int | None = None
    retry_at: int | None = None
    gone: bool = False
    dead: bool = False
    """It has been reported as dead, and has not been read since."""
    slow: bool = False
    served: float = 0.0
    """When its server last answered with anything but a request to wait."""

    changed: int | None = None
    usual_gap: int = 0
    """The seconds between its changes, the latest counting most."""
    max_age: int = 0
    ttl: int = 0
    """The seconds for which Cache-Control, and the feed itself, say that it stays as it is."""

    history_incomplete: bool = False
    """The first download was cut off, so the first whole one is history too."""
    history_after: int = 0
    history_revision: int = 0
    """The revisions after the one and up to the other brought old entries late."""

    @property
    def shown_url(self) -> str:
        """A redirect may have moved a token to where it no longer looks like one."""
        return without_credentials(self.url, secrets_in(self.given_url))

    @property
    def health(self) -> Health:
        if self.gone:
            return "gone"
        if self.retry_at is not None and self.retry_at > time.time():
            return "waiting"
        return "failing" if self.failures else "ok" if self.succeeded else "new"


def history_spans(index_dir: PathArg) -> dict[str, range]:
    """For a feed, the revisions of the index that brought old entries late. Those are not news."""
    states = load_states(index_dir)
    return {state.id: range(state.history_after + 1, state.history_revision + 1) for state in states}


def load_states(index_dir: PathArg) -> list[FeedState]:
    with reading(index_dir) as database:
        return stored_states(database)


def stored_states(database: sqlite3.Connection) -> list[FeedState]:
    """Oldest first."""
    return list(map(state_of, database.execute("SELECT state FROM subscriptions ORDER BY rowid")))


def state_of(row: sqlite3.Row) -> FeedState:
    return msgspec.json.decode(row["state"], type=FeedState)


def store_state(database: sqlite3.Connection, state: FeedState) -> None:
    database.execute(
        "INSERT INTO subscriptions (id, state) VALUES (?, ?) "
        "ON CONFLICT (id) DO UPDATE SET state = excluded.state",
        (state.id, msgspec.json.encode(state).decode()),
    )


def save_outcomes(states: Iterable[FeedState], index_dir: PathArg) -> None:
    """Leaves alone the subscriptions that the user has ended or given anew while they were fetched."""
    with transaction(index_dir) as database:
        for state in states:
            row = database.execute("SELECT state FROM subscriptions WHERE id = ?", (state.id,)).fetchone()
            if row and state_of(row).edition == state.edition:
                store_state(database, state)


@contextmanager
def sole_fetcher(index_dir: PathArg) -> Iterator[None]:
    """Held while subscribed feeds enter or leave the index."""
    what = f"the subscriptions of {index_dir}"
    with sole_writer(Path(index_dir, "fetch.lock"), what, wait=LOCK_WAIT_SECONDS):
        yield
