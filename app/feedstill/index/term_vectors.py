"""The compiled loops that read whole feeds, and compare their profiles.

A term's *contexts* are the different pairs of neighbours that it has in a feed. A sponsor's line under every
entry has many occurrences but one context.
"""

from typing import SupportsInt

import numpy as np
from numpy import uint64 as unsigned

from feedstill.support.arrays import Bools, Floats, Ints, signed
from feedstill.support.compiling import compiled, inlined

UNIT = 1 << 14
"""The length of a profile. Its weights are whole numbers, so their sums are exact in any order."""
BOILERPLATE_REPEATS = 4
"""A feed's term is boilerplate if it has more than so many occurrences for each of its contexts."""
_PROFILE_TERMS = 300
_LEAST_SURPRISE = 2.0
_LOW = (1 << 32) - 1
_STIR = 0x2545F4914F6CDD1D
_MIX = unsigned(0x9E3779B97F4A7C15)

type Rows = tuple[Ints, ...]
"""Profiles: where each starts, their terms and their weights."""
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
def make_profiles(
    texts: Texts, extents: Ints, cuts: Ints, eligible: Bools, probabilities: Floats
) -> tuple[Ints, Ints, Ints]:
    """Weighs a term by ln(1 + n) * ln(n / 2e), for n contexts where the collection predicts e.

    `cuts` divides the extents among the profiles. Gives their sizes, terms and weights.
    """
    sizes, size = np.empty(len(cuts) - 1, np.int64), 0
    terms = np.empty(len(sizes) * _PROFILE_TERMS, np.int32)
    weights = np.empty(len(terms), np.int16)
    for number in range(len(sizes)):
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
        extra = count - _PROFILE_TERMS
        cut, length = np.partition(scores[:count], extra - 1)[extra - 1] if extra > 0 else 0.0, 0.0
        for score in scores[:count]:
            length += score * score * (score > cut)
        before = size
        for at in range(count):
            if scores[at] > cut:
                terms[size], weights[size] = found[at], round(scores[at] * UNIT / length**0.5)
                size += 1
        sizes[number] = size - before
    return sizes, terms[:size].copy(), weights[:size].copy()


@inlined
def _add(profiles: Rows, feed: int, times: int, by_term: Ints) -> None:
    starts, terms, weights = profiles
    for at in range(starts[feed], starts[feed + 1]):
        by_term[unsigned(terms[unsigned(at)])] += times * weights[unsigned(at)]


@inlined
def _product(profiles: Rows, feed: int, by_term: Ints) -> int:
    (starts, terms, weights), total = profiles, 0
    for at in range(starts[feed], starts[feed + 1]):
        total += signed(by_term[unsigned(terms[unsigned(at)])]) * weights[unsigned(at)]
    return total


@inlined
def _key(amount: int, feed: int) -> int:
    """Orders feeds by an amount, and then by their numbers, the lowest last. See `_feed`."""
    return signed(amount) << 32 | _LOW - feed


@inlined
def _feed(key: SupportsInt) -> int:
    return _LOW - (signed(key) & _LOW)


@inlined
def _keep_greatest(keys: Ints, key: int) -> None:
    """`keys` descend."""
    at = len(keys) - 1
    if key > keys[at]:
        while at and key > keys[at - 1]:
            keys[at] = keys[at - 1]
            at -= 1
        keys[at] = key


@compiled
def find_neighbours(profiles: Rows, term_count: int, feeds_per_term: int, count: int) -> tuple[Ints, Ints]:
    """Each feed's `count` nearest, and the products of their profiles with its own.

    Each term proposes the feeds in which it weighs most. The best proposals are then compared in full.
    """
    (starts, terms, weights), feeds = profiles, len(profiles[0]) - 1
    firsts = np.zeros(term_count + 1, np.int64)
    for term in terms:
        firsts[term + 1] = min(firsts[term + 1] + 1, feeds_per_term)
    for term in range(term_count):
        firsts[term + 1] += firsts[term]
    holders = np.zeros(firsts[-1], np.int64)
    for feed in range(feeds):
        for at in range(starts[feed], starts[feed + 1]):
            _keep_greatest(holders[firsts[terms[at]] : firsts[terms[at] + 1]], _key(weights[at], feed))

    nearest, products = np.zeros((feeds, count), np.int32), np.zeros((feeds, count), np.int32)
    sums, met = np.zeros(feeds, np.int32), np.empty(feeds + 1, np.uint32)
    by_term = np.zeros(term_count, np.int16)
    for feed in range(feeds):
        size, proposed, best = 0, np.zeros(2 * count, np.int64), np.zeros(count, np.int64)
        for at in range(starts[feed], starts[feed + 1]):
            weight = weights[at]
            for key in holders[firsts[terms[at]] : firsts[terms[at] + 1]]:
                met[unsigned(size)] = other = unsigned(_feed(key))
                size += sums[other] == 0
                sums[other] += max(1, weight * (key >> 32))
        for other in met[:size]:
            _keep_greatest(proposed, _key(sums[other], signed(other)) * (other != feed))
            sums[other] = 0
        _add(profiles, feed, 1, by_term)
        for key in proposed:
            if key:
                _keep_greatest(best, _key(_product(profiles, _feed(key), by_term), _feed(key)))
        _add(profiles, feed, -1, by_term)
        for place, key in enumerate(best):
            nearest[feed, place], products[feed, place] = _feed(key) if key else feed, key >> 32
    return nearest, products


@compiled
def products_with_mixture(profiles: Rows, feeds: Ints, shares: Ints, mixture: Ints) -> Ints:
    """Each feed's product with the sum of the others, each taken `shares` times. `mixture` is left all 0."""
    (starts, _, weights), products = profiles, np.zeros(len(feeds), np.int64)
    for place, feed in enumerate(feeds):
        if shares[place]:
            _add(profiles, feed, shares[place], mixture)
            for weight in weights[starts[feed] : starts[feed + 1]]:
                products[place] -= signed(shares[place]) * weight * weight
    for place, feed in enumerate(feeds):
        products[place] += _product(profiles, feed, mixture)
    for place, feed in enumerate(feeds):
        if shares[place]:
            _add(profiles, feed, -shares[place], mixture)
    return products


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
