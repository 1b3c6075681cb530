"""Feeds and documents that are easily garbled, misdated, cut short or made to give away a secret."""

import json
import os
import threading
from pathlib import Path

import pytest
from tests.feeds import rss

from feedstill.formats.feeds.parsing import parse_feed
from feedstill.formats.sources import read_fetches
from feedstill.java.jvm import java_class
from feedstill.support.errors import InputError

FAULTS = Path(__file__).parent.parent / "data/faults"
OWN = '<link xmlns="http://www.w3.org/2005/Atom" rel="self" href="{}"/>'


def read(*paths):
    notes = []
    return list(read_fetches(paths, notes.append)), [note.reason for note in notes]


def entries(*items, own="", **options):
    feed = rss("tea", *items).replace("<item>", f"{own and OWN.format(own)}<item>", 1)
    return parse_feed(feed.encode(), source="f", **options).entries


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("cp932-a", "髙橋さんのお知らせ"),
        ("cp932-b", "㈱と㎝とⅢのお知らせ"),
        ("charset-Shift_JIS", "①日本茶の入れ方"),
        ("charset-big5", "這裏的烏龍茶很好"),
        ("charset-iso-8859-8-i", "תה ירוק"),
        ("charset-windows-874", "ชาเขียวไทย"),
    ],
)
def test_labels_mean_what_they_mean_to_browsers(name, title):
    (fetch,), notes = read(FAULTS / f"charsets/{name}.xml")
    assert ([entry.title for entry in fetch.entries], notes) == ([title], [])


def test_a_cut_character_spoils_only_itself():
    (fetch,), (note,) = read(FAULTS / "charsets/badbyte.xml")
    assert [entry.contents for entry in fetch.entries] == [
        "Café crème à Zürich\nIt’s fine",
        "Cut\ncaf\ufffd...",
    ]
    assert "bytes that are not utf-8" in note


@pytest.mark.parametrize(
    "text",
    [
        '{"id": "a", "text": "紅茶 à Zürich"}\n{"id": "b", "text": "caf@"}\n',
        "id,text\na,紅茶 à Zürich\nb,caf@\n",
        rss("t", "<title>紅茶 à Zürich</title>", "<title>caf@</title>"),
    ],
)
def test_so_it_does_without_a_label(tmp_path, text):
    (tmp_path / "f").write_bytes(text.encode().replace(b"@", b"\xc3"))
    fetches, (note,) = read(tmp_path / "f")
    assert fetches[0].entries[0].contents == "紅茶 à Zürich"
    assert "not UTF-8" in note


def test_a_false_label_is_named():
    feed = '<?xml version="1.0" encoding="utf-8"?>' + rss("t", "<title>café noir</title>")
    notes = []
    assert (
        parse_feed(feed.encode("cp1252"), source="f", on_loss=notes.append).entries[0].title
        == "caf\ufffd noir"
    )
    assert "not utf-8, as it claims to be" in notes[0].reason


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_goes_before_the_declaration(tmp_path, encoding):
    feed = '<?xml version="1.0" encoding="Shift_JIS"?>' + rss("t", "<title>緑茶</title>")
    (tmp_path / "f").write_text(feed, encoding)
    assert read(tmp_path / "f")[0][0].entries[0].title == "緑茶"


def test_a_page_quoted_in_a_feed_does_not_label_it():
    assert (
        entries('<title>緑茶</title><description><![CDATA[<meta charset="gbk">]]></description>')[0].title
        == "緑茶"
    )


def test_dates_in_other_languages():
    (fetch,), _ = read(FAULTS / "dates/dates.xml")
    # The seconds of 07:00 UTC on 5 January 2021, and each date's distance from it in days and hours.
    distances = [(0, 0), (0, 0), (336, 0), (119, -1), (1, 0), (-244, -1), (-29, 0), (0, -2)]
    assert [entry.date for entry in fetch.entries] == [
        1609830000 + 86400 * d + 3600 * h for d, h in distances
    ]


def test_inequalities_are_not_tags():
    (fetch,), _ = read(FAULTS / "markup/preprints.xml")
    assert [entry.text[-26:] for entry in fetch.entries] == [
        "nd on matroids when $n>3$.",
        "expanders of degree $d>2$.",
        "e bound is tight if $n>3$.",
    ]


@pytest.mark.parametrize("address", ["url", "own"])
def test_links_are_relative_to_the_feeds_address(address):
    links = ["<link>1.html</link>", "<link>/out?u=https://b.example/x</link>", '<enclosure url="../1.mp3"/>']
    assert [entry.link for entry in entries(*links, **{address: "https://tea.example/blog/atom.xml"})] == [
        "https://tea.example/blog/1.html",
        "https://tea.example/out?u=https://b.example/x",
        "https://tea.example/1.mp3",
    ]


def test_a_caption_stands_in_for_a_text_that_is_only_an_image():
    caption = '<description xmlns="http://search.yahoo.com/mrss/">A heron</description>'
    (entry,) = entries(f"<description>&lt;img src='a.png'&gt;</description>{caption}")
    assert entry.text == "A heron"


