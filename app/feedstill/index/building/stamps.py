"""Which input files an index has read, and what state each was in."""

from pathlib import Path

import numpy as np

from feedstill.corpus.identity import digest
from feedstill.corpus.spill import file_stamp

_FILE = "stamps.npy"

type Stamps = dict[int, int]
"""From the digest of a file's path to the digest of its state. Only the last state counts."""


def stamp(path: Path, reading: object = None) -> tuple[int, int]:
    """`reading` stands for the options that the file is read with."""
    return digest(ascii(str(path.resolve()))), digest(ascii((file_stamp(path), reading)))


def read_stamps(folder: Path) -> Stamps:
    return dict(np.load(folder / _FILE).tolist())


def write_stamps(folder: Path, stamps: Stamps) -> None:
    folder.mkdir()
    np.save(folder / _FILE, np.array(list(stamps.items()), np.uint64))
