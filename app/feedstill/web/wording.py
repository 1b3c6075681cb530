"""Numbers, dates and snippets as the pages show them."""

import re
import time
from calendar import month_abbr
from collections.abc import Iterable
from datetime import UTC, datetime
from html import escape

from markupsafe import Markup

from feedstill.formats.addresses import shareable

_HOST = re.compile(r"\w+://(?:www\.)?([\w.-]+)")
_MONTHS = tuple(month_abbr)
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def sentence(problem: str) -> str:
    """Errors are worded to follow `feedstill: `. One that starts with a path or an address keeps its case."""
    if problem.partition(" ")[0].isalpha():
        problem = problem[0].upper() + problem[1:]
    return problem if problem.endswith((".", "?")) else f"{problem}."


def ago(seconds: float) -> str:
    span = _roughly(time.time() - seconds)
    return f"{span} ago" if span else "just now"


def ahead(seconds: float) -> str:
    span = _roughly(seconds - time.time())
    return f"in {span}" if span else "shortly"


def _roughly(seconds: float) -> str:
    return next((counted(round(seconds / size), unit) for unit, size in _UNITS if seconds >= size), "")


def iso_day(seconds: int | None) -> str:
    return "" if seconds is None else datetime.fromtimestamp(seconds, UTC).date().isoformat()


def day(iso: str) -> str:
    return f"{int(iso[8:10])} {month(iso)}"


def month(iso: str) -> str:
    return f"{_MONTHS[int(iso[5:7])]} {iso[:4]}"


def host(address: str) -> str:
    """The site's name, or nothing if the address is not one to link to."""
    found = _HOST.match(shareable(address))
    return found[1] if found else ""


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    """`spans` are in order and do not overlap."""
    pieces, done = [], 0
    for start, end in spans:
        pieces.append(f"{escape(text[done:start])}<mark>{escape(text[start:end])}</mark>")
        done = end
    return Markup("".join(pieces) + escape(text[done:]))
