import pytest

from feedstill.web.timeline import timelines
from feedstill.web.wording import highlighted, host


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
