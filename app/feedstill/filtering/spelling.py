"""Shows people words, not stems."""

import re
from collections import Counter
from collections.abc import Iterable

from feedstill.index.analysis import Analyzer

_WORD = re.compile(r"\w+(?:[.,'’]\w+)*")


def spellings(texts: Iterable[str], analyzer: Analyzer) -> dict[str, str]:
    """For each stem in the texts, the word as which they most often write it, in lower case."""
    words = [word for word, _ in Counter(_WORD.findall(" ".join(texts).lower())).most_common()]
    tokens = analyzer.tokenize(words)
    found: dict[str, str] = {}
    for place, word in enumerate(words):
        match tokens.words(place):
            case (str(stem),):
                found.setdefault(stem, word)
    return found
