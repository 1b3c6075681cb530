"""Texts as bags of terms."""

import numpy as np
from scipy.sparse import csr_array, hstack

from feedstill.index.analysis import GAP, Tokens
from feedstill.support.arrays import Bools, Floats, Ints
from feedstill.support.compiling import compiled

type Matrix = csr_array[np.float32]


def count_terms(tokens: Tokens, pairs: bool) -> tuple[list[str], Matrix]:
    """The terms, and a row of their counts for each text. A pair is two terms with a space between."""
    words = _matrix(tokens.numbers, tokens.starts, len(tokens.terms))
    if not pairs:
        return tokens.terms, words
    names, numbers = _pairs(tokens)
    counts = hstack([words, _matrix(numbers, tokens.starts, len(names))[:, 1:]], format="csr")
    return tokens.terms + names[1:], counts


def with_values(matrix: Matrix, values: Floats | Bools) -> Matrix:
    """The same cells with other values."""
    return csr_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), matrix.shape)


def divide_rows(matrix: Matrix, divisors: Floats) -> Matrix:
    return with_values(matrix, matrix.data / np.repeat(divisors, np.diff(matrix.indptr)))


def holders(matrix: Matrix) -> Floats:
    """How many rows hold each term."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1]).astype(np.float32)


def _pairs(tokens: Tokens) -> tuple[list[str], Ints]:
    """The distinct pairs of neighbours, and at each position the number of the pair that starts there."""
    first, size = tokens.numbers.astype(np.int64), len(tokens.terms)
    second = np.roll(first, -1)
    second[tokens.starts[tokens.starts > 0] - 1] = GAP
    codes = np.where((first == GAP) | (second == GAP), GAP, first * size + second)
    distinct, numbers = np.unique(np.append(codes, GAP), return_inverse=True)
    names = [f"{tokens.terms[code // size]} {tokens.terms[code % size]}" for code in distinct.tolist()]
    return names, numbers[:-1].astype(np.int32)


def _matrix(numbers: Ints, starts: Ints, width: int) -> Matrix:
    counts, columns, row_starts = _count(numbers, starts, width)
    return csr_array((counts, columns, row_starts), shape=(len(starts) - 1, width))


@compiled
def _count(numbers: Ints, starts: Ints, width: int) -> tuple[Floats, Ints, Ints]:
    """A row keeps its text's order of terms, so that its sums are the same in any batch, to the last bit."""
    counts = np.zeros(len(numbers), np.float32)
    columns = np.empty(len(numbers), np.int32)
    row_starts = np.zeros(len(starts), np.int32)
    cell_of = np.full(width, -1, np.int64)
    size = 0
    for text in range(len(starts) - 1):
        for number in numbers[starts[text] : starts[text + 1]]:
            if number == GAP:
                continue
            if cell_of[number] < row_starts[text]:
                cell_of[number], columns[size] = size, number
                size += 1
            counts[cell_of[number]] += 1
        row_starts[text + 1] = size
    return counts[:size], columns[:size], row_starts
