"""The compiled loops that read whole feeds.

A term's *contexts* are the different pairs of neighbours that it has in a feed. A sponsor's line under every
entry has many occurrences but one context.
"""

import numpy as np
from numpy import uint64 as unsigned

from feedstill.support.arrays import Bools, Floats, Ints, signed
from feedstill.support.compiling import compiled, inlined

UNIT = 1 << 14
"""The length of a profile. Its weights are whole numbers, so their sums are exact in any order."""
BOILERPLATE_REPEATS = 4
"""A feed's term is boilerplate if it has more than so many occurrences for each of its contexts."""
_LEAST_SURPRISE = 2.0
_STIR = 0x2545F4914F6CDD1D
_MIX = unsigned(0x9E3779B97F4A7C15)

type Rows = tuple[Ints, ...]
"""Profiles: their terms, their weights and their sizes."""
type Texts = tuple[Ints, Ints]
"""An index's tokens, and each extent's first position."""


@inlined
def _new_table(items: int) -> Ints:
    """A hash table for `_number`, with room for more than twice so many keys."""
    size = 16
    while size <= 2 * items + 1:
        size *= 2
    return np.zeros((size, 2), np.int32)


@inlined
def _number(table: Ints, key: int, count: int) -> tuple[int, int]:
    """Numbers keys as they first come. Gives the key's number, and how many keys there now are."""
    mask, mixed = unsigned(len(table) - 1), unsigned(key) * _MIX
    at, check = mixed >> unsigned(32) & mask, np.int32(mixed)
    while table[at, 1]:
        if table[at, 0] == check:
            return signed(table[at, 1]) - 1, count
        at = (at + unsigned(1)) & mask
    table[at, 0], table[at, 1] = check, count + 1
    return count, count + 1


@inlined
def _read(texts: Texts, extents: Ints, eligible: Bools) -> Ints:
    """A row for each eligible term of some extents: its number, its occurrences and its contexts."""
    (tokens, starts), size = texts, 0
    for extent in extents:
        size += signed(starts[extent + 1]) - signed(starts[extent])
    terms, contexts = _new_table(size // 2), _new_table(size)
    rows, count, seen = np.zeros((size, 3), np.int32), 0, 0
    for extent in extents:
        before, term, end = 0, 0, starts[extent + 1]
        for position in range(starts[extent], end + 1):
            after = signed(tokens[unsigned(position)]) if position < end else 0
            if after <= 0 and position < end:
                continue
            if eligible[unsigned(term)]:
                row, count = _number(terms, term, count)
                _, now = _number(contexts, ((before * _STIR + after) * _STIR + term) * _STIR >> 16, seen)
                rows[row, 0] = term
                rows[row, 1] += 1
                rows[row, 2] += now - seen
                seen = now
            before, term = term, after
    return rows[:count]


@compiled
def term_vector(texts: Texts, extents: Ints, eligible: Bools) -> Ints:
    return _read(texts, extents, eligible).copy()


@compiled
def fill_profiles(
    texts: Texts,
    extents: Ints,
    cuts: Ints,
    feeds: Ints,
    eligible: Bools,
    probabilities: Floats,
    profiles: Rows,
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
def compare_profiles(profiles: Rows, feeds: Ints, count: int) -> tuple[Ints, Ints]:
    """The dot product of each pair of feeds' profiles, and the places of each feed's `count` nearest."""
    terms, weights, sizes = profiles
    total = 0
    for feed in feeds:
        total += sizes[feed]
    # A counting sort by term, in which each feed meets the earlier ones that share the term.
    table, numbers = _new_table(total // 2), np.empty(total, np.uint32)
    starts, distinct, done = np.zeros(total + 2, np.uint32), 0, 0
    for feed in feeds:
        for term in terms[feed, : sizes[feed]]:
            number, distinct = _number(table, term, distinct)
            numbers[done] = number
            starts[number + 1] += 1
            done += 1
    for number in range(distinct):
        starts[number + 1] += starts[number]
    ends, owners, amounts = starts[:distinct].copy(), np.empty(total, np.uint16), np.empty(total, np.int16)
    products, done = np.zeros((len(feeds), len(feeds)), np.int32), 0
    for place, feed in enumerate(feeds):
        row = products[place]
        for weight in weights[feed, : sizes[feed]]:
            number = numbers[done]
            for other in range(starts[number], ends[number]):
                row[owners[unsigned(other)]] += np.int32(weight) * np.int32(amounts[unsigned(other)])
            owners[ends[number]], amounts[ends[number]] = place, weight
            ends[number] += 1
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
    table, distinct, count = _new_table(len(terms)), np.empty(len(terms), np.int32), 0
    sums, pairs = np.zeros(len(terms)), np.zeros(len(terms))
    for at, term in enumerate(terms):
        number, count = _number(table, term, count)
        distinct[number] = term
        pairs[number] += sums[number] * weights[at]
        sums[number] += weights[at]
    return distinct[:count], sums[:count], pairs[:count]
