"""A collection with the shape of Blogs06, made of the real collections' entries.

Each feed draws most entries from one real feed and the rest from anywhere. Sizes are log-normal with a
mean of 30. Made-up words keep the vocabulary growing. A feed is fetched three times, and each fetch
repeats half of the one before.
"""

import gzip
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from benchmarks.bundles import atom_entry, bundle_record
from feedstill import Entry, Index, StoredFeed
from feedstill.support.files import replacing
from feedstill.support.workers import start_workers

_FEEDS_PER_FILE = 1000
_DAYS = ("20051206", "20060110", "20060221")
_START = 1_130_000_000


def generate(sources: Sequence[Path], folder: Path, feeds: int) -> Path:
    """`sources` are indexes. The same number of feeds always gives the same files."""
    if not folder.exists():
        with replacing(folder) as scratch, start_workers() as workers:
            for day in _DAYS:
                (scratch / day).mkdir(parents=True)
            tasks = [(tuple(sources), scratch, number) for number in range(feeds // _FEEDS_PER_FILE)]
            list(workers.map(_write_files, tasks))
    return folder


@cache
def _real_feeds(sources: tuple[Path, ...]) -> list[StoredFeed]:
    return [feed for index in map(Index, sources) for feed in map(index.feed, index.feed_ids) if feed.entries]


def _write_files(task: tuple[tuple[Path, ...], Path, int]) -> None:
    sources, folder, number = task
    real, chance = _real_feeds(sources), random.Random(number)
    records: list[list[bytes]] = [[] for _ in _DAYS]
    for feed in range(number * _FEEDS_PER_FILE, (number + 1) * _FEEDS_PER_FILE):
        model, focus, name = chance.choice(real), chance.uniform(0.3, 1.0), _made_up_word(feed)
        entries = []
        for place in range(max(1, round(chance.lognormvariate(2.9, 1.0)))):
            old = chance.choice((model if chance.random() < focus else chance.choice(real)).entries)
            rare = _made_up_word(int(chance.paretovariate(0.15)) % 10**12)
            entries.append(
                atom_entry(
                    Entry(f"{feed}-{place}", "", old.title, f"{old.text} {rare}", _START + 600 * place)
                )
            )
        for day, fetched in enumerate(records):
            window = entries[len(entries) * day // 4 : -(-len(entries) * (day + 2) // 4)]
            fetched.append(
                bundle_record(f"feed-{feed:06}", f"{model.title} {name}", model.description, window)
            )
    for date, fetched in zip(_DAYS, records, strict=True):
        (folder / date / f"feeds-{number:03}.gz").write_bytes(gzip.compress(b"".join(fetched), 1, mtime=0))


def _made_up_word(number: int) -> str:
    return "q" + str(number).translate(str.maketrans("0123456789", "bakemitovu"))
