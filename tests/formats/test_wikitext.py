import random
import re
from collections import Counter
from itertools import islice

import mwparserfromhell
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill.formats.mediawiki.dumps import read_pages
from feedstill.formats.mediawiki.wikitext import Site, parse_wikitext

ENGLISH = Site()
GERMAN = Site("de", frozenset({"datei", "kategorie", "benutzer"}), "datei", "kategorie")


@pytest.mark.parametrize(
    ("wikitext", "links"),
    [
        ("a [[camera]].", [("Camera", "camera")]),
        ("[[camera]]s, [[Bus|bus]]es", [("Camera", "cameras"), ("Bus", "buses")]),
        ("[[camera]]'s [[camera]]S [[camera]]<nowiki/>s", [("Camera", "camera")] * 3),
        ("[[Camera#History|early cameras]]", [("Camera", "early cameras")]),
        ("[[ depth_of  field | DOF ]]", [("Depth of field", "DOF")]),
        ("[[:Camera]]", [("Camera", "Camera")]),
        ("[[AT&amp;T]] [[Caf%C3%A9|x]] [[cafe\u0301|x]]", [("AT&T", "AT&T"), ("Café", "x"), ("Café", "x")]),
        ("[[Jaws|''Jaws'' <small>(film)</small>]]", [("Jaws", "Jaws (film)")]),
        ("[[A|b|c]] [[A|[b] c]]", [("A", "b|c"), ("A", "[b] c")]),
        ("[[File:A.jpg|thumb|A [[lens]] and [[Tripod|legs]]]]", [("Lens", "lens"), ("Tripod", "legs")]),
        ("<gallery>\nA.jpg|A [[lens]]\n</gallery>", [("Lens", "lens")]),
        ("{{Infobox|maker=[[Leica]]}}<ref>[[Nature]]</ref>", [("Leica", "Leica"), ("Nature", "Nature")]),
        ("[[Star Trek: Voyager|V]] [[CSI: Miami|M]]", [("Star Trek: Voyager", "V"), ("CSI: Miami", "M")]),
        ("[[came<!-- x -->ra]]", [("Camera", "camera")]),
        ("<nowiki><!--</nowiki> [[A]] -->", [("A", "A")]),
        ("<!-- <nowiki> --> [[A]] </nowiki>", [("A", "A")]),
        ("<nowiki> never closed [[A]]", [("A", "A")]),
        ("[[ß]]", [("ß", "ß")]),
        ("<!-- [[A]] --> <NoWiki>[[B]]</NOWIKI> <pre a=b>[[C]]</pre> <math>[[D]]</math> <!-- [[E]]", []),
        ("[[Category:A]] [[:category:A|b]] [[image:A.png]] [[User talk:A]] [[WP:NPOV]]", []),
        ("[[de:Kamera]] [[:FR:Paris|Paris]] [[wikt:lens|lens]] [[zh-min-nan:A]] [[Commons:A]]", []),
        ("[[#History|above]] [[]] [[a\nb]] [[{{name}}]] [<nowiki/>[a]] [[open", []),
    ],
)
def test_links(wikitext, links):
    assert parse_wikitext(wikitext, ENGLISH)[1] == links


def test_another_language_has_its_own_namespaces_and_trailing_letters():
    wikitext = "[[Datei:A.jpg|mini|Ein [[Gem]]üse]] [[Bild:B.png]] [[Kategorie:Obst]] [[Benutzer:A|ich]]"
    prose, links = parse_wikitext(wikitext, GERMAN)
    assert links == [("Gem", "Gemüse")]
    assert prose.split() == ["Ein", "Gemüse", "ich"]
    assert parse_wikitext("[[東京]]は", Site("ja"))[1] == [("東京", "東京")]


def test_a_case_sensitive_wiki_keeps_the_first_letter():
    assert parse_wikitext("[[polish]]", Site(capitalises=False))[1] == [("polish", "polish")]


@pytest.mark.parametrize(
    ("wikitext", "words"),
    [
        ("'''Bold''' [[camera]]s and [[Lens|glass]]", "Bold cameras and glass"),
        ("a {{cite|x={{y|z}}}} b {{ never closed", "a b never closed"),
        ('a<ref name="x"/> b<ref name="y">Smith <i>1999</i></ref> c', "a b c"),
        ("[[File:A.jpg|thumb|200px|An old [[lens]]]] [[File:B.jpg|left]]", "An old lens"),
        ("a [[Category:Optics]] [[de:Linse]] __NOTOC__", "a"),
        ('{| class="wikitable"\n|-\n| align=left | cell\n|}', "cell"),
        ("[https://example.org/x the site] a<br>b H<sub>2</sub>O&nbsp;caf&eacute;", "the site a b H2O café"),
        ("<nowiki>{{shown}}</nowiki> <math>\\frac12</math><!-- hidden -->", "shown"),
    ],
)
def test_prose(wikitext, words):
    assert re.findall(r"\w+", parse_wikitext(wikitext, ENGLISH)[0]) == words.split()


MARKUP = [
    "[[",
    "]]",
    "[",
    "]",
    "{{",
    "}}",
    "|",
    "<!--",
    "-->",
    "<nowiki>",
    "</nowiki>",
    "<ref>",
    "</ref>",
    "<",
]
MARKUP += ["File:", ":", "#", "\n", "\n|", "=", '"', " ", "a", "é", "%ED%A0%80", "&#xD800;", "&#10;", "''"]


@given(st.lists(st.sampled_from(MARKUP), max_size=40).map("".join))
def test_any_markup_gives_text_and_one_line_anchors(wikitext):
    prose, links = parse_wikitext(wikitext, ENGLISH)
    assert prose.encode().decode() == prose
    for target, anchor in links:
        assert target.encode()
        assert len(anchor.encode().splitlines()) <= 1


@pytest.mark.parametrize(
    "unit", ["[[", "[[a|", "{{", "<nowiki>", "<ref>", "<ref ", "<a", "\n|a=", "&#", "<pre "]
)
def test_markup_that_never_closes_loses_no_later_link(unit):
    """At this size a quadratic step would not finish."""
    assert parse_wikitext(f"{unit * 100_000} [[End]]", ENGLISH)[1] == [("End", "End")]


def reference_links(page):
    """mwparserfromhell finds the links; it knows nothing of namespaces, titles or trailing letters."""
    for link in mwparserfromhell.parse(page.wikitext).ifilter_wikilinks():
        target = link.title.strip_code()
        if title := page.site.article_title(target):
            label = link.text.strip_code() if link.text else target.strip().removeprefix(":")
            yield title, " ".join(label.split())


@pytest.mark.parametrize(("name", "count"), [("enwiki-shortened.xml.bz2", 206), ("sample.xml.xz", 400)])
def test_links_agree_with_mwparserfromhell(data, name, count):
    pages = list(islice(read_pages(data / "wikipedia" / name), count))
    # A language without trailing letters.
    no_trails = Site("zh", pages[0].site.namespaces)
    ours, theirs = Counter(), Counter()
    for page in random.Random(3).sample(pages, min(len(pages), 100)):
        ours.update((page.title, *link) for link in parse_wikitext(page.wikitext, no_trails)[1])
        theirs.update((page.title, *link) for link in reference_links(page))
    assert theirs.total() > 4000
    assert (ours & theirs).total() / (ours | theirs).total() >= 0.99
