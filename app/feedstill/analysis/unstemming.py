"""Shows people words, not stems."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from feedstill.analysis.analyzer import GAP, Analyzer
from feedstill.analysis.chunks import COMPOUNDS, number_chunks

_TRIMMINGS = re.compile(r"^[^\w.]+|(?:['’]s)?[‘’«»。，、]{0,3}$")


def spellings(texts: Iterable[str], analyzer: Analyzer) -> dict[str, str]:
    """For each term of the texts, the word as which they most often write it, in lower case."""
    return {term: words[0] for term, words in all_spellings(texts, analyzer).items()}


def all_spellings(texts: Iterable[str], analyzer: Analyzer) -> dict[str, list[str]]:
    """The commonest first. A term that is only ever part of a word, as `fi` is of `Wi-Fi`, is left out."""
    numbers, _, chunks = number_chunks([text.lower().encode(errors="replace") for text in texts], COMPOUNDS)
    counts: Counter[str] = Counter()
    for chunk, count in zip(chunks, np.bincount(numbers).tolist(), strict=True):
        counts[chunk if chunk.isalnum() else _TRIMMINGS.sub("", chunk)] += count
    words = [word for word, _ in counts.most_common()]
    tokens = analyzer.tokenize(words)
    alone = np.flatnonzero(np.diff(tokens.starts) == 1)
    terms = dict(zip(alone.tolist(), tokens.numbers[tokens.starts[alone]].tolist(), strict=True))
    for first, last, term in tokens.joined.tolist():
        word = int(np.searchsorted(tokens.starts, first, "right")) - 1
        if first < last and (first, last + 1) == tuple(tokens.starts[word : word + 2]):
            terms[word] = term
    found: dict[str, list[str]] = {}
    for word, term in sorted(terms.items()):
        if term != GAP:
            found.setdefault(tokens.terms[term], []).append(words[word])
    return found
