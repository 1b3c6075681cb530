"""The compiled loops that read whole feeds.

A term's *contexts* are the different pairs of neighbours that it has in a feed. A sponsor's line under every
entry has many occurrences but one context.
"""

import numpy as np
from numpy import uint64 as unsigned

from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.compiling import compiled, inlined

UNIT = 1 << 14
"""The length of a profile. Its weights are whole numbers, so their sums are exact in any order."""
BOILERPLATE_REPEATS = 4
"""A feed's term is boilerplate if it has more than so many occurrences for each of its contexts."""
_LEAST_SURPRISE = 2.0
_MIX = unsigned(0x9E3779B97F4A7C15)

type Texts = tuple[Ints, Ints]
"""An index's tokens, and each extent's first position."""


@inlined
def _new_table(items: int) -> Ints:
    size = 16
    while size < 2 * items:
        size *= 2
    return np.zeros(size, np.int64)


@inlined
def _slot(table: Ints, key: int) -> int:
    """Where a hash table has the key, or else a zero in its place."""
    mask = unsigned(len(table) - 1)
    at = (unsigned(key) * _MIX >> unsigned(32)) & mask
    while table[at] and table[at] != key:
        at = (at + unsigned(1)) & mask
    return at  # type: ignore[return-value]


@inlined
def _read(texts: Texts, extents: Ints, eligible: Bools) -> Ints:
    """A row for each eligible term of some extents: its number, its occurrences and its contexts."""
    (tokens, starts), size = texts, 0
    for extent in extents:
        size += np.int64(starts[extent + 1]) - np.int64(starts[extent])
    terms, contexts = _new_table(size), _new_table(size)
    places, rows, count = np.empty(len(terms), np.int32), np.empty((size, 3), np.int32), 0
    for extent in extents:
        before, term, end = 0, 0, starts[extent + 1]
        for position in range(starts[extent], end + 1):
            after = np.int64(tokens[unsigned(position)]) if position < end else 0
            if after <= 0 and position < end:
                continue
            if eligible[unsigned(term)]:
                at = _slot(terms, term)
                if not terms[at]:
                    terms[at], places[at] = term, count
                    rows[count, 0], rows[count, 1], rows[count, 2] = term, 0, 0
                    count += 1
                row, key = unsigned(places[at]), (before * 0x2545F4914F6CDD1D + after) * 0x10000001B3 + term
                at = _slot(contexts, key)
                rows[row, 1] += 1
                rows[row, 2] += not contexts[at]
                contexts[at] = key
            before, term = term, after
    return rows[:count]


@compiled
def term_vector(texts: Texts, extents: Ints, eligible: Bools) -> Ints:
    return _read(texts, extents, eligible).copy()


@compiled
def fill_profiles(
    texts: Texts, extents: Ints, cuts: Ints, feeds: Ints, eligible: Bools, probabilities: Floats, profiles: tuple[Ints, Ints, Ints]
) -> None:
    """Weighs a term by ln(1 + n) * ln(n / 2e), for n contexts where the collection predicts e.

    `cuts` divides the extents among the feeds, which are rows of `profiles`.
    """
    terms, weights, sizes = profiles
    for number, feed in enumerate(feeds):
        rows, total = _read(texts, extents[cuts[number] : cuts[number + 1]], eligible), 0
        for at in range(len(rows)):
            total += rows[at, 2]
        found, scores, count = np.empty(len(rows), np.int32), np.empty(len(rows), np.float32), 0
        for row in rows:
            surprise = row[2] / (_LEAST_SURPRISE * total * probabilities[row[0]])
            if surprise > 1 and row[1] <= BOILERPLATE_REPEATS * row[2]:
                found[count], scores[count] = (
                    row[0],
                    np.log(np.float32(1 + row[2])) * np.log(np.float32(surprise)),
                )
                count += 1
        extra = count - terms.shape[1]
        cut, length = np.partition(scores[:count], extra - 1)[extra - 1] if extra > 0 else 0.0, 0.0
        for score in scores[:count]:
            length += score * score * (score > cut)
        size = 0
        for at in range(count):
            if scores[at] > cut:
                terms[feed, size], weights[feed, size] = found[at], round(scores[at] * UNIT / length**0.5)
                size += 1
        sizes[feed] = size


@compiled
def compare_profiles(profiles: tuple[Ints, Ints, Ints], feeds: Ints, count: int) -> tuple[Ints, Ints]:
    """The dot product of each pair of feeds' profiles, and the places of each feed's `count` nearest."""
    terms, weights, sizes = profiles
    total = 0
    for feed in feeds:
        total += sizes[feed]
    # A counting sort by term, in which each feed meets the earlier ones that share the term.
    table, slots = _new_table(total // 2 + terms.shape[1] + total // 4), np.empty(total, np.uint32)
    ranges, done = np.zeros((len(table), 2), np.uint32), 0
    for feed in feeds:
        for term in terms[feed, : sizes[feed]]:
            slots[done] = at = _slot(table, term)
            table[at] = term
            ranges[at, 1] += 1
            done += 1
    done = 0
    for at in range(len(table)):
        start, done = done, done + ranges[at, 1]
        ranges[at, 0] = ranges[at, 1] = start
    products, done = np.zeros((len(feeds), len(feeds)), np.int32), 0
    owners, amounts = np.empty(total, np.uint16), np.empty(total, np.int16)
    for place, feed in enumerate(feeds):
        row = products[place]
        for weight in weights[feed, : sizes[feed]]:
            start, end = ranges[slots[done], 0], ranges[slots[done], 1]
            for other in range(start, end):
                row[owners[unsigned(other)]] += np.int32(weight) * np.int32(amounts[unsigned(other)])
            owners[end], amounts[end], ranges[slots[done], 1] = place, weight, end + 1
            done += 1
        for other in range(place):
            products[other, place] = row[other]
    # A feed's product with itself is left at 0, so it stands in for the neighbours that it lacks.
    nearest = np.empty((len(feeds), count), np.int64)
    for place, row in enumerate(products):
        own = nearest[place]
        own[:] = place
        for other, product in enumerate(row):
            at = count - 1
            if product > row[own[at]]:
                while at and product > row[own[at - 1]]:
                    own[at] = own[at - 1]
                    at -= 1
                own[at] = other
    return products, nearest


@compiled
def sum_by_term(terms: Ints, weights: Floats) -> tuple[Ints, Floats, Floats]:
    """The distinct terms, each with the sum of its weights and that of the products of their pairs."""
    table, count = _new_table(len(terms)), 0
    places, distinct = np.empty(len(table), np.int32), np.empty(len(terms), np.int32)
    sums, pairs = np.zeros(len(terms)), np.zeros(len(terms))
    for number, term in enumerate(terms):
        at = _slot(table, term)
        if not table[at]:
            table[at], places[at], distinct[count] = term, count, term
            count += 1
        pairs[places[at]] += sums[places[at]] * weights[number]
        sums[places[at]] += weights[number]
    return distinct[:count], sums[:count], pairs[:count]
