"""Text as editors, spreadsheets and Windows save it."""

import logging

from feedstill.formats.compression import DAMAGE, describe_damage, open_binary
from feedstill.support.errors import InputError, PathArg

MAX_TEXT_BYTES = 512 << 20
"""The largest qrels, run or score file, after decompression."""
MAX_LIST_BYTES = 32 << 20
"""The largest list of topics or subscriptions, whose rows take more memory."""

WESTERN = ("cp1252", "latin-1")
"""Windows-1252, and what reads the five bytes that it leaves undefined."""

# It warns of undecodable characters when a file holds nothing but a byte order mark.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 with its byte order mark, or Windows-1252."""
    if data.isascii():  # Spares most commands a slow import.
        return data.decode()
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", *WESTERN]).unicode_markup or ""


def read_text(path: PathArg, limit: int = MAX_TEXT_BYTES) -> str:
    """A whole text file, compressed or not, with every line ending as a line feed."""
    try:
        stream = open_binary(path)
    except OSError as error:
        raise InputError(path, f"cannot be opened: {error.strerror}") from None
    with stream:
        try:
            data = stream.read(limit + 1)
        except DAMAGE as error:
            raise InputError(path, describe_damage(error)) from None
    if len(data) > limit:
        raise InputError(path, f"is larger than the limit of {limit >> 20} MB")
    text = decode(data)
    if "\0" in text:
        raise InputError(path, "is not a text file; save it as plain text in UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
