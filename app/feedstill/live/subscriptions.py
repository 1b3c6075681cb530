"""The feeds that the user follows, and how each of them is doing."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from feedstill.formats.addresses import without_credentials
from feedstill.live.database import reading, transaction
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.files import sole_writer

type Health = Literal["new", "ok", "failing", "waiting", "gone"]


class Subscription(msgspec.Struct, frozen=True):
    """A subscription as it may be shown: `url` holds no credentials. Times are Unix seconds."""

    id: str
    """The feed's id in the index."""
    url: str
    title: str
    link: str
    health: Health
    """`waiting`: the server asked not to be called before `retry_at`. `gone`: it answered 410."""
    problem: str
    failures: int
    """How many fetches in a row have failed."""
    checked: int | None
    succeeded: int | None
    retry_at: int | None


class FeedState(msgspec.Struct, omit_defaults=True):
    """All that is remembered of a subscription. Its addresses may hold credentials."""

    id: str
    given_url: str
    url: str
    """`given_url`, or where that has moved to for good."""
    named_host: str
    title: str = ""
    link: str = ""
    etag: str = ""
    last_modified: str = ""
    digest: str = ""
    """Of the last whole body whose entries are in the index."""
    problem: str = ""
    failures: int = 0
    checked: int | None = None
    succeeded: int | None = None
    retry_at: int | None = None
    gone: bool = False
    slow: bool = False
    history_incomplete: bool = False
    """The first download was cut off, so the first whole one is history too."""
    history_revision: int = 0
    """The revision of the index by which the rest of that history was in."""

    @property
    def health(self) -> Health:
        if self.gone:
            return "gone"
        if self.retry_at is not None and self.retry_at > time.time():
            return "waiting"
        return "failing" if self.failures else "ok" if self.succeeded else "new"

    def shown(self) -> Subscription:
        return Subscription(
            self.id,
            without_credentials(self.url),
            self.title,
            without_credentials(self.link),
            self.health,
            self.problem,
            self.failures,
            self.checked,
            self.succeeded,
            self.retry_at,
        )


def list_subscriptions(index_dir: PathArg) -> list[Subscription]:
    """The subscriptions of an index, oldest first, each with its health."""
    return [state.shown() for state in load_states(index_dir)]


def unsubscribe(
    names: Sequence[str], index_dir: PathArg, *, keep_entries: bool = False
) -> list[Subscription]:
    """Ends the subscriptions with these ids or addresses, and takes their feeds out of the index."""
    from feedstill import Index, remove_feeds
    from feedstill.index.storage import has_index

    states = load_states(index_dir)
    chosen = {state.id: state for state in (_named(name, states) for name in names)}
    with changing_subscriptions(index_dir):
        # The validators go first: a feed that had them and no entries would never be filled again.
        for state in chosen.values():
            state.etag = state.last_modified = state.digest = ""
        save_states(chosen.values(), index_dir)
        if not keep_entries and has_index(Path(index_dir)):
            indexed = chosen.keys() & set(Index(index_dir).feed_ids)
            if indexed:
                remove_feeds(sorted(indexed), index_dir)
        save_states((), index_dir, dropped=chosen)
    return [state.shown() for state in chosen.values()]


def history_spans(index_dir: PathArg) -> dict[str, range]:
    """For a feed, the revisions of the index that brought old entries late. Those are not news."""
    return {state.id: range(1, state.history_revision + 1) for state in load_states(index_dir)}


def load_states(index_dir: PathArg) -> list[FeedState]:
    with reading(index_dir) as database:
        rows = database.execute("SELECT state FROM subscriptions ORDER BY rowid")
        return [msgspec.json.decode(state, type=FeedState) for (state,) in rows]


def save_states(states: Iterable[FeedState], index_dir: PathArg, *, dropped: Iterable[str] = ()) -> None:
    with transaction(index_dir, create=True) as database:
        database.executemany("DELETE FROM subscriptions WHERE id = ?", ((id,) for id in dropped))
        database.executemany(
            "INSERT INTO subscriptions (id, state) VALUES (?, ?) "
            "ON CONFLICT (id) DO UPDATE SET state = excluded.state",
            ((state.id, msgspec.json.encode(state).decode()) for state in states),
        )


@contextmanager
def changing_subscriptions(index_dir: PathArg) -> Iterator[None]:
    save_states((), index_dir)
    with sole_writer(Path(index_dir, "fetch.lock"), f"the subscriptions of {index_dir}"):
        yield


def _named(name: str, states: Sequence[FeedState]) -> FeedState:
    matches = (
        [state for state in states if state.id == name]
        or [state for state in states if name in (state.url, state.given_url)]
        or [state for state in states if name in map(without_credentials, (state.url, state.given_url))]
    )
    if len(matches) == 1:
        return matches[0]
    shown = without_credentials(name)
    if matches:
        ids = ", ".join(state.id for state in matches)
        raise FeedstillError(f"several subscriptions have the address {shown}; name one by its id: {ids}")
    raise FeedstillError(f"no subscription has the id or address {shown}; `feedstill feeds` lists them")
