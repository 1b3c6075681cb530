"""Neighbouring words as terms of their own. A pair's name is its two terms with a space between."""

import numpy as np

from feedstill.analysis.analyzer import GAP
from feedstill.filtering.counting import Terms
from feedstill.filtering.settings import Pairs
from feedstill.support.arrays import Ints

_LEAST_DICE = 0.1
"""Of a collocation: the share of its words' uses in which they stand together."""


def recurring_pairs(terms: Terms, kind: Pairs) -> set[str]:
    codes, counts = np.unique(_neighbours(terms)[1], return_counts=True)
    kept = counts > 2
    if kind == "collocations":
        uses, (first, second) = np.bincount(terms.numbers), np.divmod(codes, len(terms.names))
        kept &= 2 * counts >= _LEAST_DICE * (uses[first] + uses[second])
    return set(_names(terms, codes[kept]))


def with_pairs(terms: Terms, wanted: set[str]) -> Terms:
    positions, codes = _neighbours(terms)
    distinct, places = np.unique(codes, return_inverse=True)
    names = _names(terms, distinct)
    kept = np.fromiter(map(wanted.__contains__, names), np.bool_)
    numbers, found = len(terms.names) - 1 + np.cumsum(kept), kept[places]
    return terms.inserting(positions[found], numbers[places[found]], [n for n in names if n in wanted])


def _neighbours(terms: Terms) -> tuple[Ints, Ints]:
    """Where each pair starts, and its two numbers as one."""
    first = terms.numbers.astype(np.int64)
    second = np.roll(first, -1)
    second[terms.starts[terms.starts > 0] - 1] = GAP
    positions = np.flatnonzero((first != GAP) & (second != GAP))
    return positions, (first * len(terms.names) + second)[positions]


def _names(terms: Terms, codes: Ints) -> list[str]:
    names, size = terms.names, len(terms.names)
    return [f"{names[code // size]} {names[code % size]}" for code in codes.tolist()]
