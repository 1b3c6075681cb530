"""The encoding of a download, whose HTTP header, declaration and bytes often disagree."""

import re
from contextlib import suppress

from feedstill.formats.text import decode

_LABEL = re.compile(r"""(?:charset|encoding)\s{0,9}=\s{0,9}["']?([\w-]{1,30})""", re.I | re.A)
# Servers and templates claim these whatever the bytes are.
_IDLE_LABEL = re.compile(r"utf|ucs|(raw.)?unicode|punycode|idna|(us-)?ascii|(iso.?8859|latin).?1$", re.I)
_WIDE_STARTS = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}


def wide_encoding(head: bytes) -> str | None:
    """The kind of UTF-16 that a stream is in, if any."""
    return _WIDE_STARTS.get(head[:2])


def decode_download(body: bytes, content_type: str = "") -> str:
    """The text of a feed or page. A stray byte, or a cut in mid-character, spoils only that character."""
    if wide := wide_encoding(body):
        return body.decode(wide, "replace")
    text = body.decode("utf-8-sig", "replace")
    faults = text.count("\ufffd")
    is_utf8 = not faults or 2 * faults <= len(text) - len(text.encode("ascii", "ignore"))
    if is_utf8 and not (text.isascii() and "\x1b" in text):  # ISO 2022 hides in ASCII behind escapes.
        return text
    for label in _LABEL.findall(f"{content_type} {text[:2000]}"):
        if not _IDLE_LABEL.match(label):
            with suppress(LookupError, UnicodeError):
                return body.decode(label, "replace")
    return decode(body)
