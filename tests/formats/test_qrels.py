import gzip
from contextlib import suppress

import ir_measures
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import InputError
from feedstill.formats.experiments.qrels import as_qrels, read_qrels, write_qrels

CLEAN = "051 0 a 1\n051 0 b 0\nR2 0 c -2\n"
JUDGED = {"051": {"a": 1, "b": 0}, "R2": {"c": -2}}


def read(tmp_path, content):
    path = tmp_path / "qrels"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_qrels(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        f"```\n{CLEAN}```",
        CLEAN.replace("051", "０５１", 1),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace(" 0 ", " Q0 "),
        CLEAN.replace(" 0 ", " "),
        CLEAN.replace(" 0 ", "\t0   "),
        *(CLEAN.replace(" ", separator) for separator in ("\t", ",", ";", ", ", "|")),
        CLEAN + "051 0 a 1\n",
        "# by a model\n\n" + CLEAN.replace("\n", "\n\n"),
        pytest.param("# a note\n" * 300 + CLEAN, id="many comments"),
        "Judgments for topic 51\n\n" + CLEAN,
        "Export;;;;\n;;;;\nThema;Runde;Dokument;Note;\n051;0;a;1,0;\n;;;;\n051;0;b;0,0;\nR2;0;c;-2,0;\n",
        "query-id\tcorpus-id\tscore\n051\ta\t1\n051\tb\t0\nR2\tc\t-2\n",
        ",Label,Doc ID,Topic,note\n0,TRUE,a,051,good\n1,FALSE,b,051,\n2,-2,c,R2\n",
        '"051" "0" "a" 1\n"051" "0" "b" 0\n"R2" "0" "c" -2\n',
        'sep=;\n"051";"a";"1"\n"051";"b";"0"\n"R2";"c";"-2"\n',
    ],
)
def test_every_way_of_saving_gives_the_same_judgments(tmp_path, content):
    assert read(tmp_path, content) == JUDGED


def test_separators_inside_ids_are_part_of_them(tmp_path):
    assert read(tmp_path, "1 0 http://a/b,2;c|3 1\n") == {"1": {"http://a/b,2;c|3": 1}}
    assert read(tmp_path, "1\t0\tmy feed\t1\n") == {"1": {"my feed": 1}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "3 0 d\n", "line 4: expected the 4 columns"),
        ("051 0 z\n" + CLEAN, "line 1: expected the 4 columns"),
        ("R7 0 z high\n" + CLEAN, "line 1: the grade 'high' is not a number"),
        ("cocoa 0 a l\n" + CLEAN, "line 1: the grade 'l' is not a number"),
        ("cocoa 0 z\n" + CLEAN, "line 1: expected the 4 columns"),
        ("cocoa O z 1\n" + CLEAN, "line 1: the iteration 'O' is not a number"),
        ("cocoa,z,l\ntea,a,1\n", "line 1: the grade 'l' is not a number"),
        ("cocoa\tdoc-7\thigh\ntea\ta\t1\n", "line 1: the grade 'high' is not a number"),
        (CLEAN + "3 0 d high\n", "line 4: the grade 'high' is not a number"),
        (CLEAN + "3 0 d 0.5\n", "line 4: the grade 0.5 is not a whole number"),
        (CLEAN + "051 0 a 2\n", "line 4: a has the grades 1 and 2"),
        pytest.param("1 0 a 1 " * 20_000, "line 1: is longer than the limit", id="one line"),
        ("1,a,1\n,b,1\n", "line 2: the topic is missing"),
        ("1 Q0 a 1 2.5 run\n", "line 1: expected the columns"),
    ],
)
def test_a_bad_row_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_written_qrels_have_four_columns(tmp_path):
    write_qrels({"1": {"my feed": 2, "b": 0}}, tmp_path / "out")
    assert (tmp_path / "out").read_text() == "1 0 my%20feed 2\n1 0 b 0\n"


@given(st.lists(st.sampled_from([*'01a-.\t\n\n ,;"|#', "topic", "doc", "rel", "inf", " 0 "])).map("".join))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    with suppress(InputError):
        qrels = read(tmp_path_factory.mktemp("fuzz"), text)
        assert all(id and type(grade) is int for grades in qrels.values() for id, grade in grades.items())


ROWS = [(7, "a", 1), (7, 12, 0), ("R2", "c", -2)]


@pytest.mark.parametrize(
    "qrels",
    [
        {7: {"a": True, 12: 0.0}, "R2": {"c": np.int8(-2)}},
        pd.DataFrame(ROWS, columns=["qid", "docno", "label"]),
        pd.DataFrame(ROWS, columns=["query_id", "doc_id", "relevance"]).set_index(["query_id", "doc_id"]),
        [ir_measures.Qrel(*row) for row in ROWS],
        [{"topic": topic, "doc": id, "grade": grade} for topic, id, grade in ROWS],
    ],
)
def test_objects_give_the_same_judgments(qrels):
    assert as_qrels(qrels) == {"7": {"a": 1, "12": 0}, "R2": {"c": -2}}


@pytest.mark.parametrize(
    ("qrels", "message"),
    [
        ({"1": {"a": 0.5}}, "row 1: the grade 0.5 is not a whole number"),
        ({"1": ["a"]}, "topic 1 should map each document to its grade"),
        (pd.DataFrame({"qid": [1, None], "docno": "a", "label": 1}), "row 2: the topic is missing"),
        (pd.DataFrame({"qid": [1], "docno": "a"}), "but found qid, docno"),
        ([("1", "a", 1)], "expected dicts or named tuples"),
        (None, "not NoneType"),
    ],
)
def test_bad_objects_are_explained(qrels, message):
    with pytest.raises(InputError, match=message):
        as_qrels(qrels)
