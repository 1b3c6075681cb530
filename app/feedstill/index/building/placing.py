"""Finds what an index already holds of an update under other feeds' ids, so that nothing is held twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from feedstill.corpus.identity import digest, document_key
from feedstill.corpus.outdated import is_continued_by
from feedstill.corpus.records import StoredFeed
from feedstill.corpus.spill import Piece, Spill, decode_fetch, gather, read_pieces, write_spill
from feedstill.index.snapshot import Snapshot
from feedstill.model.feed import Fetch


def place(spills: Sequence[tuple[Path, Spill]], index: Snapshot, scratch: Path) -> dict[str, list[Piece]]:
    """Each feed's fetches, as `gather` gives them, but under the ids that the index has for them."""
    feeds = gather(spills)
    documents = {pair for _, spill in spills for pair in spill.documents}
    groups = {feed_id for feed_id, _ in documents}
    unknown = [feed_id for feed_id in feeds if feed_id not in groups and index.find_feed(feed_id) is None]
    extra = list(_withdrawals(documents, index))
    for feed_id, former_id in list(_former_ids(unknown, feeds, index)):
        fetches = map(decode_fetch, read_pieces(feeds.pop(feed_id)))
        extra += (replace(fetch, feed_id=former_id, alias=feed_id) for fetch in fetches)
    if extra:
        spill = write_spill(((0, number, fetch) for number, fetch in enumerate(extra)), scratch)
        for feed_id, pieces in gather([(scratch, spill)]).items():
            feeds.setdefault(feed_id, []).extend(pieces)
    return feeds


def _withdrawals(documents: set[tuple[str, str]], index: Snapshot) -> Iterator[Fetch]:
    """A document that comes again leaves the feeds that it no longer names."""
    if not documents:
        return
    by_key = {document_key("", doc_id): doc_id for _, doc_id in documents}
    feeds = index.catalog.extent_feeds
    keys = index.catalog.extent_keys ^ np.fromiter(map(digest, index.feed_ids), np.uint64)[feeds]
    found = np.isin(keys, np.fromiter(by_key, np.uint64))
    held = {
        (index.feed_ids[feed], by_key[key])
        for feed, key in zip(feeds[found].tolist(), keys[found].tolist(), strict=True)
    }
    # A plain document of format 1 has another key, but is still a feed of its own name.
    held.update((doc_id, doc_id) for doc_id in by_key.values() if index.find_feed(doc_id) is not None)
    leaving = defaultdict(list)
    for feed_id, doc_id in sorted(held - documents):
        leaving[feed_id].append(doc_id)
    for feed_id, doc_ids in leaving.items():
        yield Fetch(feed_id, is_group=True, withdrawn=tuple(doc_ids))


def _former_ids(
    unknown: list[str], feeds: dict[str, list[Piece]], index: Snapshot
) -> Iterator[tuple[str, str]]:
    """Format 1 made some ids from misread titles and addresses. Judgments and alerts still use those."""
    stems = set(map(_stem, unknown))
    numbers = defaultdict(list)
    for number, feed_id in enumerate(index.feed_ids if unknown else ()):
        if ("~" in feed_id or ";" in feed_id or not feed_id.isascii()) and _stem(feed_id) in stems:
            numbers[_stem(feed_id)].append(number)

    @cache
    def candidates(stem: str) -> tuple[dict[str, str], list[StoredFeed]]:
        headers = list(index.headers(numbers[stem]))
        outdated = [header for header in headers if header.outdated and header.id not in feeds]
        return {header.alias: header.id for header in headers}, outdated

    for feed_id in (feed_id for feed_id in unknown if _stem(feed_id) in numbers):
        by_alias, outdated = candidates(_stem(feed_id))
        if feed_id in by_alias:
            yield feed_id, by_alias[feed_id]
        elif outdated:
            fetch = decode_fetch(next(read_pieces(feeds[feed_id])))
            if former := next((each for each in outdated if is_continued_by(each, fetch, index.feed)), None):
                outdated.remove(former)
                yield feed_id, former.id


def _stem(feed_id: str) -> str:
    """The address in it, if any, without parameters."""
    address = re.split(r"[?;~]", feed_id, maxsplit=1)[0]
    return address if "." in address else ""
