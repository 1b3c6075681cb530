"""What a watch looks for, whether or not it is saved."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Self, TypedDict

import msgspec
from msgspec.structs import replace

from feedstill.filtering.settings import TrackerSettings
from feedstill.filtering.topic import Document, TrackedTopic
from feedstill.index.manifest import stored_analyzer
from feedstill.model.operators import ParsedQuery, parse_operators
from feedstill.support.errors import FeedstillError, PathArg

DEFAULT_THRESHOLD = 0.19


class WatchOptions(TypedDict, total=False):
    query: str
    """It may have operators."""
    examples: Sequence[str | Document]
    """A document that names its feed is learnt without that feed's footer."""
    dropped_terms: Sequence[str]
    """Words that count for nothing: those of the aspects that are not meant."""
    folder: str
    """Only its feeds raise alerts."""
    false_alarm: float
    """The greatest share of off-topic entries that may raise an alert."""
    threshold: float
    """How likely an entry must be to be on the topic."""


class Interest(msgspec.Struct, frozen=True):
    topic: TrackedTopic = TrackedTopic("")
    settings: TrackerSettings = TrackerSettings(threshold=DEFAULT_THRESHOLD)
    folder: str = ""

    @classmethod
    def stored(cls, row: sqlite3.Row) -> Self:
        topic = replace(msgspec.json.decode(row["topic"], type=TrackedTopic), id="")
        threshold = DEFAULT_THRESHOLD if row["threshold"] is None else row["threshold"]
        return cls(topic, TrackerSettings(row["false_alarm"], threshold=threshold), row["folder"])

    def columns(self) -> tuple[str, float, float, str]:
        """For `topic`, `false_alarm`, `threshold` and `folder`."""
        topic = msgspec.json.encode(self.topic).decode()
        return topic, self.settings.false_alarm, self.settings.threshold, self.folder

    def options(self) -> WatchOptions:
        return WatchOptions(
            query=self.topic.query,
            examples=[example.text for example in self.topic.examples],
            dropped_terms=self.topic.dropped_terms,
            folder=self.folder,
            false_alarm=self.settings.false_alarm,
            threshold=self.settings.threshold,
        )

    def changed(self, changes: WatchOptions) -> Self:
        if unknown := changes.keys() - WatchOptions.__annotations__:
            raise FeedstillError(f"a watch has no option {min(unknown)}")
        options = self.options() | changes
        if isinstance(options["examples"], str) or isinstance(options["dropped_terms"], str):
            raise FeedstillError("a watch's examples and dropped terms are lists; put a single one in a list")
        # An example that comes back as a text, as from a form, keeps its feed.
        known = {example.text: example.feed for example in self.topic.examples}
        feeds: dict[str, str] = {}
        for example in options["examples"]:
            given = Document("", example) if isinstance(example, str) else example
            if text := valid_text(given.text).strip():
                feeds[text] = given.feed or known.get(text, "")
        examples = tuple(Document(f"example-{n}", *each) for n, each in enumerate(feeds.items(), 1))
        topic = TrackedTopic("", " ".join(valid_text(options["query"]).split()), examples)
        topic = topic.with_terms(drop=map(valid_text, options["dropped_terms"]))
        settings = TrackerSettings(options["false_alarm"], threshold=options["threshold"])
        return type(self)(topic, settings, valid_text(options["folder"]).strip())

    def taught(self, database: sqlite3.Connection, name: str) -> Self:
        """With the watch's marked alerts as further examples and negatives."""
        topic = self.topic
        marked = (
            "SELECT id, text, feed_id, verdict FROM alerts WHERE watch = ? AND verdict NOT NULL ORDER BY id"
        )
        for alert_id, text, feed, verdict in database.execute(marked, (name,)):
            topic = topic.with_feedback(Document(f"alert-{alert_id}", text, feed), bool(verdict))
        return replace(self, topic=topic)

    @property
    def query(self) -> ParsedQuery:
        return parse_operators(self.topic.query)

    def check(self, index_dir: PathArg, saved_folder: str = "") -> None:
        """Refuses a watch that could never raise an alert. Its saved folder may fill again."""
        from feedstill.filtering.learning import Learner
        from feedstill.filtering.past import Past
        from feedstill.live.matching import learn
        from feedstill.live.subscribing.folders import feeds_in_folder

        if self.folder not in ("", saved_folder):
            feeds_in_folder(self.folder, index_dir)
        learner = Learner(Past([], stored_analyzer(Path(index_dir))), self.settings)
        if not (self.query.required or learn(self, learner)):
            raise FeedstillError("the watch has no words to look for; give it a query or examples")


def valid_text(text: str) -> str:
    """SQLite and JSON refuse lone surrogates."""
    return text.encode(errors="replace").decode()
