"""The readers on real collections, with feedparser and lxml's HTML parser as independent references."""

import calendar
import io
import re
from collections import defaultdict

import feedparser
import lxml.html
import pytest

from feedstill.formats.records import Record
from feedstill.formats.sources import read_fetches, read_records
from feedstill.model.feed import Fetch

STEP = 5
"""Every fifth feed is compared, since feedparser is slow."""


def parse_record(record):
    return next(iter(record.parse(record)))


def letters(text):
    return re.sub(r"[^0-9A-Za-z]", "", text)


def shown(detail):
    if "html" not in detail.type:
        return detail.value
    page = lxml.html.document_fromstring(f"<body>{detail.value}</body>")
    hidden = " or ".join(f"ancestor::{tag}" for tag in ("script", "style", "template", "iframe"))
    return "".join(page.xpath(f"//text()[not({hidden})]"))


@pytest.mark.parametrize("archive", ["2006-2007.tar.xz", "2026.tar.xz"])
def test_nothing_is_lost_against_feedparser(data, archive):
    records = [record for record in read_records(data / "raw-feeds" / archive) if isinstance(record, Record)]
    compared, shorter = 0, []
    for record in records[::STEP]:
        options = {"sanitize_html": False, "resolve_relative_uris": False}
        # feedparser counts a photo's caption as content; we read one only where there is no other text.
        body = re.sub(rb"(?s)<media:description.*?</media:description>", b"", record.body)
        expected = feedparser.parse(io.BytesIO(body), **options).entries
        if not expected:
            continue
        for entry, reference in zip(parse_record(record).entries, map(dict, expected), strict=True):
            compared += 1
            assert entry.guid == reference.get("id", "")
            assert entry.link.endswith(reference.get("link", ""))
            assert bool(entry.title) == bool(reference.get("title"))
            for field in "published", "updated":
                # feedparser takes the zone -800 for 80 hours, and the year 1 for a date.
                moment = reference.get(f"{field}_parsed")
                if moment and moment.tm_year > 1970 and not reference[field].endswith(" -800"):
                    assert getattr(entry, field) == calendar.timegm(moment)
            details = filter(None, [reference.get("summary_detail"), *reference.get("content", ())])
            if len(letters(entry.text)) < 0.95 * max((len(letters(shown(d))) for d in details), default=0):
                shorter.append((record.place, entry.title))
    assert compared > 500
    assert shorter == []


def test_three_fetches_of_a_feed_have_one_id(data):
    ids = defaultdict(set)
    for record in read_records(data / "raw-feeds/2006-2007.tar.xz"):
        if isinstance(record, Record) and "/2007-10-" in record.place:
            ids[record.place.rpartition("/")[2]].add(parse_record(record).feed_id)
    assert {len(found) for found in ids.values()} == {1}
    assert 195 <= len(set.union(*ids.values())) <= len(ids)  # A few feeds are subscribed to twice.


def test_different_feeds_have_different_ids(data):
    ids = [fetch.feed_id for fetch in read_fetches([data / "raw-feeds/2026.tar.xz"], print)]
    assert len(set(ids)) == len(ids) >= 199


def test_cacm_keeps_every_word(data):
    """Its pages are text between <html><pre> and </pre></html>, with bare < and & in formulas."""
    records = list(read_records(data / "cacm/cacm.tar.gz"))
    assert len(records) == 3204
    for record in records:
        fetch = parse_record(record)
        assert isinstance(fetch, Fetch)
        assert (
            fetch.entries[0].contents.split()
            == re.sub(r"</?(html|pre)>|[\0-\x1f\x7f]", " ", record.body.decode()).split()
        )
