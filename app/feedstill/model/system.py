"""A retrieval system is data: these settings drive the one pipeline, and are what a TOML file holds."""

from typing import Annotated, Literal

from msgspec import Meta

from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.settings import Count, Positive, Settings, Share, Weight

FusionMethod = Literal["combsum", "combmnz", "rrf"]
Normalisation = Literal["minmax", "zscore", "sum", "rank", "none"]


class Scoring(Settings, frozen=True):
    similarity: Literal["dirichlet", "lucene-dirichlet", "lucene-bm25", "robertson-bm25"] = "dirichlet"
    mu: Positive = 2500.0
    k1: Weight = 0.9
    b: Share = 0.4
    k2: Weight = 100.0


class Weights(Settings, frozen=True):
    """The features of the query. A feature of weight 0 is left out."""

    feed: Weight = 0.0
    """The dependence model over the whole feed."""
    title: Weight = 0.0
    """The dependence model over the feed's title and description."""
    entry: Weight = 0.0
    """The dependence model over the entries."""
    rm: Weight = 0.0
    wiki: Weight = 0.0
    recurrence: Weight = 0.0
    """How many of the feed's entries have the query's words."""
    semantic: Weight = 0.0
    """The cosine between the embeddings of the query and the feed. Needs `index --semantic`."""


class Dependence(Settings, frozen=True):
    model: Literal["none", "sequential", "full", "lucene-sequential"] = "full"
    full_up_to: Annotated[int, Meta(ge=2, le=8)] = 4
    """Longer queries get the sequential model, since their subsets explode."""
    terms: Weight = 0.8
    ordered: Weight = 0.1
    unordered: Weight = 0.1


class Feedback(Settings, frozen=True):
    documents: Count = 10
    terms: Count = 50
    document_weight: Literal["likelihood", "score"] = "likelihood"
    """`likelihood` is exp(score), for log probabilities."""
    terms_per_document: Count | None = None
    selection: Literal["probability", "divergence", "shared"] = "probability"
    """`divergence` weighs a term by its part in the KL divergence from the collection.

    `shared` takes the distinctive terms that the feedback feeds have in common.
    """
    eligible: Literal["content-words", "anserini"] = "content-words"


class Wikipedia(Settings, frozen=True):
    method: Literal["guarded", "published"] = "guarded"
    """`published` is the method of TREC 2007; `guarded` also tests articles and anchors against drift."""
    anchors: Count = 20
    targets: Annotated[int, Meta(ge=2, le=100_000)] | None = None
    """T, the articles whose incoming links count. By default it suits the wiki's size, up to 100."""
    working_set: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    """W, the articles whose links are read. By default it suits the wiki's size, up to 1000."""
    min_links: Count = 3
    """An anchor that fewer links bear is dropped."""


class Aggregation(Settings, frozen=True):
    """How the scores of a feed's entries become the feed's."""

    method: Literal["redde", "small-document", "expcombsum", "expcombmnz", "best-entries"] = "redde"
    sampled: bool = True
    voters: Count = 1000
    """For `expcombsum` and `expcombmnz`: how many of the collection's best entries vote."""
    best: Annotated[int, Meta(ge=1, le=100)] = 5
    """For `best-entries`: how many of a feed's entries are averaged."""
    entry_share: Annotated[float, Meta(ge=0, lt=1)] = 0.6
    """For `small-document`: the entry's share of its language model."""
    feed_share: Annotated[float, Meta(ge=0, lt=1)] = 0.75
    """For `small-document`: the feed's share of the rest. The collection has what is left."""


class Peers(Settings, frozen=True):
    """Evidence from like feeds. It is added to the features' score, in units of its standard deviation."""

    leaders: Count = 10
    resemblance: Weight = 1.5
    """The weight of a feed's likeness to the `leaders` best feeds."""
    neighbours: Annotated[int, Meta(ge=1, le=100)] = 10
    smoothing: Weight = 0.9
    """The weight of the mean score of a feed's nearest `neighbours`."""
    pool: Annotated[int, Meta(ge=2, le=5000)] = 300
    """In an index of over 2,000 feeds, only this many of the best are compared."""


class Member(Settings, frozen=True):
    system: System
    weight: Weight = 1.0


class Fusion(Settings, frozen=True):
    members: Annotated[tuple[Member, ...], Meta(min_length=1)]
    method: FusionMethod = "combsum"
    normalisation: Normalisation = "minmax"
    rrf_k: Weight = 60.0

    @property
    def names(self) -> tuple[str, ...]:
        """The members' names, numbered where they are the same."""
        names = [member.system.name for member in self.members]
        return tuple(name if names.count(name) == 1 else f"{name}-{n}" for n, name in enumerate(names, 1))


class System(Settings, frozen=True):
    name: str = "custom"
    depth: Count = 2000
    """How many candidate feeds Lucene finds. An index of up to twice as many is scored whole."""
    weights: Weights = Weights(feed=1.0)
    standardise: bool = False
    """Each feature's scores become z-scores over the index before they are weighted."""
    scoring: Scoring = Scoring()
    dependence: Dependence = Dependence()
    feedback: Feedback = Feedback()
    wikipedia: Wikipedia = Wikipedia()
    aggregation: Aggregation | None = None
    """If given, entries are scored one by one (the small-document model); otherwise whole feeds are."""
    peers: Peers | None = None
    fusion: Fusion | None = None
    """If given, the system is the fusion of its members, and its other settings are not used."""
    analyzer: AnalyzerSettings | None = None
    """For commands that index documents for this system alone. An existing index keeps its own."""
