from collections import namedtuple
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import InputError
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.formats.experiments.topics import as_topics, read_topics
from feedstill.model.run import Topic

TOPICS = [Topic("051", "R&D, café prices"), Topic("R102", "chess")]


def read(tmp_path, content):
    path = tmp_path / "topics.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_topics(path)


@pytest.mark.parametrize(
    "content",
    [
        "<top>\n<num> Number: 051\n<title> Topic: R&D,\ncafé prices\n</top>\n<top>\n<num>R102<title>chess",
        "<TOP><NUM>051</NUM><TITLE>R&amp;D, <b>café</b> prices</TITLE></TOP><TOP><NUM>R102<TITLE>chess</TOP>",
        "<top><num>051</num><query>R&D, café prices</query></top><top><num>R102<query>chess</query></top>",
        "<Query>\n<num>Number: 051\n<title>R&D, café prices\n</Query>\n<Query><num>R102<title>chess</Query>",
        "<DOC>\n<DOCNO> 051 </DOCNO>\n R&D,\ncafé prices\n</DOC>\n<DOC><DOCNO>R102</DOCNO>chess</DOC>",
        '<?xml version="1.0"?><!-- <top> --><topics><topic number="051"><query><![CDATA[R&D, café prices]]>'
        "</query><subtopic number='1'>x</subtopic></topic>"
        "<topic number='R102'><query>chess</query></topic></topics>",
        "051\tR&D, café prices\nR102\tchess\n",
        "051\tR&D, café prices\r\n\r\nR102\tchess".encode("utf-16"),
        "051\tR&D, café prices\t\nR102\tchess\t\n".encode("cp1252"),
        "Our topics\n\nNummer\tAnfrage\n051\tR&D, café prices\nR102\tchess\n",
        '051,"R&D, café prices"\nR102,chess\n',
        "051,R&D, café prices\nR102,chess\n",
        "Topics;\n;\nQuery;QID\nR&D, café prices;051\n;\nchess;R102\n",
        'topic,query\n051,"R&D,\ncafé prices"\nR102,chess\n',
        "051 R&D, café prices\nR102 chess\n",
        "051 R&D, café prices\t\nR102 chess\t\n",
        "051:R&D, café prices\nR102: chess\n",
        "051\tR&D, café prices\nR102    chess\n",
        '{"id": "051", "title": "R&D, café prices"}\n\n{"_id": "R102", "text": "chess", "metadata": {}}\n',
        '// exported\n{"id": "051", "title": "R&D, café prices"}\n{"id": "R102", "title": "chess"}',
        '[{"qid": "051", "query": "R&D, café prices"},\n {"qid": "R102", "query": "chess"}]',
        '{"topics": [{"id": "051", "title": "R&D, café prices"}, {"id": "R102", "title": "chess"}]}',
        '{"051": {"title": "R&D, café prices"}, "R102": "chess"}',
    ],
)
def test_every_format_gives_the_same_topics(tmp_path, content):
    assert read(tmp_path, content) == TOPICS


@pytest.mark.parametrize(
    "content",
    [
        "<top>\n<num> Number: 7\n<dom><title> a\n<desc> Description:\nb < c\n<narr> Narrative:\nd\n</top>",
        "7\ta\tb < c\td\n",
        "id,narr,desc,title\n7,d,b < c,a\n",
        '{"id": 7, "title": "a", "description": "b < c", "narrative": "d"}',
    ],
)
def test_descriptions_and_narratives(tmp_path, content):
    assert read(tmp_path, content) == [Topic("7", "a", "b < c", "d")]


def test_bare_queries_are_numbered(tmp_path):
    topics = read(tmp_path, "true crime\n2024 election\n\nwine, cheese\n")
    assert topics == [Topic("1", "true crime"), Topic("2", "2024 election"), Topic("3", "wine, cheese")]


def test_ids_may_be_words_and_queries_may_be_empty_or_quoted(tmp_path):
    topics = read(tmp_path, 'dark\t"dark matter" physics\nnone\t\nmp3\t#1 hits\nx\ty\n')
    assert topics == [
        Topic("dark", '"dark matter" physics'),
        Topic("none"),
        Topic("mp3", "#1 hits"),
        Topic("x", "y"),
    ]


