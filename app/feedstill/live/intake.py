"""Takes downloaded feeds into the index in batches, and only then remembers that they were fetched."""

import time
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from msgspec.structs import replace

import feedstill
from feedstill.corpus.records import StoredFeed
from feedstill.formats.addresses import tokens_in, without_credentials
from feedstill.index.manifest import read_feed_manifest
from feedstill.index.storage import has_index
from feedstill.live.responses import Received
from feedstill.live.roster import Roster, address_key
from feedstill.live.subscriptions import FeedState, save_states
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import PathArg

BATCH_BYTES = 64 << 20
"""Of downloaded XML. It bounds the memory used, and the work that a crash loses."""

# This process has warmed up during the downloads; each worker would have to start from cold.
_WORTH_WORKERS_BYTES = 24 << 20
_UNMISTAKABLE_LENGTH = 16


class Intake:
    def __init__(self, index_dir: PathArg, roster: Roster) -> None:
        self.index_dir = Path(index_dir)
        self.new_entries = self.edited_entries = 0
        self.skipped: list[Skipped] = []
        self._roster = roster
        self._fetches: list[Fetch] = []
        self._states: list[FeedState] = []
        self._completing_history: list[FeedState] = []
        self._bytes = 0
        self._lull_used = False
        self._index = feedstill.Index(index_dir) if has_index(self.index_dir) else None
        self._indexed = frozenset(self._index.feed_ids if self._index else ())
        for state in roster.states.values():
            if state.id not in self._indexed:
                # The index was deleted or made afresh, so "not modified" would leave the feed out for good.
                state.etag = state.last_modified = state.digest = ""

    def parse(self, state: FeedState, received: Received) -> None:
        """Raises InputError if the body is no feed."""
        from feedstill.formats.feeds.parsing import parse_feed

        body = _without_tokens(_without_tokens(received.body or b"", state.given_url), received.url)
        url = without_credentials(received.permanent_url)
        read = partial(parse_feed, body, source=url, content_type=received.content_type)
        # Of two fetches in one second, the later must still count as the newer.
        now = max(int(time.time()), (state.succeeded or 0) + 1)
        losses: list[Skipped] = []
        fetch = read(
            feed_id=state.id, url=without_credentials(received.url), fetched=now, on_loss=losses.append
        )
        if received.whole:
            # A download that broke off is reported as such.
            self.skipped += losses
        if state.succeeded is None:
            self._continue_indexed_feed(state, (without_credentials(state.url), url), read)
            state.history_incomplete = not received.whole
        elif state.history_incomplete and received.whole:
            self._completing_history.append(state)
        state.title, state.link, state.succeeded = fetch.title or state.title, fetch.link or state.link, now
        self._fetches.append(replace(fetch, feed_id=state.id, url=url, title=state.title))
        self._bytes += len(body)
        _warm_up(self._index.manifest.analyzer if self._index else AnalyzerSettings())

    def settle(self, state: FeedState) -> None:
        """Saves `state` once all that was parsed so far is in the index."""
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
            threads = 1 if self._bytes < _WORTH_WORKERS_BYTES else None
            report = feedstill.add_fetches(self._fetches, self.index_dir, threads=threads)
            self.new_entries += report.new_entries
            self.edited_entries += report.edited_entries
            self.skipped += report.skipped
        for state in self._completing_history:
            state.history_incomplete = False
            state.history_revision = read_feed_manifest(self.index_dir).revision
        if self._states:
            save_states(self._states, self.index_dir)
        self._fetches, self._states, self._completing_history, self._bytes = [], [], [], 0

    def _continue_indexed_feed(
        self, state: FeedState, addresses: Sequence[str], read: Callable[[], Fetch]
    ) -> None:
        """A feed that was indexed from files keeps its id, if it is beyond doubt the same feed."""
        if state.id in self._indexed or not self._unsubscribed:
            return
        candidates = [self._ids_by_address.get(address_key(address)) for address in addresses]
        # Feeds are careless about the address that they give as their own, so the title must agree too.
        as_file = read()
        if (feed := self._unsubscribed.get(as_file.feed_id)) and feed.title == as_file.title:
            candidates.append(feed.id)
        if feed_id := next((id for id in candidates if id and id not in self._roster.states), None):
            old_id = state.id
            self._roster.rename(state, feed_id)
            save_states([state], self.index_dir, dropped=[old_id])

    @cached_property
    def _unsubscribed(self) -> dict[str, StoredFeed]:
        if self._index is None:
            return {}
        numbers = (number for number, id in enumerate(self._index.feed_ids) if id not in self._roster.states)
        return {feed.id: feed for feed in self._index.headers(numbers)}

    @cached_property
    def _ids_by_address(self) -> dict[str, str]:
        return {address_key(feed.url): feed.id for feed in self._unsubscribed.values() if feed.url}


@cache
def _warm_up(settings: AnalyzerSettings) -> None:
    """Starts Java and Numba while other feeds are still on their way."""
    from feedstill.index.analysis import get_analyzer

    get_analyzer(settings).analyze("feed")


def _without_tokens(body: bytes, url: str) -> bytes:
    """A private feed often repeats its reader's token in every link."""
    for token in tokens_in(url):
        name, _, value = token.rpartition("=")
        if len(value) >= _UNMISTAKABLE_LENGTH:
            body = body.replace(value.encode(), b"")
        elif value:
            body = body.replace(token.encode(), f"{name}=".encode())
    return body
