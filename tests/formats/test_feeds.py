import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill.formats.feeds.parsing import parse_feed
from feedstill.model.feed import Entry
from feedstill.support.errors import InputError

NOON = 1191412800  # 2007-10-03 12:00 UTC
HEAD = "<title>Tea</title><link>http://tea.example/</link>"
ATOM = 'xmlns="http://www.w3.org/2005/Atom"'
MODULES = (
    'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:atom="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/"'
)


def rss(*items, head=HEAD):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0" {MODULES}><channel>{head}{body}</channel></rss>'


def atom(*entries, head="<title>Tea</title>"):
    return f"<feed {ATOM}>{head}{''.join(f'<entry>{entry}</entry>' for entry in entries)}</feed>"


def parse(text, **options):
    return parse_feed(text if isinstance(text, bytes) else text.encode(), source="f", **options)


def titles(text, **options):
    return [entry.title for entry in parse(text, **options).entries]


KINDS = {
    "rss": rss(
        "<guid>g</guid><link>http://tea.example/1</link><title>Oolong</title>"
        "<description>&lt;p&gt;Half&lt;/p&gt;dried</description><dc:date>2007-10-03T12:00:00Z</dc:date>",
        head=HEAD + "<description>Leaves</description><image><title>Logo</title></image>",
    ),
    "rdf": f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" {MODULES} '
    f'xmlns="http://purl.org/rss/1.0/"><channel>{HEAD}<description>Leaves</description></channel>'
    '<item rdf:about="g"><link>http://tea.example/1</link><title>Oolong</title>'
    "<description>Half dried</description><dc:date>2007-10-03T14:00+02:00</dc:date></item></rdf:RDF>",
    "atom": atom(
        '<id>g</id><link rel="replies" href="http://x/"/><link href="/1"/><title>Oolong</title>'
        '<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Half</p><p>dried</p></div>'
        "</content><updated>2007-10-03T12:00:00Z</updated>",
        head='<title>Tea</title><subtitle>Leaves</subtitle><link href="http://tea.example/"/>',
    ),
    "atom 0.3": '<feed version="0.3" xmlns="http://purl.org/atom/ns#"><title>Tea</title>'
    '<tagline>Leaves</tagline><link rel="alternate" href="http://tea.example/"/><entry><id>g</id>'
    '<link rel="alternate" href="http://tea.example/1"/><title>Oolong</title>'
    '<content type="text/html" mode="base64">SGFsZjxicj5kcmllZA==</content>'
    "<modified>2007-10-03T12:00:00Z</modified></entry></feed>",
    "json": '{"version": "https://jsonfeed.org/version/1.1", "title": "Tea", "description": "Leaves", '
    '"home_page_url": "http://tea.example/", "items": [{"id": "g", "url": "http://tea.example/1", '
    '"title": "Oolong", "content_html": "<p>Half</p>dried", "date_modified": "2007-10-03T12:00:00Z"}]}',
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_the_same_feed(kind):
    fetch = parse(KINDS[kind])
    assert (fetch.feed_id, fetch.title, fetch.description) == ("tea.example~tea", "Tea", "Leaves")
    assert fetch.entries == (Entry("g", "http://tea.example/1", "Oolong", "Half dried", None, NOON),)


@pytest.mark.parametrize("kind", ["rss", "rdf", "atom", "atom 0.3"])
def test_feedparser_gives_what_lxml_gives(kind):
    mismatched = KINDS[kind].replace("<title>Oolong", "<x:unknown/><title>Oolong")
    assert parse(mismatched) == parse(KINDS[kind])


def test_the_fullest_text_once():
    item = (
        "<description>Short</description><media:description>A long caption to a photo</media:description>"
        "<content:encoded><![CDATA[<p>Short</p><script>x()</script><p>and more</p>]]></content:encoded>"
    )
    video = "<media:group><media:description>All there is</media:description></media:group>"
    assert [entry.text for entry in parse(rss(item, video)).entries] == ["Short and more", "All there is"]


def test_atom_text_stays_text():
    written = "Use &lt;b&gt;x&lt;/b&gt; &amp;amp;"
    (entry,) = parse(atom(f'<title type="html">{written}</title><content>{written}</content>')).entries
    assert (entry.title, entry.text) == ("Use x &", "Use <b>x</b> &amp;")


def test_links_and_duplicates():
    items = ["<guid>/?p=1</guid>", "<guid>/?p=1</guid>", "<guid>http://tea.example/2</guid>"]
    items += ['<guid isPermaLink="false">http://x/</guid>', "<link>javascript:go()</link>"]
    assert [(entry.guid, entry.link) for entry in parse(rss(*items)).entries] == [
        ("/?p=1", ""),
        ("/?p=1", ""),
        ("http://tea.example/2", "http://tea.example/2"),
        ("http://x/", ""),
        ("", ""),
    ]


def test_the_time_of_a_fetch():
    feed = rss(head=HEAD + "<lastBuildDate>Wed, 03 Oct 2007 12:00:00 GMT</lastBuildDate>")
    assert (parse(feed).fetched, parse(feed, fetched=5).fetched, parse(rss()).fetched) == (NOON, 5, None)


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Q&A & more", "Q&A & more"),
        ("caf&eacute;&nbsp;&unknown;", "café &unknown;"),
        ("a\x02b\0c", "a b c"),
        ("&#xD83D;&#xDE00; &#xD800; &#x110000;", "😀 \ufffd \ufffd"),
        ("<![CDATA[R&D]]> & co", "R&D & co"),
        ("one<br>two", "one two"),
    ],
)
def test_ill_formed_feeds(written, title):
    feed = rss(f"<title>{written}</title>", "<title><![CDATA[<item>]]></title>")
    assert titles(feed, on_loss=pytest.fail) == [title, "<item>"]


