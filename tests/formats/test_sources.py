import bz2
import gzip
import io
import json
import lzma
import os
import sys
import tarfile
import zipfile
from compression import zstd
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill.formats import records
from feedstill.formats.containers import list_files
from feedstill.formats.feeds import bundles
from feedstill.formats.records import InputFile
from feedstill.formats.sources import read_fetches
from feedstill.model.feed import Entry, Fetch
from feedstill.support.errors import InputError

DAY = 1133827200  # 2005-12-06


def rss(title, text="text"):
    return (
        f"<rss><channel><title>{title}</title><item><description>{text}</description></item></channel></rss>"
    )


def record(feed_id, body=None, tags="", http=""):
    header = f"<FEEDNO>{feed_id}</FEEDNO>\n<DOCHDR>\nhttp://x.example/{feed_id} 0.0.0.0 0 9\n{http}</DOCHDR>"
    return f"<DOC>\n{tags}{header}\n{rss(feed_id) if body is None else body}\n</DOC>\n"


@pytest.fixture
def read(tmp_path):
    """Writes files into a folder and reads it. Returns the fetches by id, and the skips as text."""

    def read_files(files):
        for name, data in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        skips = []
        fetches = {fetch.feed_id: fetch for fetch in read_fetches([tmp_path], skips.append)}
        return fetches, [str(skip).removeprefix(f"{tmp_path}/") for skip in skips]

    return read_files


def tarred(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


SAMPLES = {
    "feed": rss("a", "thé"),
    "bundle": record("a", rss("t", "thé")),
    "json feed": json.dumps({"title": "a", "items": [{"content_text": "thé"}]}, indent=1),
    "json lines": '\n{"id": "a", "contents": "thé"}\r\n\r\n',
    "json lines with CR": '{"id": "a", "text": "x"}\r{"id": "a", "text": "thé"}\r',
    "csv": 'docno,text\r\na,"thé"\r\n',
    "json object": '{\n"id": "a",\n"text": "thé"\n}',
    "json array": '[{"ID": "a", "Contents": "thé"}]',
    "trec": "<DOC>\n<DOCNO> a </DOCNO>\n<BYLINE>by</BYLINE><TEXT>\n<P>thé</P>\n</TEXT>\n</DOC>",
    "trec in lower case": "Title above\n<doc><docno>a</docno>thé</doc>",
    "html": "<!DOCTYPE html><html><body>thé<script>x</script></body></html>",
    "newsitem": '<?xml version="1.0"?><newsitem itemid="a"><dc>t</dc><text><p>thé</p></text></newsitem>',
}
SAVINGS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "gz": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
    "bz2": lambda text: bz2.compress(text.encode()),
    "tar.xz": lambda text: lzma.compress(tarred({"./d/a.gz": gzip.compress(text.encode()), "d/._a": b"\0"})),
    "zip": lambda text: zipped({"d/a": text, "__MACOSX/a": "\0"}),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", SAMPLES)
def test_content_tells_the_format(read, kind, saving):
    fetches, skips = read({"a": SAVINGS[saving](SAMPLES[kind])})
    assert all(saving == "cp1252" and "were read as Windows-1252" in skip for skip in skips)
    assert {name: [entry.contents for entry in fetch.entries] for name, fetch in fetches.items()} == {
        "a": ["thé"]
    }


def test_folders(tmp_path):
    left_out = [".hidden", ".git/x", "index/feedstill.lock", "index/feeds.jsonl", "permalinks-000.gz"]
    for name in ["b/2", "b/1", "a", *left_out]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    assert list_files([tmp_path, tmp_path / "a"]) == [tmp_path / name for name in ("a", "b/1", "b/2")]
    with pytest.raises(InputError, match="no such file"):
        list_files([tmp_path / "absent"])
    with pytest.raises(InputError, match="is an index"):
        list_files([tmp_path / "index"])


STRAYS = {
    "empty.xml": ("", "is empty"),
    "error.html": ("<html><title>503 Service Unavailable</title></html>", "error page"),
    "bare.html": ("<html><body>Not found</body></html>", "error page"),
    "iis.html": ("<html><title>404 - File or directory not found.</title></html>", "error page"),
    "README.txt": ("About these files", "note"),
    "error.json": ('{"error": "slow down"}\n', "neither a JSON Feed"),
    "list.opml": ("<opml><body/></opml>", "OPML"),
    "logo.png": ("\x89PNG\0\0", "known format"),
    "notes.txt": ("Fetched on Monday", "name the file itself"),
    "parked": ("<html><body>Buy this domain</body></html>", "web page"),
    "parked.xml": ("<html><body>Buy this domain</body></html>", "web page"),
}


@pytest.mark.parametrize("name", STRAYS)
def test_strays_among_feeds_are_reported(read, name):
    fetches, (skip,) = read({"feed": rss("a"), name: STRAYS[name][0]})
    assert list(fetches) == ["a"]
    assert skip.startswith(name)
    assert STRAYS[name][1] in skip


def test_documents_named_by_their_files(read):
    page = "<html><head><title>500 Miles</title></head><body><h1>Gone</h1></body></html>"
    fetches, _ = read({"my notes.txt": "a <b> c\n", "x/index.html": page, "y/index.html": "<p>Fragment"})
    assert {name: fetch.entries for name, fetch in fetches.items()} == {
        "my%20notes": (Entry("my%20notes", text="a <b> c"),),
        "x/index": (Entry("x/index", title="500 Miles", text="Gone"),),
        "y/index": (Entry("y/index", text="Fragment"),),
    }


def test_an_id_does_not_depend_on_the_working_directory(read, tmp_path, monkeypatch):
    fetches, _ = read({"site/index.html": "<p>x"})
    monkeypatch.chdir(tmp_path / "site")
    assert [fetch.feed_id for fetch in read_fetches(["."], pytest.fail)] == list(fetches) == ["site/index"]


def test_titles_and_dates_of_documents(read):
    fetches, _ = read(
        {
            "1": '{"id": 1, "title": "T", "text": "x\\u0000y", "date": "2005-12-06", "other": [1]}',
            "2": '<DOC id="2"><HEADLINE>T</HEADLINE><DATE>Dec 6, 2005</DATE><TEXT>x</TEXT><TEXT>y</TEXT>',
            "3": '<newsitem itemid="3" date="2005-12-06"><text>x</text></newsitem><newsitem itemid="4"/>',
        }
    )
    assert [fetch.entries for fetch in fetches.values()] == [
        (Entry("1", "", "T", "x y", DAY),),
        (Entry("2", "", "T", "x y", DAY),),
        (Entry("3", "", "", "x", DAY),),
        (Entry("4"),),
    ]


def test_a_feed_from_an_index(read):
    entries = [{"guid": "g", "text": "x", "published": 5, "id": "e1"}]
    fetches, _ = read({"f": json.dumps({"id": "a", "title": "T", "entries": entries, "contents": "T x"})})
    assert fetches == {"a": Fetch("a", (Entry("g", text="x", published=5),), "T")}


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "a"}', '"contents"'),
        ('{"contents": "x"}', '"id"'),
        ('{"id": "a", "contents": 5}', '"contents" is wrong'),
        ('{"id": "a", "contents": "cut', "not valid JSON"),
        ('{"id": "a", "contents": "\\ud800"}', "surrogate"),
        ("Exported on Monday", "not valid JSON"),
    ],
)
def test_a_malformed_line_is_named(read, number, line, message):
    lines = ['{"id": "b", "contents": "x"}']
    lines.insert(number - 1, line)
    with pytest.raises(InputError, match=f"docs, line {number}: .*{message}"):
        read({"docs": "\n".join(lines)})


