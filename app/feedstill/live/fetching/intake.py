"""Takes feeds into the index in batches, and only then remembers that they were fetched."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property
from pathlib import Path

import feedstill
from feedstill.corpus.records import StoredFeed
from feedstill.index.manifest import read_feed_manifest
from feedstill.index.storage import has_index
from feedstill.live.database import transaction
from feedstill.live.subscribing.roster import address_key
from feedstill.live.subscriptions import FeedState, save_outcomes, store_state
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import PathArg

BATCH_BYTES = 64 << 20
"""Of downloaded XML. It bounds the memory used, and the work that a crash loses."""

# This process has warmed up during the downloads; each worker would have to start from cold.
_WORTH_WORKERS_BYTES = 24 << 20


class Intake:
    def __init__(
        self, index_dir: PathArg, states: Collection[FeedState], analyzer: AnalyzerSettings | None
    ) -> None:
        self.new_entries = self.edited_entries = 0
        self.skipped: list[Skipped] = []
        self._index_dir, self._analyzer = Path(index_dir), analyzer
        self._subscribed = {state.id for state in states}
        self._fetches: list[Fetch] = []
        self._states: list[FeedState] = []
        self._late_history: list[FeedState] = []
        self._bytes = 0
        self._lull_used = False
        self._index = feedstill.Index(index_dir) if has_index(self._index_dir) else None
        self._indexed = frozenset(self._index.feed_ids if self._index else ())
        for state in states:
            if state.id not in self._indexed:
                # The index was deleted or made afresh, so "not modified" would leave the feed out for good.
                state.digest = state.content_digest = ""
                state.history_after = state.history_revision = 0

    @property
    def has_entries(self) -> bool:
        return bool(self._fetches)

    def warm_up(self) -> None:
        """Starts Java and Numba while feeds are still on their way."""
        _warm_up(self._index.manifest.analyzer if self._index else self._analyzer or AnalyzerSettings())

    def add(self, fetch: Fetch, size: int) -> None:
        self._fetches.append(fetch)
        self._bytes += size

    def count_as_history(self, state: FeedState) -> None:
        """What the next batch adds to this feed is not news."""
        self._late_history.append(state)

    def settle(self, state: FeedState) -> None:
        """Saves `state` once all that was added so far is in the index."""
        self._states.append(state)
        if self._bytes >= BATCH_BYTES:
            self.flush()

    def use_lull(self) -> None:
        """Starts the slow first indexing while only stragglers are left."""
        if self._fetches and not self._lull_used:
            self._lull_used = True
            self.flush()

    def flush(self) -> None:
        if self._fetches:
            before = self._revision()
            threads = 1 if self._bytes < _WORTH_WORKERS_BYTES else None
            report = feedstill.add_fetches(
                self._fetches, self._index_dir, analyzer=self._analyzer, threads=threads
            )
            self.new_entries += report.new_entries
            self.edited_entries += report.edited_entries
            self.skipped += report.skipped
            after = self._revision()
            for state in self._late_history:
                state.history_after, state.history_revision = 0 if state.history_incomplete else before, after
        for state in self._late_history:
            state.history_incomplete = False
        if self._states:
            save_outcomes(self._states, self._index_dir)
        self._fetches, self._states, self._late_history, self._bytes = [], [], [], 0

    def indexed_texts(self, feed_id: str) -> set[str]:
        """Of the entries that a feed has by now."""
        if has_index(self._index_dir) and feed_id in (index := feedstill.Index(self._index_dir)).feed_ids:
            return {entry.text or entry.title for entry in index.feed(feed_id).entries}
        return set()

    def continue_indexed_feed(
        self, state: FeedState, addresses: Sequence[str], read_as_file: Callable[[], Fetch]
    ) -> None:
        """A feed that was indexed from files keeps its id, if it is beyond doubt the same feed."""
        if state.id in self._indexed or not self._unsubscribed:
            return
        candidates = [self._ids_by_address.get(address_key(address)) for address in addresses]
        # Feeds are careless about the address that they give as their own, so the title must agree too.
        as_file = read_as_file()
        if (feed := self._unsubscribed.get(as_file.feed_id)) and feed.title == as_file.title:
            candidates.append(feed.id)
        if feed_id := next((id for id in candidates if id and id not in self._subscribed), None):
            self._subscribed.add(feed_id)
            with transaction(self._index_dir) as database:
                rename = "UPDATE OR IGNORE subscriptions SET id = ? WHERE id = ?"
                if database.execute(rename, (feed_id, state.id)).rowcount:
                    state.id = feed_id
                    store_state(database, state)

    def _revision(self) -> int:
        return read_feed_manifest(self._index_dir).revision if has_index(self._index_dir) else 0

    @cached_property
    def _unsubscribed(self) -> dict[str, StoredFeed]:
        if self._index is None:
            return {}
        numbers = (number for number, id in enumerate(self._index.feed_ids) if id not in self._subscribed)
        return {feed.id: feed for feed in self._index.headers(numbers)}

    @cached_property
    def _ids_by_address(self) -> dict[str, str]:
        return {address_key(feed.url): feed.id for feed in self._unsubscribed.values() if feed.url}


@cache
def _warm_up(settings: AnalyzerSettings) -> None:
    from feedstill.index.build import warm_up

    warm_up(settings)
