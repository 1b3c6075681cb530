"""The compiled loops that read both segments of an index as one.

Each takes a pair, base and recent, of the arrays it needs; `terms` has a row of numbers for each segment.
Subscripts in inner loops are unsigned, which spares Numba the test for negative ones.
"""

import numpy as np
from numpy import uint64 as unsigned

from feedstill.index.analysis import GAP
from feedstill.index.segment import FIELD_BITS
from feedstill.index.windows import TEXT_SHIFT
from feedstill.support.arrays import Floats, Ints
from feedstill.support.compiling import compiled

type Lists = tuple[tuple[Ints, Ints, Ints, Ints], ...]
"""Per segment: the starts, the two arrays of postings or occurrences, and their feeds or extents."""


@compiled
def total_size(segments: Lists, terms: Ints, most_each: int) -> int:
    """Room enough for the terms' lists."""
    total = 0
    for leaf in range(terms.shape[1]):
        size = 0
        for side, (starts, _, _, _) in enumerate(segments):
            size += starts[terms[side, leaf] + 1] - starts[terms[side, leaf]]
        total += min(size, most_each)
    return total + 1


@compiled
def count_in_feeds(
    segments: Lists, terms: Ints, masks: Ints, places: Ints, size: int, found: Ints, counts: Floats
) -> Ints:
    """Lists the feeds that have a place and the term, in its mask's fields. Returns each term's start."""

    def has(mask: int, slot: int) -> int:
        return mask >> (slot & ((1 << FIELD_BITS) - 1)) & 1

    (starts, slots, slot_counts, line_feeds), (new_starts, new_slots, new_counts, new_feeds) = segments
    leaf_starts = np.zeros(len(masks) + 1, np.int64)
    # By place. The last is for the feeds that have none.
    changes = np.zeros(size + 1, np.int64)
    end = 0
    for leaf, mask in enumerate(masks):
        recent = range(new_starts[terms[1, leaf]], new_starts[terms[1, leaf] + 1])
        for at in recent:
            place = places[new_feeds[new_slots[at] >> FIELD_BITS]]
            changes[place] += new_counts[at] * has(mask, new_slots[at])
        # The base has one line for each feed, so a feed's slots stand together.
        stop, run = starts[terms[0, leaf] + 1], 0
        for at in range(starts[terms[0, leaf]], stop):
            slot = slots[unsigned(at)]
            place = places[unsigned(line_feeds[unsigned(slot >> FIELD_BITS)])]
            run += slot_counts[unsigned(at)] * has(mask, slot)
            if len(recent):
                run, changes[place] = run + changes[place], 0
            # Written every time and kept only at a run's end: a branch here would often be mispredicted.
            ends = (at + 1 == stop) | (slots[unsigned(min(at + 1, stop - 1))] ^ slot >= 1 << FIELD_BITS)
            found[unsigned(end)], counts[unsigned(end)] = place, run
            end += ends & (place >= 0) & (run > 0)
            run *= not ends
        for at in recent:
            place = places[new_feeds[new_slots[at] >> FIELD_BITS]]
            found[end], counts[end] = place, changes[place]
            end += (place >= 0) & (changes[place] > 0)
            changes[place] = 0
        leaf_starts[leaf + 1] = end
    return leaf_starts


@compiled
def count_in_entries(segments: Lists, terms: Ints, places: Ints, found: Ints, counts: Floats) -> Ints:
    """The same for the entries that have a place. `places` ends with -1, for retired rows."""
    leaf_starts = np.zeros(terms.shape[1] + 1, np.int64)
    end = 0
    for leaf in range(terms.shape[1]):
        for side, (starts, rows, _, row_extents) in enumerate(segments):
            stop, run = starts[terms[side, leaf] + 1], 0
            for at in range(starts[terms[side, leaf]], stop):
                row = rows[unsigned(at)]
                place = places[row_extents[unsigned(row)]]
                ends = (at + 1 == stop) | (rows[unsigned(min(at + 1, stop - 1))] != row)
                run += 1
                found[unsigned(end)], counts[unsigned(end)] = place, run
                end += ends & (place >= 0)
                run *= not ends
        leaf_starts[leaf + 1] = end
    return leaf_starts


@compiled
def mark_rows(segments: Lists, terms: Ints, marks: tuple[Ints, Ints]) -> None:
    """Counts, up to 2, how many of the terms each row of each segment has."""
    for side, (starts, rows, _, _) in enumerate(segments):
        own = marks[side]
        for term in terms[side]:
            last = -1
            for row in rows[starts[term] : starts[term + 1]]:
                own[unsigned(row)] = min(own[unsigned(row)] + (row != last), 2)
                last = row


@compiled
def list_positions(
    segments: Lists,
    terms: Ints,
    marks: tuple[Ints, Ints],
    extent_feeds: Ints,
    extent_starts: Ints,
    in_feeds: bool,
    positions: Ints,
) -> Ints:
    """Lists each term's positions in its feeds, or else in the extents marked 2. Returns each term's start.

    They are sorted within each segment.
    """
    term_starts = np.zeros(terms.shape[1] + 1, np.int64)
    end = 0
    for word in range(terms.shape[1]):
        for side, (starts, rows, offsets, row_extents) in enumerate(segments):
            own = marks[side]
            for at in range(starts[terms[side, word]], starts[terms[side, word] + 1]):
                row = unsigned(rows[unsigned(at)])
                if (in_feeds or own[row] == 2) and row_extents[row] >= 0:
                    extent = unsigned(row_extents[row])
                    text = np.int64(extent_feeds[extent]) if in_feeds else np.int64(extent)
                    start = extent_starts[extent] if in_feeds else 0
                    positions[unsigned(end)] = (text << TEXT_SHIFT) + start + offsets[unsigned(at)]
                    end += 1
        term_starts[word + 1] = end
    return term_starts


@compiled
def list_terms(base: Ints, recent: Ints, recent_terms: Ints, row_starts: Ints, rows: Ints) -> Ints:
    """The rows' terms without their stopwords, with a GAP before and after each row."""
    size = 2
    for row in rows:
        size += int(row_starts[row + 1] - row_starts[row]) + 1
    terms, count = np.zeros(size, np.int32), 1
    for row in rows:
        start, end = row_starts[row], row_starts[row + 1]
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
