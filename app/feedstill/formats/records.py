"""An input file, and the pieces that are cut from it so that several processes can share the parsing."""

import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from msgspec import Struct

from feedstill.formats.compression import DAMAGE
from feedstill.formats.dates import parse_date
from feedstill.formats.documents.columns import NO_COLUMNS, Columns
from feedstill.formats.roots import HEAD_BYTES, find_root
from feedstill.formats.text import decode
from feedstill.model.feed import Fetch, Skipped

MAX_RECORD_BYTES = 64 << 20
"""The largest feed, document or line, after decompression."""

TOO_LARGE = f"is larger than the limit of {MAX_RECORD_BYTES >> 20} MB for one feed or document"
PIPE = "standard input"
ARCHIVE_DAMAGE = (*DAMAGE, tarfile.TarError, zipfile.BadZipFile)

_DAY_FOLDER = re.compile(r"(?:19|20)\d\d-?\d\d-?\d\d")

type Parse = Callable[[Record], Iterable[Fetch | Skipped]]
"""Yields what a record holds, and notes of what it had to leave out. InputError stops the whole reading."""


@dataclass
class InputFile:
    """One unpacked file. It can be read only until the next is asked for."""

    source: str
    """As messages name it: the file, and the member if it is an archive."""
    head: bytes
    rest: Iterator[bytes]
    label: str | None = None
    """Its encoding, if it had a byte order mark."""
    on_disk: str | None = None
    """Where it can be opened again, if it was neither packed nor piped."""
    is_named: bool = False
    """The user named it, and not just its folder or archive."""
    is_among_feeds: Callable[[], bool] = bool
    columns: Columns = NO_COLUMNS
    _has_bad_bytes: bool = False

    @cached_property
    def path(self) -> PurePath:
        """Absolute, so that a file gets the same id and day wherever the command is run."""
        return PurePath(PIPE if self.source == PIPE else printable_path(os.path.abspath(self.source)))  # noqa: PTH100

    @cached_property
    def name(self) -> PurePath:
        """Its own name, without the suffix of its compression."""
        return PurePath(re.sub(r"\.(gz|bz2|xz|zstd?)$", "", self.path.name, flags=re.I))

    @cached_property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    @cached_property
    def day(self) -> int | None:
        """The day that its folder is named after."""
        folder = self.path.parent.name
        return parse_date(folder) if _DAY_FOLDER.fullmatch(folder) else None

    @cached_property
    def start(self) -> str:
        """Good enough to tell the format by."""
        return self.head[:HEAD_BYTES].decode(errors="replace").lstrip()

    @cached_property
    def root(self) -> str:
        """The kind of its outermost element, if it is markup."""
        root = None if self.suffix == ".txt" and not self.start.startswith("<") else find_root(self.start)
        return root.kind if root else ""

    def decode(self, data: bytes, label: str | None = None) -> tuple[str, list[Skipped]]:
        """A part of it as text, and a note if that has its first bad bytes."""
        faults: list[str] = []
        text = decode(data, self.label or label, faults.append)
        notes = [] if self._has_bad_bytes else [Skipped(self.source, fault) for fault in faults]
        self._has_bad_bytes |= bool(faults)
        return text, notes

    def whole(self, parse: Parse, *, even_if_damaged: bool = False) -> Iterator[Record | Skipped]:
        """All of it as one record."""
        body = bytearray(self.head)
        try:
            while len(body) <= MAX_RECORD_BYTES and (chunk := next(self.rest, b"")):
                body += chunk
        except ARCHIVE_DAMAGE:
            if even_if_damaged:
                yield Record(self, bytes(body), parse)
            raise
        is_too_large = len(body) > MAX_RECORD_BYTES
        yield Skipped(self.source, TOO_LARGE) if is_too_large else Record(self, bytes(body), parse)


class Record(Struct, frozen=True):
    file: InputFile
    body: bytes
    parse: Parse
    line: int | None = None
    """Where it starts, in a file of many records."""

    @property
    def place(self) -> str:
        return self.file.source if self.line is None else f"{self.file.source}, line {self.line}"


def printable_path(path: str | PurePath) -> str:
    """A path need not be UTF-8, but ids and messages must."""
    return os.fsencode(path).decode(errors="replace")
