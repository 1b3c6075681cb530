"""Numbers, dates and snippets as the pages show them."""

import re
from calendar import month_abbr
from collections.abc import Iterable
from datetime import UTC, datetime

from markupsafe import Markup, escape

from feedstill.formats.addresses import shareable

_HOST = re.compile(r"\w+://(?:www\.)?([\w.-]+)")


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def iso_day(seconds: int | None) -> str:
    return "" if seconds is None else datetime.fromtimestamp(seconds, UTC).date().isoformat()


def day(iso: str) -> str:
    return f"{int(iso[8:10])} {month(iso)}"


def month(iso: str) -> str:
    return f"{month_abbr[int(iso[5:7])]} {iso[:4]}"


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
    return Markup("".join(pieces)) + text[done:]
