"""Files that have a row on each line, in blocks of whole lines."""

from collections.abc import Iterator
from itertools import chain

from feedstill.formats.compression import describe_damage
from feedstill.formats.records import ARCHIVE_DAMAGE, MAX_RECORD_BYTES, TOO_LARGE, InputFile
from feedstill.model.feed import Skipped
from feedstill.support.errors import InputError

MAX_BLANK_LINES = 1_000_000
"""In a row. A small compressed file can hold billions."""


def text_blocks(file: InputFile, notes: list[Skipped]) -> Iterator[tuple[int, str]]:
    """What has arrived so far, with the number of its first line. The first bad byte goes into `notes`."""
    number, blank_lines = 1, 0
    for block in _whole_lines(file):
        if block is None:
            raise InputError(file.source, TOO_LARGE, number)
        lines = block.count(b"\n")
        blank_lines = blank_lines + lines if block.isspace() else 0
        if blank_lines > MAX_BLANK_LINES:
            raise InputError(file.source, f"has over {MAX_BLANK_LINES:,} blank lines in a row", number)
        text, new_notes = file.decode(block)
        notes += new_notes
        yield number, text
        number += lines


def _whole_lines(file: InputFile) -> Iterator[bytes | None]:
    """None stands for a line that is too long."""
    chunks: Iterator[bytes] = chain([file.head], file.rest)
    if file.head.count(b"\r") > 2 * file.head.count(b"\n"):  # Lines end as on an old Macintosh.
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    pending = bytearray()
    try:
        for chunk in chunks:
            end = chunk.rfind(b"\n") + 1
            if len(pending) + (chunk.find(b"\n") if end else len(chunk)) > MAX_RECORD_BYTES:
                yield None
            if end:
                yield bytes(pending) + chunk[:end]
                pending.clear()
            pending += chunk[end:]
    except ARCHIVE_DAMAGE as error:
        raise InputError(file.source, describe_damage(error)) from None
    yield bytes(pending)
