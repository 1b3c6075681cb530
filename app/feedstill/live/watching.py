"""Runs the watches over the entries that the index has gained since they last looked."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import numpy as np

import feedstill
from feedstill.corpus.records import StoredEntry
from feedstill.filtering.topic import TrackedTopic
from feedstill.index.manifest import read_feed_manifest
from feedstill.index.storage import has_index
from feedstill.live.alerts import Alert, alerts_numbered
from feedstill.live.database import reading, transaction
from feedstill.live.subscriptions import load_states
from feedstill.live.watches import taught_topic, watch_rows
from feedstill.support.arrays import Ints
from feedstill.support.errors import PathArg

USUAL_PAST = 5000
LARGEST_PAST = 30_000
"""The past is a sample of earlier entries, larger for a watch with a low false-alarm rate."""

_BATCH = 5000
_KEPT_CHARACTERS = 20_000


@dataclass(frozen=True)
class _Due:
    uuid: str
    topic: TrackedTopic
    false_alarm: float
    revision: int

    @property
    def past_size(self) -> int:
        return min(max(USUAL_PAST, round(10 / self.false_alarm)), LARGEST_PAST)


type _Matches = list[tuple[StoredEntry, float]]


def run_watches(index_dir: PathArg, names: Sequence[str] = ()) -> list[Alert]:
    """Stores and returns an alert for each new entry that matches one of the named watches, or of all.

    Alerts are saved in one step with how far their watch has looked, so a crash loses and repeats none.
    """
    directory = Path(index_dir)
    with reading(directory) as database:
        rows = watch_rows(database, names)
        revision = read_feed_manifest(directory).revision if has_index(directory) else None
        groups: defaultdict[tuple[int, int], list[_Due]] = defaultdict(list)
        for row in rows:
            if revision not in (None, row["revision"]):
                watch = _Due(row["uuid"], taught_topic(database, row), row["false_alarm"], row["revision"])
                groups[watch.revision, watch.past_size].append(watch)
    if not groups:
        return []
    index = feedstill.Index(directory)
    return [
        alert
        for watches in groups.values()
        for watch, matches in zip(watches, _match(index, watches), strict=True)
        for alert in _save(index, watch, matches)
    ]


def _match(index: feedstill.Index, watches: Sequence[_Due]) -> list[_Matches]:
    """For watches that have looked equally far, and want the same past."""
    found: list[_Matches] = [[] for _ in watches]
    # A watch that is ahead of the index has outlived an index that was deleted and built again.
    seen = watches[0].revision if watches[0].revision <= index.manifest.revision else 0
    news = index.entry_numbers(after=seen, news_only=True)
    if not len(news):
        return found

    from feedstill.live.matching import Matcher, Texts

    earlier = np.setdiff1d(index.entry_numbers(), news, assume_unique=True)
    sample = np.sort(np.random.default_rng(0).choice(earlier, min(len(earlier), watches[0].past_size), False))
    past = Texts([_text(entry) for entry in index.entries(sample)], index.manifest.analyzer)
    matchers = [Matcher(watch.topic, watch.false_alarm, past) for watch in watches]
    for entries in batched(_without_history(index, news), _BATCH, strict=False):
        texts = Texts(list(map(_text, entries)), index.manifest.analyzer)
        for matches, matcher in zip(found, matchers, strict=True):
            matches += [(entries[row], score) for row, score in matcher.matches(texts).items()]
    return found


def _without_history(index: feedstill.Index, news: Ints) -> Iterator[StoredEntry]:
    history = {state.id: state.history_revision for state in load_states(index.path)}
    return (entry for entry in index.entries(news) if entry.revision > history.get(entry.feed_id, 0))


def _text(entry: StoredEntry) -> str:
    return entry.contents[:_KEPT_CHARACTERS]


def _save(index: feedstill.Index, watch: _Due, matches: _Matches) -> list[Alert]:
    now = int(time.time())
    ids: list[int] = []
    with transaction(index.path) as database:
        moved = database.execute(
            "UPDATE watches SET revision = ? WHERE uuid = ? AND revision = ?",
            (index.manifest.revision, watch.uuid, watch.revision),
        )
        if not moved.rowcount:
            return []  # Another run came first, or the watch is gone.
        for entry, score in sorted(matches, key=lambda match: (match[0].revision, match[0].date or 0)):
            feed = index.header(index.feed_number(entry.feed_id))
            about = (entry.id, feed.id, feed.title, entry.title, entry.link, entry.date, _text(entry))
            added = database.execute(
                "INSERT OR IGNORE INTO alerts (watch, found, score, entry_id, feed_id, feed_title, title, "
                "link, date, text) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                (watch.topic.id, now, round(score, 3), *about),
            )
            ids += [id for (id,) in added]
        return alerts_numbered(database, ids)
