"""The record: JSONL with one line for each feed, from which all else in an index can be made again.

A line is compressed in several small zstd frames, so that one entry can be read alone, and a feed that has
not changed can be copied as it is. Ordinary tools read the frames as one file.
"""

from collections.abc import Buffer, Iterable, Iterator, Sequence
from compression import zstd
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from feedstill.corpus.records import StoredEntry, StoredFeed, entry_order
from feedstill.formats.compression import open_binary
from feedstill.support.errors import DamagedIndexError

RECORD = "feeds.jsonl.zst"
SAMPLE = "entries.jsonl.zst"
PLAIN_RECORD = "feeds.jsonl"
"""The record of format 1."""

_FRAME_BYTES = 32 << 10
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}

_encode = msgspec.json.Encoder().encode
decode_feed = msgspec.json.Decoder(StoredFeed).decode
decode_entry = msgspec.json.Decoder(StoredEntry).decode


class Place(NamedTuple):
    """Where a header or an entry lies: its frame among its feed's bytes, and its text within that frame."""

    frame_start: int
    frame_end: int
    start: int
    end: int


class Encoder:
    def __init__(self) -> None:
        self._compressor = zstd.ZstdCompressor(options=_OPTIONS)

    def feed(self, feed: StoredFeed) -> tuple[bytes, list[tuple[int, int, int, int]]]:
        """The feed's line, and the `Place` of its header and of each entry."""
        header = _encode(replace(feed, entries=(), expired=()))[:-1]
        ending = b"]" * bool(feed.entries) + (b',"expired":' + _encode(feed.expired)) * bool(feed.expired)
        frames, places, size = [], list[tuple[int, int, int, int]](), 0
        # The header has a frame to itself, since a page of results reads many.
        groups = [[header], *_group(map(_encode, feed.entries))]
        for number, texts in enumerate(groups):
            before = (b"", b',"entries":[', b",")[min(number, 2)]
            after = b"" if number < len(groups) - 1 else ending + b"}\n"
            frames.append(self._compress(b"".join((before, b",".join(texts), after))))
            start, end = len(before), size + len(frames[-1])
            for text in texts:
                places.append((size, end, start, start + len(text)))
                start += len(text) + 1
            size = end
        return b"".join(frames), places

    def sample(self, feed: StoredFeed, draws: Sequence[int]) -> bytes:
        """A line for each entry that was drawn."""
        lines = [
            _encode({"id": entry.id, "feed_id": feed.id, "draws": count, "contents": entry.contents}) + b"\n"
            for entry, count in zip(feed.entries, draws, strict=True)
            if count
        ]
        return self._compress(b"".join(lines)) if lines else b""

    def _compress(self, data: bytes) -> bytes:
        return self._compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


def _group(texts: Iterable[bytes]) -> Iterator[list[bytes]]:
    group, size = [], 0
    for text in texts:
        group.append(text)
        if (size := size + len(text)) >= _FRAME_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def read_texts(
    record: Buffer, feed_starts: Iterable[int], places: Iterable[Sequence[int]]
) -> Iterator[bytes]:
    """The JSON at each place, given where the bytes of its feed start."""
    view, frame, last = memoryview(record), b"", -1
    for feed_start, (frame_start, frame_end, start, end) in zip(feed_starts, places, strict=True):
        if feed_start + frame_start != last:
            last = feed_start + frame_start
            frame = zstd.decompress(view[last : feed_start + frame_end])
        yield frame[start:end]


def read_feed(record: Buffer, feed_start: int, places: Iterable[Sequence[int]]) -> StoredFeed:
    view = memoryview(record)[feed_start:]
    frames = dict.fromkeys((frame_start, frame_end) for frame_start, frame_end, _, _ in places)
    return decode_feed(b"".join([zstd.decompress(view[start:end]) for start, end in frames]))


def decode_header(text: bytes) -> StoredFeed:
    return decode_feed(text + b"}")


class Line(msgspec.Struct):
    """What a rebuild needs to know of a line."""

    id: str
    revision: int
    replaces: tuple[str, ...] = ()


_decode_line = msgspec.json.Decoder(Line).decode


def list_lines(record: Path, scratch: Path) -> Iterator[tuple[Line, str, int, int]]:
    """Each line with its file, offset and size, in a plain copy that is made in the folder `scratch`."""
    plain, offset = scratch / PLAIN_RECORD, 0
    scratch.mkdir(exist_ok=True)
    try:
        with open_binary(record) as lines, plain.open("wb") as copy:
            for line in lines:
                yield _decode_line(line), str(plain), offset, len(line)
                offset += copy.write(line)
    except (msgspec.DecodeError, EOFError, zstd.ZstdError) as error:
        raise DamagedIndexError(f"{record} is damaged ({error}); restore it from a backup") from error


def replay(lines: Iterable[bytes]) -> StoredFeed:
    """A feed from its lines. Format 1 added one for each update, which names the entries it replaces."""
    first, *later = sorted(((decode_feed(line), line) for line in lines), key=lambda pair: pair[0].revision)
    if not later:
        return first[0]
    entries: dict[str, StoredEntry] = {}
    for feed, line in chain([first], later):
        for id in _decode_line(line).replaces:
            entries.pop(id, None)
        entries.update((entry.id, entry) for entry in feed.entries)
    return replace(feed, entries=tuple(sorted(entries.values(), key=entry_order)))
