"""The first step of a build: parses inputs into scratch files, and gathers each feed's fetches from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from feedstill.corpus.identity import digest
from feedstill.formats.documents.marked_up import is_document, refuse_namesakes
from feedstill.formats.sources import parse_with_losses, read_records
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.files import replacing

_TASK_BYTES = 16 << 20
_SPLIT_FROM_BYTES = 2 << 20

decode_fetch = msgspec.msgpack.Decoder(Fetch).decode


class Piece(NamedTuple):
    """Where one fetch, or one line of the record, lies."""

    file: str
    offset: int
    size: int


class Document(NamedTuple):
    """A plain document, and where it was read."""

    fetch: Fetch
    source: str


type Parsed = tuple[int, int, Fetch | Document | Skipped]
"""An item with the number of its file and its number in the file."""


class Spill(msgspec.Struct):
    fetches: list[tuple[str, int, int, int, str]] = []
    """Feed id, place among the inputs, offset, size and, for a plain document, its source."""
    entries: int = 0
    skipped: list[Skipped] = []
    troubled_files: list[int] = []


@dataclass(frozen=True)
class ReadTask:
    files: Sequence[tuple[int, Path]]
    """With their places among all the inputs."""
    share: int = 0
    shares: int = 1
    """Several tasks share one large file by each parsing every so-many-th record."""

    @property
    def key(self) -> bytes:
        return repr(([(n, file_stamp(path)) for n, path in self.files], self.share, self.shares)).encode()


def file_stamp(path: Path) -> int:
    """Changes whenever the file does. A program can set `mtime` back, but not `ctime`."""
    status = path.stat()
    return digest(ascii((str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)))


def plan_reading(files: Sequence[Path], workers: int) -> list[ReadTask]:
    sizes = [path.stat().st_size for path in files]
    task_bytes = min(_TASK_BYTES, sum(sizes) // (4 * workers))
    tasks, batch, batch_bytes = [], [], 0
    for place, (path, size) in enumerate(zip(files, sizes, strict=True)):
        shares = round(size * workers / sum(sizes)) if size > _SPLIT_FROM_BYTES else 1
        if shares > 1:
            tasks += [ReadTask([(place, path)], share, shares) for share in range(shares)]
            continue
        batch.append((place, path))
        batch_bytes += size
        if batch_bytes >= task_bytes:
            tasks.append(ReadTask(batch))
            batch, batch_bytes = [], 0
    return tasks + [ReadTask(batch)] * bool(batch)


def read_files(job: tuple[ReadTask, Path]) -> Spill:
    """Does a task into a folder, unless an interrupted build already has."""
    task, folder = job
    if not folder.exists():
        write_spill(_parse(task), folder)
    return msgspec.msgpack.decode((folder / "contents").read_bytes(), type=Spill)


def write_spill(items: Iterable[Parsed], folder: Path) -> Spill:
    spill, encode, offset = Spill(), msgspec.msgpack.Encoder().encode, 0
    with replacing(folder) as scratch:
        scratch.mkdir()
        with (scratch / "fetches").open("wb") as file:
            for file_number, number, item in items:
                if isinstance(item, Skipped):
                    spill.skipped.append(item)
                    spill.troubled_files.append(file_number)
                else:
                    fetch, source = item if isinstance(item, Document) else (item, "")
                    size = file.write(encode(fetch))
                    spill.fetches.append((fetch.feed_id, file_number << 32 | number, offset, size, source))
                    spill.entries += len(fetch.entries)
                    offset += size
        (scratch / "contents").write_bytes(encode(spill))
    return spill


def gather(spills: Iterable[tuple[Path, Spill]]) -> dict[str, list[Piece]]:
    """Each feed's fetches, in the order of the inputs. Refuses different documents with one id."""
    placed = defaultdict(list)
    for folder, spill in spills:
        file = str(folder / "fetches")
        for feed_id, place, offset, size, source in spill.fetches:
            placed[feed_id].append((place, Piece(file, offset, size), source))
    feeds = {}
    for feed_id, found in placed.items():
        _, pieces, sources = zip(*sorted(found), strict=True)
        if len(pieces) > 1 and any(sources):
            fetches = map(decode_fetch, read_pieces(pieces))
            refuse_namesakes(zip((source or "a feed" for source in sources), fetches, strict=True))
        feeds[feed_id] = list(pieces)
    return feeds


def read_pieces(pieces: Iterable[Piece]) -> Iterator[bytes]:
    for piece in pieces:
        with Path(piece.file).open("rb", buffering=0) as file:
            file.seek(piece.offset)
            yield file.read(piece.size)


def _parse(task: ReadTask) -> Iterator[Parsed]:
    for place, path in task.files:
        for number, record in islice(enumerate(read_records(path)), task.share, None, task.shares):
            if isinstance(record, Skipped):
                yield place, number, record
                continue
            for item in parse_with_losses(record):
                if isinstance(item, Fetch) and is_document(item):
                    yield place, number, Document(item, record.place)
                else:
                    yield place, number, item
