"""A retrieval system is data: these settings drive the one pipeline, and are what a TOML file holds."""

from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import asdict, replace

from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.settings import Count, Positive, SettingError, Settings, Share, Weight

FusionMethod = Literal["combsum", "combmnz", "rrf"]
Normalisation = Literal["minmax", "zscore", "sum", "rank", "none"]

PEER_WEIGHTS = {"resemblance": "resemblance", "neighbours": "smoothing"}
"""The parts that peers add to a score, each with the setting of `Peers` that weighs it."""


class Scoring(Settings, frozen=True):
    similarity: Literal["dirichlet", "lucene-dirichlet", "lucene-bm25", "robertson-bm25", "pivoted"] = (
        "dirichlet"
    )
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
    leader: Weight = 0.0
    """Whether the feed is clearly first by the query's own words."""
    name: Weight = 0.0
    """Whether the feed's title is the query."""


class Dependence(Settings, frozen=True):
    model: Literal["none", "sequential", "full", "lucene-sequential"] = "full"
    full_up_to: Annotated[int, Meta(ge=2, le=8)] = 4
    """Longer queries get the sequential model, since their subsets explode."""
    terms: Weight = 0.8
    ordered: Weight = 0.1
    unordered: Weight = 0.1
    whole: Weight = 0.0
    """Of the query as one phrase, if it has at most `full_up_to` words: "black holes" is not about black."""
    function_words: Share = 1.0
    """How much a query word such as "how" or "about" counts, against 1 for the others."""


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
    eligible: Literal["content-words", "topic-words", "anserini"] = "content-words"
    """`topic-words` are content words, of which a feed's boilerplate counts once."""
    depth: Count = 1000
    """How many of Lucene's hits are scored to find the feedback feeds."""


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
    custom: str | None = None
    """The name of one of the searcher's own aggregations, which takes the place of `method`."""


class Peers(Settings, frozen=True):
    """Evidence from like feeds. It is added to the features' score."""

    leaders: Count = 10
    resemblance: Weight = 0.5
    """The weight of a feed's likeness to the `leaders` best feeds."""
    neighbours: Annotated[int, Meta(ge=1, le=100)] = 18
    smoothing: Weight = 1.5
    """The weight of the mean score of a feed's nearest `neighbours`, of which an index stores 32."""
    pool: Annotated[int, Meta(ge=2, le=5000)] = 300
    """Only this many of the best feeds give and take evidence."""
    short_length: Positive = 100.0
    """A feed of so many words gains half as much: a short text's likeness to others is mostly chance."""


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
    """How many feeds, or sampled entries, Lucene finds."""
    weights: Weights = Weights(feed=1.0)
    standardise: bool = False
    """Each feature's scores are put on one scale before they are weighted."""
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
    first_stage: Literal["lucene", "all"] = "lucene"
    """Where candidates come from. `all` scores every feed, as a reference."""
    first_stage_terms: Annotated[int, Meta(ge=0, le=1000)] = 10
    """How many of an expansion's terms Lucene is given, beside the query's words."""
    nearest_feeds: Annotated[int, Meta(ge=0, le=32)] = 0
    """So many of each feedback feed's nearest join Lucene's hits, for the terms that it was not given."""
    nearest_vectors: Count = 1000
    """With a `semantic` weight, so many feeds nearest in meaning join Lucene's hits."""
    custom: dict[str, Weight] = field(default_factory=dict)
    """The weights of the searcher's own features, by name."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.fusion and not any(asdict(self.weights).values()):
            raise SettingError("weights", "every weight is zero; give at least one feature a weight")
        if self.aggregation and self.scoring.similarity.endswith("bm25"):
            raise SettingError(
                "aggregation", "BM25 scores whole feeds; entries need the `dirichlet` similarity"
            )
        if taken := self.custom.keys() & {*Weights.__struct_fields__, *PEER_WEIGHTS}:
            raise SettingError("custom", f"{min(taken)} is built in; give your feature another name")

    def __hash__(self) -> int:
        return hash((self.name, self.weights, self.scoring))

    @property
    def named_weights(self) -> dict[str, float]:
        """Those of the features, the custom ones and the peers; or those of a fusion's members."""
        if self.fusion is not None:
            return {
                name: each.weight for name, each in zip(self.fusion.names, self.fusion.members, strict=True)
            }
        peers = {name: getattr(self.peers, key) for name, key in PEER_WEIGHTS.items()} if self.peers else {}
        return asdict(self.weights) | self.custom | peers

    def with_weights(self, weights: Mapping[str, float]) -> System:
        """A copy with some of `named_weights` changed. A new name is that of a custom feature."""
        if self.fusion is not None:
            if unknown := weights.keys() - self.fusion.names:
                raise SettingError(min(unknown), f"the fusion's members are {', '.join(self.fusion.names)}")
            pairs = zip(self.fusion.names, self.fusion.members, strict=True)
            members = tuple(replace(each, weight=weights.get(name, each.weight)) for name, each in pairs)
            return replace(self, fusion=replace(self.fusion, members=members))
        keys = {name: f"weights.{name}" for name in Weights.__struct_fields__}
        keys |= {name: f"peers.{key}" for name, key in PEER_WEIGHTS.items()}
        return self.with_settings({keys.get(name, f"custom.{name}"): w for name, w in weights.items()})
