"""Documents from tables, frames and objects: every way in gives the same documents."""

import gzip
import json
from collections import namedtuple
from datetime import date

import pandas as pd
import pyarrow
import pytest

from feedstill import Entry, FeedstillError, Fetch
from feedstill.formats.documents.columns import as_columns
from feedstill.formats.documents.frames import paths_or_documents
from feedstill.formats.sources import read_fetches

DAY = 1133827200  # 2005-12-06
ROWS = [
    {
        "docno": "007",
        "feed": "tea",
        "title": "Thé",
        "text": 'Green, "steamed";\nand dried',
        "date": "2005-12-06",
    },
    {"docno": "b", "feed": None, "title": None, "text": "Roasted", "date": None},
    {"docno": "c", "feed": "tea", "title": "Only a title", "text": None, "date": None},
]
DOCUMENTS = [
    Fetch("tea", (Entry("007", "", "Thé", 'Green, "steamed";\nand dried', DAY),), is_group=True),
    Fetch("b", (Entry("b", text="Roasted"),)),
    Fetch("tea", (Entry("c", title="Only a title"),), is_group=True),
]
SAVINGS = {
    "d.csv": lambda frame: frame.to_csv(index=False).encode(),
    "with-row-numbers.csv": lambda frame: frame.to_csv().encode(),
    "excel.csv": lambda frame: ("Export\n\n" + frame.to_csv(index=False, sep=";")).encode("utf-8-sig"),
    "d.tsv.gz": lambda frame: gzip.compress(frame.to_csv(index=False, sep="\t").encode()),
    "d.txt": lambda frame: frame.to_csv(index=False, sep="\t").encode("utf-16"),
    "d.jsonl": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    "d.json": lambda frame: frame.to_json(orient="records").encode(),
    "d.parquet": lambda frame: frame.to_parquet(),
    "d.parquet.gz": lambda frame: gzip.compress(frame.to_parquet()),
}
Doc = namedtuple("Doc", "doc_id feed title text date")


class Dataset:
    def docs_iter(self):
        return (Doc(*row.values()) for row in ROWS)


OBJECTS = {
    "frame": lambda: pd.DataFrame(ROWS),
    "frame with nullable types": lambda: pd.DataFrame(ROWS).convert_dtypes(),
    "frame with times": lambda: pd.DataFrame(ROWS).assign(date=lambda frame: pd.to_datetime(frame.date)),
    "frame indexed by id": lambda: pd.DataFrame(ROWS).set_index("docno"),
    "arrow": lambda: pyarrow.Table.from_pylist([ROWS[0] | {"date": date(2005, 12, 6)}, *ROWS[1:]]),
    "dicts": lambda: ROWS,
    "a generator": lambda: (row for row in pd.DataFrame(ROWS).to_dict("records")),
    "dataset": Dataset,
}


@pytest.fixture
def read(tmp_path):
    def read_file(name, data, **columns):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        notes = []
        return list(read_fetches([tmp_path / name], notes.append, as_columns(columns))), list(map(str, notes))

    return read_file


def given(data, **columns):
    return list(paths_or_documents(data, as_columns(columns))[1])


@pytest.mark.parametrize("name", SAVINGS)
def test_files(read, name):
    assert read(name, SAVINGS[name](pd.DataFrame(ROWS))) == (DOCUMENTS, [])


@pytest.mark.parametrize("kind", OBJECTS)
def test_objects(kind):
    assert given(OBJECTS[kind]()) == DOCUMENTS


def test_a_corpus_of_ir_datasets(tmp_path):
    import ir_datasets

    (tmp_path / "docs.tsv").write_text("d1\tGreen tea\n")
    dataset = ir_datasets.create_dataset(docs_tsv=tmp_path / "docs.tsv")
    assert given(dataset) == given(dataset.docs_iter()) == [Fetch("d1", (Entry("d1", text="Green tea"),))]


@pytest.mark.parametrize("name", SAVINGS)
def test_named_columns(read, name):
    frame = pd.DataFrame([{"PMID": 5, "aims": "Tea", "results": "Good", "lab": 2}])
    columns = {"id": "pmid", "text": ["aims", "results"], "feed": "lab"}
    expected = [Fetch("2", (Entry("5", text="Tea\nGood"),), is_group=True)]
    assert read(name, SAVINGS[name](frame), **columns)[0] == given(frame, **columns) == expected


def test_tables_without_a_header(read):
    fetches, _ = read("collection.tsv", '0\tGreen, "steamed" tea\n1\t"Dark" roast\n')
    assert [(fetch.feed_id, fetch.entries[0].text) for fetch in fetches] == [
        ("0", 'Green, "steamed" tea'),
        ("1", '"Dark" roast'),
    ]
    fetches, _ = read("docs.tsv", "D1\thttps://tea.example\tTea\tGreen\n", id="1", title="3", text="4")
    assert fetches == [Fetch("D1", (Entry("D1", "", "Tea", "Green"),))]


@pytest.mark.parametrize(
    ("header", "problem"),
    [
        (["id", "docno", "text"], 'both "id" and "docno" could be the id'),
        (["id", "text", "body"], 'both "text" and "body" could be the text'),
        (["key", "summary"], 'the column "id" is missing'),
        (["id", "summary"], 'the column "contents" (or "text") is missing'),
    ],
)
def test_an_ambiguous_table_has_its_columns_listed(read, header, problem):
    frame = pd.DataFrame([["x"] * len(header)], columns=header)
    message = f"{problem} (the columns are: {', '.join(header)}); name one with --column"
    for name in "d.csv", "d.parquet":
        fetches, (note,) = read(name, SAVINGS[name](frame))
        assert not fetches
        assert message in note
    with pytest.raises(FeedstillError) as raised:
        given(frame)
    assert message in str(raised.value)


def test_json_prefers_the_more_usual_field(read):
    line = json.dumps({"_id": "x", "id": "a", "text": "y", "contents": "tea"})
    assert [fetch.entries[0].text for fetch in read("d.jsonl", line)[0]] == ["tea"]
    assert read("d.jsonl", line)[0][0].feed_id == "a"


def test_prose_with_commas_is_no_table(read):
    assert read("memo.txt", "Title, date, text\nand more")[0][0].feed_id == "memo"


def test_a_bad_row_is_named(read):
    with pytest.raises(FeedstillError, match="line 3: has 3 cells, but the table has 2 columns"):
        read("d.csv", "id,text\na,tea\nb,tea, milk\n")
    with pytest.raises(FeedstillError, match='frame, row 2: the field "id" is empty'):
        given(pd.DataFrame({"id": [1, None], "text": ["a", "b"]}))
    with pytest.raises(FeedstillError, match="item 2: 5 is not a dict"):
        given([ROWS[0], 5])
    with pytest.raises(FeedstillError, match="not a whole Parquet file"):
        read("d.parquet", pd.DataFrame(ROWS).to_parquet()[:-9])
    with pytest.raises(FeedstillError, match="a dict cannot be indexed"):
        given({"a": "tea"})


def test_ambiguous_dates_are_reported_once(read):
    fetches, (note,) = read("d.csv", "id,text,date\n" + "a,tea,01/02/2024\n" * 2000)
    assert fetches[0].entries[0].date is None
    assert "ambiguous" in note
