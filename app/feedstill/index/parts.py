"""The second step of a build: makes a part of a batch of feeds: JSONL, a segment and Lucene indexes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np

from feedstill.corpus.identity import digest
from feedstill.corpus.merge import Change, merge
from feedstill.corpus.records import ENTRIES_KEY, StoredFeed, decode_feed, encode_feed, replay
from feedstill.corpus.sampling import draw_sample
from feedstill.corpus.spill import Piece, decode_fetch, read_pieces
from feedstill.index.analysis import Tokens, get_analyzer
from feedstill.index.lucene_writing import write_index
from feedstill.index.manifest import LUCENE_ENTRIES, LUCENE_FEEDS, RECORD, SAMPLE, FeedManifest
from feedstill.index.reader import Index
from feedstill.index.segment import DESCRIPTION, ENTRY, FIELD_BITS, ROW, TITLE, UNKNOWN_TIME, make_segment
from feedstill.support.arrays import Ints, Records, starts_of
from feedstill.support.files import replacing

SEGMENT = "segment"


@dataclass(frozen=True)
class PartTask:
    feeds: Sequence[Sequence[Piece]]
    """Each feed's new fetches or, in a rebuild, its lines of the record."""
    rebuilding: bool
    settings: FeedManifest
    """The analyzer, the sample's settings and the number of the revision being made."""
    extends: Path | None
    """The index that the part is added to."""
    folder: Path


class PartSummary(msgspec.Struct, frozen=True):
    lines: int
    new_entries: int
    edited_entries: int


def build_part(task: PartTask) -> PartSummary:
    """Does nothing more if an interrupted build already made the part."""
    if not task.folder.exists():
        index = None if task.extends is None else Index(task.extends)
        changes = list(_replay(task) if task.rebuilding else _merge(task, index))
        summary = PartSummary(
            len(changes), sum(c.new_entries for c in changes), sum(c.edited_entries for c in changes)
        )
        with replacing(task.folder) as scratch:
            scratch.mkdir()
            if changes or index is None:
                _write_part(scratch, changes, task.settings, index)
            (scratch / "summary.json").write_bytes(msgspec.json.encode(summary))
    return msgspec.json.decode((task.folder / "summary.json").read_bytes(), type=PartSummary)


def _replay(task: PartTask) -> Iterator[Change]:
    for pieces in task.feeds:
        yield Change(replay(map(decode_feed, read_pieces(pieces))), 0, 0)


def _merge(task: PartTask, index: Index | None) -> Iterator[Change]:
    for pieces in task.feeds:
        fetches = list(map(decode_fetch, read_pieces(pieces)))
        id = fetches[0].feed_id
        stored = index.feed(id) if index and index.find_feed(id) is not None else None
        if change := merge(stored, fetches, task.settings.revision):
            yield change


def _write_part(folder: Path, changes: list[Change], settings: FeedManifest, index: Index | None) -> None:
    lines = [change.line for change in changes]
    rows = _write_record(folder / RECORD, changes)
    texts = [text for line in lines for text in line.texts]
    past = _Past.of(index, lines)
    tokens = get_analyzer(settings.analyzer).tokenize(texts + past.retired_texts)
    ids = [line.id for line in lines]
    make_segment(ids, rows, tokens, past.retired_rows, past.retired_slots).save(folder / SEGMENT)

    line_starts = starts_of(np.array([ENTRY + len(line.entries) for line in lines], np.int64))
    write_index(folder / LUCENE_FEEDS, ids, tokens, line_starts[:-1], line_starts[1:])
    _write_sample(folder, lines, texts, tokens, rows, _draws(rows, line_starts, past.kept_keys, settings))


