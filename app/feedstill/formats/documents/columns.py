"""Which field of a row holds what, and the document that a row's values make. For JSON and tables alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import partial
from numbers import Real
from typing import Any

from msgspec import Struct

from feedstill.formats.addresses import without_credentials
from feedstill.formats.dates import from_number, parse_date
from feedstill.formats.markup import tidy
from feedstill.model.feed import Entry, Fetch, Skipped
from feedstill.support.errors import FeedstillError

type ColumnsArg = Mapping[str, str | Sequence[str]]
"""The columns for some roles, such as {"id": "pmid", "text": ["abstract", "body"]}."""

# In lower case and without punctuation. A later group counts only if no name of an earlier one is there.
_USUAL_NAMES = {
    "id": ("id docno docid documentid", "pid passageid"),
    "text": ("contents text content body", "abstract passage"),
    "title": ("title",),
    "feed": ("feed",),
    "date": ("date", "published"),
    "url": ("url", "link"),
}


class Columns(Struct, frozen=True):
    """The columns that the user has named for each role."""

    id: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    title: tuple[str, ...] = ()
    feed: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    url: tuple[str, ...] = ()


NO_COLUMNS = Columns()


class RowError(ValueError):
    """Says what is wrong with a row or a header. The caller knows where that is."""


def as_columns(named: ColumnsArg) -> Columns:
    found = {
        role: tuple(map(str, names if isinstance(names, list | tuple) else [names]))
        for role, names in named.items()
    }
    for role, names in found.items():
        if role not in _USUAL_NAMES:
            raise FeedstillError(f"a column can be the {', '.join(_USUAL_NAMES)}, but not the {role!r}")
        if len(names) > 1 and role != "text":
            raise FeedstillError(f"only the text can come from several columns, not the {role}")
    return Columns(**found)


def count_known(header: Iterable[str], named: Columns) -> int:
    """How many of its cells are names that would be given a role."""
    usual = " ".join(group for groups in _USUAL_NAMES.values() for group in groups).split()
    known = {*usual, *(_plain(name) for role in _USUAL_NAMES for name in getattr(named, role))}
    return sum(_plain(cell) in known for cell in header)


class Layout:
    """Makes documents of rows that have one header."""

    def __init__(self, header: Sequence[object], named: Columns, *, is_table: bool = True) -> None:
        """A table with two candidates for a role is refused. In JSON the more usual name is taken."""
        self._header, self._is_table = [str(name) for name in header], is_table
        id, text, title, feed, day, url = (self._find(role, getattr(named, role)) for role in _USUAL_NAMES)
        self.used = sorted({*id, *text, *title, *feed, *day, *url})
        """The places of the columns that are read."""
        self._id, self._texts = id[0], text
        self._title, self._feed, self._date, self._url = (
            places[0] if places else None for places in (title, feed, day, url)
        )
        self._has_unknown_dates = False

    def document(self, row: Sequence[Any]) -> Fetch:
        doc_id = self._name(row, self._id)
        if not doc_id:
            raise RowError(f'the field "{self._header[self._id]}" is empty, but every document needs an id')
        if len(self._texts) == 1:
            text = self._text(row, self._texts[0])
        else:
            text = "\n".join(filter(None, [self._text(row, place) for place in self._texts]))
        title = "" if self._title is None else tidy(self._text(row, self._title))
        # Other programs use this name for other things, so any type is let through.
        url = None if self._url is None else row[self._url]
        link = without_credentials(tidy(url)) if isinstance(url, str) else ""
        published = None if self._date is None else self._time(row[self._date])
        feed = "" if self._feed is None else self._name(row, self._feed)
        return Fetch(feed or doc_id, (Entry(doc_id, link, title, text, published),), is_group=bool(feed))

    def notes(self, source: str) -> list[Skipped]:
        reason = "has dates that are impossible or ambiguous, and stay unknown; write them like 2024-01-31"
        return [Skipped(source, reason)] if self._has_unknown_dates else []

    def _find(self, role: str, named: Sequence[str]) -> list[int]:
        if named:
            return [self._place_of(name) for name in named]
        plain = list(map(_plain, self._header))
        for group in _USUAL_NAMES[role]:
            places = [place for name in group.split() for place, each in enumerate(plain) if each == name]
            if len(places) > 1 and self._is_table:
                first, second = (self._header[place] for place in places[:2])
                raise self._unclear(f'both "{first}" and "{second}" could be the {role}', role)
            if places:
                return [
                    min(places, key=lambda place: self._header[place] != plain[place])
                ]  # "id", not "_id".
        if role in ("id", "text"):
            field = '"id"' if role == "id" else '"contents" (or "text")'
            raise self._unclear(f"the {'column' if self._is_table else 'field'} {field} is missing", role)
        return []

    def _place_of(self, name: str) -> int:
        plain = list(map(_plain, self._header))
        if name not in self._header and _plain(name) not in plain:
            raise self._unclear(f'there is no column "{name}"', "")
        return self._header.index(name) if name in self._header else plain.index(_plain(name))

    def _unclear(self, problem: str, role: str) -> RowError:
        listed = ", ".join(name[:40] for name in self._header[:30]) or "none"
        advice = f'; name one with --column {role}=NAME, or columns={{"{role}": NAME}} in Python' * bool(role)
        return RowError(f"{problem} (the {'columns' if self._is_table else 'fields'} are: {listed}){advice}")

    def _text(self, row: Sequence[Any], place: int) -> str:
        value = row[place]
        if isinstance(value, str):
            return str(value).replace("\0", " ")
        if _is_missing(value):
            return ""
        raise self._wrong(place, value, "text")

    def _name(self, row: Sequence[Any], place: int) -> str:
        value = row[place]
        if isinstance(value, str):
            return tidy(value)
        if _is_missing(value):
            return ""
        # A column of whole numbers turns into floats where one is missing.
        if isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0:
            return str(int(value))  # type: ignore[call-overload]
        raise self._wrong(place, value, "text or a whole number")

    def _time(self, value: object) -> int | None:
        if isinstance(value, str):
            time = parse_date(value)
        elif _is_missing(value):
            return None
        elif isinstance(value, date):
            time = parse_date(value.isoformat())
        else:
            time = from_number(float(value)) if isinstance(value, Real) else None
        if time is None and value != "":
            self._has_unknown_dates = True
        return time

    def _wrong(self, place: int, value: object, wanted: str) -> RowError:
        return RowError(f'the field "{self._header[place]}" is wrong: {value!r:.40} is not {wanted}')


class Layouts:
    """The same for rows that each name their own fields."""

    def __init__(self, named: Columns, *, is_table: bool) -> None:
        self._make = partial(Layout, named=named, is_table=is_table)
        self._by_header: dict[tuple[object, ...], Layout] = {}

    def document(self, fields: Mapping[Any, object]) -> Fetch:
        header = tuple(fields)
        if (layout := self._by_header.get(header)) is None:
            layout = self._by_header[header] = self._make(header)
        return layout.document(tuple(fields.values()))

    def notes(self, source: str) -> set[Skipped]:
        return {note for layout in self._by_header.values() for note in layout.notes(source)}


def _is_missing(value: object) -> bool:
    """None, or one of the ways in which pandas says so."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
