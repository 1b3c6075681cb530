"""The stopwords of texts in other languages than the analyzer's.

In a mixed past they are as rare as a topic's own words, and all texts of their language share them.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from feedstill.filtering.counting import Bags
from feedstill.index.analysis import GAP, get_analyzer
from feedstill.model.analyzer import AnalyzerSettings

_LANGUAGES = ("en", "es", "pt", "fr", "it", "de", "nl", "sv", "da", "fi", "hu", "id", "tr", "ru", "ar", "hi")
_LEAST_SHARE = 0.1
"""Of the words of texts in a language, that are its stopwords."""


def foreign_stopwords(texts: Sequence[str], bags: Bags) -> list[str]:
    """Of the texts that have too few of the analyzer's stopwords, by Lucene's lists."""
    stopped = np.diff(np.searchsorted(np.flatnonzero(bags.numbers == GAP), bags.starts))
    lengths = np.diff(bags.starts)
    foreign = np.flatnonzero(stopped < _LEAST_SHARE / 2 * lengths).tolist()
    uses = Counter(word for row in foreign for word in re.findall(r"\w+", texts[row].lower()))
    words, counts = np.array(list(uses), object), np.array(list(uses.values()))
    found: list[str] = []
    for language in _LANGUAGES if uses else ():
        listed = get_analyzer(AnalyzerSettings(language)).tokenize(list(uses)).lengths() == 0
        # A word or two are no sign of a language: `war` is a German stopword.
        if listed.sum() > 2 and counts[listed].sum() >= _LEAST_SHARE * counts.sum():
            found += words[listed].tolist()
    return found
