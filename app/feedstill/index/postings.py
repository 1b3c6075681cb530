"""The compiled loops that read both segments of an index as one.

Each takes a pair, base and recent, of the arrays it needs; `terms` has a row of numbers for each segment.
"""

import numpy as np

from feedstill.index.analysis import GAP
from feedstill.index.segment import FIELD_BITS
from feedstill.index.windows import TEXT_SHIFT
from feedstill.support.arrays import Floats, Ints
from feedstill.support.compiling import compiled

type Lists = tuple[tuple[Ints, Ints, Ints, Ints], ...]
"""Per segment: the starts, the two arrays of postings or occurrences, and their feeds or extents."""


@compiled
def _total_size(segments: Lists, terms: Ints, most_each: int) -> int:
    total = 0
    for leaf in range(terms.shape[1]):
        size = 0
        for side, (starts, _, _, _) in enumerate(segments):
            size += starts[terms[side, leaf] + 1] - starts[terms[side, leaf]]
        total += min(size, most_each)
    return total + 1


@compiled
def count_in_feeds(
    segments: Lists, terms: Ints, masks: Ints, places: Ints, size: int
) -> tuple[Ints, Ints, Floats]:
    """Each term's count in the fields of its mask, for the feeds that have a place."""
    found = np.empty(_total_size(segments, terms, size), np.int32)
    counts = np.empty(len(found))
    leaf_starts = np.zeros(len(masks) + 1, np.int64)
    sums = np.zeros(size, np.int64)
    listed_for = np.full(size, -1, np.int32)
    end = 0
    for leaf, mask in enumerate(masks):
        for side, (starts, slots, slot_counts, line_feeds) in enumerate(segments):
            for at in range(starts[terms[side, leaf]], starts[terms[side, leaf] + 1]):
                place = places[line_feeds[slots[at] >> FIELD_BITS]]
                if place >= 0 and mask >> (slots[at] & ((1 << FIELD_BITS) - 1)) & 1:
                    sums[place] += slot_counts[at]
                    found[end] = place
                    end += listed_for[place] != leaf
                    listed_for[place] = leaf
        listed, end = found[leaf_starts[leaf] : end], leaf_starts[leaf]
        for place in listed:
            found[end], counts[end] = place, sums[place]
            end += sums[place] > 0
            sums[place] = 0
        leaf_starts[leaf + 1] = end
    return leaf_starts, found[:end], counts[:end]


@compiled
def count_in_entries(segments: Lists, terms: Ints, places: Ints, size: int) -> tuple[Ints, Ints, Floats]:
    """Each term's count in the entries that have a place. `places` ends with -1, for retired rows."""
    found = np.empty(_total_size(segments, terms, size), np.int32)
    counts = np.empty(len(found))
    leaf_starts = np.zeros(terms.shape[1] + 1, np.int64)
    end = 0
    for leaf in range(terms.shape[1]):
        for side, (starts, rows, _, row_extents) in enumerate(segments):
            stop, run = starts[terms[side, leaf] + 1], 0
            for at in range(starts[terms[side, leaf]], stop):
                # Written every time and kept only at a run's end: a branch here would often be mispredicted.
                place, ends = places[row_extents[rows[at]]], rows[min(at + 1, stop - 1)] != rows[at]
                ends |= at + 1 == stop
                run += 1
                found[end], counts[end] = place, run
                end += ends & (place >= 0)
                run *= not ends
        leaf_starts[leaf + 1] = end
    return leaf_starts, found[:end], counts[:end]


@compiled
def list_positions(
    segments: Lists, terms: Ints, extent_feeds: Ints, extent_starts: Ints, in_feeds: bool
) -> Ints:
    """One term's positions in its extents or, if `in_feeds`, in its feeds. Sorted within each segment."""
    positions = np.empty(_total_size(segments, terms, 1 << 62), np.int64)
    end = 0
    for side, (starts, rows, offsets, row_extents) in enumerate(segments):
        for at in range(starts[terms[side, 0]], starts[terms[side, 0] + 1]):
            extent = np.int64(row_extents[rows[at]])
            if in_feeds:
                positions[end] = (np.int64(extent_feeds[extent]) << TEXT_SHIFT) + extent_starts[extent]
            else:
                positions[end] = extent << TEXT_SHIFT
            positions[end] += offsets[at]
            end += extent >= 0
    return positions[:end]


@compiled
def list_terms(base: Ints, recent: Ints, recent_terms: Ints, row_starts: Ints, rows: Ints) -> Ints:
    """The rows' terms without their stopwords, with a GAP before and after each row."""
    size = (row_starts[rows + 1] - row_starts[rows]).sum() + len(rows) + 2
    terms, count = np.zeros(size, np.int32), 1
    for row in rows:
        start, end = int(row_starts[row]), int(row_starts[row + 1])
        # Written every time and kept only if it is no GAP: a branch would often be mispredicted.
        if start < len(base):
            for term in base[start:end]:
                terms[count] = term
                count += term != GAP
        else:
            for term in recent[start - len(base) : end - len(base)]:
                terms[count] = recent_terms[term]
                count += term != GAP
        terms[count] = GAP
        count += 1
    return terms[:count]
