"""From files of any kind to fetches. Cutting is cheap and sequential; parsing can be done by any process."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import cast

from feedstill.formats import kinds
from feedstill.formats.compression import DAMAGE, describe_damage, open_binary
from feedstill.formats.containers import STANDARD_INPUT, InFolder, list_files, unpack
from feedstill.formats.documents.columns import NO_COLUMNS, Columns
from feedstill.formats.documents.json_documents import is_json_feed
from feedstill.formats.records import ARCHIVE_DAMAGE, PIPE, Record, printable_path
from feedstill.formats.roots import FEED_ROOTS, find_root
from feedstill.formats.text import decode
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import PathArg

_GLANCE_BYTES = 4000
_NEIGHBOURS_LOOKED_AT = 20


def read_fetches(
    inputs: Iterable[PathArg], on_skip: Callable[[Skipped], object], columns: Columns = NO_COLUMNS
) -> Iterator[Fetch]:
    """Every feed and document in the files and folders given, as a stream. "-" is standard input.

    What cannot be read is passed to `on_skip`, except that a malformed line or row raises InputError.
    """
    for path in list_files(inputs):
        for _, found in read_file(path, columns):
            if isinstance(found, Skipped):
                on_skip(found)
            else:
                yield found


def read_file(
    path: Path, columns: Columns = NO_COLUMNS, share: int = 0, shares: int = 1
) -> Iterator[tuple[int, Fetch | Skipped]]:
    """What every `shares`-th record of a file holds, with the record's number."""
    reported = set()
    for number, record in islice(enumerate(read_records(path, columns)), share, None, shares):
        for found in [record] if isinstance(record, Skipped) else record.parse(record):
            if isinstance(found, Skipped):
                if found in reported:
                    continue
                reported.add(found)
            yield number, found


def read_records(path: PathArg, columns: Columns = NO_COLUMNS) -> Iterator[Record | Skipped]:
    """Cuts one file, whatever it holds and however it is packed, into feeds and documents."""
    is_piped = Path(path) == STANDARD_INPUT
    source = PIPE if is_piped else printable_path(Path(path))
    try:
        opened = nullcontext(sys.stdin.buffer) if is_piped else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        yield Skipped(source, f"cannot be opened: {error.strerror}")
        return
    follows_feeds = is_reported = False
    with opened as stream:
        try:
            for file in unpack(cast(io.BufferedReader, stream), source):
                if isinstance(file, Skipped):
                    yield file
                    continue
                is_loose = file.source == source
                file.columns, file.is_named = columns, is_loose and not isinstance(path, InFolder)
                if is_loose and not is_piped:
                    file.is_among_feeds = partial(_holds_feeds, Path(path).parent)
                else:
                    file.is_among_feeds = partial(bool, follows_feeds)
                try:
                    yield from kinds.cut(file)
                except ARCHIVE_DAMAGE as error:
                    is_reported = True
                    yield Skipped(file.source, describe_damage(error))
                follows_feeds = follows_feeds or (not is_loose and _is_feed(file.head))
        except ARCHIVE_DAMAGE as error:
            if not is_reported:
                yield Skipped(source, describe_damage(error))


def _is_feed(head: bytes) -> bool:
    """Whether a file starts like a feed or a bundle of feeds."""
    root = find_root(decode(head[:_GLANCE_BYTES]))
    return root.kind in FEED_ROOTS if root else is_json_feed(head[:_GLANCE_BYTES])


def _holds_feeds(folder: Path) -> bool:
    """Judged by an even sample of its files."""
    return _held_feeds(folder.absolute(), folder.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _held_feeds(folder: Path, _changed: int) -> bool:
    files = sorted(child.path for child in os.scandir(folder) if child.is_file())
    for file in files[:: len(files) // _NEIGHBOURS_LOOKED_AT + 1]:
        with suppress(*DAMAGE), open_binary(file) as stream:
            if _is_feed(stream.read(_GLANCE_BYTES)):
                return True
    return False
