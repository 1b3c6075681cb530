"""What a download asks for, and what it can come to."""

import math
import time
import zlib
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime

from feedstill.formats.records import MAX_RECORD_BYTES

MAX_BODY_BYTES = MAX_RECORD_BYTES
"""Before and after decompression."""

_LONGEST_WAIT = 7 * 24 * 3600
_USUAL_WAIT = 15 * 60


@dataclass(frozen=True)
class Wanted:
    url: str
    named_host: str
    """The host that the user named, which alone may be private."""
    etag: str = ""
    last_modified: str = ""
    known_slow: bool = False


@dataclass(frozen=True)
class Received:
    body: bytes | None
    """None if the server says that nothing has changed."""
    url: str
    """Where the answer came from."""
    permanent_url: str
    """What to ask for next time."""
    content_type: str = ""
    etag: str = ""
    last_modified: str = ""
    whole: bool = True
    slow: bool = False


@dataclass(eq=False)
class DownloadError(Exception):
    problem: str
    retry_at: int | None = None
    gone: bool = False
    slow: bool = False
    asked: bool = True
    """False if the server was spared the request."""


def too_large() -> DownloadError:
    return DownloadError(f"larger than the limit of {MAX_BODY_BYTES >> 20} MB")


def inflate(body: bytes, content_encoding: str) -> bytes:
    """Goes by the bytes, as servers mislabel them. httpx's own decoder has no limit on size."""
    if body.startswith(b"\x1f\x8b"):
        window = 31
    elif content_encoding.lower() == "deflate":
        window = 15 if body.startswith(b"\x78") else -15
    else:
        return body
    try:
        body = zlib.decompressobj(window).decompress(body, MAX_BODY_BYTES + 1)
    except zlib.error:
        raise DownloadError("the compressed answer is damaged") from None
    if len(body) > MAX_BODY_BYTES:
        raise too_large()
    return body


def retry_time(retry_after: str) -> int:
    """The time that a Retry-After header names, in seconds or as a date, but at most a week away."""
    now = time.time()
    try:
        if retry_after.replace(".", "", 1).isdecimal():
            wait = float(retry_after)
        else:
            date = parsedate_to_datetime(retry_after)
            wait = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
    except ValueError, OverflowError:
        wait = _USUAL_WAIT
    return math.ceil(now + min(wait, _LONGEST_WAIT))
