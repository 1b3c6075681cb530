"""Dates as feeds spell them. One that is impossible or could be read in two ways is unknown."""

import re
from datetime import UTC, date, datetime
from functools import lru_cache

from feedstill.formats.months import month_of

_MAX_DATE_CHARS = 80
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_EARLIEST = int(datetime(1000, 1, 1, tzinfo=UTC).timestamp())
_LATEST = int(datetime(3000, 1, 1, tzinfo=UTC).timestamp())

# Names with several common meanings, such as IST, are left out. The American ones are RFC 822's.
_ZONE_NAMES = {
    -10: "hst", -9: "akst", -8: "pst akdt", -7: "pdt mst", -6: "mdt cst", -5: "cdt est", -4: "edt",
    -3.5: "nst", -3: "adt brt", -2.5: "ndt", 0: "z ut utc gmt wet", 1: "cet met mez west bst wat",
    2: "cest mest mesz eet sast", 3: "eest msk eat", 4: "msd", 5: "pkt", 7: "wib ict",
    8: "hkt sgt awst pht", 9: "jst kst", 9.5: "acst", 10: "aest", 10.5: "acdt", 11: "aedt",
    12: "nzst", 13: "nzdt",
}  # fmt: skip
_ZONES = {name: int(hours * 3600) for hours, names in _ZONE_NAMES.items() for name in names.split()}

_CLOCK = re.compile(r"(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,]\d+)?)?(?: ?([AaPp])\.?[Mm]\b\.?)?", re.A)
_OFFSET = re.compile(r"(?:gmt|utc?)? ?([+-])(\d\d?):?(\d\d)?(?: \(?[a-z ]+\)?)?", re.A)
_AFTERNOON = re.compile("下午|午後|오후")
_NUMBERED_MONTH = re.compile(r"([0-9]+) ?[月월]|(?i:thg|tháng) ?([0-9]+)")
_NUMBER = re.compile(r"([0-9]+)(?i:st|nd|rd|th)?")
_WORD = re.compile(r"[^\W\d]{3,}")
_TRAILING_YEAR = re.compile(r"(?:^| )\d{4}$", re.A)


def parse_date(text: str) -> int | None:
    """Unix seconds. A time without a zone is taken as UTC, and a day without a time as its midnight."""
    text = text.strip()
    if not 6 <= len(text) <= _MAX_DATE_CHARS:
        return None
    if text[0].isdigit():
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            if text.isdecimal() and len(text) in (9, 10, 13):
                return from_number(int(text))
        else:
            return _plausible((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() // 1)
    return _plausible(_spelled_out(text))


def from_number(number: float) -> int | None:
    """A date that JSON gives as a number: 20240131, Unix seconds or Unix milliseconds."""
    if 10_000_101 <= number <= 29_991_231:
        return parse_date(str(int(number)))
    return _plausible(number / 1000 if 1e11 < number < 1e15 else number) if number > 9999 else None


def _plausible(seconds: float | None) -> int | None:
    # Zero and the year 1 are what programs write for "no date".
    return int(seconds) if seconds and _EARLIEST <= seconds < _LATEST else None


def _spelled_out(text: str) -> int | None:
    clock = _CLOCK.search(text)
    if clock is None:
        return _midnight(text)
    day, zone = text[: clock.start()], text[clock.end() :]
    offset = _offset(zone)
    if offset is None and (year := _TRAILING_YEAR.search(zone)):  # Wed Oct 3 10:00:00 EDT 2007
        day, offset = day + year[0], _offset(zone[: year.start()])
    midnight = _midnight(day)
    hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
    if clock[4] and hour <= 12:
        hour = hour % 12 + 12 * (clock[4] in "Pp")
    elif hour < 12 and not day.isascii() and _AFTERNOON.search(day):
        hour += 12
    if (
        midnight is None
        or offset is None
        or (hour, minute, second) > (24, 0, 0)
        or minute > 59
        or second > 60
    ):
        return None
    return midnight + 3600 * hour + 60 * minute + second - offset


@lru_cache(maxsize=256)
def _offset(zone: str) -> int | None:
    zone = zone.strip().lower()
    if not zone:
        return 0
    if match := _OFFSET.fullmatch(zone):
        hours, minutes = int(match[2]), int(match[3] or 0)
        if hours > 14 or minutes > 59:
            return None
        return (3600 * hours + 60 * minutes) * (-1 if match[1] == "-" else 1)
    return _ZONES.get(zone.strip("()"))


@lru_cache(maxsize=1 << 14)
def _midnight(text: str) -> int | None:
    numbers, months = _parts(text)
    if len(numbers) + len(months) != 3 or len(months) > 1:
        return None
    if len(numbers[0]) == 4:
        year, month, day = int(numbers[0]), *months, *map(int, numbers[1:])
    elif months and len(numbers[1]) in (2, 4):
        year, month, day = int(numbers[1]), months[0], int(numbers[0])
        if len(numbers[1]) == 2:
            year += 2000 if year < 50 else 1900
    elif len(numbers[-1]) == 4:
        first, second, year = map(int, numbers)
        if "." in text:  # With dots the day always comes first.
            day, month = first, second
        elif first == second or max(first, second) > 12:
            month, day = sorted((first, second))
        else:
            return None
    else:
        return None
    try:
        return (date(year, month, day).toordinal() - _EPOCH_DAY) * 86400
    except ValueError, OverflowError:
        return None


def _parts(text: str) -> tuple[list[str], list[int]]:
    """The numbers, and the month if it is not just one of them."""
    if marked := _NUMBERED_MONTH.search(text):
        return _NUMBER.findall(text.replace(marked[0], " ")), [int(marked[1] or marked[2])]
    pieces = _NUMBER.split(text)
    numbers = pieces[1::2]
    if len(numbers) != 2:
        return numbers, []
    # A word before the day is the weekday if another follows it: "mar" is also Tuesday in several languages.
    words = _WORD.findall(pieces[2]) or _WORD.findall(pieces[0])[-1:]
    return numbers, list(filter(None, map(month_of, words)))
