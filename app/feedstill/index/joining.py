"""Joins segments into one, streaming, so that memory does not grow with the collection."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from feedstill.index.segment import FIELD_BITS, ROW, Segment
from feedstill.index.storage import load_array
from feedstill.support.arrays import Ints, Records, ranges, starts_of

_BLOCK_VALUES = 1 << 21


def join_segments(sources: Sequence[tuple[Path, int]], folder: Path) -> None:
    """Each source comes with the number of JSONL bytes that lie before its own."""
    folder.mkdir(exist_ok=True)
    paths = [path for path, _ in sources]

    def each(name: str) -> Iterator[Ints]:
        # Mapped afresh, so that the pages already read are given back.
        return (load_array(path / f"{name}.npy") for path in paths)

    def save(name: str, array: NDArray[Any]) -> None:
        np.save(folder / f"{name}.npy", array)

    def stream(name: str, dtype: DTypeLike, blocks: Iterable[NDArray[Any]], size: int | None = None) -> None:
        header = np.lib.format.header_data_from_array_1_0(np.empty(0, dtype))
        header["shape"] = (sum(map(len, each(name))) if size is None else size,)
        with (folder / f"{name}.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            for block in blocks:
                file.write(block.data)

    slot_shifts = starts_of(np.array([len(s) - 1 for s in each("feed_id_starts")], np.int64)) << FIELD_BITS
    row_shifts = starts_of(np.array([len(rows) for rows in each("rows")], np.int64))
    stream("feed_ids", np.uint8, each("feed_ids"))
    save(
        "feed_id_starts", starts_of(np.concatenate([np.empty(0, int), *map(np.diff, each("feed_id_starts"))]))
    )
    stream("retired", np.int64, each("retired"))
    stream("rows", ROW, (_moved(*source, shift) for source, shift in zip(sources, slot_shifts, strict=False)))

    hashes = np.sort(np.concatenate([np.zeros(1, np.uint64), *each("term_hashes")]))
    hashes = hashes[np.append(True, hashes[1:] != hashes[:-1])]
    numbers = [np.searchsorted(hashes, own).astype(np.int32) for own in each("term_hashes")]
    save("term_hashes", hashes)
    stream("tokens", np.int32, (new[tokens] for new, tokens in zip(numbers, each("tokens"), strict=True)))
    for name, array in _join_terms(paths, numbers, len(hashes)).items():
        save(name, array)

    for kind, shifts in (
        ("posting", {"slots": slot_shifts, "counts": 0 * slot_shifts}),
        ("occurrence", {"rows": row_shifts, "offsets": 0 * row_shifts}),
    ):
        sizes = np.zeros(len(hashes), np.int64)
        for new, own_starts in zip(numbers, each(f"{kind}_starts"), strict=True):
            sizes[new] += np.diff(own_starts)
        starts = starts_of(sizes)
        save(f"{kind}_starts", starts)
        for name, shift in shifts.items():
            stream(f"{kind}_{name}", np.int32, _interleave(paths, numbers, starts, kind, name, shift))


def _moved(path: Path, bytes_before: int, slots_before: int) -> Records:
    rows: Records = np.load(path / "rows.npy")
    rows["offset"] += bytes_before
    rows["slot"] += slots_before
    return rows


def _join_terms(paths: Sequence[Path], numbers: Sequence[Ints], count: int) -> dict[str, Ints]:
    sizes, kinds = np.zeros(count, np.int64), np.zeros(count, np.uint8)
    frequencies = np.zeros((count, 3), np.int64)
    for segment, new in zip(map(Segment.load, paths), numbers, strict=True):
        sizes[new], kinds[new] = np.diff(segment.term_starts), segment.term_kinds
        frequencies[new] += segment.term_frequencies
    starts = starts_of(sizes)
    letters = np.empty(starts[-1], np.uint8)
    for segment, new in zip(map(Segment.load, paths), numbers, strict=True):
        letters[ranges(starts[new], sizes[new])] = segment.term_letters
    return {
        "term_letters": letters,
        "term_starts": starts,
        "term_kinds": kinds,
        "term_frequencies": frequencies,
    }


def _interleave(
    paths: Sequence[Path], numbers: Sequence[Ints], starts: Ints, kind: str, name: str, shifts: Ints
) -> Iterator[Ints]:
    """The sources' lists for each term, one after another, a block of terms at a time."""
    # More sources get larger blocks, or opening them all for each block would take quadratic time.
    block_values = _BLOCK_VALUES * (1 + len(paths) // 8)
    cuts = [*np.searchsorted(starts, np.arange(0, starts[-1], block_values)), len(starts) - 1]
    for first, end in pairwise(cuts):
        block = np.empty(starts[end] - starts[first], np.int32)
        cursors = starts[first:end] - starts[first]
        for path, new, shift in zip(paths, numbers, shifts.tolist(), strict=False):
            low, high = np.searchsorted(new, np.array([first, end], new.dtype))
            own_starts: Ints = load_array(path / f"{kind}_starts.npy")[low : high + 1]
            values: Ints = load_array(path / f"{kind}_{name}.npy")[own_starts[0] : own_starts[-1]]
            terms, sizes = new[low:high] - first, np.diff(own_starts)
            block[ranges(cursors[terms], sizes)] = values + shift
            cursors[terms] += sizes
        yield block
