"""The text of a feed or page, which may name its own encoding."""

import json
import re

from feedstill.formats.text import WESTERN

# Templates claim UTF-8, ASCII and Latin-1 whatever the bytes are, and the others are no charsets.
_LABEL = re.compile(
    r"""(?:charset|encoding)\s{0,9}=\s{0,9}["']?"""
    r"(?!utf|ucs|(?:raw.)?unicode|punycode|idna|(?:us-)?ascii|(?:iso.?8859|latin).?1\b)([\w-]{1,30})",
    re.I | re.A,
)


def decode_download(body: bytes, content_type: str = "") -> str:
    from bs4.dammit import UnicodeDammit

    labels = _LABEL.findall(f"{content_type} {body[:2000].decode('latin-1')}")
    decoded = UnicodeDammit(
        body,
        known_definite_encodings=[label for label in labels if "2022" in label],  # It passes for UTF-8.
        user_encodings=[json.detect_encoding(body), *(labels or WESTERN)],
    )
    return decoded.unicode_markup or ""
