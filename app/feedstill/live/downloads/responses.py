"""What a download asks for, and what it can come to."""

import math
import re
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
_GZIP = b"\x1f\x8b"
_STEP_BYTES = 1 << 14
_MAX_AGE = re.compile(r'(?<![\w-])max-age\s*=\s*"?(\d{1,10})', re.IGNORECASE)


@dataclass(frozen=True)
class Wanted:
    url: str
    named_host: str
    """The host that the user named, which alone may be private."""
    etag: str = ""
    last_modified: str = ""
    known_slow: bool = False
    validated_url: str = ""
    """Where `etag` and `last_modified` came from, if not from `url`. They mean nothing anywhere else."""
    was_refused: bool = False
    """Last time its host was limiting requests, so feeds that come after it must not overtake it."""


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
    framed: bool = True
    """False if only the closing of the connection ended the body, so that a cut would look the same."""
    max_age: int | None = None
    """The seconds for which the server says that its answer holds."""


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


def inflate(body: bytes, content_encoding: str) -> tuple[bytes, bool]:
    """The plain body, and whether its compression came to a proper end.

    Goes by the bytes, as servers mislabel them. httpx's own decoder has no limit on size.
    """
    if body.startswith(_GZIP):
        window = 31
    elif content_encoding.lower() == "deflate":
        window = 15 if body.startswith(b"\x78") else -15
    else:
        return body, True
    plain, place, member = bytearray(), 0, zlib.decompressobj(window)
    while step := body[place : place + _STEP_BYTES]:
        try:
            plain += member.decompress(step)
        except zlib.error:
            raise DownloadError("the compressed answer is damaged") from None
        if len(plain) > MAX_BODY_BYTES:
            raise too_large()
        place += len(step) - len(member.unused_data)
        if member.eof:
            # Anything but a further member is what a careless script has added.
            if not body.startswith(_GZIP, place):
                break
            member = zlib.decompressobj(window)
    return bytes(plain), member.eof


def max_age(cache_control: str) -> int | None:
    if not cache_control:
        return None
    found = _MAX_AGE.search(cache_control)
    return int(found[1]) if found else 0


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
    return math.ceil(now + min(wait, _LONGEST_WAIT)) if wait > 0 else int(now)
