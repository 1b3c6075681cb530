"""Runs the watches over the entries that the index has gained since they last looked."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import feedstill
from feedstill.index.manifest import FeedManifest, read_feed_manifest
from feedstill.index.storage import has_index
from feedstill.live.alerts import Alert, alerts_numbered, store_alerts
from feedstill.live.database import reading, transaction
from feedstill.live.interests import Interest
from feedstill.live.subscriptions import history_spans
from feedstill.live.watches import watch_rows
from feedstill.support.errors import PathArg

if TYPE_CHECKING:
    from feedstill.live.matching import Match
    from feedstill.support.arrays import Ints


def run_watches(index_dir: PathArg, names: Sequence[str] = ()) -> list[Alert]:
    """Stores and returns an alert for each new entry that matches one of the named watches, or of all.

    Alerts are saved in one step with how far their watch has looked, so a crash loses and repeats none.
    """
    directory = Path(index_dir)
    with reading(directory) as database:
        rows = watch_rows(database, names)
    if not has_index(directory):
        return []
    manifest = read_feed_manifest(directory)
    rows = [row for row in rows if (row["index_uuid"], row["revision"]) != (manifest.uuid, manifest.revision)]
    if not rows:
        return []
    index = feedstill.Index(directory)
    groups = defaultdict(list)
    for row in rows:
        groups[_seen(row, index.manifest)].append(row)
    return [
        alert for seen, group in groups.items() for alert in _save(index, group, _match(index, group, seen))
    ]


def _seen(row: sqlite3.Row, manifest: FeedManifest) -> int:
    """A watch may have outlived its index, or be ahead of one that was restored from a backup."""
    is_same = row["index_uuid"] == manifest.uuid and row["revision"] <= manifest.revision
    return int(row["revision"]) if is_same else 0


def _match(index: feedstill.Index, rows: Sequence[sqlite3.Row], seen: int) -> list[list[Match]]:
    if not len(news := _news(index, seen)):
        return [[] for _ in rows]
    from feedstill.live.matching import find_matches

    with reading(index.path) as database:
        interests = [Interest.stored(row).taught(database, row["name"]) for row in rows]
    return find_matches(index, interests, news)


def _news(index: feedstill.Index, seen: int) -> Ints:
    news = index.entry_numbers(after=seen, news_only=True)
    feeds, revisions = index.catalog.extent_feeds[news], index.catalog.extent_revisions[news]
    is_news = revisions > seen
    for feed_id, span in history_spans(index.path).items():
        if span.stop > seen + 1 and (feed := index.find_feed(feed_id)) is not None:
            own = slice(*feeds.searchsorted([feed, feed + 1]))
            is_news[own] = (revisions[own] < span.start) | (revisions[own] >= span.stop)
    return news[is_news]


def _save(index: feedstill.Index, rows: Sequence[sqlite3.Row], found: Sequence[list[Match]]) -> list[Alert]:
    ids: list[int] = []
    with transaction(index.path) as database:
        for row, matches in zip(rows, found, strict=True):
            moved = database.execute(
                "UPDATE watches SET index_uuid = ?, revision = ? "
                "WHERE uuid = ? AND index_uuid = ? AND revision = ?",
                (
                    index.manifest.uuid,
                    index.manifest.revision,
                    row["uuid"],
                    row["index_uuid"],
                    row["revision"],
                ),
            )
            # Otherwise another run came first, or the watch is gone.
            if moved.rowcount:
                (name,) = database.execute(
                    "SELECT name FROM watches WHERE uuid = ?", (row["uuid"],)
                ).fetchone()
                ids += store_alerts(database, index, name, matches)
        return alerts_numbered(database, ids)
