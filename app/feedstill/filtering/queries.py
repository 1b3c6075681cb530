"""How well texts match a query. It takes all of a short query's words, so one of them counts for little."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from feedstill.analysis.analyzer import GAP
from feedstill.filtering.counting import Matrix, Vectors, pieces
from feedstill.filtering.past import Past
from feedstill.support.arrays import Floats, Ints

_NEAR = 8
"""Words that are further apart count half."""
_ENOUGH_WORDS = 3
"""A longer query describes its topic, and no text has all of it."""


class Query:
    def __init__(self, text: str, past: Past, dropped: set[str]) -> None:
        reading = past.analyzer.read(text)
        words = list(dict.fromkeys(word for word in reading.words if word and word not in dropped))
        # A compound stands for its parts, and the query without its spaces for all: `#burningman`.
        meant = {word: {word} for word in words}
        compounds = [(term, reading.words[first : last + 1]) for first, last, term in reading.joined]
        if len(unspaced := past.analyzer.analyze("".join(text.split()))) == 1 and unspaced[0]:
            compounds.append((unspaced[0], reading.words))
        for term, parts in compounds:
            if term not in dropped and (kept := meant.keys() & set(parts) & set(words)):
                meant.setdefault(term, kept)
        self.terms = list(meant)
        rarities = past.idf(words)
        self.words = dict(zip(words, (rarities / rarities.max(initial=0)).tolist(), strict=True))
        """The rarest has the weight 1."""
        places = {word: place for place, word in enumerate(words)}
        rows = [row for row, parts in enumerate(meant.values()) for _ in parts]
        columns = [places[word] for parts in meant.values() for word in parts]
        self._stands_for: Matrix = csr_array(
            (np.ones(len(rows), np.float32), (rows, columns)), (len(meant), len(words))
        )
        # A common word is as necessary as a rare one (`formula 1`), unless there are enough without it.
        enough = np.sort(rarities)[-_ENOUGH_WORDS:]
        self._shares = np.minimum(rarities / enough[:1], 1) / len(enough)
        unit = self._stands_for @ self._shares * len(enough) ** 0.5
        self.weights = dict(zip(meant, unit.tolist(), strict=True))

    def coverage(self, vectors: Vectors) -> Floats:
        """1 for a text with the whole query, and an eighth for one with half of it."""
        found = csc_array(vectors.of(self.terms) @ self._stands_for).sign() @ self._shares
        return np.asarray(np.minimum(found, 1) ** 3)

    def _scattered(self, vectors: Vectors) -> Ints:
        """The texts that have several of the words, but too few of them near another."""
        bags, held = vectors.bags, np.bincount(vectors.of(self.words).indices)
        rows = np.flatnonzero(held > 1)
        positions = pieces(bags.starts, rows)
        columns = bags.columns(self.words)
        positions = positions[np.isin(bags.numbers[positions], columns[columns != GAP])]
        texts, words = bags.starts.searchsorted(positions, "right") - 1, bags.numbers[positions]
        near = np.flatnonzero((np.diff(positions) <= _NEAR) & (np.diff(words) != 0) & (np.diff(texts) == 0))
        together = np.unique((texts * len(bags.terms) + words)[np.append(near, near + 1)]) // len(bags.terms)
        return rows[np.bincount(together, minlength=len(held))[rows] < np.minimum(held[rows], _ENOUGH_WORDS)]

    def match(self, vectors: Vectors) -> Floats:
        """The root makes a mention in a long text worth not much less than one in a short text."""
        match: Floats = self.coverage(vectors) * np.sqrt(vectors.scores(self.weights))
        match[self._scattered(vectors)] /= 2
        return match
