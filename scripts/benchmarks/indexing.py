"""From raw bundles to a searchable index, and a day's update of it."""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.bundles import atom_entry, bundle_record
from benchmarks.harness import THREADS, Bench, Row, Usage, feedstill, time_call, time_process
from feedstill import Index, index_info, sample
from feedstill.formats.compression import open_binary
from feedstill.support.files import remove


def measure(bench: Bench) -> Iterator[Row]:
    index = bench.scratch / "timed-index"
    # Numba compiles once for each installation.
    time_build(sample.FEEDS, index)
    yield Row("`index`, the built-in sample", time_build(sample.FEEDS, index).seconds)
    for collection in ("podcasts", "communities"):
        bundles = bench.data / collection / "feeds"
        yield (built := measure_build(bundles, index, collection))
    yield Row(
        "`index` again, nothing new", time_process(feedstill("index", bundles, "--index", index)).seconds
    )
    yield from measure_updates(index, bench.scratch, built)
    yield Row("`info`", time_process(feedstill("info", "--index", index), 3).seconds)
    yield Row("`index_info(verify=True)`", time_call(lambda: index_info(index, verify=True)))
    shutil.rmtree(index)


def measure_build(bundles: Path, index: Path, name: str, with_peer: bool = True) -> Row:
    ours, size = time_build(bundles, index), 0
    for path in filter(Path.is_file, bundles.rglob("*")):
        with open_binary(path) as file:
            size += sum(map(len, file))
    disk = sum(file.size for file in Index(index).manifest.files.values())
    note = f"{ours.peak_gb:.2f} GB of memory; on disk {disk / size:.2f} times the {size / 1e6:,.0f} MB read"
    if not with_peer:
        return Row(f"`index`, {name}", ours.seconds, note=note)
    with tempfile.TemporaryDirectory(dir=index.parent) as peer:
        script = Path(__file__).with_name("indexing_peer.py")
        theirs = time_process([sys.executable, script, bundles, Path(peer, "index"), THREADS])
    return Row(
        f"`index`, {name}", ours.seconds, "feedparser, then IndexCollection twice", theirs.seconds, note
    )


def time_build(inputs: Path, index: Path) -> Usage:
    # Anserini's own index of the same feeds is slow to make, and is not timed.
    for path in set(index.glob("*")) - {index / "anserini"}:
        remove(path)
    return time_process(feedstill("index", inputs, "--index", index, "--threads", THREADS))


def measure_updates(index: Path, scratch: Path, built: Row) -> Iterator[Row]:
    for day, (name, spread) in enumerate((("in a few feeds", False), ("spread over the feeds", True))):
        news = write_news(Index(index), scratch / f"news-{day}", day, spread)
        seconds = time_process(feedstill("index", news, "--index", index)).seconds
        note = f"{seconds / (built.seconds or 1):.0%} of the full build"
        yield Row(f"`index`, 1% new entries {name}", seconds, note=note)


def write_news(index: Index, path: Path, day: int, spread: bool) -> Path:
    """One new entry for every hundred. They are spread at random, or double one feed in a hundred."""
    numbers = index.entry_numbers()
    chosen = index.entries_of(np.arange(50, len(index), 100))
    if spread:
        chosen = np.sort(numbers[random.Random(day).sample(range(len(numbers)), len(numbers) // 100)])
    feeds, firsts = np.unique(index.catalog.extent_feeds[chosen], return_index=True)
    with path.open("wb") as file:
        for feed, own in zip(index.headers(feeds), np.split(chosen, firsts[1:]), strict=True):
            entries = (
                replace(old, guid=f"{old.id}-{day}", title=f"{old.title} again", updated=1_800_000_000 + day)
                for old in index.entries(own)
            )
            file.write(bundle_record(feed.id, feed.title, feed.description, map(atom_entry, entries)))
    return path