def test_a_first_topic_is_not_taken_for_a_header(tmp_path):
    assert len(read(tmp_path, "n/a\tred wine\n2\tchess\n3\tgo\n")) == 3
    assert [topic.id for topic in read(tmp_path, "wine\tred wine\n2\tchess\ngo\tgo\n")] == ["wine", "2", "go"]
    assert [topic.id for topic in read(tmp_path, "wine\tred wine\n2\tchess\n3\tgo\n")] == ["wine", "2", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no topics found"),
        ("1\ta\n1\tb\n", "line 2: a second topic has the id 1"),
        ("<top><num>1<title>a</top>\n<top><title>b</top>", "line 2: this topic has no id"),
        ('{"id": 1, "title": "a"}\n{"id": 2, "ti', "line 2: this is not valid JSON"),
        ('{"id": 1, "title": "\\ud800"}', "line 1: the title is not valid text"),
        ('{"id": 1, "title": "a"}\n{"id": 2, "titel": "b"}', "line 2: this topic has no title"),
        ("1\ta\n2\tb\nred wine\n", "line 3"),
        ("<html><body>Not found</body></html>", "is it a topic file"),
        ("1 0 a 1\n1 0 b 1\n", "a second topic"),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


PIECES = [*'1a\t\n ,;:"{}[]<>', "<top>", "</top>", "<num>", "<title>", '{"id":', '"title":', "id", "title"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    with suppress(InputError):
        assert all(topic.id for topic in read(tmp_path_factory.mktemp("fuzz"), text))


def test_ids_match_across_spellings_unless_that_is_ambiguous():
    assert match_topics(["051", "r2", "3", "9"], ["51", "R2", "3"]) == {"051": "51", "r2": "R2", "3": "3"}
    assert list(match_topics(["7.0", "1.2E+01", "1.1"], ["7", "12", "1.10"]).values()) == ["7", "12"]
    assert match_topics(["01", "001"], ["1"]) == {}
    assert match_topics(["1", "01"], ["1"]) == {"1": "1"}


def test_cacm(data):
    topics = read_topics(data / "cacm/topics.cacm.txt")
    assert [topic.id for topic in topics] == [str(number) for number in range(1, 65)]


@pytest.mark.parametrize(
    "queries",
    [
        ["mp3 players", "ps5 games"],
        ["PS4 games", "PS5 games"],
        ["3d printing", "4k monitors"],
        ["2024 election", "1984 novel"],
        ["covid-19 vaccines"],
        ["2001: a space odyssey"],
        ["7 wonders", "12 angry men", "2001 space odyssey"],
        ["2001 space odyssey", "12 angry men", "chess"],
        ["chess", "7 wonders", "12 angry men"],
        ["300 spartans", "7 wonders"],
        ["2024 election", "2024 olympics"],
        ["rtx3080 review", "rtx4090 price", "chess"],
    ],
)
def test_a_word_with_a_digit_is_no_id(tmp_path, queries):
    assert [topic.title for topic in read(tmp_path, "\n".join(queries))] == queries


@pytest.mark.parametrize(
    "ids",
    [["q7", "q9"], ["MB01", "MB02"], ["2001", "2002"], ["1048585", "2"], ["a1", "a2"], ["301", "350"], ["7"]],
)
def test_ids_before_a_space(tmp_path, ids):
    assert read(tmp_path, "".join(f"{id} tea\n" for id in ids)) == [Topic(id, "tea") for id in ids]


@pytest.mark.parametrize(
    ("name", "topic"),
    [
        ("id-query.jsonl", Topic("1", "green tea")),
        ("question-id.json", Topic("Q1", "green tea", "how is green tea made")),
        ("ntcir-www.xml", Topic("0001", "green tea")),
        ("mb-topics.txt", Topic("1", "green tea")),
        ("indri-params.xml", Topic("1", "#combine(green tea)")),
        ("beir/queries.jsonl", Topic("q1", "green tea")),
    ],
)
def test_other_tracks_files(name, topic):
    assert read_topics(Path(__file__).parents[1] / "data/faults/topics" / name)[0] == topic


@pytest.mark.parametrize(
    "topics",
    [
        {1: "tea", 2: {"title": "chess"}},
        ["tea", "chess"],
        [Topic("1", "tea"), {"topic_id": 2, "title": "chess"}],
        pd.DataFrame({"qid": [1.0, 2.0], "query": ["tea", "chess"]}),
        map(namedtuple("Query", "query_id text"), "12", ["tea", "chess"], strict=True),
    ],
)
def test_objects_give_the_same_topics(topics):
    assert as_topics(topics) == [Topic("1", "tea"), Topic("2", "chess")]


def test_bad_objects_are_explained():
    with pytest.raises(InputError, match="but found name, words"):
        as_topics(pd.DataFrame({"name": ["a"], "words": ["tea"]}))
    with pytest.raises(InputError, match="a second topic has the id 1"):
        as_topics([Topic("1", "tea"), Topic("1", "chess")])


@pytest.mark.parametrize("rule", ["-,", "---,-----"])
def test_a_rule_under_the_header_is_no_topic(tmp_path, rule):
    assert read(tmp_path, f"qid,query\n{rule}\n301,tea\n") == [Topic("301", "tea")]
