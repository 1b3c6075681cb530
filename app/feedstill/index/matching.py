"""The compiled loops that find terms and windows in the postings.

They skip ahead rather than read on, so their cost follows the shorter of their lists. Subscripts in inner
loops are unsigned, which spares Numba the test for negative ones.
"""

import numpy as np
from numpy import uint64 as unsigned

from feedstill.support.arrays import Floats, Ints, signed
from feedstill.support.compiling import compiled, inlined

COUNT_BITS = 8
MOST_COUNT = (1 << COUNT_BITS) - 1
_SKIP_FROM = 16
"""Reading a list that is this many times as long as the members costs as much as seeking each of them."""
_FAR = 1 << 40

type Lists = tuple[Ints, Ints]
"""Where each term's values start, and the values."""
type Matches = tuple[Ints, Floats]
"""For each match of a window, the number of its text, and how much it counts."""


@inlined
def _seek(values: Ints, at: int, stop: int, least: int) -> int:
    """The first place from `at` whose value is `least` or more; `stop` if there is none."""
    step, high = 1, at
    while high < stop and values[unsigned(high)] < least:
        at, high, step = high + 1, high + step, 2 * step
    high = min(high, stop)
    while at < high:
        middle = (at + high) >> 1
        at, high = (middle + 1, high) if values[unsigned(middle)] < least else (at, middle)
    return at


@compiled
def count_terms(
    positions: Lists,
    postings: Lists,
    terms: Ints,
    fields: Ints,
    bounds: Ints,
    feeds: Ints,
    feed_places: Ints,
    found: Ints,
    counts: Floats,
) -> Ints:
    """Lists the members that have each term, and how often. Returns where each term's list starts.

    A member's text for term `i` lies between the two rows of `bounds` that `fields[i]` names. If the members
    are `feeds`, those that are taken whole are counted from the postings.
    """
    starts, size = np.zeros(len(terms) + 1, np.int64), 0
    for leaf, term in enumerate(terms):
        lows, highs = bounds[fields[leaf, 0]], bounds[fields[leaf, 1]]
        if len(feeds) and fields[leaf, 1] - fields[leaf, 0] == len(bounds) - 1:
            values, at, stop = postings[1], postings[0][term], postings[0][term + 1]
            if stop - at > _SKIP_FROM * len(feeds):
                size = _seek_feeds(values, at, stop, feeds, found, counts, size)
            else:
                size = _read_feeds(values, at, stop, feed_places, found, counts, size)
        else:
            values, at, stop = positions[1], positions[0][term], positions[0][term + 1]
            size = _count_between(values, at, stop, lows, highs, found, counts, size)
        starts[leaf + 1] = size
    return starts


@inlined
def _seek_feeds(
    postings: Ints, at: int, stop: int, feeds: Ints, found: Ints, counts: Floats, size: int
) -> int:
    for place, feed in enumerate(feeds):
        at, count = _seek(postings, at, stop, feed << COUNT_BITS), 0
        while at < stop and postings[unsigned(at)] >> COUNT_BITS == feed:
            at, count = at + 1, count + (postings[unsigned(at)] & MOST_COUNT)
        found[unsigned(size)], counts[unsigned(size)] = place, count
        size += count > 0
    return size


@inlined
def _read_feeds(
    postings: Ints, at: int, stop: int, places: Ints, found: Ints, counts: Floats, size: int
) -> int:
    last, count = -1, 0
    for posting in postings[at:stop]:
        place = places[unsigned(posting >> COUNT_BITS)]
        # Written every time and kept only for a member: a branch here would often be mispredicted.
        again = (place == last) & (place >= 0)
        size, count = size - again, count * again + (posting & MOST_COUNT)
        found[unsigned(size)], counts[unsigned(size)] = place, count
        size, last = size + (place >= 0), place
    return size


@inlined
def _count_between(
    positions: Ints, at: int, stop: int, lows: Ints, highs: Ints, found: Ints, counts: Floats, size: int
) -> int:
    place = 0
    while at < stop:
        place = _seek(highs, place, len(highs), positions[unsigned(at)] + 1)
        if place == len(highs):
            break
        first = _seek(positions, at, stop, lows[unsigned(place)])
        at = _seek(positions, first, stop, highs[unsigned(place)])
        found[unsigned(size)], counts[unsigned(size)] = place, at - first
        size, place = size + (at > first), place + 1
    return size


