import re
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import InputError
from feedstill.formats.feeds.opml import Outline, opml_document, parse_opml, read_opml

MESSY = """<?xml version="1.0"?>
<opml version="1.0"><head><title/></head><body>
<outline text="News & views">
  <outline text="Deep"><outline xmlUrl="http://a.example/rss?x=1&copy=2&amp;y=3"/></outline>
  <outline type="rss" title="Café <3 &eacute;" XMLURL=' https://b.example/atom ' htmlUrl="https://b.example/"/>
</outline>
<outline text="Again" xmlUrl="https://b.example/atom"/>
<outline text="The 5" disk" xmlUrl="feed://c.example/rss">
<outline type="rss" text="Lost"/>
<outline text="Local" xmlUrl="ftp://me:hunter2@d.example/rss"/>
<!-- <outline xmlUrl="http://commented.example/"/> -->
<outline type="link" text="A bookmark" url="http://e.example/"/>
<outline type="rss" text="Old style" url="http://f.example/rss"/>
</body></opml>
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_feed_of_a_messy_file_is_read_once(tmp_path, encoding):
    path, skipped = tmp_path / "list", []
    path.write_text(MESSY, encoding, newline="\r\n")
    assert read_opml(path, skipped.append) == [
        Outline("", "http://a.example/rss?x=1&copy=2&y=3", folders=(("News & views", "Deep"),)),
        Outline("Café <3 é", "https://b.example/atom", "https://b.example/", (("News & views",),)),
        Outline('The 5" disk', "http://c.example/rss"),
        Outline("Old style", "http://f.example/rss"),
    ]
    assert list(map(str, skipped)) == [
        f"{path}, line 9: Lost: no feed address",
        f"{path}, line 10: ftp://d.example/rss: only http:// and https:// addresses can be fetched",
        f"{path}, line 12: A bookmark: no feed address",
    ]


def test_outlines_that_are_never_closed_are_read_or_refused_but_never_dropped():
    text = "<opml><body>" + "".join(f'<outline xmlUrl="http://x.example/{n}">' for n in range(3000))
    assert len(parse_opml(text[: text.index("/1000")], "list", pytest.fail)) == 1000
    with pytest.raises(InputError, match="nested"):
        parse_opml(text, "list", pytest.fail)


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("private words")
    text = f"""<!DOCTYPE opml [<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}"><!ENTITY big "lol">]>
    <opml><body><outline text="&file;&big;" xmlUrl="http://a.example/"/></body></opml>"""
    assert parse_opml(text, "list", pytest.fail) == [Outline("&file;&big;", "http://a.example/")]


def test_a_plain_list_of_addresses(tmp_path):
    path, skipped = tmp_path / "urls", []
    path.write_text('My feeds\n\n# off\nhttp://a.example/rss "news"\n"https://b.example/?a=1,2",\n')
    urls = [outline.url for outline in read_opml(path, skipped.append)]
    assert urls == ["http://a.example/rss", "https://b.example/?a=1,2"]
    assert list(map(str, skipped)) == [f"{path}, line 1: no feed address"]


@pytest.mark.parametrize(
    ("row", "path"),
    [
        ("Tea,{},good", "rss"),
        ("{},Green tea", "rss"),
        ("{};Tea, green;5", "a,b"),
        ('Tea,"{}",good', "?tags=a,b"),
        ("| Tea |{}|", "rss"),
        ("- [Tea]({})", "rss"),
        ("Tea <{}>", "rss"),
        ("{}", "0,5291,,00.xml"),
        ("{}", "?tags=a,b"),
        ("{}", "rss;lang=en"),
    ],
)
def test_other_columns_are_no_part_of_an_address(tmp_path, row, path):
    urls = [f"http://{site}.example/{path}" for site in "ab"]
    (tmp_path / "urls").write_text("\n".join(map(row.format, urls)))
    assert [outline.url for outline in read_opml(tmp_path / "urls", pytest.fail)] == urls


@pytest.mark.parametrize(
    ("text", "message"), [("<rss><link>http://a.example/</link></rss>", "feedstill index"), ("", "no feeds")]
)
def test_another_kind_of_file_is_refused(tmp_path, text, message):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match=message):
        read_opml(tmp_path / "file", pytest.fail)


def test_an_export_holds_no_credentials_and_no_scripts():
    feeds = [
        Outline('<b>"A" & \x00B', "https://me:pw@a.example/rss?token=abc&page=2", "javascript:alert(1)"),
        Outline("From a file", ""),
    ]
    (outline,) = ElementTree.fromstring(opml_document(feeds, "Mine")).iter("outline")
    name = '<b>"A" & B'
    assert outline.attrib == {
        "type": "rss",
        "text": name,
        "title": name,
        "xmlUrl": "https://a.example/rss?page=2",
    }


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_what_is_written_reads_back(title):
    feeds = [Outline(title, "http://a.example/?a=1&reg=2", "http://a.example/")]
    assert parse_opml(opml_document(feeds, title), "list", pytest.fail) == feeds


@given(st.integers(0, len(MESSY)), st.integers(0, 200), st.text())
def test_damage_never_crashes(at, lost, noise):
    outlines = parse_opml(MESSY[:at] + noise + MESSY[at + lost :], "list", lambda _: None)
    assert all(outline.url.lower().startswith("http") for outline in outlines)


def test_a_real_list(data):
    with tarfile.open(data / "raw-feeds/2006-2007.tar.xz") as archive:
        text = next(archive.extractfile(m).read() for m in archive if m.name.endswith(".opml")).decode()
    expected = {url.replace("&amp;", "&").strip() for url in re.findall(r'xmlUrl="([^"]+)"', text)}
    assert len(expected) > 100
    assert {outline.url for outline in parse_opml(text, "list", pytest.fail)} == expected


def test_unescaped_quotes_lose_no_subscription():
    outlines = read_opml(Path(__file__).parents[1] / "data/faults/markup/quotes.opml", pytest.fail)
    assert outlines == [
        Outline('Search "kiln" > Latest', "https://pottery.example/a"),
        Outline("Plain", "https://pottery.example/b"),
    ]


@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize("title", ['"Quoted"', "Bob's > Al's", 'a "b"> c', 'The 5" disk', "x='1'y", "a/>b"])
def test_a_title_may_hold_its_own_quotes(title, quote):
    tag = "<outline text='{}' xmlUrl='http://a.example/'/>".replace("'", quote).format(title)
    assert parse_opml(f"<opml><body>{tag}</body></opml>", "list", pytest.fail) == [
        Outline(title, "http://a.example/")
    ]


def test_a_password_in_a_list_may_hold_spaces(tmp_path):
    urls = ["https://me:open sesame@a.example/rss", "http://b.example:8080/rss"]
    (tmp_path / "urls").write_text(f"{urls[0]}\n{urls[1]} me@b.example\nftp://me:open sesame@c.example/\n")
    skipped = []
    assert [outline.url for outline in read_opml(tmp_path / "urls", skipped.append)] == urls
    assert [each.reason.partition(": ")[0] for each in skipped] == ["ftp://c.example/"]


def test_folders_titles_and_categories():
    text = """<opml><body>
    <outline text="AC/DC"><outline title="Live"><outline text="Mine" title="Its own" xmlUrl="http://a.example/"/>
    </outline><outline text="http://b.example/" xmlUrl="http://b.example/"/></outline>
    <outline text="Also"><outline xmlUrl="http://a.example/"/></outline>
    <outline xmlUrl="http://c.example/" category="/Tech/Linux,News"/></body></opml>"""
    outlines = parse_opml(text, "list", pytest.fail)
    assert outlines == [
        Outline("Mine", "http://a.example/", folders=(("AC/DC", "Live"), ("Also",))),
        Outline("", "http://b.example/", folders=(("AC/DC",),)),
        Outline("", "http://c.example/", folders=(("Tech", "Linux"), ("News",))),
    ]
    assert parse_opml(opml_document(outlines, "Mine"), "list", pytest.fail) == outlines
