"""Opens files whether or not they are compressed, going by their first bytes and not by their names."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from compression import zstd
from functools import partial
from pathlib import Path
from typing import BinaryIO

from feedstill.support.errors import PathArg

DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, zstd.ZstdError)
"""What reading a cut-off or corrupt compressed stream raises."""

# The second form of zstd's is a frame to be skipped, with which parallel compressors start.
_MAGIC = re.compile(rb"\x1f\x8b|\xfd7zXZ\0|BZh[1-9](1AY&SY|\x17rE8P)|\(\xb5/\xfd|P\*M\x18")
_CHUNK_BYTES = 1 << 18


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes], owned: io.IOBase | None) -> None:
        self._chunks, self._rest, self._owned = filter(None, chunks), memoryview(b""), owned

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size

    def close(self) -> None:
        if self._owned is not None:
            self._owned.close()
        super().close()


def stream_of(chunks: Iterable[bytes], owned: io.IOBase | None = None) -> io.BufferedReader:
    """Chunks as a file, which closes `owned` with itself."""
    return io.BufferedReader(_Joined(chunks, owned), _CHUNK_BYTES)


def chunks_of(stream: io.BufferedIOBase) -> Iterator[bytes]:
    """Bytes as they arrive: a pipe is not waited on, and what precedes damage is not lost."""
    return iter(partial(stream.read1, _CHUNK_BYTES), b"")


def describe_damage(error: Exception) -> str:
    return f"is damaged or cut off ({error}); copy or download it again"


def is_compressed(head: bytes) -> bool:
    return bool(_MAGIC.match(head))


def decompress(packed: io.BufferedReader) -> Iterator[bytes]:
    """The contents of a gzip, bzip2, xz or zstd stream."""
    module = {0x1F: gzip, ord("B"): bz2, 0xFD: lzma}.get(packed.peek(1)[0], zstd)
    with module.open(packed, "rb") as stream:
        yield from chunks_of(stream)


def open_binary(path: PathArg) -> BinaryIO:
    """Opens a file for reading, decompressing it on the way if need be."""
    stream = Path(path).open("rb")  # noqa: SIM115
    return stream_of(decompress(stream), stream) if is_compressed(stream.peek(10)) else stream
