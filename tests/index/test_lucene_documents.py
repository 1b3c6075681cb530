import numpy as np
import pytest

from feedstill import AnalyzerSettings
from feedstill.analysis.analyzer import get_analyzer
from feedstill.index.array_files import pack_strings
from feedstill.index.lucene.documents import Detail, spell
from feedstill.index.postings import Stream


@pytest.mark.parametrize(
    ("detail", "expected"),
    [
        (Detail.COUNTS, ["heron|2 mud|105 ", "", "wi fi wifi "]),
        (Detail.ORDER, ["heron " + "mud " * 105 + "heron ", "", "wi fi wifi "]),
        (Detail.FULL, ["heron | " + "mud " * 105 + "| heron ", "| ", "wi fi wifi "]),
    ],
)
def test_a_document_is_its_terms(detail, expected):
    tokens = get_analyzer(AnalyzerSettings()).tokenize(
        ["Herons in " + "mud " * 105, "a heron", "the", "Wi-Fi"]
    )
    firsts, ends = tokens.starts[np.array([[0, 2, 3], [2, 3, 4]])]
    stream = Stream(tokens.numbers, tokens.joined)
    assert list(spell(stream, pack_strings(tokens.terms), firsts, ends, detail)) == expected
