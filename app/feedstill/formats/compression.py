"""Opens files whether or not they are compressed, going by their first bytes and not by their names."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from pathlib import Path
from typing import BinaryIO, cast

from feedstill.support.errors import PathArg

DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error)
"""What reading a cut-off or corrupt compressed stream raises."""

_BZIP2_MAGIC = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)")
_BUFFER_BYTES = 1 << 18


class _Unpacked(io.BufferedReader):
    """Closes the compressed stream too, which the standard library's decompressors leave open."""

    def __init__(self, unpacker: io.BufferedIOBase, packed: io.BufferedReader) -> None:
        super().__init__(cast(io.RawIOBase, unpacker), _BUFFER_BYTES)
        self._packed = packed

    def close(self) -> None:
        with self._packed:
            super().close()


def decompressed(stream: io.BufferedReader) -> io.BufferedReader:
    """The contents of a gzip, bzip2 or xz stream, or the stream itself if it is none of these."""
    head = stream.peek(10)
    if head.startswith(b"\x1f\x8b"):
        return _Unpacked(gzip.GzipFile(fileobj=stream), stream)
    if _BZIP2_MAGIC.match(head):
        return _Unpacked(bz2.BZ2File(stream), stream)
    if head.startswith(b"\xfd7zXZ\0"):
        return _Unpacked(lzma.LZMAFile(stream), stream)
    return stream


def open_binary(path: PathArg) -> BinaryIO:
    """Opens a file for reading, decompressing it on the way if need be."""
    return decompressed(io.BufferedReader(Path(path).open("rb", buffering=0), _BUFFER_BYTES))
