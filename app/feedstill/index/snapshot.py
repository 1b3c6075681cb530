"""The feeds and entries of one build, which later builds leave undisturbed."""

import mmap
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from feedstill.corpus.records import StoredEntry, StoredFeed
from feedstill.index.array_files import unpack_strings
from feedstill.index.catalog import ENTRY, Catalog
from feedstill.index.record import RECORD, decode_entry, decode_header, read_feed, read_texts
from feedstill.support.arrays import Ints, ranges
from feedstill.support.errors import FeedstillError


class Snapshot:
    """Safe to share between threads. Entries are numbered as extents (see `Catalog`)."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.catalog = Catalog.load(folder)
        with (folder / RECORD).open("rb") as file:
            self._record = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if len(self) else b""

    def __len__(self) -> int:
        return len(self.catalog.feed_starts) - 1

    @cached_property
    def feed_ids(self) -> list[str]:
        """Sorted. A feed's number is its place here."""
        return unpack_strings(self.catalog.feed_ids, self.catalog.feed_id_starts)

    def find_feed(self, feed_id: str) -> int | None:
        number = bisect_left(self.feed_ids, feed_id)
        return number if self.feed_ids[number : number + 1] == [feed_id] else None

    def feed_number(self, feed_id: str) -> int:
        number = self.find_feed(feed_id)
        if number is None:
            raise FeedstillError(f"the index {self.folder.parent} has no feed {feed_id!r}")
        return number

    def header(self, feed: int) -> StoredFeed:
        """The feed of that number, without its entries."""
        return next(self.headers([feed]))

    def headers(self, feeds: Iterable[int]) -> Iterator[StoredFeed]:
        return map(decode_header, self._read(self.catalog.feed_starts[np.fromiter(feeds, np.int64)]))

    def feed(self, feed_id: str) -> StoredFeed:
        number = self.feed_number(feed_id)
        places = self.catalog.extent_places[slice(*self.catalog.feed_starts[number : number + 2])]
        return read_feed(self._record, int(self.catalog.feed_record_starts[number]), places.tolist())

    def entries(self, numbers: Iterable[int] | None = None) -> Iterator[StoredEntry]:
        """Neighbours are read faster than entries in another order."""
        chosen = self.entry_numbers() if numbers is None else np.fromiter(numbers, np.int64)
        return map(decode_entry, self._read(chosen))

    def entries_of(self, feeds: Ints) -> Ints:
        """The numbers of these feeds' entries, feed after feed."""
        firsts = self.catalog.feed_starts[feeds] + ENTRY
        return ranges(firsts, self.catalog.feed_starts[feeds + 1] - firsts)

    def entry_numbers(
        self, after: int | None = None, up_to: int | None = None, news_only: bool = False
    ) -> Ints:
        """Entries by the revision that first saw them. `news_only` leaves out each feed's first fetch."""
        chosen = self.catalog.extent_fields == ENTRY
        if after is not None:
            chosen &= self.catalog.extent_revisions > after
        if up_to is not None:
            chosen &= self.catalog.extent_revisions <= up_to
        if news_only:
            chosen &= ~self.catalog.extent_backlog
        return np.flatnonzero(chosen)

    def _read(self, extents: Ints) -> Iterator[bytes]:
        catalog = self.catalog
        feed_starts = catalog.feed_record_starts[catalog.feed_starts.searchsorted(extents, "right") - 1]
        return read_texts(self._record, feed_starts.tolist(), catalog.extent_places[extents].tolist())
