import time

import numpy as np
import pytest

from feedstill.web.timeline import timelines
from feedstill.web.wording import ago, ahead, highlighted, host


def test_highlights_are_placed_before_escaping():
    assert highlighted("a<b & <c>", [(0, 3), (6, 8)]) == "<mark>a&lt;b</mark> &amp; <mark>&lt;c</mark>&gt;"


@pytest.mark.parametrize(
    "address, name",
    [
        ("https://me:pw@www.example.org/a", "example.org"),
        ("javascript://example.org", ""),
        ("http://[", ""),
        ("", ""),
    ],
)
def test_host(address, name):
    assert host(address) == name


def test_timelines_share_their_scales():
    burst, undated, late = timelines([["2026-01-01"] * 4, [], ["2026-01-24"]])
    assert (burst.heights, undated, late.heights) == ([20] + [0] * 23, None, [0] * 23 + [10])
    assert (late.start, late.end) == ("1 Jan 2026", "24 Jan 2026")
    assert late.summary == "1 entry on the topic, 24 Jan 2026"
    assert late.path == "M23 20v-10h.75v10z"


@pytest.mark.parametrize("strays", [["1971-01-01"], ["2099-01-01"], ["1971-01-01"] * 50 + ["2099-01-01"]])
def test_a_stray_date_leaves_the_other_timelines_as_they_were(strays):
    days = ["2026-01-01", "2026-02-01", "2026-03-01", "2026-06-01"]
    [alone], (beside, stray) = timelines([days]), timelines([days, strays])
    assert np.flatnonzero(beside.heights).tolist() == np.flatnonzero(alone.heights).tolist() == [0, 4, 9, 23]
    assert (beside.start, beside.end) == ("Jan 2026", "Jun 2026")
    assert any(stray.heights) and strays[0][:4] in stray.summary
    assert stray.start == "≤ Jan 2026" or stray.end == "≥ Jun 2026"


def test_a_long_history_is_no_stray():
    [chart] = timelines([[f"{year}-01-01" for year in range(2005, 2027)]])
    assert (chart.start, chart.end) == ("Jan 2005", "Jan 2026")


def test_times_are_told_from_now():
    now = time.time()
    assert [ago(now - 5), ago(now - 7300), ahead(now - 5), ahead(now + 100_000)] == [
        "just now",
        "2 hours ago",
        "shortly",
        "in 1 day",
    ]
