"""Arrays as files that are mapped into memory, and strings as arrays."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from feedstill.support.arrays import Ints, starts_of


@dataclass(frozen=True)
class Arrays:
    """Arrays that are kept as one .npy file each."""

    def save(self, folder: Path) -> None:
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(load_array(folder / f"{field.name}.npy") for field in fields(cls)))


def load_array(path: Path) -> NDArray[Any]:
    """Maps a .npy file, read-only, as a plain array: np.memmap's own slicing is slow."""
    return np.asarray(np.load(path, mmap_mode="r"))


@contextmanager
def writing_array(path: Path, dtype: DTypeLike) -> Iterator[IO[bytes]]:
    """For an array that is written a block at a time. NumPy's header leaves room for any length."""
    header = np.lib.format.header_data_from_array_1_0(np.empty(0, dtype))
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        start = file.tell()
        yield file
        header["shape"] = ((file.tell() - start) // np.dtype(dtype).itemsize,)
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header)


def blocks(starts: Ints, size: int) -> Iterator[tuple[int, int]]:
    """Runs of pieces that hold about `size` values each, as the first piece and the one after the last."""
    cuts = np.searchsorted(starts, np.arange(starts[0] + size, starts[-1], size)).tolist()
    return pairwise(dict.fromkeys([0, *cuts, len(starts) - 1]))


def pack_strings(strings: Iterable[str]) -> tuple[Ints, Ints]:
    encoded = [string.encode() for string in strings]
    sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
    return np.frombuffer(b"".join(encoded), np.uint8), starts_of(sizes)


def unpack_strings(letters: Ints, starts: Ints) -> list[str]:
    data, cuts = letters.tobytes(), starts.tolist()
    return [data[start:end].decode() for start, end in pairwise(cuts)]