@pytest.mark.parametrize(
    "feed",
    [
        rss("<title>a</title>", "<title><![CDATA[b</title>", "<title>c</title>"),
        rss("<title>a</title>", "<title>b</title><!-- ", "<title>c</title>"),
        '{"title": "t", "items": [{"title": "a"}, {"title": b}, {"title": "c"}]}',
    ],
)
def test_entries_that_a_fault_hides_are_reported(feed):
    losses = []
    assert titles(feed, on_loss=losses.append)[0] == "a"
    assert ["the rest skipped" in loss.reason for loss in losses] == [True]


def test_rubbish_around_a_feed():
    feed = f'\n<b>Warning</b>: line 3 <!-- <feed> --><?xml version="1.0"?>{rss("<title>a</title>")}<p>0.2 s'
    assert titles(feed, on_loss=pytest.fail) == ["a"]


@pytest.mark.parametrize("kind", ["rss", "atom", "json"])
def test_a_cut_anywhere_keeps_the_whole_entries(kind):
    names = ["thé", "café", "maté"]
    if kind == "json":
        feed = {"title": "Tea", "items": [{"title": name} for name in names]}
        text, end = json.dumps(feed, ensure_ascii=False), b'"}'
    else:
        text = (rss if kind == "rss" else atom)(*(f"<title><![CDATA[{name}]]></title>" for name in names))
        end = b"</item>" if kind == "rss" else b"</entry>"
    body = text.encode()
    for size in range(len(body)):
        if whole := body[:size].count(end):
            losses = []
            assert titles(body[:size], on_loss=losses.append) == names[:whole]
            assert len(losses) == 1 or body[:size].endswith(b"]")
        else:
            with pytest.raises(InputError):
                parse(body[:size])


@pytest.mark.parametrize(
    ("title", "encoding", "declared", "header"),
    [
        ("“café”", "cp1252", "", ""),
        ("“café”", "cp1252", "iso-8859-1", ""),
        ("“café”", "cp1252", "nonsense", "hex"),
        ("“café”", "utf-8", "iso-8859-1", "iso-8859-1"),
        ("“café”", "utf-8", "utf-16", ""),
        ("“café”", "utf-8-sig", "", ""),
        ("“café”", "utf-16", "utf-8", ""),
        ("“café”", "utf-16-be", "utf-16", ""),
        ("чай", "koi8-r", "", "koi8-r"),
        ("чай", "cp1251", "windows-1251", ""),
        ("чай", "cp1251", "iso-8859-1", "windows-1251"),
        ("緑茶の話", "shift_jis", "Shift_JIS", ""),
        ("緑茶の話", "iso-2022-jp", "ISO-2022-JP", ""),
    ],
)
def test_encodings(title, encoding, declared, header):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + rss(f"<title>{title}</title>")
    assert titles(text.encode(encoding), content_type=f"text/xml; charset={header}") == [title]


def test_a_feed_in_a_superset_of_its_declared_encoding():
    title = "朱镕基在北京喝绿茶，我们的茶叶来自中国南方的高山，每年春天都有很多人来这里旅游和学习"
    text = '<?xml version="1.0" encoding="gb2312"?>' + rss(f"<title>{title}</title>")
    assert titles(text.encode("gbk")) == [title]


