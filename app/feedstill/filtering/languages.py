"""The function words of texts in other languages than the analyzer's.

In a mixed past they are as rare as a topic's own words, and all texts of their language share them.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from feedstill.analysis.analyzer import Analyzer
from feedstill.filtering.counting import Bags, with_values

_LEAST_SHARE = 0.1


def foreign_function_words(bags: Bags, analyzer: Analyzer) -> set[str]:
    """Those of each language that some text is written in."""
    lists = _by_language(analyzer)
    listed = np.zeros((len(bags.terms), len(lists)), np.float32)
    for language, terms in enumerate(lists):
        listed[bags.columns(terms), language] = 1
    listed[~bags.is_word] = 0
    # One word is no sign of a language, however often it comes: `war` is German too.
    used = (with_values(bags.counts, bags.counts.data > 0) @ listed > 1) & (
        bags.counts @ listed >= _LEAST_SHARE * np.diff(bags.starts)[:, None]
    )
    return {term for language in np.flatnonzero(used.any(axis=0)) for term in lists[language]}


@cache
def _by_language(analyzer: Analyzer) -> list[list[str]]:
    lines = files(__package__).joinpath("languages.txt").read_text(encoding="utf-8").splitlines()
    tokens = analyzer.tokenize([line.partition(":")[2] for line in lines])
    return [[term for term in tokens.words(line) if term] for line in range(len(lines))]
