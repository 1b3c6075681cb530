"""The words of all texts as one stream of numbers, and the same turned round: where each term occurs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy import uint64 as unsigned

from feedstill.analysis.analyzer import GAP
from feedstill.index.array_files import Arrays, blocks, load_array, writing_array
from feedstill.index.catalog import ENTRY, Catalog
from feedstill.index.matching import COUNT_BITS, MOST_COUNT
from feedstill.index.vocabulary import Vocabulary
from feedstill.support.arrays import Ints, ranges, signed, starts_of
from feedstill.support.compiling import compiled

MOST_POSITIONS = 2**32 - 1
MOST_FEEDS = 2 ** (32 - COUNT_BITS) - 1
BLOCK = 1 << 23
"""How many numbers are handled at a time. Files are mapped afresh for each block, so that memory is freed."""
_STRIDE_BITS = 8


@dataclass(frozen=True)
class Stream(Arrays):
    tokens: Ints
    """By position: a term's number, or minus a stopword's code."""
    joined: Ints
    """Rows of first position, last position and term, for further terms that lie over those: see `Tokens`."""


@dataclass(frozen=True)
class Postings(Stream):
    position_starts: Ints
    positions: Ints
    """Each term's, ascending."""
    posting_starts: Ints
    postings: Ints
    """For each term, its feeds in order, each with its count in the low bits. A high count takes several."""
    term_feeds: Ints
    """How many feeds have each term."""
    header_frequencies: Ints
    """How often each term occurs in feeds' titles, and in their descriptions."""
    spread: Ints
    """The rows of `joined` that cover several positions, as columns, by term and then by position."""


def invert(folder: Path) -> None:
    """Adds the rest of `Postings` to a build's folder."""
    catalog, count = Catalog.load(folder), len(Vocabulary.load(folder))
    joined = np.load(folder / "joined.npy")
    frequencies = np.bincount(joined[:, 2], minlength=count)
    tally_terms(folder, catalog.extent_starts[:-1], np.diff(catalog.extent_starts), frequencies)
    starts = starts_of(frequencies)
    positions, cursors = np.empty(starts[-1], np.uint32), starts.astype(np.uint32)
    for first in range(0, catalog.extent_starts[-1], BLOCK):
        over = joined[joined[:, 0].searchsorted(np.uint32(first)) :]
        _scatter(Stream.load(folder).tokens[first : first + BLOCK], first, over, cursors, positions)
    np.save(folder / "position_starts.npy", starts)
    np.save(folder / "positions.npy", positions)
    _write_postings(folder, positions, starts, catalog.feed_positions)
    np.save(folder / "header_frequencies.npy", _header_frequencies(folder, catalog, joined, count))
    spread = joined[joined[:, 1] > joined[:, 0]]
    np.save(folder / "spread.npy", spread[np.argsort(spread[:, 2], kind="stable")].T.copy())


def tally_terms(folder: Path, starts: Ints, spans: Ints, counts: Ints) -> None:
    """Adds to `counts` the terms of some runs of a folder's tokens."""
    for first, end in blocks(starts_of(spans), BLOCK):
        _tally(load_array(folder / "tokens.npy"), np.array(starts[first:end]), spans[first:end], counts)
    counts[GAP] = 0


def _write_postings(folder: Path, positions: Ints, starts: Ints, feed_positions: Ints) -> None:
    strides = np.arange(0, feed_positions[-1], 1 << _STRIDE_BITS)
    feed_at = (feed_positions.searchsorted(strides, "right") - 1).astype(np.int32)
    sizes, feeds = np.zeros(len(starts) - 1, np.int64), np.zeros(len(starts) - 1, np.int32)
    with writing_array(folder / "postings.npy", np.uint32) as file:
        for first, end in blocks(starts, BLOCK):
            postings = np.empty(starts[end] - starts[first] + 1, np.uint32)
            _count(positions, starts, first, end, feed_positions, feed_at, postings, sizes, feeds)
            file.write(postings[1 : 1 + sizes[first:end].sum()].data)
    np.save(folder / "posting_starts.npy", starts_of(sizes))
    np.save(folder / "term_feeds.npy", feeds)


def _header_frequencies(folder: Path, catalog: Catalog, joined: Ints, count: int) -> Ints:
    columns = []
    for extents in catalog.field_extents[:ENTRY]:
        starts, ends = catalog.extent_starts[extents], catalog.extent_starts[extents + 1]
        firsts, lasts = joined[:, 0].searchsorted([starts, ends])
        columns.append(np.bincount(joined[ranges(firsts, lasts - firsts), 2], minlength=count))
        tally_terms(folder, starts, ends - starts, columns[-1])
    return np.stack(columns, axis=1).astype(np.uint32)


@compiled
def _tally(tokens: Ints, starts: Ints, spans: Ints, counts: Ints) -> None:
    for run, start in enumerate(starts):
        for term in tokens[start : start + spans[run]]:
            counts[unsigned(max(term, GAP))] += 1


@compiled
def _scatter(tokens: Ints, first: int, joined: Ints, cursors: Ints, positions: Ints) -> None:
    """One step of a counting sort. The tokens start at the position `first`, and so do the joined terms."""
    row = 0
    for place, term in enumerate(tokens):
        if term > GAP:
            positions[cursors[unsigned(term)]] = first + place
            cursors[unsigned(term)] += 1
        while row < len(joined) and joined[row, 0] == first + place:
            positions[cursors[joined[row, 2]]] = first + place
            cursors[joined[row, 2]] += 1
            row += 1


@compiled
def _count(
    positions: Ints,
    starts: Ints,
    first: int,
    end: int,
    feed_positions: Ints,
    feed_at: Ints,
    postings: Ints,
    sizes: Ints,
    feeds: Ints,
) -> None:
    """Lists the postings of the terms from `first` up to `end`, from place 1 on."""
    size = 0
    for term in range(first, end):
        last, count, before, holders = -1, 0, size, 0
        for position in positions[starts[term] : starts[term + 1]]:
            feed = signed(feed_at[position >> _STRIDE_BITS])
            while feed_positions[unsigned(feed + 1)] <= position:
                feed += 1
            # Arithmetic, since a branch here would often be mispredicted.
            goes_on = (feed == last) & (count < MOST_COUNT)
            count, size = count * goes_on + 1, size + 1 - goes_on
            postings[unsigned(size)] = feed << COUNT_BITS | count
            last, holders = feed, holders + (feed != last)
        sizes[term], feeds[term] = size - before, holders
