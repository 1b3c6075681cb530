"""What a feed says in entry after entry, whatever they are about: its footers, advertisements and hosts."""

import numpy as np

from feedstill.filtering.counting import Bags, pieces
from feedstill.support.arrays import Bools, Ints

_RUN = 6
"""So many words in a row seldom come again by chance."""
_SHARE_WITH_RUN = 0.05
_SHARE_WITH_WORD = 0.3


class Footer:
    def __init__(self, bags: Bags, rows: Ints) -> None:
        """From one feed's entries."""
        runs, counts = np.unique(_runs(bags.numbers[pieces(bags.starts, rows)]), return_counts=True)
        self._runs = runs[counts > max(_SHARE_WITH_RUN * len(rows), 1)]
        words, counts = np.unique(bags.counts.indices[pieces(bags.counts.indptr, rows)], return_counts=True)
        self.habits: Ints = words[counts > max(_SHARE_WITH_WORD * len(rows), 2)]
        """The words that it uses all the time: its hosts' names, but also its subject."""

    def covers(self, numbers: Ints) -> Bools:
        """For each position of a text, whose terms are numbered as in the feed's bags."""
        covered = np.zeros(len(numbers), np.bool_)
        runs = _runs(numbers)
        starts = np.flatnonzero(self._runs.searchsorted(runs) != self._runs.searchsorted(runs, "right"))
        for offset in range(_RUN):
            covered[starts + offset] = True
        return covered


def _runs(numbers: Ints) -> Ints:
    """A hash of the run that starts at each position."""
    hashes = np.zeros(max(len(numbers) - _RUN + 1, 0), np.int64)
    for offset in range(_RUN):
        hashes *= 1_000_003
        hashes += numbers[offset : offset + len(hashes)]
    return hashes
