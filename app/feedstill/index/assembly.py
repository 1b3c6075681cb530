"""The last step of a build: joins parts into the index, and makes it visible."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from operator import call
from pathlib import Path

import msgspec
from msgspec.structs import replace

from feedstill.index.catalog import make_catalog
from feedstill.index.joining import join_segments
from feedstill.index.lucene_writing import join_indexes
from feedstill.index.manifest import LUCENE_ENTRIES, LUCENE_FEEDS, RECORD, SAMPLE, SETTINGS, FeedManifest
from feedstill.index.parts import SEGMENT
from feedstill.index.segment import ENTRY, Segment
from feedstill.index.storage import folder_name, publish
from feedstill.support.files import remove, replacing
from feedstill.support.workers import Workers


def assemble(
    directory: Path, manifest: FeedManifest, parts: Sequence[Path], workers: Workers
) -> FeedManifest:
    """Adds `parts` to what `manifest` lists, or makes them the base if it lists none."""
    old_sizes = [manifest.files[f"{part}/{RECORD}"].size for part in manifest.parts]
    offsets = accumulate(((part / RECORD).stat().st_size for part in parts), initial=sum(old_sizes))
    segments = [(part / SEGMENT, offset) for part, offset in zip(parts, offsets, strict=False)]
    names = tuple(folder_name("part") for _ in parts)
    new = replace(manifest, recent=folder_name("recent"), catalog=folder_name("catalog"))
    if manifest.base:
        new = replace(new, recent_parts=manifest.recent_parts + names)
        joins = {new.recent: [(directory / manifest.recent, 0), *segments]}
        lucene_sources = [directory / manifest.catalog, *parts]
    else:
        new = replace(new, base_parts=names, base=folder_name("base"))
        joins = {new.base: segments, new.recent: []}
        lucene_sources = list(parts)

    jobs: list[Callable[[], FeedManifest | None]] = [
        partial(_join_counts, directory, new, joins),
        partial(_join_lucene, lucene_sources, directory / new.catalog),
    ]
    counted, _ = workers.map(call, jobs)
    assert counted is not None
    for name, part in zip(names, parts, strict=True):
        (directory / name).mkdir()
        for file in (RECORD, SAMPLE):
            os.link(part / file, directory / name / file)
        with replacing(directory / name / SETTINGS) as scratch:
            scratch.write_bytes(msgspec.json.encode(new.settings))
    return publish(directory, counted, counted.folders)


def _join_counts(
    directory: Path, manifest: FeedManifest, joins: dict[str, list[tuple[Path, int]]]
) -> FeedManifest:
    # A cluster runs a lost worker's job again, so the folders may hold an earlier attempt.
    for name, sources in joins.items():
        join_segments(sources, directory / name)
    base, recent = Segment.load(directory / manifest.base), Segment.load(directory / manifest.recent)
    catalog, fingerprint = make_catalog(base, recent, manifest.sample_size, manifest.seed)
    catalog.save(directory / manifest.catalog)
    return replace(
        manifest,
        feeds=len(catalog.feed_lengths),
        entries=int((catalog.extent_fields == ENTRY).sum()),
        tokens=int(catalog.feed_lengths.sum()),
        fingerprint=fingerprint,
    )


def _join_lucene(sources: Sequence[Path], folder: Path) -> None:
    for name in (LUCENE_FEEDS, LUCENE_ENTRIES):
        remove(folder / name)
        join_indexes(folder / name, [source / name for source in sources])
