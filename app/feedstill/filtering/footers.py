"""What a feed says in entry after entry, whatever they are about: its footers, advertisements and byline."""

import numpy as np

from feedstill.filtering.counting import Bags
from feedstill.support.arrays import Bools, Ints, ranges

_RUN = 6
"""So many words in a row seldom come again by chance."""
_SHARE_WITH_RUN = 0.05
_SHARE_WITH_WORD = 0.8


class Footer:
    def __init__(self, bags: Bags, rows: Ints) -> None:
        """From one feed's entries."""
        words, runs = (
            bags.counts.indices[pieces(bags.counts.indptr, rows)],
            _runs(bags.numbers[pieces(bags.starts, rows)]),
        )
        self._words = _recurring(words, _SHARE_WITH_WORD * len(rows))
        self._runs = _recurring(runs, _SHARE_WITH_RUN * len(rows))

    def covers(self, numbers: Ints) -> Bools:
        """For each position of a text, whose terms are numbered as in the feed's bags."""
        covered = _among(numbers, self._words)
        starts = np.flatnonzero(_among(_runs(numbers), self._runs))
        for offset in range(_RUN):
            covered[starts + offset] = True
        return covered


def pieces(starts: Ints, chosen: Ints) -> Ints:
    """The places of some pieces of an array that is cut at `starts`."""
    return ranges(starts[chosen], starts[chosen + 1] - starts[chosen])


def _runs(numbers: Ints) -> Ints:
    """A hash of the run that starts at each position."""
    hashes = np.zeros(max(len(numbers) - _RUN + 1, 0), np.int64)
    for offset in range(_RUN):
        hashes *= 1_000_003
        hashes += numbers[offset : offset + len(hashes)]
    return hashes


def _recurring(values: Ints, least: float) -> Ints:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts >= max(least, 2)]


def _among(values: Ints, ascending: Ints) -> Bools:
    return ascending.searchsorted(values) != ascending.searchsorted(values, "right")
