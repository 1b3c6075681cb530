"""Shows people words, not stems."""

import re
from collections import Counter
from collections.abc import Sequence

from feedstill.filtering.past import Past

_WORD = re.compile(r"\w+(?:[.,'’]\w+)*")


def spell(terms: Sequence[str], texts: Sequence[str], past: Past) -> list[str]:
    """Each term as `texts` most often write it or, if they do not hold it, as the past does."""
    spellings = _spellings(texts, past)
    if missing := {stem for term in terms for stem in term.split(" ")} - spellings.keys():
        spellings = _spellings(past.texts_holding(missing), past) | spellings
    return [" ".join(spellings.get(stem, stem) for stem in term.split(" ")) for term in terms]


def _spellings(texts: Sequence[str], past: Past) -> dict[str, str]:
    words = [word for word, _ in Counter(_WORD.findall(" ".join(texts).lower())).most_common()]
    tokens = past.analyzer.tokenize(words)
    spellings: dict[str, str] = {}
    for place, word in enumerate(words):
        match tokens.words(place):
            case (str(stem),):
                spellings.setdefault(stem, word)
    return spellings
