import csv
import io
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill import InputError
from feedstill.formats.rows import read_rows


def cells(text, *fits, **options):
    return [row.cells for row in read_rows(io.StringIO(text), "rows", *fits, **options)]


@given(
    st.lists(st.text('ab ,;|"\n', min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    st.sampled_from("\t;,|"),
)
def test_what_the_csv_module_writes_reads_back(texts, separator):
    rows = [["id", "text", "feed"], *([str(id), text, "f"] for id, text in enumerate(texts))]
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows(rows)
    assert cells(written.getvalue()) == rows


def test_quotes_that_enclose_no_cell_are_text():
    texts = ['"dark matter" physics', '"never closed', "plain", 'a 5"']
    assert cells("".join(f"{id}\t{text}\n" for id, text in enumerate(texts))) == [
        [str(id), text] for id, text in enumerate(texts)
    ]


def test_rows_know_their_lines_and_are_streamed():
    assert [row.line for row in read_rows(["# note", "", 'a,"b', "", 'c"', "d,e"], "rows")] == [3, 6]
    endless = (f"{number},text" for number in count())
    assert len(list(islice(read_rows(endless, "rows"), 1000))) == 1000


def test_the_caller_says_what_fits():
    assert cells("a;b,1\nc;d,2\n", lambda row: row[-1].isdigit()) == [["a;b", "1"], ["c;d", "2"]]
    assert cells("a;b\n", lambda row: False) == [["a;b"]]


def test_a_row_past_the_limit_is_refused():
    with pytest.raises(InputError, match="line 2: is longer than the limit of 9 "):
        cells("a,b\nc,0123456789\n", limit=9)


def test_a_table_pasted_into_a_quoted_cell_stays_there():
    text = "Results\n1\tAronian\n2\tHammer\nWell played"
    assert cells(f'a\tplain\nb\t"{text}"\n') == [["a", "plain"], ["b", text]]
