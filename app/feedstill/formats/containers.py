"""Folders, archives and compression: everything that lies around the files to be read."""

import codecs
import io
import os
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import cast

from w3lib.encoding import read_bom

from feedstill.formats.compression import chunks_of, decompress, is_compressed, stream_of
from feedstill.formats.records import ARCHIVE_DAMAGE, PIPE, InputFile
from feedstill.formats.roots import HEAD_BYTES
from feedstill.model.feed import Skipped
from feedstill.support.errors import InputError, PathArg

MAX_WRAPPINGS = 5
"""Archives and compression around one file; a .tar.gz counts as two."""

STANDARD_INPUT = Path("-")

_JSON_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\{.*\}[ \t\r]*+\n")
_INDEX_MARK = "feedstill.lock"
_CLUTTER = re.compile(r"\.[^.]|__MACOSX$|Thumbs\.db$|desktop\.ini$|(?:permalinks|homepages)-\d+(?:\.\w+)?$")


class InFolder(Path):
    """A file that the user did not name, but that lay in a folder that they did."""


def list_files(inputs: PathArg | Iterable[PathArg]) -> list[Path]:
    """The files named, and those in the folders named, each once. "-" is standard input.

    Hidden files, indexes, and the pages that lie beside Blogs06's feeds are left out of folders.
    """
    files: dict[str, Path] = {}
    for path in map(Path, [inputs] if isinstance(inputs, str | os.PathLike) else inputs):
        if path != STANDARD_INPUT and not path.exists():
            raise InputError(path, "there is no such file or folder")
        if (path / _INDEX_MARK).exists():
            raise InputError(path, "is an index, not a folder of feeds; name an index with --index")
        if path.is_dir():
            for file in _walk(InFolder(path), set()):
                files.setdefault(os.path.abspath(file), file)  # noqa: PTH100
        else:
            files[os.path.abspath(path)] = path  # noqa: PTH100
    return list(files.values())


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    try:
        children = sorted(os.scandir(folder), key=lambda child: child.name)
    except PermissionError:
        yield folder  # It is reported when it is read, like a file that cannot be opened.
        return
    if (real := folder.resolve()) in visited or any(child.name == _INDEX_MARK for child in children):
        return
    visited.add(real)
    for child in children:
        if _CLUTTER.match(child.name):
            continue
        if child.is_dir():
            yield from _walk(folder / child.name, visited)
        elif child.is_file() or not Path(child).exists():  # So is a dead link.
            yield folder / child.name


def unpack(stream: io.BufferedIOBase, source: str, depth: int = 0) -> Iterator[InputFile | Skipped]:
    """The files inside a stream, which may be just itself. UTF-16 comes out as UTF-8."""
    rest = chunks_of(stream)
    head, rest = _read_head(rest)
    if depth > MAX_WRAPPINGS:
        yield Skipped(source, f"is packed more than {MAX_WRAPPINGS} levels deep; unpack it first")
    elif is_compressed(head):
        yield from unpack(stream_of(decompress(stream_of(chain([head], rest)))), source, depth + 1)
    elif head[257:263] in (b"ustar\0", b"ustar "):
        yield from _untar(stream_of(chain([head], rest)), source, depth + 1)
    elif head.startswith(b"PK\3\4") and stream.seekable():
        yield from _unzip(stream, source, depth + 1)
    elif head.startswith(b"PK\3\4"):
        yield Skipped(source, "is a zip archive inside a stream or another archive; unpack it first")
    elif (mark := read_bom(head))[0] is not None:
        encoding, bom = mark
        chunks = chain([head[len(bom) :]], rest)
        if encoding != "utf-8":
            chunks = chain(text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))
        yield InputFile(source, *_read_head(chunks), label="utf-8")
    else:
        is_on_disk = depth == 0 and source != PIPE
        yield InputFile(source, head, rest, on_disk=getattr(stream, "name", None) if is_on_disk else None)


def _read_head(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough to tell the format. One JSON line is enough, as a pipe may be slow to send the next."""
    head = b""
    try:
        for chunk in chunks:
            head += chunk
            if len(head) >= HEAD_BYTES or _JSON_LINE.match(head):
                break
    except ARCHIVE_DAMAGE as error:
        if not head:
            raise
        return head, _failing(error)
    return head, chunks


def _failing(error: Exception) -> Iterator[bytes]:
    yield from ()
    raise error


def _untar(stream: io.BufferedReader, source: str, depth: int) -> Iterator[InputFile | Skipped]:
    with tarfile.open(fileobj=stream, mode="r|", errors="replace") as archive:
        while (member := archive.next()) is not None:
            archive.members.clear()  # type: ignore[attr-defined]  # It would remember every member.
            if member.isfile() and not _is_clutter(member.name):
                contents = cast(io.BufferedReader, archive.extractfile(member))
                name = member.name.removeprefix("./")
                yield from unpack(stream_of(chunks_of(contents)), f"{source}/{name}", depth)


def _unzip(stream: io.BufferedIOBase, source: str, depth: int) -> Iterator[InputFile | Skipped]:
    with zipfile.ZipFile(stream) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or _is_clutter(member.filename):
                continue
            name = f"{source}/{member.filename}"
            try:
                with archive.open(member) as contents:
                    yield from unpack(stream_of(chunks_of(cast(io.BufferedReader, contents))), name, depth)
            except (RuntimeError, *ARCHIVE_DAMAGE) as error:  # A password or an unknown method.
                yield Skipped(name, f"cannot be unpacked ({error})")


def _is_clutter(member: str) -> bool:
    return any(_CLUTTER.match(part) for part in member.split("/"))