def test_lone_surrogates_in_json():
    assert titles('{"title": "t", "items": [{"title": "a\\ud83d \\ud83d\\ude00"}]}') == ["a 😀"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "is empty"),
        ("<html><title>404 Not Found</title></html>", "error page"),
        ("<!DOCTYPE html><p>Welcome", "web page"),
        ('<opml version="1.0"><body/></opml>', "feedstill fetch"),
        ('{"error": "slow down"}', "not a JSON Feed"),
        ("<rss><channel/></rss>", "neither a title nor"),
        pytest.param('{"items":' + "[" * 100_000, "nested", id="deep JSON"),
        pytest.param('{"items": [' + "{}," * 3_000_000, "limit of 3,000,000", id="objects"),
        pytest.param(rss("&" * 3_000_001), "limit of 3,000,000", id="ampersands"),
        pytest.param(rss("<a>" * 3000 + "</a>" * 3000), "nested", id="deep XML"),
        ('<!DOCTYPE rss [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>' + rss("<title>&b;</title>"), "entities"),
    ],
)
def test_refusals(body, message):
    with pytest.raises(InputError, match=message):
        parse(body)


def test_no_file_is_ever_opened(tmp_path):
    (tmp_path / "feed").write_text(rss("<title>secret</title>"))
    (tmp_path / "dtd").write_text('<!ENTITY x "secret">')
    feed = rss("<title>&x;</title>")
    with pytest.raises(InputError, match="is not RSS"):
        parse(str(tmp_path / "feed"))
    with pytest.raises(InputError, match="entities"):
        parse(f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{tmp_path}/feed">]>{feed}')
    assert titles(f'<!DOCTYPE rss SYSTEM "{tmp_path}/dtd">{feed}') == ["&x;"]
    assert titles(f'<!DOCTYPE rss [<!ENTITY % p SYSTEM "{tmp_path}/dtd"> %p;]>{feed}') == ["&x;"]
    assert titles(f'<!DOCTYPE rss [<!ENTITY x "plain">]>{feed}') == ["plain"]


def with_self(url, title="Tea"):
    return rss(
        head=f'<title>{title}</title><link>http://tea.example</link><atom:link rel="self" href="{url}"/>'
    )


@pytest.mark.parametrize(
    ("feed", "feed_id"),
    [
        (with_self("http://tea.example/feed/"), "tea.example/feed"),
        (with_self("https://WWW.tea.example:443/feed?paged=2", "Renamed"), "tea.example/feed"),
        (with_self("/feed"), "tea.example/feed"),
        (with_self("http://tea.example/my feed?tag=green"), "tea.example/my%20feed?tag=green"),
        (with_self("http://tea.example/", "Green: C++"), "tea.example~green-c++"),
        (with_self("http://localhost:4000/feed.xml"), "tea.example~tea"),
        (with_self("http://tea.example/feed?token=green", "Green"), "tea.example/feed~green"),
        (with_self("http://feeds.tea.example/all"), "feeds.tea.example/all"),
        (with_self("http://greentea.example/feed"), "greentea.example/feed~tea.example"),
        (atom(head='<id>urn:copied</id><link href="http://tea.example/a"/>'), "urn:copied~tea.example"),
        (
            atom(head='<id>tag:tea.example,2007:a</id><link href="http://tea.example"/>'),
            "tag:tea.example,2007:a",
        ),
        (atom(head="<id>urn:tea</id><title>Tea</title>"), "urn:tea"),
        (rss("<link>http://a.example/1</link>", head="<title>Blog</title><link>/</link>"), "a.example~blog"),
    ],
)
def test_feed_ids(feed, feed_id):
    assert parse(feed).feed_id == feed_id


def test_a_given_id_or_address_goes_first():
    feed = with_self("http://tea.example/feed")
    assert parse(feed, url="http://other.example/rss").feed_id == "other.example/rss"
    assert parse(feed, url="http://other.example/rss", feed_id="F1").feed_id == "F1"


def test_nameless_feeds_stay_apart():
    assert parse(rss("<title>a</title>", head="")).feed_id != parse(rss("<title>b</title>", head="")).feed_id


def test_credentials_are_not_kept():
    url = "https://me:hunter2@tea.example/feed"
    head = f'<title>t</title><atom:link rel="self" href="{url}?token=hunter2"/>'
    feed = rss(f"<guid>{url}/1</guid>", "<link>2</link>", head=head)
    for fetch in parse(feed), parse(feed, url=f"{url}?token=hunter2"):
        assert fetch.url == "https://tea.example/feed"
        assert "hunter2" not in repr(fetch)


@given(st.sampled_from(sorted(KINDS.values())), st.data())
def test_damage_gives_valid_text_or_an_input_error(text, data):
    body = bytearray(text.encode())
    for _ in range(3):
        start = data.draw(st.integers(0, len(body)))
        patch = st.sampled_from([b"<", b"&", b'"', b"&#xD800;", b"<![CDATA[", b"//["]) | st.binary(max_size=3)
        body[start : start + data.draw(st.integers(0, 9))] = data.draw(patch)
    with suppress(InputError):
        fetch = parse(bytes(body))
        assert fetch.feed_id.split() == [fetch.feed_id]
        assert b"\\u0000" not in msgspec.json.encode(fetch)
