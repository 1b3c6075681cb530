"""The few subjects that an example covers, so that its user can say which are meant."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array

from feedstill.filtering.counting import Matrix
from feedstill.filtering.past import Past
from feedstill.filtering.profiles import Weighting
from feedstill.filtering.topic import Document, TrackedTopic
from feedstill.filtering.training import TrainingSet
from feedstill.support.arrays import Floats

_MOST_ASPECTS = 4
_LEADERS = 40
"""The weightiest words are grouped, and the others join the nearest group."""
_PASSAGE = 20


def group_words(examples: Sequence[Document], past: Past) -> list[list[str]]:
    """The examples' words, grouped by standing together in them and in the past. The weightiest lead."""
    weighting = Weighting(past)
    training = TrainingSet(TrackedTopic("of the examples", examples=tuple(examples)), past, weighting)
    weights, bags = training.seed.weights, training.bags
    terms = sorted(weights, key=lambda term: -weights[term])
    # Each position lies in two passages, which overlap.
    steps = np.arange(len(bags.numbers)) // (_PASSAGE // 2)
    cells = (np.append(steps, steps + 1), np.tile(bags.numbers, 2))
    passages = csr_array((np.ones(2 * len(steps), np.float32), cells), (steps[-1] + 2, len(bags.terms)))
    likeness = _cosines(passages[:, bags.columns(terms)]) + 2 * _cosines(
        past.words[:, past.bags.columns(terms)]
    )
    likeness /= np.maximum(np.linalg.norm(likeness, axis=1, keepdims=True), 1e-9)

    leaders = likeness[:_LEADERS]
    count = min(len(leaders) // _MOST_ASPECTS + 1, _MOST_ASPECTS)
    groups = (
        fcluster(linkage(leaders, "ward"), count, "maxclust") - 1
        if count > 1
        else np.zeros(len(leaders), int)
    )
    centres = np.array([leaders[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
    groups = np.append(groups, (likeness[_LEADERS:] @ centres.T).argmax(axis=1))
    aspects: dict[int, list[str]] = {}
    for group, word in zip(groups.tolist(), past.spell(terms, [each.text for each in examples]), strict=True):
        aspects.setdefault(group, []).append(word)
    return list(aspects.values())


def _cosines(columns: Matrix) -> Floats:
    """Of each column with each of the leaders."""
    lengths = np.maximum(np.sqrt(columns.power(2).sum(axis=0)), 1e-9)
    return np.asarray((columns.T @ columns[:, :_LEADERS]).toarray() / np.outer(lengths, lengths[:_LEADERS]))
