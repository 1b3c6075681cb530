"""One vector for each feed, from its title, its description and a sample of its entries."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from feedstill.index.catalog import DESCRIPTION, ENTRY, TITLE
from feedstill.index.reader import Index
from feedstill.index.storage import writing
from feedstill.semantic.embedder import DEFAULT_MODEL, Embedder, load_embedder, locate, unit
from feedstill.semantic.store import Passages, read_feed_vectors, read_passages, stored_model, write_vectors
from feedstill.support.arrays import Floats, Ints, ranges, starts_of
from feedstill.support.errors import DamagedIndexError, FeedstillError, PathArg
from feedstill.support.progress import show_progress

ENTRIES_PER_FEED = 24
_CHARACTERS = 180
# A plain document, which is a feed of one entry, has nothing else to go by.
_DOCUMENT_CHARACTERS = 720
_HEADER_WEIGHT = 0.4
_PASSAGE_SCALE = 256
# Dot products of such whole numbers are exact in float32, so they are the same on any number of threads.
_SCALE = 2048
_MOST_TEXTS_ON_OPENING = 5000
_SAVE_EVERY = 2000


@dataclass(frozen=True)
class EmbeddingReport:
    model: str
    embedded: int
    """How many texts were new to the model."""
    reused: int


def embed_index(
    index: PathArg, *, model: str | None = None, threads: int | None = None, progress: bool = False
) -> EmbeddingReport:
    """Prepares an index for the `hybrid` system, embedding only the texts that are new.

    `model` is a folder or a name on Hugging Face. By default it is the one that the index already uses.
    """
    with writing(path := Index(index).path):
        opened = Index(path)
        try:
            known = read_passages(path)
        except DamagedIndexError:
            known = None
        model = locate(model) if model else known.model if known else DEFAULT_MODEL
        sample = _Sample(opened, model, known)

        def save_progress() -> None:
            write_vectors(path, sample.passages(), "", np.empty(0, np.int16))

        try:
            sample.embed_missing(threads, progress, save_progress)
        except KeyboardInterrupt:
            save_progress()
            raise
        write_vectors(path, sample.passages(), opened.manifest.fingerprint, sample.feed_vectors())
        return EmbeddingReport(model, len(sample.missing), len(sample.keys) - len(sample.missing))


class FeedVectors:
    """Those of one snapshot. Texts that came after the last `embed_index` are embedded in memory."""

    def __init__(self, index: Index) -> None:
        command = f"`feedstill index --semantic --index {index.path}`"
        if (model := stored_model(index.path)) is None:
            raise FeedstillError(f"{index.path} has no embeddings, which this system needs; run {command}")
        vectors = read_feed_vectors(index.path, model, index.manifest.fingerprint)
        if vectors is None:
            sample = _Sample(index, model, read_passages(index.path))
            if len(sample.missing) > _MOST_TEXTS_ON_OPENING:
                raise FeedstillError(f"{len(sample.missing):,} new texts have no embeddings; run {command}")
            sample.embed_missing()
            vectors = sample.feed_vectors()
        self._embedder, self._vectors = load_embedder(model), vectors.astype(np.float32)
        if self._embedder.dimensions != vectors.shape[1]:
            raise FeedstillError(f"the model {model} has changed since the index was embedded; run {command}")

    def cosines(self, text: str) -> Floats:
        """By feed number."""
        query = np.rint(self._embedder.embed_one(text) * _SCALE)
        return (self._vectors @ query).astype(np.float64) / _SCALE**2


class _Sample:
    """Each feed's header, then its entries of lowest key: a random choice that new entries barely change."""

    def __init__(self, index: Index, model: str, known: Passages | None) -> None:
        self._index, self._model = index, model
        self._embedder: Embedder = load_embedder(model)
        self._extents, self._starts = _choose_texts(index)
        catalog, heads = index.catalog, self._starts[:-1]
        first, second = (
            catalog.extent_title_digests[self._extents],
            catalog.extent_text_digests[self._extents],
        )
        first[heads] = catalog.extent_text_digests[self._extents[heads] - TITLE + DESCRIPTION]
        sizes = np.diff(self._starts)
        self._cuts = np.repeat(np.where(sizes == 2, _DOCUMENT_CHARACTERS, _CHARACTERS), sizes)
        self._cuts[heads] = _CHARACTERS
        self._has_text = (first | second) > 0
        # Texts are known by their digests, so an edited entry is embedded again and a repeated one is not.
        digests = first * np.uint64(0x9E3779B97F4A7C15) + second + self._cuts.astype(np.uint64)
        self.keys, self._examples, self._places = np.unique(digests, return_index=True, return_inverse=True)
        self._vectors = np.zeros((len(self.keys), self._embedder.dimensions), np.int8)
        self._done = np.zeros(len(self.keys), bool)
        if known and known.model == model and known.vectors.shape[1] == self._embedder.dimensions:
            _, ours, theirs = np.intersect1d(self.keys, known.keys, assume_unique=True, return_indices=True)
            self._vectors[ours], self._done[ours] = known.vectors[theirs], True
        self.missing = np.flatnonzero(~self._done)

    def embed_missing(
        self, threads: int | None = None, progress: bool = False, save: Callable[[], None] = lambda: None
    ) -> None:
        interval = max(_SAVE_EVERY, len(self.keys) // 50)
        vectors = self._embedder.stream(map(self._text, self._examples[self.missing].tolist()), threads)
        shown = show_progress(vectors, "Embedding", total=len(self.missing), unit="text", enabled=progress)
        for count, (vector, place) in enumerate(zip(shown, self.missing.tolist(), strict=True), 1):
            self._vectors[place] = np.clip(np.rint(vector * _PASSAGE_SCALE), -127, 127)
            self._done[place] = True
            if count % interval == 0:
                save()

    def passages(self) -> Passages:
        return Passages(self._model, self.keys[self._done], self._vectors[self._done])

    def feed_vectors(self) -> Ints:
        vectors = np.zeros((len(self._index), self._embedder.dimensions), np.int16)
        for feed, (start, end) in enumerate(pairwise(self._starts.tolist())):
            # The vector of no text at all is close to that of any query.
            own = self._vectors[self._places[start:end]].astype(np.float32) * self._has_text[start:end, None]
            # Entries that are about many things have a short mean, so the header then counts for more.
            entries = unit(own[1:]).sum(axis=0) / max(1, len(own) - 1)
            vectors[feed] = np.rint(unit(_HEADER_WEIGHT * unit(own[0]) + entries) * _SCALE)
        return vectors

    def _text(self, place: int) -> str:
        catalog, extent = self._index.catalog, int(self._extents[place])
        if catalog.extent_fields[extent] == ENTRY:
            return next(self._index.entries([extent])).contents[: self._cuts[place]]
        header = self._index.header(int(catalog.extent_feeds[extent]))
        return f"{header.title}\n{header.description}"[: self._cuts[place]]


def _choose_texts(index: Index) -> tuple[Ints, Ints]:
    """The chosen extents, with a feed's title standing for its header, and where each feed's start."""
    catalog = index.catalog
    # Within a feed: the description, which is skipped, then the title, then the entries by key.
    fields = np.where(catalog.extent_fields == DESCRIPTION, -1, catalog.extent_fields.astype(np.int8))
    order = np.lexsort([catalog.extent_keys, fields, catalog.extent_feeds])
    sizes = 1 + np.minimum(np.diff(catalog.feed_starts) - ENTRY, ENTRIES_PER_FEED)
    return order[ranges(catalog.feed_starts[:-1] + 1, sizes)], starts_of(sizes)
