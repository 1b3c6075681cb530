"""The dates between which people ask to search."""

import re
import time
from datetime import date

import numpy as np

from feedstill.formats.dates import parse_date
from feedstill.index.catalog import UNKNOWN_TIME
from feedstill.support.arrays import Bools, Ints
from feedstill.support.errors import FeedstillError

_DAY = 86_400


def in_period(dates: Ints, since: str | date | None, until: str | date | None) -> Bools:
    """Both ends are included. An unknown date passes only where neither is given."""
    first = _period("since", since).start if since else UNKNOWN_TIME + bool(until)
    end = _period("until", until).stop if until else -UNKNOWN_TIME - 1
    if first >= end:
        raise FeedstillError(f"since ({since}) is later than until ({until})")
    return (dates >= first) & (dates < end)


def _period(name: str, when: str | date) -> range:
    """The seconds of a year, month, day or moment. Days are those of UTC, like the dates that are shown."""
    text = when.isoformat() if isinstance(when, date) else when.strip()
    if re.fullmatch(r"[0-9]{4}(-(0[1-9]|1[0-2]))?", text):
        return range(*(np.datetime64(text) + np.arange(2)).astype("M8[s]").astype(int).tolist())
    age = {"today": "0d", "yesterday": "1d"}.get(text.lower(), text.lower())
    if ago := re.fullmatch(r"([0-9]{1,5}) ?(d|days?|w|weeks?)( ago)?", age):
        start = (int(time.time()) // _DAY - int(ago[1]) * (7 if ago[2][0] == "w" else 1)) * _DAY
        return range(start, start + _DAY)
    if (moment := parse_date(text)) is None:
        raise FeedstillError(f"{name}: {text!r} is not a date; write it as 2026-01-31, 2026-01 or 7d")
    return range(moment, moment + (1 if ":" in text else _DAY))
