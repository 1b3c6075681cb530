"""From raw bundles to a searchable index, and a day's update of it."""

import random
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.bundles import atom_entry, bundle_record
from benchmarks.harness import THREADS, Bench, Row, Usage, feedstill, time_call, time_process
from feedstill import Index, build_index, index_info, sample


def measure(bench: Bench) -> Iterator[Row]:
    index, peer = bench.scratch / "timed-index", bench.scratch / "peer-index"
    # Numba compiles once for each installation.
    time_build(sample.FEEDS, index)
    yield Row("`index`, the built-in sample", time_build(sample.FEEDS, index).seconds)
    for collection in ("podcasts", "communities"):
        bundles = bench.data / collection / "feeds"
        full = time_build(bundles, index)
        theirs = time_process(
            [sys.executable, Path(__file__).with_name("indexing_peer.py"), bundles, peer, THREADS]
        )
        shutil.rmtree(peer)
        peer_name = "feedparser, then IndexCollection twice"
        yield Row(f"`index`, {collection}", full.seconds, peer_name, theirs.seconds, f"{full.peak_gb:.2f} GB")
    yield Row(
        "`index` again, nothing new", time_process(feedstill("index", bundles, "--index", index)).seconds
    )
    yield from measure_update(index, bench.scratch, full.seconds)
    yield Row("`info`", time_process(feedstill("info", "--index", index), 3).seconds)
    yield Row("`index_info(verify=True)`", time_call(lambda: index_info(index, verify=True)))
    shutil.rmtree(index)


def time_build(inputs: Path, index: Path) -> Usage:
    shutil.rmtree(index, ignore_errors=True)
    return time_process(feedstill("index", inputs, "--index", index, "--threads", THREADS))


def measure_update(index: Path, scratch: Path, full_build: float) -> Iterator[Row]:
    news = [write_news(Index(index), scratch / f"news-{day}", day) for day in range(3)]
    by_command = time_process(feedstill("index", news[0], "--index", index)).seconds
    build_index(news[1], index)
    by_call = time_call(lambda: build_index(news[2], index))
    for job, seconds in (("`index`", by_command), ("`build_index`, warm", by_call)):
        yield Row(f"{job}, 1% new entries", seconds, note=f"{seconds / full_build:.0%} of the full build")


def write_news(index: Index, path: Path, day: int) -> Path:
    """One new entry for every hundred, spread over the feeds at random."""
    numbers = index.entry_numbers()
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
