"""Array types, and arrays laid end to end."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]
type Records = NDArray[np.void]

signed = cast(Callable[[Any], int], np.int64)
"""For compiled loops, in which `int` leaves an unsigned value unsigned."""


def starts_of(lengths: Ints | Bools) -> Ints:
    """Where each of several pieces starts when they are laid end to end, and then the total."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The numbers of several ranges, one range after another."""
    offsets = starts_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