def test_tags_authors_and_images_are_searched():
    (tags, comic), _ = read(FAULTS / "words/tags.xml", FAULTS / "words/comic.xml")
    assert (tags.description, tags.categories) == ("A show about allotments", ("Gardening",))
    assert (
        tags.entries[0].contents
        == "Sunday\nA long day out.\n\x1e\nBeekeeping\n\x1e\napiary\n\x1e\nQuillon Example"
    )
    assert comic.entries[0].contents == "Strip 1\nA penguin explains thermodynamics Entropy always wins"


@pytest.mark.parametrize(
    "feed",
    [
        rss(
            "t",
            "<author>a@t.example (Ann Lee)</author><category>Oolong</category><category>oolong</category>",
        ),
        rss("t", "<x:y/><author>ann@tea.example (Ann Lee)</author><category>Oolong</category>"),
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><author><name>Ann Lee</name><uri>/</uri></author>'
        '<category term="t7" label="Oolong"/><category term="http://tea.example/kind#post"/></entry></feed>',
        '{"title": "t", "items": [{"authors": [{"name": "Ann Lee"}], "tags": ["Oolong", 5]}]}',
    ],
)
def test_each_kind_of_feed_names_authors_and_categories(feed):
    (entry,) = parse_feed(feed.encode(), source="f").entries
    assert (entry.authors, entry.categories) == (("Ann Lee",), ("Oolong",))


def test_a_json_feeds_entities_and_attachments():
    item = {"title": "caf&eacute;", "attachments": [{"url": "https://tea.example/1.mp3"}]}
    (entry,) = parse_feed(json.dumps({"title": "t", "items": [item]}).encode(), source="f").entries
    assert (entry.title, entry.link) == ("café", "https://tea.example/1.mp3")


def test_a_token_is_nowhere_in_a_feed():
    link = "https://tea.example/1?token=c2VjcmV0LXRva2Vu=="
    enclosure = '<enclosure url="/1.mp3?t=c2VjcmV0LXRva2Vu%3D%3D"/>'
    item = f"<guid>{link}</guid>{enclosure}<description>At {link}.</description>"
    (entry,) = entries(item, url="https://tea.example/paid.xml?token=c2VjcmV0LXRva2Vu==")
    assert (entry.guid, entry.link) == ("https://tea.example/1",) * 2
    assert (entry.enclosure, entry.text) == ("https://tea.example/1.mp3", "At https://tea.example/1.")
    assert entries(f"<link>{link}</link>")[0].link == "https://tea.example/1"


def test_a_key_that_is_a_subject_stays_and_tells_feeds_apart():
    text = "On artificial-intelligence, at /?key=artificial-intelligence"
    url = "https://tea.example/ai.xml?key=artificial-intelligence"
    assert entries(f"<description>{text}</description>", url=url)[0].text == text
    feeds = (
        rss("tea").replace("</channel>", f"{OWN.format(f'/feed?key={key}')}</channel>")
        for key in ("photography", "gardening")
    )
    assert [parse_feed(feed.encode(), source="f").feed_id for feed in feeds] == [
        "tea.example/feed?key=photography",
        "tea.example/feed?key=gardening",
    ]


def test_a_beir_folder_is_its_corpus():
    fetches, notes = read(FAULTS / "topics/beir")
    assert [fetch.feed_id for fetch in fetches] == ["d1", "d2", "d3"]
    assert all("topics or judgments" in note for note in notes)


def test_a_named_text_file_is_read_among_feeds(tmp_path):
    (tmp_path / "feed.xml").write_text(rss("tea"))
    (tmp_path / "notes.txt").write_text("Steep it longer")
    assert [fetch.feed_id for fetch in read(tmp_path, tmp_path / "notes.txt")[0]] == [
        "tea.example~tea",
        "notes",
    ]


def test_a_path_need_not_be_utf8(tmp_path, cli):
    (folder := tmp_path / os.fsdecode(b"th\xe9")).mkdir()
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("heron")
    (folder / os.fsdecode(b"\xff.bin")).write_text("\0")
    result = cli("index", folder, "--index", tmp_path / "index", "--json")
    assert json.loads(result.out)["entries"] == 1
    assert "\ufffd.bin: is not a feed" in result.err


@pytest.mark.parametrize(
    "start", ['{"id": "a", "text": "x", "more": ', '[{"id": "a", "text": ', '{"title": "t", "items": [']
)
def test_deep_json_is_refused_in_a_thread_beside_java(tmp_path, start):
    java_class("java.lang.String")
    (tmp_path / "f").write_text(start + "[" * 1_000_000)
    problems = []

    def attempt():
        try:
            problems.extend(read(tmp_path / "f")[1])
        except InputError as error:
            problems.append(error.problem)

    (thread := threading.Thread(target=attempt)).start()
    thread.join()
    assert problems == ["is JSON that is nested deeper than the limit of 200 levels"]


def test_brackets_in_a_text_are_not_nesting(tmp_path):
    (tmp_path / "f").write_text(json.dumps({"id": "a", "text": '\\"[' * 500, "more": [[]] * 500}))
    assert read(tmp_path / "f")[0][0].entries[0].text == '\\"[' * 500
