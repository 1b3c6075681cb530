import bz2
import gzip
import lzma
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.wiki.dumps import article, dump, redirect, revision

from feedstill.formats.mediawiki import dumps as mediawiki
from feedstill.formats.mediawiki.dumps import read_pages
from feedstill.support.errors import InputError

SMALL = dump(article("Café", "A [[cup]] & more"), redirect("Coffee shop", "café#History"))
EXPECTED = [("Café", "A [[cup]] & more", None), ("Coffee shop", "", "Café")]


def read(folder, contents, threads=1):
    (folder / "dump").write_bytes(contents)
    return [(page.title, page.wikitext, page.redirect) for page in read_pages(folder / "dump", threads)]


def multistream(xml):
    return b"".join(bz2.compress(line) for line in xml.splitlines(keepends=True))


@pytest.mark.parametrize(
    "save",
    [
        bytes,
        gzip.compress,
        bz2.compress,
        lzma.compress,
        multistream,
        lambda xml: xml.decode().encode("utf-16"),
        lambda xml: xml.decode().encode("utf-8-sig").replace(b"\n", b"\r\n"),
        lambda xml: b'<?xml version="1.0" encoding="ISO-8859-1"?>' + xml.decode().encode("latin-1"),
        lambda xml: xml.replace(b"A [[cup]] &amp;", b"<![CDATA[A [[cup]] &]]><!-- c -->"),
    ],
)
def test_any_packing_gives_the_same_pages(tmp_path, save):
    assert read(tmp_path, save(SMALL)) == EXPECTED


@pytest.mark.parametrize(
    ("schema", "mark"), [("0.3", ""), ("0.4", "<redirect />"), ("0.5", '<redirect title="Haus"/>')]
)
def test_old_schemas_name_namespaces_and_redirects_in_the_text(tmp_path, schema, mark):
    names = '<namespaces><namespace key="0"/><namespace key="2">Benutzer</namespace></namespaces>'
    pages = [
        f"<page><title>Benutzer:Eva</title>{revision('ich')}</page>",
        f"<page><title>Star Trek: Voyager</title>{revision('#Erstens [[Liste]]')}</page>",
        f"<page><title>Häuser</title>{mark}{revision('#WEITERLEITUNG [[haus]]')}</page>",
        f"<page><title>Heim</title>{mark}{revision(' #redirect: [[Haus#Bau|x]]')}</page>",
    ]
    assert read(tmp_path, dump(*pages, schema=schema, language="de", siteinfo=names)) == [
        ("Star Trek: Voyager", "#Erstens [[Liste]]", None),
        ("Häuser", "", "Haus"),
        ("Heim", "", "Haus"),
    ]


def test_only_articles_and_their_newest_revision_are_kept(tmp_path):
    history = [
        revision(text, f"{year}-01-01T00:00:00Z") for text, year in [("b", 2005), ("c", 2009), ("a", 2001)]
    ]
    hidden = '<revision><timestamp>2010-01-01T00:00:00Z</timestamp><text deleted="deleted"/></revision>'
    pages = [
        f"<page><title>Portal:Art</title><ns>100</ns>{revision('portal')}</page>",
        f"<page><title>Art</title><ns>0</ns>{''.join(history)}{hidden}</page>",
        f"<page><title>Blanked</title><ns>0</ns>{history[0]}{revision('')}</page>",
        redirect("Rules", "Wikipedia:Rules"),
    ]
    assert read(tmp_path, dump(*pages)) == [("Art", "c", None), ("Rules", "", "")]


def test_streams_of_any_size_are_read_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(mediawiki, "_BLOCK_BYTES", 1000)
    texts = [random.Random(n).randbytes(20_000 if n == 40 else 100).hex() for n in range(60)]
    xml = dump(*(article(f"P{n}", text) for n, text in enumerate(texts)))
    assert [text for _, text, _ in read(tmp_path, multistream(xml), threads=2)] == texts


@pytest.mark.parametrize("save", [bytes, gzip.compress, bz2.compress, lzma.compress, multistream])
@pytest.mark.parametrize("damage", [lambda b: b[:-20], lambda b: b[:150] + b"\0\0\0" + b[153:]])
def test_damage_names_the_file(tmp_path, save, damage):
    with pytest.raises(InputError, match=r"dump.*cut off or corrupt"):
        read(tmp_path, damage(save(SMALL)))


@pytest.mark.parametrize("contents", [b"", b"10:1:Title\n", b"<html><page/></html>", b"7z\xbc\xaf'\x1c"])
def test_other_files_are_refused(tmp_path, contents):
    with pytest.raises(InputError, match="not a MediaWiki XML dump"):
        read(tmp_path, contents)


def test_an_external_entity_is_not_read(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY x SYSTEM "{tmp_path}/private.txt">]>'.encode()
    assert read(tmp_path, doctype + dump(article("A", "text HERE")).replace(b"HERE", b"&x;")) == [
        ("A", "text ", None)
    ]


@given(st.integers(0, len(SMALL)), st.integers(0, 30), st.binary(max_size=4))
def test_any_edit_gives_pages_or_a_message(tmp_path_factory, at, width, insert):
    with suppress(InputError):
        assert len(read(tmp_path_factory.mktemp("fuzz"), SMALL[:at] + insert + SMALL[at + width :])) <= 2
