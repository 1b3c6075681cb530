"""The catalog lays an index's two segments out as one collection, whatever order its texts arrived in.

Feeds are numbered in order of id. An *extent* is a row that still counts; a feed's extents are its
title, its description and then its entries, oldest first.
"""

from dataclasses import dataclass

import numpy as np
import xxhash

from feedstill.corpus.sampling import draw_sample
from feedstill.index.analysis import GAP
from feedstill.index.segment import ENTRY, FIELD_BITS, Arrays, Segment, pack_strings, unpack_strings
from feedstill.support.arrays import Ints, starts_of
from feedstill.support.compiling import compiled


@dataclass(frozen=True)
class Catalog(Arrays):
    """Lines and rows are numbered through the base segment and on through the recent one."""

    feed_ids: Ints
    feed_id_starts: Ints
    feed_starts: Ints
    """Each feed's first extent."""
    feed_lengths: Ints
    """A column per field."""
    feed_spans: Ints
    line_feeds: Ints
    row_extents: Ints
    """-1 for a retired row."""
    row_token_starts: Ints
    extent_rows: Ints
    extent_feeds: Ints
    extent_fields: Ints
    extent_lengths: Ints
    extent_positions: Ints
    """Where the extent starts in its feed's text."""
    extent_dates: Ints
    extent_draws: Ints
    """How often the entry is in its feed's sample."""
    recent_terms: Ints
    """The index's number for each term of the recent segment. Base terms keep theirs."""
    term_feeds: Ints
    """How many feeds have each term."""


def make_catalog(base: Segment, recent: Segment, sample_size: int, seed: int) -> tuple[Catalog, str]:
    """Returns the catalog and the corpus's fingerprint."""

    def column(name: str) -> Ints:
        return np.concatenate([base.rows[name], recent.rows[name]])

    line_ids = [id for each in (base, recent) for id in unpack_strings(each.feed_ids, each.feed_id_starts)]
    feed_numbers = {id: number for number, id in enumerate(sorted(dict.fromkeys(line_ids)))}
    line_feeds = np.array([feed_numbers[id] for id in line_ids], np.int32)
    base_lines = len(base.feed_id_starts) - 1
    slots = column("slot")
    slots[len(base.rows) :] += base_lines << FIELD_BITS
    row_feeds, row_fields = line_feeds[slots >> FIELD_BITS], slots % (1 << FIELD_BITS)
    keys, dates, spans = column("key"), column("date"), column("span")

    rows = np.delete(np.arange(len(slots), dtype=np.int32), recent.retired)
    if len(recent.rows):
        order = [column[rows] for column in (keys, column("position"), dates, row_fields, row_feeds)]
        rows = rows[_merged_order(order, int(np.searchsorted(rows, len(base.rows))))]
    row_extents = np.full(len(slots), -1, np.int32)
    row_extents[rows] = np.arange(len(rows))
    feeds, fields, lengths = row_feeds[rows], row_fields[rows].astype(np.uint8), column("length")[rows]
    feed_starts = np.searchsorted(feeds, np.arange(len(feed_numbers) + 1))
    positions = starts_of(spans[rows])
    feed_lengths = np.bincount(3 * feeds + fields, lengths, 3 * len(feed_numbers)).astype(np.int64)
    draws = np.zeros(len(rows), np.int32)
    entry_starts = feed_starts - ENTRY * np.arange(len(feed_starts))
    draws[fields == ENTRY] = draw_sample(keys[rows[fields == ENTRY]], entry_starts, sample_size, seed)

    in_base = base.find(recent.term_hashes)
    recent_terms = np.where(in_base == GAP, len(base.term_hashes) + np.arange(len(in_base)), in_base)
    recent_terms[GAP] = GAP
    letters, id_starts = pack_strings(feed_numbers)
    catalog = Catalog(
        letters,
        id_starts,
        feed_starts,
        feed_lengths.reshape(-1, 3),
        np.diff(positions[feed_starts]),
        line_feeds,
        row_extents,
        starts_of(spans),
        rows,
        feeds,
        fields,
        lengths,
        positions[:-1] - positions[feed_starts[feeds]],
        dates[rows],
        draws,
        recent_terms,
        _count_feeds(
            (base.posting_starts, base.posting_slots, base.posting_counts),
            (recent.posting_starts, recent.posting_slots, recent.posting_counts),
            recent_terms,
            line_feeds[base_lines:],
            line_feeds[:base_lines],
        ),
    )
    fingerprint = xxhash.xxh3_128(letters.data)
    fingerprint.update(feed_starts.data)
    # A sum, since the order of entries of one date depends on the fetches that brought them.
    contents = (keys * np.uint64(3) + column("title")) * np.uint64(5) ^ column("text")
    fingerprint.update(np.diff(np.append(np.uint64(0), contents[rows].cumsum())[feed_starts]).data)
    return catalog, fingerprint.hexdigest()


def _merged_order(keys: list[Ints], base_count: int) -> Ints:
    """Sorts by `keys`, the last one first, given that the first `base_count` items are in order."""
    table = np.stack([key.astype(np.int64) for key in reversed(keys)], axis=1)
    table[:, -1] ^= np.int64(-(2**63))  # entry keys are unsigned
    added = base_count + np.lexsort([key[base_count:] for key in keys])
    as_records = table.view([("", np.int64)] * len(keys)).ravel()
    return np.insert(
        np.arange(base_count), np.searchsorted(as_records[:base_count], as_records[added]), added
    )


@compiled
def _count_feeds(
    base: tuple[Ints, Ints, Ints],
    recent: tuple[Ints, Ints, Ints],
    recent_terms: Ints,
    recent_feeds: Ints,
    base_feeds: Ints,
) -> Ints:
    base_starts, base_slots, base_counts = base
    starts, slots, counts = recent
    feeds = np.zeros(len(base_starts) - 1 + len(recent_terms), np.int32)
    for term in range(len(base_starts) - 1):
        last = -1
        for slot in base_slots[base_starts[term] : base_starts[term + 1]]:
            feeds[term] += slot >> FIELD_BITS != last
            last = slot >> FIELD_BITS
    changes = np.zeros(len(base_feeds) + len(recent_feeds), np.int64)
    for own, term in enumerate(recent_terms):
        for at in range(starts[own], starts[own + 1]):
            changes[recent_feeds[slots[at] >> FIELD_BITS]] += counts[at]
        at, end = (base_starts[term], base_starts[term + 1]) if term < len(base_starts) - 1 else (0, 0)
        while at < end:
            feed, before = base_feeds[base_slots[at] >> FIELD_BITS], 0
            while at < end and base_feeds[base_slots[at] >> FIELD_BITS] == feed:
                before += base_counts[at]
                at += 1
            feeds[term] -= before + changes[feed] == 0
            changes[feed] = 0
        for at in range(starts[own], starts[own + 1]):
            feed = recent_feeds[slots[at] >> FIELD_BITS]
            feeds[term] += changes[feed] > 0
            changes[feed] = 0
    return feeds
