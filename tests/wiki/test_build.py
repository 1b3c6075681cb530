import json

import numpy as np
import pytest
from tests.wiki.dumps import article, dump, redirect

from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.system import Scoring
from feedstill.support.errors import DamagedIndexError, FeedstillError, InputError
from feedstill.wiki import build
from feedstill.wiki.build import build_wiki
from feedstill.wiki.index import WikiIndex

PAGES = [
    article("Start", "[[far|three hops]] [[Loop A|loop]] [[Self|self]] [[Broken]] [[Red link]] [[start|me]]"),
    redirect("Far", "Middle"),
    redirect("Loop A", "Loop B"),
    redirect("Middle", "Near"),
    redirect("Near", "Goal"),
    redirect("Loop B", "Loop A"),
    redirect("Self", "Self"),
    redirect("Broken", "Nowhere"),
    article("Goal", "[[Start|Back]] to the [[start]]"),
    article("Other", "[[Start|back]] [[near|three hops]]"),
]
LINKS = {(0, 1, "three hops"), (1, 0, "back"), (1, 0, "start"), (2, 0, "back"), (2, 1, "three hops")}


def built(folder, *dumps, **options):
    paths = [folder / f"part{n}.xml" for n in range(len(dumps))]
    for path, contents in zip(paths, dumps, strict=True):
        path.write_bytes(contents)
    build_wiki(paths, folder / "wiki", **options)
    return WikiIndex(folder / "wiki")


def links_of(wiki, articles):
    return {
        (source, target, text)
        for source, target in np.ndindex(articles, articles)
        for text in wiki.graph.texts(wiki.graph.votes(*np.array([[source], [target], [1]])).anchors)
    }


def found(wiki, query, count=10):
    return wiki.search(query, Scoring("lucene-dirichlet"), count).tolist()


def test_redirect_chains_are_followed_and_loops_lead_nowhere(tmp_path):
    wiki = built(tmp_path, dump(*PAGES))
    assert (wiki.manifest.articles, wiki.manifest.redirects, wiki.manifest.links) == (3, 7, 5)
    assert links_of(wiki, 3) == LINKS
    assert found(wiki, "goal") == [1]


@pytest.mark.parametrize("threads", [1, 2])
def test_files_parts_and_workers_change_nothing(tmp_path, monkeypatch, threads):
    whole = built(tmp_path, dump(*PAGES)).manifest
    monkeypatch.setattr(build, "_LETTERS_PER_PART", 1)
    wiki = built(tmp_path, dump(*PAGES[:4]), dump(*PAGES[4:]), threads=threads)
    assert links_of(wiki, 3) == LINKS
    assert found(wiki, "other") == [2]
    assert wiki.manifest.fingerprint == whole.fingerprint
    assert [path.name for path in wiki.path.iterdir() if path.is_dir()] == [wiki.manifest.folder]


def test_a_page_in_two_dumps_counts_once_with_its_newer_text(tmp_path):
    newer = dump(article("A", "fruit pear [[B|new]]", "2020-01-01"), redirect("C", "B", "2020-01-01"))
    older = dump(article("A", "fruit fruit [[B|old]]"), article("B", "[[A]]"), article("C", "fruit fruit"))
    wiki = built(tmp_path, newer, older)
    assert wiki.manifest.articles == 2
    assert links_of(wiki, 4) == {(0, 2, "new"), (2, 0, "a")}
    assert found(wiki, "fruit", 1) == [0]


def test_a_wiki_without_links_opens(tmp_path):
    assert links_of(built(tmp_path, dump(article("Alone", "text"))), 1) == set()


@pytest.mark.parametrize(
    ("language", "expected"),
    [("de", AnalyzerSettings("de")), ("en-GB", AnalyzerSettings()), ("vo", AnalyzerSettings(stemmer="none"))],
)
def test_the_dump_chooses_the_analyzer(tmp_path, language, expected):
    assert built(tmp_path, dump(article("A", "text"), language=language)).manifest.analyzer == expected


@pytest.mark.parametrize(
    ("bad", "message"),
    [(dump(*PAGES)[:-40], "cut off"), (dump(), "no article"), (dump(redirect("A", "B")), "no article")],
)
def test_a_bad_dump_leaves_the_earlier_index_whole(tmp_path, bad, message):
    built(tmp_path, dump(*PAGES))
    before = sorted((tmp_path / "wiki").rglob("*"))
    with pytest.raises(InputError, match=rf"part0\.xml.*{message}"):
        built(tmp_path, bad)
    assert sorted((tmp_path / "wiki").rglob("*")) == before
    assert links_of(WikiIndex(tmp_path / "wiki"), 3) == LINKS


def test_a_damaged_index_is_reported_and_can_be_built_again(tmp_path):
    wiki = built(tmp_path, dump(*PAGES))
    (wiki.path / wiki.manifest.folder / "links.bin").unlink()
    with pytest.raises(DamagedIndexError, match=r"links\.bin.*index-wiki"):
        WikiIndex(wiki.path)
    (wiki.path / "manifest.json").write_text("{")
    assert links_of(built(tmp_path, dump(*PAGES)), 3) == LINKS


def test_another_kind_of_index_is_not_replaced(tmp_path):
    (tmp_path / "wiki").mkdir()
    (tmp_path / "wiki/manifest.json").write_text('{"kind": "feed", "format_version": 1}')
    with pytest.raises(FeedstillError, match="holds a feed index"):
        built(tmp_path, dump(*PAGES))


def test_the_command_reads_a_folder_and_each_file_once(cli, tmp_path):
    (tmp_path / "a.xml").write_bytes(dump(*PAGES))
    (tmp_path / "index.txt").write_text("not a dump")
    result = cli("index-wiki", tmp_path, tmp_path / "a.xml", "--index", tmp_path / "wiki", "--json")
    assert json.loads(result.out) == {"articles": 3, "redirects": 7, "links": 5}
    assert found(WikiIndex(tmp_path / "wiki"), "goal") == [1]


def test_the_command_names_a_missing_dump(cli, tmp_path):
    result = cli("index-wiki", tmp_path / "absent.xml", "--index", tmp_path / "wiki")
    assert result.status == 1
    assert "absent.xml: no such file" in result.err
    assert not (tmp_path / "wiki").exists()