def _write_record(path: Path, changes: list[Change]) -> Records:
    def time(value: int | None) -> int:
        return UNKNOWN_TIME if value is None else value

    rows, start = [], 0
    with path.open("wb") as file:
        for number, change in enumerate(changes):
            feed, slot = change.line, number << FIELD_BITS
            line, (header_size, *sizes) = encode_feed(feed)
            for field, text in ((TITLE, feed.title), (DESCRIPTION, feed.description)):
                marks = (field, 0, 0, 0, digest(text))
                rows.append(
                    (*marks, *[UNKNOWN_TIME] * 4, start, header_size, 0, 0, 0, 0, slot + field, False)
                )
            offset = start + header_size + len(ENTRIES_KEY)
            for entry, size in zip(feed.entries, sizes, strict=True):
                times = (time(entry.date), time(entry.as_of), time(entry.updated), time(entry.first_seen))
                place = (offset, size, entry.revision, entry.position, 0, 0, slot + ENTRY, entry.backlog)
                rows.append(
                    (int(entry.id, 16), 0, 0, digest(entry.title), digest(entry.text), *times, *place)
                )
                offset += size + 1
            start += file.write(line)
    return np.array(rows, ROW)


@dataclass(frozen=True)
class _Past:
    """What the index already holds of a part's feeds."""

    retired_rows: Ints
    retired_slots: Ints
    retired_texts: list[str]
    kept_keys: list[Ints]

    @classmethod
    def of(cls, index: Index | None, lines: list[StoredFeed]) -> _Past:
        rows: list[int] = []
        slots: list[int] = []
        texts: list[str] = []
        kept: list[Ints] = [np.empty(0, np.uint64)] * len(lines)
        feeds = {
            n: f for n, line in enumerate(lines) if index and (f := index.find_feed(line.id)) is not None
        }
        if index is not None:
            all_keys = index.column("key")
            for (number, feed), header in zip(feeds.items(), index.headers(feeds.values()), strict=True):
                first, end = index.catalog.feed_starts[feed : feed + 2].tolist()
                extents, kept[number] = [first + TITLE, first + DESCRIPTION], all_keys[first + ENTRY : end]
                texts += header.texts
                if lines[number].replaces:
                    gone = np.isin(
                        kept[number], np.array([int(id, 16) for id in lines[number].replaces], "u8")
                    )
                    extents += (first + ENTRY + np.flatnonzero(gone)).tolist()
                    kept[number] = kept[number][~gone]
                    texts += [entry.contents for entry in index.entries(extents[ENTRY:])]
                rows += index.catalog.extent_rows[extents].tolist()
                slots += [(number << FIELD_BITS) + min(place, ENTRY) for place in range(len(extents))]
        return cls(np.array(rows, np.int64), np.array(slots, np.int64), texts, kept)


def _draws(rows: Records, line_starts: Ints, kept_keys: list[Ints], settings: FeedManifest) -> Ints:
    """How often each row is drawn, in competition with the entries that its feed already has."""
    own = [np.arange(first + ENTRY, end) for first, end in pairwise(line_starts)]
    keys = [
        each for numbers, kept in zip(own, kept_keys, strict=True) for each in (rows["key"][numbers], kept)
    ]
    starts = starts_of(np.array([len(each) for each in keys], np.int64))
    drawn = draw_sample(
        np.concatenate([np.empty(0, np.uint64), *keys]),
        starts[::2].copy(),
        settings.sample_size,
        settings.seed,
    )
    draws = np.zeros(len(rows), np.int32)
    for numbers, start in zip(own, starts[::2], strict=False):
        draws[numbers] = drawn[start : start + len(numbers)]
    return draws


def _write_sample(
    folder: Path, lines: list[StoredFeed], texts: list[str], tokens: Tokens, rows: Records, draws: Ints
) -> None:
    drawn = np.flatnonzero(draws)
    ids = [f"{key:016x}" for key in rows["key"][drawn].tolist()]
    feeds = (lines[line].id for line in (rows["slot"][drawn] >> FIELD_BITS).tolist())
    encode = msgspec.json.Encoder().encode
    with (folder / SAMPLE).open("wb") as file:
        for id, feed, count, row in zip(ids, feeds, draws[drawn].tolist(), drawn.tolist(), strict=True):
            file.write(encode({"id": id, "feed_id": feed, "draws": count, "contents": texts[row]}) + b"\n")
    write_index(folder / LUCENE_ENTRIES, ids, tokens, drawn, drawn + 1)
