"""Texts as bags of terms."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat
from typing import Self

import numpy as np
from scipy.sparse import csc_array, csr_array

from feedstill.analysis.analyzer import GAP, Tokens
from feedstill.support.arrays import Bools, Floats, Ints, ranges
from feedstill.support.compiling import compiled

type Matrix = csr_array[np.float32]
type Weights = Mapping[str, float]

_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True)
class Terms:
    """Analysed texts in which every term has a position of its own, a joined one or a pair too."""

    names: list[str]
    numbers: Ints
    starts: Ints

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        plain = cls(tokens.terms, tokens.numbers, tokens.starts)
        return plain.inserting(tokens.joined[:, 0], tokens.joined[:, 2], [])

    def inserting(self, positions: Ints, numbers: Ints, new_names: list[str]) -> Self:
        """With further terms before these positions, which ascend."""
        starts = self.starts + np.searchsorted(positions, self.starts)
        return type(self)(self.names + new_names, np.insert(self.numbers, positions, numbers), starts)


class Bags:
    """A row of counts for each text, and a column for each term. Column `GAP` is empty."""

    def __init__(self, terms: Terms, function_words: Iterable[str]) -> None:
        self.terms, self.numbers, self.starts = terms.names, terms.numbers, terms.starts
        self._columns = dict(zip(self.terms, count()))
        self.is_word: Bools = np.fromiter(map(bool, map(_LETTER.search, self.terms)), np.bool_)
        """Numbers and function words say little about a topic, so they count only where a user names them."""
        self.is_word[self.columns(function_words)] = False
        self._cells, counts, columns, row_starts = _count(self.numbers, self.starts, len(self.terms))
        self.counts: Matrix = csr_array((counts, columns, row_starts), (len(self), len(self.terms)))
        # Some of SciPy's methods sort a matrix in place, which would part it from those that share its cells.
        self.counts.indices.flags.writeable = False

    def __len__(self) -> int:
        return len(self.starts) - 1

    def columns(self, terms: Iterable[str]) -> Ints:
        """`GAP` for a term that no text has."""
        return np.fromiter(map(self._columns.get, terms, repeat(GAP)), np.int32)

    def counts_at(self, positions: Ints | Bools) -> Floats:
        """For each cell of `counts`, how much of it comes from these positions."""
        return np.bincount(self._cells[positions], minlength=self.counts.nnz + 1)[1:].astype(np.float32)

    def named(self, values: Floats) -> dict[str, float]:
        """A value for each column, by term and without the zeros."""
        columns = np.flatnonzero(values)
        return dict(zip(map(self.terms.__getitem__, columns.tolist()), values[columns].tolist(), strict=True))


@dataclass(frozen=True)
class Vectors:
    """Texts as a model sees them: the cells of their bags, with other values."""

    bags: Bags
    rows: Matrix

    def of(self, terms: Iterable[str]) -> csc_array[np.float32]:
        return self._by_column[:, self.bags.columns(terms)]

    def scores(self, weights: Weights) -> Floats:
        """Summed in the order of `weights`, so a text scores the same in any batch, to the last bit."""
        return self.of(weights) @ np.fromiter(weights.values(), np.float32)

    @cached_property
    def _by_column(self) -> csc_array[np.float32]:
        return self.rows.tocsc()


def pieces(starts: Ints, chosen: Ints) -> Ints:
    """The places of some pieces of an array that is cut at `starts`."""
    return ranges(starts[chosen], starts[chosen + 1] - starts[chosen])


def with_values(matrix: Matrix, values: Floats | Bools) -> Matrix:
    """The same cells with other values."""
    return csr_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), matrix.shape)


def summed(first: Weights, second: Weights) -> dict[str, float]:
    return {term: first.get(term, 0) + second.get(term, 0) for term in (*first, *second)}


def divide_rows(matrix: Matrix, divisors: Floats) -> Matrix:
    return with_values(matrix, matrix.data / np.repeat(divisors, np.diff(matrix.indptr)))


@compiled
def _count(numbers: Ints, starts: Ints, width: int) -> tuple[Ints, Floats, Ints, Ints]:
    """Each position's cell (from 1, with 0 for a stopword), and the parts of a sparse matrix.

    A row keeps its text's order of terms, so that its sums are the same in any batch.
    """
    cells = np.zeros(len(numbers), np.int32)
    counts = np.zeros(len(numbers), np.float32)
    columns = np.empty(len(numbers), np.int32)
    row_starts = np.zeros(len(starts), np.int32)
    cell_of = np.full(width, -1, np.int64)
    size = 0
    for text in range(len(starts) - 1):
        for position in range(starts[text], starts[text + 1]):
            number = numbers[position]
            if number == GAP:
                continue
            if cell_of[number] < row_starts[text]:
                cell_of[number], columns[size] = size, number
                size += 1
            counts[cell_of[number]] += 1
            cells[position] = cell_of[number] + 1
        row_starts[text + 1] = size
    return cells, counts[:size], columns[:size], row_starts
