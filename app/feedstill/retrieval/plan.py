"""A query on its way through the pipeline: as it was asked, after expansion, and with its answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from feedstill.analysis.analyzer import Reading
from feedstill.model.query import Combine, Leaf, Query, Weighted, leaves, terms_of
from feedstill.model.system import System
from feedstill.retrieval.scoring import bag_of_words
from feedstill.support.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from feedstill.retrieval.leaders import Leaders

type WeightedTerms = list[tuple[str, float]]

EXPANSIONS = ("rm", "wiki")


@dataclass(frozen=True, eq=False)
class Request:
    query: str | Query
    """Plain text, or a tree that takes the place of its dependence model."""
    without: Collection[str] = ()
    """Terms and anchors to leave out of the expansions."""
    passing: Bools | None = None
    """By extent: the texts that the query's operators let through."""
    feeds: Ints | None = None
    """The only feeds to consider, ascending."""
    keep_all: bool = False
    """Rank each of `feeds`, even one that matches nothing."""
    reading: Reading | None = None
    """Of the text, if it has been analysed already."""


@dataclass(frozen=True, eq=False)
class Plan:
    request: Request
    system: System
    plain: Query
    """Before expansion, over the whole feed or entry."""
    trees: Mapping[str, Query]
    """One for each feature that is a query and has anything to say."""
    added: Mapping[str, WeightedTerms] = field(default_factory=dict)
    """The terms or anchors of each expansion, best first."""
    reading: Reading | None = None
    """Of a query that is text."""
    leaders: Leaders | None = None

    @property
    def has_words(self) -> bool:
        return next(leaves(self.plain), None) is not None

    @property
    def text(self) -> str:
        return self.request.query if isinstance(self.request.query, str) else " ".join(self.terms)

    @cached_property
    def terms(self) -> list[str]:
        """The query's own, each once."""
        return list(dict.fromkeys(term for leaf in leaves(self.plain) for term in terms_of(leaf)))

    @cached_property
    def run_together(self) -> list[str]:
        """The terms that several words might be without their spaces, as in a feed's name."""
        words = list(filter(None, self.reading.words)) if self.reading else []
        spellings = ["".join(self.text.lower().split()), "".join(words)]
        return [each for each in dict.fromkeys(spellings) if words and each not in words]

    @cached_property
    def added_terms(self) -> dict[str, float]:
        """Those of all the expansions, with their weights."""
        return bag_of_words(Combine(tuple(self.trees[name] for name in EXPANSIONS if name in self.trees)))

    @property
    def query(self) -> Query:
        """As Indri would be given it."""
        weights = tuple(float(getattr(self.system.weights, name)) for name in self.trees)
        weighted = Weighted(weights, tuple(self.trees.values()))
        if self.system.aggregation is None:
            return weighted
        return Weighted((1.0,), (Combine((weighted,), per_entry=True),), "wsum")


@dataclass(frozen=True, eq=False)
class Ranked:
    """A page of a ranking, with the reasons for it."""

    plan: Plan
    feeds: Ints
    scores: Floats
    shares: Sequence[dict[str, float]]
    skip: int
    """How many better feeds there are."""
    resembled: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """By place in `feeds`: better feeds, whose likeness lifted this one."""
    any_word_matches: bool = True


def weighted_leaves(pairs: list[tuple[Leaf, float]], total: float = 1.0) -> Query:
    scale = total / sum(weight for _, weight in pairs)
    return Weighted(tuple(weight * scale for _, weight in pairs), tuple(leaf for leaf, _ in pairs))
