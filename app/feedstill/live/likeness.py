"""Plain resemblance to a topic's query and examples, which needs no past to be measured against."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from feedstill.filtering.counting import Matrix, count_terms, divide_rows, with_values
from feedstill.filtering.topic import TrackedTopic
from feedstill.index.analysis import Analyzer
from feedstill.retrieval.function_words import function_words
from feedstill.support.arrays import Bools, Floats

_NEAR = 8
_OPENING = 50
_LEAST_DENSITY = 0.025
_LEAST_COSINE = 0.2
_SHARE_OF_EXAMPLES_COSINE = 0.5
_LEAST_COSINE_TO_WRONG = 0.3


class Wording:
    """Texts as unit vectors of their content words. There is no idf: a lopsided past would misjudge it."""

    def __init__(self, texts: Sequence[str], analyzer: Analyzer) -> None:
        self._tokens = analyzer.tokenize(texts)
        self.terms, self.counts = count_terms(self._tokens, pairs=False)
        self._columns = {term: column for column, term in enumerate(self.terms)}
        common = set(function_words(analyzer))
        is_content = np.array([term not in common for term in self.terms])
        values = (1 + np.log(self.counts.data)) * is_content[self.counts.indices]
        lengths = np.sqrt(with_values(self.counts, values**2).sum(axis=1))
        self.vectors = divide_rows(with_values(self.counts, values), np.maximum(lengths, 1e-9))

    def mention(self, terms: Sequence[str], anywhere: bool) -> Bools:
        """Whether each text has all the terms close together: in its opening, or anywhere."""
        numbers, starts = self._tokens.numbers, self._tokens.starts
        found = np.zeros(len(starts) - 1, np.bool_)
        if not terms or not all(term in self._columns for term in terms):
            return found
        places = [np.flatnonzero(numbers == self._columns[term]) for term in terms]
        firsts = np.concatenate(places)
        following = [np.append(each, len(numbers))[np.searchsorted(each, firsts)] for each in places]
        lasts, texts = np.max(following, axis=0), np.searchsorted(starts, firsts, "right") - 1
        together = (lasts - firsts < _NEAR + len(terms)) & (lasts < starts[texts + 1])
        found[texts[together & (anywhere | (firsts - starts[texts] < _OPENING))]] = True
        return found

    def aligned(self, other: Wording) -> Matrix:
        """Multiplying by it takes a vector over the terms of `other` to one over these terms."""
        pairs = [(row, self._columns[term]) for row, term in enumerate(other.terms) if term in self._columns]
        rows, columns = np.array(pairs).T
        return csr_array(
            (np.ones(len(pairs), np.float32), (rows, columns)), (len(other.terms), len(self.terms))
        )


class Likeness:
    def __init__(self, topic: TrackedTopic, analyzer: Analyzer) -> None:
        self._examples = slice(1, 1 + len(topic.examples))
        self._wrong = slice(1 + len(topic.examples), None)
        self._own = Wording(
            [topic.query, *(each.text for each in topic.examples + topic.negatives)], analyzer
        )
        query = self._own.vectors[:1] if self._own.vectors[:1].sum() else self._own.counts[:1]
        self._query = (query.toarray()[0] > 0).astype(np.float32)
        examples = self._own.vectors[self._examples]
        total: Floats = examples.sum(axis=0)
        self._centre = total / (np.linalg.norm(total) or 1)
        self._threshold = max(
            _LEAST_COSINE, _SHARE_OF_EXAMPLES_COSINE * _cosine_to_the_others(examples, total)
        )

    def scores(self, texts: Wording, *, in_passing: bool = False) -> Floats:
        """1 or more for an evident match: the query's words, or wording close to the examples'.

        A long text holds some of any query's words by chance, so they must stand together or be frequent.
        Only with `in_passing` may they stand together beyond its opening.
        """
        onto = texts.aligned(self._own)
        query = self._query @ onto
        held = with_values(texts.counts, np.ones_like(texts.counts.data)) @ query
        frequent = texts.counts @ query >= _LEAST_DENSITY * texts.counts.sum(axis=1)
        held *= frequent | texts.mention(list(compress(self._own.terms, self._query)), in_passing)
        close = texts.vectors @ (self._centre @ onto)
        return np.asarray(np.maximum(held / (self._query.sum() // 2 + 1), close / self._threshold))

    def like_a_wrong_one(self, texts: Wording, rows: Sequence[int]) -> Bools:
        """Whether each is clearly like an alert marked wrong, and more so than like anything on the topic."""
        cosines = (texts.vectors[list(rows)] @ (self._own.vectors @ texts.aligned(self._own)).T).toarray()
        right = cosines[:, : self._examples.stop].max(axis=1, initial=_LEAST_COSINE_TO_WRONG)
        return np.asarray(cosines[:, self._wrong].max(axis=1, initial=0) > right)


def _cosine_to_the_others(vectors: Matrix, total: Floats) -> float:
    """The mean cosine of each vector to the sum of the rest."""
    if vectors.shape[0] < 2:
        return 0
    with_total, own = vectors @ total, vectors.power(2).sum(axis=1)
    rest = np.sqrt(np.maximum(total @ total - 2 * with_total + own, 1e-6))
    return float(np.mean((with_total - own) / rest))
