"""Subscriptions as they are shown, and the titles and folders that the user gives them."""

import sqlite3
import time
from collections.abc import Sequence

import msgspec

from feedstill.formats.addresses import without_credentials
from feedstill.formats.feeds.opml import Folder
from feedstill.live.database import reading, transaction
from feedstill.live.fetching.schedule import next_fetch
from feedstill.live.settings import stored_settings
from feedstill.live.subscribing.folders import folder_for, folders_of, set_folders
from feedstill.live.subscriptions import FeedState, Health, state_of, stored_states
from feedstill.support.errors import FeedstillError, PathArg


class Subscription(msgspec.Struct, frozen=True):
    """A subscription as it may be shown: `url` holds no credentials. Times are Unix seconds."""

    id: str
    """The feed's id in the index."""
    url: str
    title: str
    """`own_title` or, failing that, the feed's."""
    link: str
    health: Health
    """`waiting`: the server asked not to be called before `retry_at`. `gone`: it answered 410."""
    problem: str
    failures: int
    """How many fetches in a row have failed."""
    checked: int | None
    succeeded: int | None
    retry_at: int | None
    own_title: str = ""
    folders: tuple[Folder, ...] = ()
    next_fetch: int | None = None
    """None while the schedule is off, and for a feed that is gone."""


def list_subscriptions(index_dir: PathArg) -> list[Subscription]:
    """The subscriptions of an index, oldest first, each with its health."""
    with reading(index_dir) as database:
        return list(shown_subscriptions(database).values())


def rename_subscription(name: str, title: str, index_dir: PathArg) -> Subscription:
    """Gives the subscription with this id or address a title. An empty one brings back the feed's own."""
    with transaction(index_dir) as database:
        (feed_id,) = ids_named(database, [name])
        set_title(database, feed_id, title)
        return shown_subscriptions(database)[feed_id]


def move_subscription(name: str, folder: str, index_dir: PathArg) -> Subscription:
    """Files the subscription with this id or address in a folder such as `Tech/Linux`, or with "" in none."""
    with transaction(index_dir) as database:
        (feed_id,) = ids_named(database, [name])
        set_folders(database, feed_id, [folder_for(database, folder)])
        return shown_subscriptions(database)[feed_id]


def set_title(database: sqlite3.Connection, feed_id: str, title: str) -> None:
    title = " ".join(title.encode(errors="replace").decode().split())
    database.execute("UPDATE subscriptions SET own_title = ? WHERE id = ?", (title, feed_id))


def shown_subscriptions(database: sqlite3.Connection) -> dict[str, Subscription]:
    settings, now = stored_settings(database), int(time.time())
    shown = {}
    for row in database.execute("SELECT * FROM subscriptions ORDER BY rowid"):
        state = state_of(row)
        due = next_fetch(state, settings)
        shown[state.id] = Subscription(
            id=state.id,
            url=state.shown_url,
            title=row["own_title"] or state.title,
            link=without_credentials(state.link),
            health=state.health,
            problem=state.problem,
            failures=state.failures,
            checked=state.checked,
            succeeded=state.succeeded,
            retry_at=state.retry_at,
            own_title=row["own_title"],
            folders=folders_of(row),
            next_fetch=None if due is None else max(due, now),
        )
    return shown


def ids_named(database: sqlite3.Connection, names: Sequence[str]) -> list[str]:
    """Each name is a subscription's id or address."""
    states = stored_states(database)
    return [_named(name, states) for name in names]


def as_shown(typed: str) -> str:
    """What was typed for an address, without its credentials even if it lacks a scheme."""
    return without_credentials(typed) if "://" in typed else without_credentials(f"//{typed}")[2:]


def _named(name: str, states: Sequence[FeedState]) -> str:
    matches = (
        [state for state in states if state.id == name]
        or [state for state in states if name in (state.url, state.given_url)]
        or [state for state in states if name in (state.shown_url, without_credentials(state.given_url))]
    )
    if len(matches) == 1:
        return matches[0].id
    shown = as_shown(name)
    if matches:
        ids = ", ".join(state.id for state in matches)
        raise FeedstillError(f"several subscriptions have the address {shown}; name one by its id: {ids}")
    raise FeedstillError(f"no subscription has the id or address {shown}; `feedstill feeds` lists them")
