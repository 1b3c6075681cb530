"""An open index: its texts, their exact counts, and Lucene's hits."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from feedstill.analysis.analyzer import get_analyzer
from feedstill.index.array_files import load_array
from feedstill.index.counting import TermCounter
from feedstill.index.lucene.searching import Bag, LuceneIndex
from feedstill.index.manifest import LUCENE_ENTRIES, LUCENE_FEEDS, check_files, read_feed_manifest
from feedstill.index.postings import Postings
from feedstill.index.profiles import StoredProfiles
from feedstill.index.snapshot import Snapshot
from feedstill.index.upgrading import upgraded_manifest
from feedstill.index.vocabulary import Vocabulary
from feedstill.java.jvm import start_java
from feedstill.support.arrays import Ints
from feedstill.support.compiling import numba_starting
from feedstill.support.errors import DamagedIndexError, PathArg
from feedstill.support.files import replacing


class Index(Snapshot):
    """With `lucene`, Java starts at once, and Lucene's files are held open in case a build replaces them."""

    def __init__(self, directory: PathArg, *, lucene: bool = False) -> None:
        self.path = Path(directory).absolute()
        while True:
            self.manifest = upgraded_manifest(self.path)
            try:
                self._open(lucene)
                return
            except DamagedIndexError, FileNotFoundError:
                # A build that has just ended deletes the files that the old manifest names.
                if self.is_current():
                    raise

    def _open(self, lucene: bool) -> None:
        check_files(self.path, self.manifest)
        super().__init__(self.path / self.manifest.build)
        self.analyzer = get_analyzer(self.manifest.analyzer)
        self.vocabulary, self.postings = Vocabulary.load(self.folder), Postings.load(self.folder)
        self.profiles = StoredProfiles.load(self.folder)
        self.counter = TermCounter(self.catalog, self.vocabulary, self.postings)
        if lucene:
            start_java()
            with numba_starting():
                self._lucene = self._open_lucene()
                self.analyzer.check()

    def is_current(self) -> bool:
        """False once a later build has replaced this snapshot."""
        return read_feed_manifest(self.path).build == self.manifest.build

    def best_feeds(self, bag: Bag, count: int) -> Ints:
        """The numbers, ascending, of the feeds that Lucene ranks best."""
        return self._best(LUCENE_FEEDS, bag, count)

    def best_entries(self, bag: Bag, count: int) -> Ints:
        """The same for the sampled entries."""
        return self._best(LUCENE_ENTRIES, bag, count)

    def write_jsonl(self, path: PathArg, *, sampled_entries: bool = False) -> None:
        """Writes the feeds, or their sampled entries, as our analyzer sees them, for Anserini to index."""
        documents: Iterable[tuple[str, list[str]]] = ((id, self.feed(id).texts) for id in self.feed_ids)
        if sampled_entries:
            sample = self.entries(np.flatnonzero(self.catalog.extent_draws))
            documents = ((entry.id, [entry.contents]) for entry in sample)
        with replacing(path) as scratch, scratch.open("wb") as file:
            for id, texts in documents:
                contents = "\n".join(self.analyzer.prepare(text) for text in texts if text)
                file.write(msgspec.json.encode({"id": id, "contents": contents}) + b"\n")

    def _best(self, name: str, bag: Bag, count: int) -> Ints:
        lucene, numbers = self._lucene[name]
        return np.sort(numbers[lucene.best(bag, count)])

    def _open_lucene(self) -> dict[str, tuple[LuceneIndex, Ints]]:
        """Each index, with our number for each of its documents."""
        return {
            name: (
                LuceneIndex(self.folder / name, self.manifest.shuffled),
                load_array(self.folder / f"{name}.npy"),
            )
            for name in (LUCENE_FEEDS, LUCENE_ENTRIES)
        }

    _lucene = cached_property(_open_lucene)