@compiled
def count_matches(
    matches: Matches,
    fields: Ints,
    low: int,
    high: int,
    owners: Ints,
    members: Ints,
    found: Ints,
    counts: Floats,
) -> tuple[int, float]:
    """Lists the members that have matches, and gives their number and the count in the whole collection.

    Matches count if their text's field is from `low` up to `high`, and for the member that owns their text.
    With no `fields` all count, and with no `owners` texts are members.
    """
    size, place, total = 0, 0, 0.0
    for match, text in enumerate(matches[0]):
        if len(fields) and not low <= fields[text] < high:
            continue
        total += matches[1][match]
        owner = signed(owners[text]) if len(owners) else text
        place = _seek(members, place, len(members), owner)
        if place < len(members) and members[place] == owner:
            if not size or found[size - 1] != place:
                found[size], counts[size] = place, 0
                size += 1
            counts[size - 1] += matches[1][match]
    return size, total


@compiled
def match_ordered(positions: Lists, spread: Ints, terms: Ints, steps: Ints, size: int, texts: Ints) -> Ints:
    """Indri's #odN, inside the texts that start at `texts`. A match that overlaps the last is skipped.

    A step above 1 leaves room for stopwords. A term that is spread over positions is followed from its last.
    """
    starts, values = positions
    # For each word: its next position and their end, and the same among the spread terms.
    cursors, reach = np.empty((len(terms), 4), np.int64), 0
    for word, term in enumerate(terms):
        cursors[word, 0], cursors[word, 1] = starts[term], starts[term + 1]
        cursors[word, 2] = _seek(spread[2], 0, spread.shape[1], term)
        cursors[word, 3] = _seek(spread[2], cursors[word, 2], spread.shape[1], term + 1)
        reach += steps[word] + size + _FAR * (cursors[word, 3] > cursors[word, 2])
    found = np.empty(cursors[0, 1] - cursors[0, 0], np.int64)
    count = text = least = 0
    while True:
        first, end = -1, least
        for word in range(len(terms)):
            wanted = end + steps[word]
            at = cursors[word, 0] = _seek(values, cursors[word, 0], cursors[word, 1], wanted)
            if at == cursors[word, 1]:
                return found[:count]
            end = signed(values[unsigned(at)])
            if not word:
                first = end
            elif end >= wanted + size:
                least = max(first + 1, end - reach)
                break
            at = cursors[word, 2] = _seek(spread[0], cursors[word, 2], cursors[word, 3], end)
            if at < cursors[word, 3] and spread[0, at] == end:
                end = signed(spread[1, at])
        else:
            text = _seek(texts, text, len(texts), first + 1)
            found[count], inside = text - 1, end < texts[text]
            count, least = count + inside, (end if inside else first) + 1


@compiled
def match_unordered(positions: Lists, terms: Ints, needed: Ints, size: int, texts: Ints) -> Ints:
    """Indri's #uwN. A word that stands in the window twice must occur twice."""
    starts, values = positions
    cursors = np.empty(len(terms), np.int64)
    for word, term in enumerate(terms):
        cursors[word] = starts[term]
    found = np.empty(starts[terms[0] + 1] - starts[terms[0]], np.int64)
    count = text = least = 0
    while True:
        first, end = _FAR, -1
        for word, term in enumerate(terms):
            at = cursors[word] = _seek(values, cursors[word], starts[term + 1], max(least, end - size + 1))
            if at + needed[word] > starts[term + 1]:
                return found[:count]
            first = min(first, signed(values[unsigned(at)]))
            end = max(end, signed(values[unsigned(at + needed[word] - 1)]))
        if end - first >= size:
            least = end - size + 1
            continue
        text = _seek(texts, text, len(texts), first + 1)
        found[count], inside = text - 1, end < texts[text]
        count, least = count + inside, end + 1 if inside else texts[text]


@compiled
def match_span(left: Ints, right: Ints, slop: int, ordered: bool, texts: Ints) -> Matches:
    """Lucene's SpanNearQuery for two terms: matches may overlap, and wider ones count less."""
    found = np.empty(len(left) + len(right), np.int64)
    counts = np.empty(len(found))
    count = text = i = j = 0
    while i < len(left) and j < len(right):
        one, other = signed(left[unsigned(i)]), signed(right[unsigned(j)])
        gap, left_leads = abs(other - one) - 1, one < other
        if gap <= slop and (left_leads or not ordered):
            text = _seek(texts, text, len(texts), min(one, other) + 1)
            found[count], counts[count] = text - 1, 1 / (1 + (gap if ordered else gap + 2))
            count += max(one, other) < texts[text]
        if left_leads:
            i = _seek(left, i + 1, len(left), other - slop - 1)
        else:
            j = _seek(right, j + 1, len(right), one - slop - 1)
    return found[:count], counts[:count]