def test_a_pipe_is_read_line_by_line(monkeypatch):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)  # Reading ahead then fails, where it would otherwise hang.
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as producer:
        monkeypatch.setattr(sys, "stdin", stdin)
        fetches = read_fetches(["-"], pytest.fail)
        for name in "abc":
            producer.write(b'{"id": "%s", "text": "x"}\n' % name.encode())
            assert next(fetches).feed_id == name


def test_bundle_headers(read):
    date = "Date: Tue, 06 Dec 2005 00:00:02 GMT\n"
    tags = "<DOCNO>d</DOCNO><DATE_XML>2005-12-06T00:00:01+0000</DATE_XML><PERMALINKS>\n<a>\n</PERMALINKS>"
    russian = record("c", rss("чай"), http="content-type: text/xml; charset=KOI8-R\r\n")
    bundle = record("a", tags=tags, http=date) + record("b", http=date) + russian
    fetches, _ = read({"20051206/feeds-000.gz": gzip.compress(bundle.encode("koi8-r"))})
    assert [(fetch.title, fetch.url, fetch.fetched - DAY) for fetch in fetches.values()] == [
        ("a", "http://x.example/a", 1),
        ("b", "http://x.example/b", 2),
        ("чай", "http://x.example/c", 0),
    ]


def test_each_record_has_its_own_encoding(read):
    bodies = {"a": rss("thé").encode("utf-16"), "b": rss("thé", "x").encode()[:-16] + "<item>é".encode()[:-1]}
    fetches, _ = read({"f": b"".join(record(id, "@").encode().replace(b"@", bodies[id]) for id in bodies)})
    assert [fetch.title for fetch in fetches.values()] == ["thé", "thé"]


