"""The second step of a build. A *part* holds the new state of a batch of feeds, in the files of a build."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from feedstill.analysis.analyzer import GAP, Tokens, get_analyzer
from feedstill.corpus.expiry import expire
from feedstill.corpus.identity import digest
from feedstill.corpus.merge import Change, merge
from feedstill.corpus.outdated import mark_outdated
from feedstill.corpus.records import StoredFeed
from feedstill.corpus.sampling import draw_sample
from feedstill.corpus.spill import Piece, decode_fetch, read_pieces
from feedstill.index.array_files import pack_strings
from feedstill.index.catalog import DESCRIPTION, ENTRY, TITLE, UNKNOWN_TIME, Catalog
from feedstill.index.manifest import FeedManifest
from feedstill.index.postings import Stream
from feedstill.index.record import RECORD, SAMPLE, Encoder, replay
from feedstill.index.snapshot import Snapshot
from feedstill.index.vocabulary import make_vocabulary
from feedstill.model.copies import copy_keys
from feedstill.support.arrays import Ints, ranges, starts_of
from feedstill.support.files import replacing

ORIGINS = "origins.npy"
"""For each extent, that of the last build with the same text, or -1. Such a text is not analysed again."""
_SUMMARY = "summary.json"

type Changes[Feed, Option] = Callable[[Sequence[Feed], Option, Snapshot | None], Iterator[Change]]
"""What becomes of a batch of feeds: `fetched`, `restored` or `expired`."""


@dataclass(frozen=True)
class PartTask:
    changes: Callable[[Snapshot | None], Iterator[Change]]
    settings: FeedManifest
    extends: Path | None
    """The build that the part is added to."""
    folder: Path


class PartSummary(msgspec.Struct, frozen=True):
    feeds: int
    new_entries: int
    edited_entries: int
    gone: list[str]
    """The ids of the feeds that leave the index."""
    repeated_ids: list[str]


def fetched(feeds: Sequence[Sequence[Piece]], revision: int, index: Snapshot | None) -> Iterator[Change]:
    for pieces in feeds:
        fetches = list(map(decode_fetch, read_pieces(pieces)))
        id = fetches[0].feed_id
        stored = index.feed(id) if index and index.find_feed(id) is not None else None
        if change := merge(stored, fetches, revision):
            yield change


def restored(feeds: Sequence[Sequence[Piece]], outdated: bool, _: Snapshot | None) -> Iterator[Change]:
    for pieces in feeds:
        feed = replay(read_pieces(pieces))
        yield Change(mark_outdated(feed) if outdated else feed, 0, 0)


def expired(feed_ids: Sequence[str], before: int, index: Snapshot | None) -> Iterator[Change]:
    assert index is not None
    return (Change(expire(index.feed(id), before), 0, 0) for id in feed_ids)


def build_part(task: PartTask) -> PartSummary:
    """Does nothing more if an interrupted build already made the part."""
    if not task.folder.exists():
        index = None if task.extends is None else Snapshot(task.extends)
        changes = list(task.changes(index))
        summary = PartSummary(
            len(changes),
            sum(change.new_entries for change in changes),
            sum(change.edited_entries for change in changes),
            [change.feed.id for change in changes if change.is_gone],
            [id for change in changes for id in change.repeated_ids],
        )
        with replacing(task.folder) as scratch:
            scratch.mkdir()
            if changes or index is None:
                _write_part(scratch, [change.feed for change in changes], task.settings, index)
            (scratch / _SUMMARY).write_bytes(msgspec.json.encode(summary))
    return msgspec.json.decode((task.folder / _SUMMARY).read_bytes(), type=PartSummary)


def _write_part(
    folder: Path, feeds: list[StoredFeed], settings: FeedManifest, index: Snapshot | None
) -> None:
    entries = [entry for feed in feeds for entry in feed.entries]
    entry_starts = starts_of(np.array([len(feed.entries) for feed in feeds], np.int64))
    feed_starts = entry_starts + ENTRY * np.arange(len(entry_starts))
    own = ranges(feed_starts[:-1] + ENTRY, np.diff(entry_starts))

    def column(values: ArrayLike, dtype: type[np.generic], header: int = 0) -> Ints:
        """From a value for each entry."""
        whole = np.full(feed_starts[-1], header, dtype)
        whole[own] = values
        return whole

    def times(values: list[int | None]) -> Ints:
        return column([UNKNOWN_TIME if value is None else value for value in values], np.int64, UNKNOWN_TIME)

    keys = column([int(entry.id, 16) for entry in entries], np.uint64, TITLE)
    keys[feed_starts[:-1] + DESCRIPTION] = DESCRIPTION
    titles = [title for feed in feeds for title in ("", "", *(entry.title for entry in feed.entries))]
    wholes = (text for feed in feeds for text in feed.texts)
    texts = [whole[len(title) + 1 :] if title else whole for title, whole in zip(titles, wholes, strict=True)]
    title_digests = np.fromiter(map(digest, titles), np.uint64, len(texts))
    text_digests = np.fromiter(map(digest, texts), np.uint64, len(texts))

    origins = np.full(len(texts), -1)
    if index is not None:
        origins = _find_origins(index, feeds, feed_starts, _versions(keys, title_digests, text_digests))
    for extent in np.flatnonzero(origins >= 0).tolist():
        titles[extent] = texts[extent] = ""
    np.save(folder / ORIGINS, origins)
    tokens = get_analyzer(settings.analyzer).tokenize(
        list(chain.from_iterable(zip(titles, texts, strict=True)))
    )
    _write_tokens(folder, tokens)

    draws = draw_sample(keys[own], entry_starts, settings.sample_size, settings.seed)
    record_sizes, sample_sizes, places = _write_jsonl(folder, feeds, draws, entry_starts)
    copies = np.zeros((len(keys), 2), np.int64)
    copies[own] = np.fromiter(map(copy_keys, entries), (np.int64, 2), len(entries))
    letters, id_starts = pack_strings(feed.id for feed in feeds)
    Catalog(
        feed_ids=letters,
        feed_id_starts=id_starts,
        feed_starts=feed_starts,
        feed_record_starts=starts_of(record_sizes),
        feed_sample_starts=starts_of(sample_sizes),
        extent_starts=tokens.starts[::2],
        extent_title_spans=np.diff(tokens.starts)[::2].astype(np.int32),
        extent_lengths=tokens.lengths().reshape(-1, 2).sum(axis=1, dtype=np.int32),
        extent_keys=keys,
        extent_title_digests=title_digests,
        extent_text_digests=text_digests,
        extent_copy_keys=copies,
        extent_dates=times([entry.date for entry in entries]),
        extent_first_seen=times([entry.first_seen for entry in entries]),
        extent_revisions=column([entry.revision for entry in entries], np.int32),
        extent_backlog=column([entry.backlog for entry in entries], np.int8) > 0,
        extent_draws=column(draws, np.int32),
        extent_places=places,
    ).save(folder)


def _versions(keys: Ints, title_digests: Ints, text_digests: Ints) -> Ints:
    """A number for each extent that changes with its id or its text."""
    return (keys * np.uint64(0x9E3779B97F4A7C15) + title_digests) * np.uint64(
        0xBF58476D1CE4E5B9
    ) + text_digests


def _find_origins(index: Snapshot, feeds: list[StoredFeed], feed_starts: Ints, versions: Ints) -> Ints:
    old, origins = index.catalog, np.full(len(versions), -1)
    for feed, (first, end) in zip(feeds, pairwise(feed_starts.tolist()), strict=True):
        if (number := index.find_feed(feed.id)) is not None:
            own = slice(*old.feed_starts[number : number + 2])
            stored = _versions(
                old.extent_keys[own], old.extent_title_digests[own], old.extent_text_digests[own]
            )
            _, ours, theirs = np.intersect1d(versions[first:end], stored, return_indices=True)
            origins[first + ours] = own.start + theirs
    return origins


def _write_tokens(folder: Path, tokens: Tokens) -> None:
    vocabulary, numbers = make_vocabulary(tokens.terms)
    vocabulary.save(folder)
    stream, joined = numbers[tokens.numbers], tokens.joined.astype(np.uint32)
    stream[np.flatnonzero(tokens.numbers == GAP)] = -tokens.stopwords
    joined[:, 2] = numbers[joined[:, 2]]
    Stream(stream, joined).save(folder)


def _write_jsonl(folder: Path, feeds: list[StoredFeed], draws: Ints, starts: Ints) -> tuple[Ints, Ints, Ints]:
    """Gives each feed's size in both files, and each extent's place in the record."""
    encoder, sizes, places = Encoder(), np.zeros((2, len(feeds)), np.int64), []
    with (folder / RECORD).open("wb") as record, (folder / SAMPLE).open("wb") as sample:
        for number, feed in enumerate(feeds):
            line, own = encoder.feed(feed)
            drawn = encoder.sample(feed, draws[starts[number] : starts[number + 1]].tolist())
            sizes[:, number] = record.write(line), sample.write(drawn)
            # The header holds both the title and the description.
            places += [own[0], *own]
    return sizes[0], sizes[1], np.array(places, np.uint32).reshape(-1, 4)
