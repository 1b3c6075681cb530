"""Ends subscriptions at once, and then takes their feeds out of the index, which is slow."""

from collections.abc import Sequence
from pathlib import Path

import feedstill
from feedstill.formats.addresses import without_credentials
from feedstill.index.storage import has_index
from feedstill.live.database import reading, transaction
from feedstill.live.subscribing.listing import Subscription, ids_named, shown_subscriptions
from feedstill.live.subscriptions import load_states, sole_fetcher
from feedstill.support.errors import PathArg


def unsubscribe(
    names: Sequence[str], index_dir: PathArg, *, keep_entries: bool = False
) -> list[Subscription]:
    """Ends the subscriptions with these ids or addresses, and takes their feeds out of the index.

    A feed that was indexed from a file may be named too.
    """
    if keep_entries:
        return end_subscriptions(names, index_dir, keep_entries=True)
    from_files = _from_files(names, index_dir)
    ended = end_subscriptions(
        [name for name in names if name not in from_files], index_dir, keep_entries=False
    )
    with sole_fetcher(index_dir):
        finish_removals(index_dir, [feed.id for feed in from_files.values()])
    return [*ended, *from_files.values()]


def end_subscriptions(names: Sequence[str], index_dir: PathArg, *, keep_entries: bool) -> list[Subscription]:
    """Their feeds stay in the index until `finish_removals`, which every fetch calls too."""
    with transaction(index_dir) as database:
        shown = shown_subscriptions(database)
        ended = {feed_id: shown[feed_id] for feed_id in ids_named(database, names)}
        for feed_id in ended:
            database.execute("DELETE FROM subscriptions WHERE id = ?", (feed_id,))
            if not keep_entries:
                database.execute("REPLACE INTO removals VALUES (?)", (feed_id,))
    return list(ended.values())


def pending_removals(index_dir: PathArg) -> list[str]:
    with reading(index_dir) as database:
        return [feed_id for (feed_id,) in database.execute("SELECT id FROM removals")]


def finish_removals(index_dir: PathArg, others: Sequence[str] = ()) -> None:
    """For the `sole_fetcher`."""
    unwanted = {*pending_removals(index_dir), *others}
    if not unwanted:
        return
    if has_index(Path(index_dir)) and (indexed := unwanted & set(feedstill.Index(index_dir).feed_ids)):
        feedstill.remove_feeds(sorted(indexed), index_dir)
    with transaction(index_dir) as database:
        database.executemany("DELETE FROM removals WHERE id = ?", ((feed_id,) for feed_id in unwanted))


def _from_files(names: Sequence[str], index_dir: PathArg) -> dict[str, Subscription]:
    """The feeds of the index that have one of these ids or addresses, and no subscription."""
    states = load_states(index_dir)
    addresses = {url for state in states for url in (state.url, state.given_url)}
    subscribed = {state.id for state in states}
    others = set(names) - subscribed - addresses - set(map(without_credentials, addresses))
    if not (others and has_index(Path(index_dir))):
        return {}
    index = feedstill.Index(index_dir)
    numbers = [number for number, feed_id in enumerate(index.feed_ids) if feed_id not in subscribed]
    by_id = [number for number in numbers if index.feed_ids[number] in others]
    return {
        name: Subscription(feed.id, feed.url, feed.title, feed.link, "ok", "", 0, None, None, None)
        for feed in index.headers(by_id if len(by_id) == len(others) else numbers)
        for name in others
        if name == feed.id or (feed.url and without_credentials(name) == feed.url)
    }
