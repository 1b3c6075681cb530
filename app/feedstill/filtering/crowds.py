"""A topic that fills much of the past has no rare words, and its documents don't stand out by their scores.

They show in another way: as a crowd that shares several common words, with a gap to the rest.
"""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, vstack

from feedstill.filtering.counting import Matrix, Weights, with_values
from feedstill.filtering.footers import Footer
from feedstill.filtering.past import IMAGINED, SMOOTHING, Past
from feedstill.support.arrays import Bools, Floats

_SAMPLE = 1000
_LEAST_SHARE = 0.03
"""Of the past: what a crowd fills, and a common word is in."""
_LEAST_WORDS = 1.5
"""Any one word splits the past in two, but a subject has several."""


class Crowds:
    def __init__(self, past: Past) -> None:
        self._past, bags = past, past.bags
        rows = np.arange(0, len(past), len(past) // _SAMPLE + 1)
        # Function words take part, so that a style or a language is known by them. A feed's footer doesn't,
        # and the words of a sentence that many texts repeat, such as an advertisement, count a third.
        fresh = bags.counts_at(~Footer(bags, rows).covers(bags.numbers)) > 0
        used = (past.words.data + ~bags.is_word[bags.counts.indices]) * (1 + 2 * fresh) / 3
        self._columns = np.flatnonzero(past.holders > _LEAST_SHARE * len(past) + SMOOTHING)
        self._used = with_values(bags.counts, used)[:, self._columns]
        # Imagined texts with none of the words let a crowd be the whole of a past.
        imagined: Matrix = csr_array((IMAGINED, len(self._columns)), dtype=np.float32)
        self._sample: Matrix = vstack([self._used[rows], imagined], format="csr")
        self._by_word, self._lengths = self._sample.T, np.sqrt(self._sample.sum(axis=1) + SMOOTHING)

    def near(self, words: Weights, dropped: Iterable[str]) -> tuple[Bools, Weights] | None:
        """The crowd among the texts with these words, if there is one, and the words that set it apart."""
        bags = self._past.bags
        named = np.zeros(len(bags.terms), np.float32)
        named[bags.columns(words)] = list(words.values())
        scores: Floats = self._sample @ named[self._columns] / self._lengths
        if not scores.any():
            return None
        members = (scores >= np.quantile(scores, 1 - _LEAST_SHARE)) & (scores > 0)
        # In turns: the words that set the members apart, and the texts that use those words.
        for _ in range(10):
            if not _LEAST_SHARE / 2 < members.mean() < 1 - _LEAST_SHARE:
                return None
            inside, outside = (self._by_word @ side / side.sum() for side in (members, ~members))
            weights: Floats = np.maximum(inside - outside, 0) ** 2 / np.maximum(inside, 1e-9)
            scores, low, high = self._sample @ weights, outside @ weights, inside @ weights
            members, before = scores > (low + high) / 2, members
            if np.array_equal(members, before):
                break

        named[:] = 0
        named[self._columns] = weights * bags.is_word[self._columns]
        named[bags.columns(dropped)] = 0
        is_subject = float((inside - outside) @ named[self._columns]) > max(
            _LEAST_WORDS, float(high - low) * 2 / 3
        )
        in_middle_third = np.sum(abs(scores - (low + high) / 2) <= (high - low) / 6)
        if not is_subject or in_middle_third + 1 > min(members.sum(), (~members).sum()) / 5:
            return None
        # Vectors weigh a word by its rarity, and these must count in spite of that.
        return self._used @ weights > (low + high) / 2, bags.named(named / self._past.idfs)
