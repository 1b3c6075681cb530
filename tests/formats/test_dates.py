from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill.formats.dates import from_number, parse_date


def utc(*fields):
    return int(datetime(*fields, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    "text",
    [
        "Wed, 29 Jun 2016 15:07:41 GMT",
        "\n  Wed,  29 Jun 2016 15:07:41 +0000\n",
        "wednesday, 29 JUNE 2016 17:07:41 CEST",
        "Wed, 29 Jun 2016 11:07:41 EDT",
        "Wed 29 Jun 2016 07:07:41 -800",
        "Wed, 29 Jun 16 20:37:41 +05:30",
        "Wed Jun 29 2016 17:07:41 GMT+0200 (Central European Summer Time)",
        "Wed Jun 29 11:07:41 EDT 2016",
        "Wed Jun 29 15:07:41 2016",
        "Wednesday, 29-Jun-16 15:07:41 GMT",
        "June 29th, 2016 at 3:07:41 pm",
        "2016-06-29T15:07:41Z",
        "2016-06-29t15:07:41z",
        "2016-06-29T17:07:41.999+02:00",
        "2016-06-29T10:07:41-0500",
        "2016-06-29 15:07:41 UTC",
        "2016/6/29 15:07:41",
        "6/29/2016 3:07:41 PM",
        "29/6/2016 15:07:41",
        "29.06.2016 15:07:41",
        "1467212861",
        "mer., 29 juin 2016 17:07:41 +0200",
        "mié, 29 jun 2016 17:07:41 +0200",
        "miércoles, 29 de junio de 2016 15:07:41",
        "mer, 29 giu 2016 17:07:41 +0200",
        "śr., 29 czerwca 2016 15:07:41",
        "Çar, 29 Haz 2016 18:07:41 +0300",
        "Ср, 29 июня 2016 18:07:41 MSK",
        "水, 29 6月 2016 15:07:41 +0000",
        "2016年6月29日 下午3:07:41",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_date(text) == utc(2016, 6, 29, 15, 7, 41)


@pytest.mark.parametrize("text", ["2006-04-05", "20060405", "April 5, 2006", "5 Apr 2006", "05.04.2006"])
def test_a_day_is_its_midnight(text):
    assert parse_date(text) == utc(2006, 4, 5)


@pytest.mark.parametrize(
    ("month", "number"),
    [("janv.", 1), ("ene", 1), ("Mär", 3), ("mrt", 3), ("mar", 3), ("mag", 5),
     ("aout", 8), ("out", 10), ("paź", 10), ("marraskuuta", 11), ("dic", 12), ("Δεκ", 12)],
)  # fmt: skip
def test_mar_is_tuesday_where_a_month_follows(month, number):
    assert parse_date(f"mar, 07 {month} 2021") == parse_date(f"mar {month} 7 2021") == utc(2021, number, 7)


def test_twelve_o_clock():
    assert parse_date("May 1, 2020 12:30 AM") == utc(2020, 5, 1, 0, 30)
    assert parse_date("May 1, 2020 12:30 PM") == utc(2020, 5, 1, 12, 30)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "yesterday",
        "0000-00-00 00:00:00",
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "0001-01-01T00:00:00Z",
        "Thu, 01 Jan 1970 00:00:00 GMT",
        "31 Feb 2020 10:00:00 GMT",
        "1 Feb 2020 25:00:00 GMT",
        "1 Feb 2020 10:00:00 IST",
        "01/02/2024",
        "05/24/06",
        "June 2016",
        "mar, 07 xyz 2021 08:00:00 +0100",
        "mar, 07 jui 2021 08:00:00 +0100",
        "15:07:41",
    ],
)
def test_no_date_is_invented(text):
    assert parse_date(text) is None


def test_numbers():
    assert from_number(20060405) == utc(2006, 4, 5)
    assert from_number(1467212861) == from_number(1467212861000) == 1467212861
    assert from_number(2016) is from_number(1e300) is None


@given(st.datetimes(datetime(1971, 1, 1), datetime(2200, 1, 1)), st.integers(-48, 56))
def test_agrees_with_the_standard_writers(moment, quarters):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert parse_date(format_datetime(moment)) == parse_date(moment.isoformat()) == moment.timestamp()


@given(st.lists(st.sampled_from([*"0192:-/. TZ+²٣", "Jun", "2016", "pm", "9" * 20])).map("".join))
def test_never_raises(text):
    assert isinstance(parse_date(text), int | None)