def test_a_bad_record_does_not_stop_the_bundle(read):
    unclosed = record("c", rss("c")[:-16] + "<item><title><![CDATA[cut").replace("</DOC>", "")
    last = record("d", rss("d", "<![CDATA[x]]>"))
    fetches, skips = read({"f": record("a", "<html>Moved</html>") + record("b", "") + unclosed + last})
    assert list(fetches) == ["c", "d"]
    assert skips == [
        "f, line 1: a is a web page, not a feed",
        "f, line 8: b is empty",
        "f, line 15: c is cut off; 1 entry was kept, and the rest skipped",
    ]


def test_pages_beside_bundles_are_not_feeds(read):
    fetches, (skip,) = read({"renamed": record("a", "<html/>", tags="<PERMALINK>http://x/</PERMALINK>")})
    assert not fetches
    assert "permalinks" in skip


QUOTED = ["\n</DOC>\n", "\n<DOC>\n", "\n</DOC>\n<DOC>\n<DOCNO>1</DOCNO>", "</DOC>\n<DOC>\n<FEEDNO>x</FEEDNO>"]


@given(st.lists(st.sampled_from([*QUOTED, "x" * 20_000]), min_size=1, max_size=6), st.integers(50, 30_000))
def test_bundles_are_cut_right_whatever_they_quote_and_however_they_arrive(texts, size):
    records = [record(f"f{n}", rss("t", f"<![CDATA[{text}]]>")).encode() for n, text in enumerate(texts)]
    bundle = b"".join(records)
    head, *chunks = (bundle[start : start + size] for start in range(0, len(bundle), size))
    assert [cut.body for cut in bundles.cut_records(InputFile("f", head, iter(chunks)))] == records


@given(st.lists(st.sampled_from([*QUOTED, "<DOCHDR>", "</DOCHDR>", "<TEXT>", rss("t"), "\xff", "<"])))
def test_any_bundle_gives_fetches_and_skips(pieces):
    head = ("<DOC><DOCNO>d</DOCNO>" + "".join(pieces)).encode("latin-1")
    results = [
        found for cut in bundles.cut_records(InputFile("f", head, iter(()))) for found in cut.parse(cut)
    ]
    assert results
    assert all(result.feed_id if isinstance(result, Fetch) else result.reason for result in results)


@pytest.mark.parametrize("wrap", [bytes, lambda data: tarred({"inner": data})])
def test_a_cut_off_download_keeps_what_came_before(read, wrap):
    packed = gzip.compress(wrap("".join(record(f"f{n}") for n in range(3000)).encode()))
    fetches, skips = read({"f.gz": packed[: len(packed) // 2]})
    assert 1000 < len(fetches) < 2000
    assert sum("is damaged or cut off" in skip for skip in skips) == 1


def test_cut_off_documents_stop_the_reading(read):
    with pytest.raises(InputError, match="cut off"):
        read({"f.gz": gzip.compress(b'{"id": "a", "text": "x"}\n' * 99)[:-8]})


@pytest.mark.parametrize("saving", ["gz", "bz2", "zstd", "tar.xz", "zip"])
def test_damage_anywhere_is_never_a_crash(read, saving):
    packed = SAVINGS[saving](SAMPLES["bundle"])
    for position in range(0, len(packed), 3):
        flipped = packed[:position] + bytes([packed[position] ^ 0x55]) + packed[position + 1 :]
        for data in packed[:position], flipped:
            with suppress(InputError):
                assert any(read({"f": data}))


def test_limits(read, monkeypatch):
    for module in records, bundles:
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 1000)
    monkeypatch.setattr(bundles, "MAX_DISCARDED_BYTES", 2_000_000)
    large, bomb, nested = rss("x", " " * 900_000), rss("x", " " * 9_000_000), b"x"
    for _ in range(9):
        nested = gzip.compress(nested)
    bundle = record("x", large) + record("a") + record("y", bomb) + record("b")
    fetches, skips = read({"1": gzip.compress(bomb.encode()), "2": bundle, "3": nested})
    assert list(fetches) == ["a"]
    reasons = ["larger than", "larger than", "rest of the file", "levels deep"]
    assert all(reason in skip for reason, skip in zip(reasons, skips, strict=True))


def test_endless_blank_lines_are_refused(read):
    with pytest.raises(InputError, match="blank lines"):
        read({"f.gz": gzip.compress(b'{"id": "a", "text": "x"}' + b"\n" * 2_000_000)})
