"""Matches windows against the sorted positions of their words.

A position's high half numbers the text it lies in, so that no window can reach from one into the next.
Each function returns where its matches start, and how much each counts.
"""

import numpy as np

from feedstill.model.query import Window
from feedstill.support.arrays import Floats, Ints, starts_of
from feedstill.support.compiling import compiled

TEXT_SHIFT = 32
_WIDEST = 1 << (TEXT_SHIFT - 1)


def match_window(window: Window, positions: dict[str, Ints]) -> tuple[Ints, Floats]:
    places = [place for place, word in enumerate(window.words) if word]
    words = [word for word in window.words if word]
    size = min(window.size, _WIDEST)
    if window.kind in ("near", "around"):
        return _lucene_span(positions[words[0]], positions[words[-1]], size, window.kind == "near")
    listed = words if window.kind == "od" else list(dict.fromkeys(words))
    lists = [positions[word] for word in listed]
    joined, starts = np.concatenate(lists), starts_of(np.array([len(each) for each in lists]))
    if window.kind == "od":
        found = _ordered(joined, starts, np.diff(places, prepend=0), size)
    else:
        found = _unordered(joined, starts, np.array([words.count(word) for word in listed]), size)
    return found, np.ones(len(found))


@compiled
def _ordered(positions: Ints, starts: Ints, steps: Ints, size: int) -> Ints:
    """Indri's #odN. A step above 1 leaves room for stopwords. A match that overlaps the last is skipped."""
    found = np.empty(starts[1], np.int64)
    cursors = starts[:-1].copy()
    count, last_end = 0, -1
    for first in positions[: starts[1]]:
        if first <= last_end:
            continue
        end = first
        for word in range(1, len(steps)):
            at, least = cursors[word], end + steps[word]
            while at < starts[word + 1] and positions[at] < least:
                at += 1
            cursors[word] = at
            if at == starts[word + 1] or positions[at] >= least + size:
                break
            end = positions[at]
        else:
            found[count], last_end = first, end
            count += 1
    return found[:count]


@compiled
def _unordered(positions: Ints, starts: Ints, needed: Ints, size: int) -> Ints:
    """Indri's #uwN. A word that stands in the window twice must occur twice."""
    found = np.empty(starts[1], np.int64)
    cursors = starts[:-1].copy()
    count, least = 0, 0
    while True:
        first, end = 1 << 62, -1
        for word in range(len(needed)):
            at = cursors[word]
            while at < starts[word + 1] and positions[at] < least:
                at += 1
            cursors[word] = at
            if at + needed[word] > starts[word + 1]:
                return found[:count]
            first, end = min(first, positions[at]), max(end, positions[at + needed[word] - 1])
        if end - first < size:
            found[count], least = first, end + 1
            count += 1
        else:
            least = end - size + 1


@compiled
def _lucene_span(left: Ints, right: Ints, slop: int, ordered: bool) -> tuple[Ints, Floats]:
    """Lucene's SpanNearQuery for two terms: matches may overlap, and wider ones count less."""
    found = np.empty(len(left) + len(right), np.int64)
    counts = np.empty(len(found))
    count = i = j = 0
    while i < len(left) and j < len(right):
        gap = abs(right[j] - left[i]) - 1
        left_leads = left[i] < right[j]
        if gap <= slop and (left_leads or not ordered):
            found[count], counts[count] = left[i], 1 / (1 + (gap if ordered else gap + 2))
            count += 1
        i, j = i + left_leads, j + (not left_leads)
    return found[:count], counts[:count]
