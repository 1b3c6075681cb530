"""The first step of a build: parses inputs into scratch files, and gathers each feed's fetches from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from feedstill.corpus.identity import digest
from feedstill.formats.documents.columns import NO_COLUMNS, Columns
from feedstill.formats.sources import read_file
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError
from feedstill.support.files import replacing

_TASK_BYTES = 16 << 20
_SPLIT_FROM_BYTES = 2 << 20

decode_fetch = msgspec.msgpack.Decoder(Fetch).decode


class Piece(NamedTuple):
    """Where one fetch, or one line of the record, lies."""

    file: str
    offset: int
    size: int


type Parsed = tuple[int, int, Fetch | Skipped]
"""An item with the number of its file and of its record in the file."""


class Spill(msgspec.Struct):
    fetches: list[tuple[str, int, int, int]] = []
    """Feed id, place among the inputs, offset and size."""
    documents: list[tuple[str, str]] = []
    """Feed id and document id."""
    entries: int = 0
    skipped: list[Skipped] = []
    troubled_files: list[int] = []


@dataclass(frozen=True)
class ReadTask:
    files: Sequence[tuple[int, Path]]
    """With their places among all the inputs."""
    columns: Columns = NO_COLUMNS
    share: int = 0
    shares: int = 1
    """Several tasks share one large file by each parsing every so-many-th record."""

    @property
    def key(self) -> bytes:
        files = [(place, file_stamp(path), type(path)) for place, path in self.files]
        return ascii((files, self.columns, self.share, self.shares)).encode()


def file_stamp(path: Path) -> int:
    """Changes whenever the file does. A program can set `mtime` back, but not `ctime`."""
    status = path.stat()
    return digest(ascii((str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)))


def plan_reading(files: Sequence[Path], workers: int, columns: Columns = NO_COLUMNS) -> list[ReadTask]:
    sizes = [path.stat().st_size for path in files]
    task_bytes = min(_TASK_BYTES, sum(sizes) // (4 * workers))
    tasks, batch, batch_bytes = [], [], 0
    for place, (path, size) in enumerate(zip(files, sizes, strict=True)):
        shares = round(size * workers / sum(sizes)) if size > _SPLIT_FROM_BYTES else 1
        if shares > 1:
            tasks += [ReadTask([(place, path)], columns, share, shares) for share in range(shares)]
            continue
        batch.append((place, path))
        batch_bytes += size
        if batch_bytes >= task_bytes:
            tasks.append(ReadTask(batch, columns))
            batch, batch_bytes = [], 0
    return tasks + [ReadTask(batch, columns)] * bool(batch)


def read_files(job: tuple[ReadTask, Path]) -> Spill:
    """Does a task into a folder, unless an interrupted build already has."""
    task, folder = job
    if not folder.exists():
        write_spill(_parse(task), folder)
    return msgspec.msgpack.decode((folder / "contents").read_bytes(), type=Spill)


def write_spill(items: Iterable[Parsed], folder: Path) -> Spill:
    spill, offset = Spill(), 0
    with replacing(folder) as scratch:
        scratch.mkdir()
        with (scratch / "fetches").open("wb") as file:
            for file_number, number, item in items:
                if isinstance(item, Skipped):
                    spill.skipped.append(item)
                    spill.troubled_files.append(file_number)
                else:
                    size = file.write(_encode(item))
                    spill.fetches.append((item.feed_id, file_number << 32 | number, offset, size))
                    if item.holds_documents:
                        spill.documents += [(item.feed_id, entry.guid) for entry in item.entries]
                    spill.entries += len(item.entries)
                    offset += size
        (scratch / "contents").write_bytes(msgspec.msgpack.encode(spill))
    return spill


def gather(spills: Iterable[tuple[Path, Spill]]) -> dict[str, list[Piece]]:
    """Each feed's fetches, in the order of the inputs."""
    placed = defaultdict(list)
    for folder, spill in spills:
        file = str(folder / "fetches")
        for feed_id, place, offset, size in spill.fetches:
            placed[feed_id].append((place, Piece(file, offset, size)))
    return {feed_id: [piece for _, piece in sorted(found)] for feed_id, found in placed.items()}


def read_pieces(pieces: Iterable[Piece]) -> Iterator[bytes]:
    for name, in_file in groupby(pieces, attrgetter("file")):
        with open(name, "rb", buffering=0) as file:  # noqa: PTH123 (a Path takes longer than a small piece)
            for piece in in_file:
                file.seek(piece.offset)
                yield file.read(piece.size)


def _encode(fetch: Fetch) -> bytes:
    try:
        return msgspec.msgpack.encode(fetch)
    except UnicodeEncodeError as error:
        near = error.object[max(0, error.start - 20) : error.end + 20]
        raise InputError(ascii(fetch.feed_id), f"holds half of a surrogate pair, in {near!a}") from None


def _parse(task: ReadTask) -> Iterator[Parsed]:
    for place, path in task.files:
        for number, found in read_file(path, task.columns, task.share, task.shares):
            yield place, number, found
