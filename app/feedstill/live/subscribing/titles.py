"""The user's own titles for feeds. They are put in when a feed is shown, so renaming needs no build."""

import sqlite3
from pathlib import Path

from msgspec.structs import replace

from feedstill.corpus.records import StoredFeed
from feedstill.live.database import FILE_NAME, reading
from feedstill.model.results import EntryResults, FeedRef, Hit, Results
from feedstill.support.errors import PathArg


def own_titles(index_dir: PathArg) -> dict[str, str]:
    """By feed id."""
    # Every search asks, also in an index that was made from files.
    if not Path(index_dir, FILE_NAME).exists():
        return {}
    with reading(index_dir) as database:
        return stored_titles(database)


def stored_titles(database: sqlite3.Connection) -> dict[str, str]:
    return dict(database.execute("SELECT id, own_title FROM subscriptions WHERE own_title != ''"))


def with_own_titles[T: (Results, EntryResults)](results: T, index_dir: PathArg) -> T:
    """A searcher's results, with each feed under the title that its subscription was given."""
    titles = own_titles(index_dir)
    if isinstance(results, Results):
        hits = [
            replace(retitled(hit, titles), resembles=[retitled(feed, titles) for feed in hit.resembles])
            for hit in results.hits
        ]
        return replace(results, hits=hits)
    entries = [
        replace(
            hit,
            feed_title=titles.get(hit.feed_id, hit.feed_title),
            also_in=[retitled(feed, titles) for feed in hit.also_in],
        )
        for hit in results.hits
    ]
    return replace(results, hits=entries)


def retitled[T: (Hit, FeedRef, StoredFeed)](feed: T, titles: dict[str, str]) -> T:
    return replace(feed, title=titles.get(feed.id, feed.title))
