import numpy as np
import pytest

from feedstill import AnalyzerSettings
from feedstill.index.analysis import get_analyzer
from feedstill.index.spelling import spell


@pytest.mark.parametrize(
    ("in_order", "first"), [(False, "heron|2 mud|105 "), (True, "heron " + "mud " * 105 + "heron ")]
)
def test_a_document_is_its_terms_without_stopwords(in_order, first):
    tokens = get_analyzer(AnalyzerSettings()).tokenize(["Herons in " + "mud " * 105, "a heron", "the", "mud"])
    letters, starts = spell(tokens, np.array([0, 2, 3]), np.array([2, 3, 4]), in_order=in_order)
    assert [part.tobytes().decode() for part in np.split(letters, starts[1:-1])] == [first, "", "mud "]
