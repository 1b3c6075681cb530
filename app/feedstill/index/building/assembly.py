"""The last steps of a build: joins its parts, then makes the postings and Lucene's indexes side by side."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from math import ceil
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from feedstill.index.array_files import blocks
from feedstill.index.building.joining import join
from feedstill.index.catalog import ENTRY, Catalog
from feedstill.index.lucene.documents import Detail, spell
from feedstill.index.lucene.writing import join_indexes, prune_index, write_index
from feedstill.index.manifest import LUCENE_ENTRIES, LUCENE_FEEDS, SETTINGS, FeedManifest
from feedstill.index.postings import Stream, invert
from feedstill.index.profiles import write_profiles
from feedstill.index.snapshot import Snapshot
from feedstill.index.storage import folder_name
from feedstill.index.vocabulary import Vocabulary
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.arrays import Ints, starts_of
from feedstill.support.files import flush_to_disk, replacing
from feedstill.support.workers import Workers

_SEGMENT_WORDS = 1 << 25
_SHARE_FROM_WORDS = 1 << 22
"""Each worker's share becomes a segment, and each segment slows Lucene's searches."""


@dataclass
class _Plan:
    """How one of Lucene's indexes is made: as pieces, each by a job of its own, which are then joined."""

    name: str
    jobs: list[Callable[[], None]] = field(default_factory=list)
    pieces: list[Path] = field(default_factory=list)


def assemble(
    directory: Path, manifest: FeedManifest, parts: Sequence[Path], dropped: Collection[str], workers: Workers
) -> FeedManifest:
    """A new build from `parts` and the build that `manifest` names, if any. It is yet to be published."""
    last = directory / manifest.build if manifest.build else None
    folder, scratch = directory / folder_name("build"), directory / folder_name("work")
    (origins,) = workers.run([partial(join, last, parts, dropped, folder)])
    catalog = Catalog.load(folder)
    sampled = np.flatnonzero(catalog.extent_draws)
    sampled = sampled[catalog.extent_keys[sampled].argsort()]
    detail = Detail.FULL if manifest.full_lucene else Detail.COUNTS
    plan = partial(_plan, last, folder, scratch, detail, workers.count)
    plans = [
        plan(LUCENE_FEEDS, np.arange(len(origins.feeds)), origins.feeds),
        plan(LUCENE_ENTRIES, sampled, origins.extents[sampled]),
    ]
    # The longest go first, so that the workers end together.
    jobs = [job for each in zip_longest(*(plan.jobs for plan in plans)) for job in each if job]
    jobs.insert(len(plans), partial(_count, folder, manifest.analyzer))
    with ThreadPoolExecutor(1) as thread:
        # Publishing waits for the disk, which can be at work meanwhile.
        flushed = thread.map(flush_to_disk, list(folder.iterdir()))
        workers.run(jobs)
        list(flushed)
    workers.run([partial(join_indexes, folder / each.name, each.pieces) for each in plans])

    manifest = replace(
        manifest,
        build=folder.name,
        shuffled=last is not None,
        feeds=len(origins.feeds),
        entries=len(origins.extents) - ENTRY * len(origins.feeds),
        tokens=int(catalog.extent_lengths.sum()),
        fingerprint=catalog.fingerprint(),
    )
    with replacing(folder / SETTINGS) as file:
        file.write_bytes(msgspec.json.encode(replace(manifest, files={}, replaced=(), sources="")))
    return manifest


def _count(folder: Path, analyzer: AnalyzerSettings) -> None:
    invert(folder)
    write_profiles(folder, analyzer)


def _plan(
    last: Path | None,
    folder: Path,
    scratch: Path,
    detail: Detail,
    workers: int,
    name: str,
    wanted: Ints,
    origins: Ints,
) -> _Plan:
    """`wanted` are the feeds or extents to be indexed. Those that the last build indexed are taken over."""
    plan, held = _Plan(name), wanted[:0]
    if last:
        held = np.load(last / f"{name}.npy")
        _, stays, places = np.intersect1d(held, origins, return_indices=True)
        plan.pieces.append(scratch / name)
        unwanted = np.delete(np.arange(len(held)), stays).tolist()
        plan.jobs.append(partial(prune_index, scratch / name, last / name, unwanted))
        held, wanted = wanted[places[np.argsort(stays)]], np.delete(wanted, places)
    np.save(folder / f"{name}.npy", np.concatenate([held, wanted]))

    starts = _positions(Catalog.load(folder), name)
    sizes = starts_of(starts[wanted + 1] - starts[wanted])
    count = max(ceil(sizes[-1] / _SEGMENT_WORDS), min(ceil(workers / 2), sizes[-1] // _SHARE_FROM_WORDS), 1)
    for first, end in list(blocks(sizes, sizes[-1] // count + 1)) or [(0, 0)] * (not last):
        plan.pieces.append(scratch / f"{name}-{first}")
        plan.jobs.append(partial(_write_piece, folder, name, wanted[first:end], detail, plan.pieces[-1]))
    return plan


def _positions(catalog: Catalog, name: str) -> Ints:
    return catalog.feed_positions if name == LUCENE_FEEDS else catalog.extent_starts


def _write_piece(folder: Path, name: str, numbers: Ints, detail: Detail, target: Path) -> None:
    build, vocabulary = Snapshot(folder), Vocabulary.load(folder)
    texts: Iterable[str]
    lengths = None
    if name == LUCENE_FEEDS:
        ids = [build.feed_ids[number] for number in numbers.tolist()]
        texts = ("\n".join(filter(None, build.feed(id).texts)) for id in ids)
        lengths = build.catalog.feed_lengths[numbers].sum(axis=1).tolist()
    else:
        ids = [f"{key:016x}" for key in build.catalog.extent_keys[numbers].tolist()]
        texts = (entry.contents for entry in build.entries(numbers))
    raw = (
        msgspec.json.encode({"id": id, "contents": text}).decode()
        for id, text in zip(ids, texts, strict=True)
    )
    starts, terms = _positions(build.catalog, name), (vocabulary.term_letters, vocabulary.term_starts)
    documents = spell(Stream.load(folder), terms, starts[numbers], starts[numbers + 1], detail)
    write_index(target, ids, documents, detail, raw if detail == Detail.FULL else None, lengths)
