"""A topic as its user has described it. Models are learnt from this value and a past, and never stored."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from feedstill.formats.text import read_text
from feedstill.support.errors import FeedstillError, InputError, PathArg
from feedstill.support.files import replacing

VERSION = 1


class Document(Struct, frozen=True, gc=False, omit_defaults=True):
    id: str
    text: str
    feed: str = ""
    """The id of its feed, if it has one."""


class Decision(Struct, frozen=True, gc=False):
    topic: str
    id: str
    score: float
    """In multiples of the usual off-topic score, and so comparable across topics."""
    probability: float
    """That the document is on the topic."""
    accept: bool


class TrackedTopic(Struct, frozen=True, forbid_unknown_fields=True):
    """Needs a query, examples or both. It holds its examples' texts, so it can be used with any past."""

    id: str
    query: str = ""
    examples: tuple[Document, ...] = ()
    negatives: tuple[Document, ...] = ()
    added_terms: tuple[str, ...] = ()
    """Words that weigh as much as the topic's strongest."""
    dropped_terms: tuple[str, ...] = ()
    """Words that count for nothing."""
    version: int = VERSION

    def with_feedback(self, document: Document, relevant: bool) -> TrackedTopic:
        """The topic with this document as an example or as a negative, whatever it was before."""
        topic = self._without(document.id)
        if relevant:
            return replace(topic, examples=(*topic.examples, document))
        return replace(topic, negatives=(*topic.negatives, document))

    def without_example(self, id: str) -> TrackedTopic:
        """The topic without the example or negative of this id."""
        ids = [document.id for document in self.examples + self.negatives]
        if id not in ids:
            raise FeedstillError(f"topic {self.id} has no example {id}; it has {', '.join(ids) or 'none'}")
        return self._without(id)

    def with_terms(self, add: Iterable[str] = (), drop: Iterable[str] = ()) -> TrackedTopic:
        """Adding a word undoes its dropping, and the reverse."""
        add, drop = [word.lower() for word in add], [word.lower() for word in drop]
        added = dict.fromkeys(word for word in (*self.added_terms, *add) if word not in drop)
        dropped = dict.fromkeys(word for word in (*self.dropped_terms, *drop) if word not in added)
        return replace(self, added_terms=tuple(added), dropped_terms=tuple(dropped))

    def _without(self, id: str) -> TrackedTopic:
        return replace(
            self,
            examples=tuple(document for document in self.examples if document.id != id),
            negatives=tuple(document for document in self.negatives if document.id != id),
        )


class _Versioned(Struct):
    version: int = VERSION


def save_topic(topic: TrackedTopic, path: PathArg) -> None:
    """Write a topic as JSON."""
    with replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(topic)) + b"\n")


def load_topic(path: PathArg) -> TrackedTopic:
    """Read a topic that `save_topic` or a person wrote."""
    text = read_text(path)
    try:
        version = msgspec.json.decode(text, type=_Versioned).version
        if version > VERSION:
            raise InputError(
                path, f"this topic has format {version}, newer than {VERSION}; upgrade feedstill"
            )
        return msgspec.json.decode(text, type=TrackedTopic)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(path, f"not a saved topic ({error}); `feedstill topic` makes one") from None
