"""An open index: a snapshot that later builds leave undisturbed."""

import mmap
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import msgspec
import numpy as np

from feedstill.corpus.records import StoredEntry, StoredFeed, decode_entry, decode_header
from feedstill.index.analysis import fold_accents, get_analyzer
from feedstill.index.catalog import Catalog
from feedstill.index.counting import TermCounter
from feedstill.index.lucene import LuceneIndex
from feedstill.index.manifest import LUCENE_ENTRIES, LUCENE_FEEDS, RECORD, check_files, read_feed_manifest
from feedstill.index.segment import ENTRY, ROW, Segment, unpack_strings
from feedstill.model.system import Scoring
from feedstill.support.arrays import Ints, Records, ranges
from feedstill.support.errors import DamagedIndexError, FeedstillError, PathArg
from feedstill.support.files import replacing


class Index:
    """Safe to share between threads. Entries are numbered by their extents (see `Catalog`)."""

    def __init__(self, directory: PathArg) -> None:
        self.path = Path(directory).absolute()
        while True:
            self.manifest = read_feed_manifest(self.path)
            try:
                self._open()
                return
            except DamagedIndexError, FileNotFoundError:
                # A build that has just ended deletes the files that the old manifest names.
                if self.is_current():
                    raise

    def _open(self) -> None:
        check_files(self.path, self.manifest)
        self.analyzer = get_analyzer(self.manifest.analyzer)
        self.base = Segment.load(self.path / self.manifest.base)
        self.recent = Segment.load(self.path / self.manifest.recent)
        self.catalog = Catalog.load(self.path / self.manifest.catalog)
        self.counter = TermCounter(self.base, self.recent, self.catalog)
        self._parts = [_map_file(self.path / part / RECORD) for part in self.manifest.parts]
        self._part_starts = [0, *accumulate(map(len, self._parts))]

    def __len__(self) -> int:
        return self.manifest.feeds

    def is_current(self) -> bool:
        """False once a later build has replaced this snapshot."""
        return read_feed_manifest(self.path).catalog == self.manifest.catalog

    @cached_property
    def feed_ids(self) -> list[str]:
        """Sorted. A feed's number is its place here."""
        return unpack_strings(self.catalog.feed_ids, self.catalog.feed_id_starts)

    @cached_property
    def lucene_feeds(self) -> LuceneIndex | None:
        """One document per line of the record; `catalog.line_feeds` says whose.

        None if a later build deleted it before it was first needed.
        """
        folder = self.path / self.manifest.catalog / LUCENE_FEEDS
        try:
            return LuceneIndex(folder) if folder.exists() else None
        except DamagedIndexError:
            if self.is_current():
                raise
            return None

    def best_feeds(self, weights: Mapping[str, float], scoring: Scoring, count: int) -> Ints:
        """The numbers, ascending, of the feeds that Lucene ranks best for a weighted bag of terms."""
        assert self.lucene_feeds is not None
        return np.unique(self.catalog.line_feeds[self.lucene_feeds.search(weights, scoring, count)])

    def best_entries(self, weights: Mapping[str, float], scoring: Scoring, count: int) -> Ints:
        """The same for the sampled entries."""
        return np.sort(self._sampled[self._lucene_entries.search(weights, scoring, count)])

    @cached_property
    def _sampled(self) -> Ints:
        return np.flatnonzero(self.catalog.extent_draws)

    @cached_property
    def _lucene_entries(self) -> LuceneIndex:
        return LuceneIndex(self.path / self.manifest.catalog / LUCENE_ENTRIES)

    def find_feed(self, feed_id: str) -> int | None:
        number = bisect_left(self.feed_ids, feed_id)
        return number if self.feed_ids[number : number + 1] == [feed_id] else None

    def feed_number(self, feed_id: str) -> int:
        number = self.find_feed(feed_id)
        if number is None:
            raise FeedstillError(f"the index {self.path} has no feed {feed_id!r}")
        return number

    def header(self, feed: int) -> StoredFeed:
        """The feed of that number, without its entries."""
        return next(self.headers([feed]))

    def headers(self, feeds: Iterable[int]) -> Iterator[StoredFeed]:
        for data in self._read(self.catalog.feed_starts[np.fromiter(feeds, np.int64)]):
            yield msgspec.structs.replace(decode_header(data), replaces=())

    def feed(self, feed_id: str) -> StoredFeed:
        number = self.feed_number(feed_id)
        entries = tuple(self.entries(self.entries_of(np.array([number]))))
        return msgspec.structs.replace(self.header(number), entries=entries)

    def entries(self, numbers: Iterable[int] | None = None) -> Iterator[StoredEntry]:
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
            chosen &= self.column("revision") > after
        if up_to is not None:
            chosen &= self.column("revision") <= up_to
        if news_only:
            chosen &= self.column("backlog") == 0
        return np.flatnonzero(chosen)

    def column(self, name: str) -> Ints:
        """One field of `segment.ROW` for every extent."""
        return np.concatenate([self.base.rows[name], self.recent.rows[name]])[self.catalog.extent_rows]

    def rows(self, extents: Ints) -> Records:
        numbers = self.catalog.extent_rows[extents]
        in_base = numbers < len(self.base.rows)
        # Copied as plain bytes, which NumPy does many times faster than field by field.
        plain = np.dtype((np.void, ROW.itemsize))
        rows = np.empty(len(numbers), plain)
        rows[in_base] = self.base.rows.view(plain)[numbers[in_base]]
        rows[~in_base] = self.recent.rows.view(plain)[numbers[~in_base] - len(self.base.rows)]
        return rows.view(ROW)

    def write_jsonl(self, path: PathArg, *, sampled_entries: bool = False) -> None:
        """Writes the feeds, or their sampled entries, as our analyzer sees them, for Anserini to index."""
        prepare = fold_accents if self.manifest.analyzer.fold_accents else str
        if sampled_entries:
            documents = (
                (e.id, [e.contents]) for e in self.entries(np.flatnonzero(self.catalog.extent_draws))
            )
        else:
            documents = ((id, self.feed(id).texts) for id in self.feed_ids)
        with replacing(path) as scratch, scratch.open("wb") as file:
            for id, texts in documents:
                contents = "\n".join(prepare(text) for text in texts if text)
                file.write(msgspec.json.encode({"id": id, "contents": contents}) + b"\n")

    def _read(self, extents: Ints) -> Iterator[bytes]:
        rows = self.rows(extents)
        for offset, size in zip(rows["offset"].tolist(), rows["size"].tolist(), strict=True):
            part = bisect_right(self._part_starts, offset) - 1
            start = offset - self._part_starts[part]
            yield self._parts[part][start : start + size]


def _map_file(path: Path) -> mmap.mmap | bytes:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""
