"""An index's terms. A term's number is the place of its hash, so it does not depend on the order of texts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_intdigest

from feedstill.analysis.analyzer import GAP
from feedstill.index.array_files import Arrays, pack_strings
from feedstill.support.arrays import Bools, Ints, ranges, starts_of

WORDLIKE, PLAIN = 1, 2
"""Kinds of term: one that has letters and is no single Latin one; one that Anserini's RM3 admits."""
_IS_WORDLIKE = re.compile(r"(?![a-z]$).*?[^\W\d_]").match
_IS_PLAIN = re.compile(r"[a-z0-9]{2,20}").fullmatch


@dataclass(frozen=True)
class Vocabulary(Arrays):
    term_hashes: Ints
    """Ascending. The first is GAP's."""
    term_letters: Ints
    """UTF-8, cut by `term_starts`."""
    term_starts: Ints
    term_kinds: Ints

    def __len__(self) -> int:
        return len(self.term_hashes)

    def numbers(self, terms: Iterable[str]) -> Ints:
        """GAP, which occurs nowhere, for a term that is absent."""
        hashes = _hashes(terms)
        places = self.term_hashes[:-1].searchsorted(hashes)
        places[self.term_hashes[places] != hashes] = GAP
        return places

    def term(self, number: int) -> str:
        starts = self.term_starts.data
        return str(self.term_letters.data[starts[number] : starts[number + 1]], "utf-8")


def make_vocabulary(terms: Sequence[str]) -> tuple[Vocabulary, Ints]:
    """Also gives the number of each of the terms."""
    kinds = [WORDLIKE * bool(_IS_WORDLIKE(term)) + PLAIN * bool(_IS_PLAIN(term)) for term in terms]
    unordered = Vocabulary(_hashes(terms), *pack_strings(terms), np.array(kinds, np.uint8))
    vocabulary, (numbers,) = join_vocabularies([unordered], [np.ones(len(terms), bool)])
    return vocabulary, numbers


def join_vocabularies(sources: Sequence[Vocabulary], used: Sequence[Bools]) -> tuple[Vocabulary, list[Ints]]:
    """The terms that are used, and for each source the new number of each of its terms."""
    wanted = (source.term_hashes[chosen] for source, chosen in zip(sources, used, strict=True))
    hashes = np.sort(np.concatenate([np.zeros(1, np.uint64), *wanted]))
    hashes = hashes[np.append(True, hashes[1:] != hashes[:-1])]
    sizes, kinds = np.zeros(len(hashes), np.int64), np.zeros(len(hashes), np.uint8)
    numbers, brought = [], []
    for source, chosen in zip(sources, used, strict=True):
        new = (hashes.searchsorted(source.term_hashes) * chosen).astype(np.int32)
        own = np.flatnonzero((new != GAP) & (sizes[new] == 0))
        sizes[new[own]], kinds[new[own]] = np.diff(source.term_starts)[own], source.term_kinds[own]
        numbers.append(new)
        brought.append(own)
    starts = starts_of(sizes)
    letters = np.empty(starts[-1], np.uint8)
    for source, new, own in zip(sources, numbers, brought, strict=True):
        own_sizes = sizes[new[own]]
        spelt = source.term_letters[ranges(source.term_starts[own], own_sizes)]
        letters[ranges(starts[new[own]], own_sizes)] = spelt
    return Vocabulary(hashes, letters, starts, kinds), numbers


def _hashes(terms: Iterable[str]) -> Ints:
    return np.array([xxh3_64_intdigest(term.encode()) if term else 0 for term in terms], np.uint64)
