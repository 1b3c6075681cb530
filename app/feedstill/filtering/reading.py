"""Documents and example rows from files, and streams in batches."""

import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue

from xxhash import xxh3_64_hexdigest

from feedstill.filtering.past import Past
from feedstill.filtering.topic import Document, TrackedTopic
from feedstill.filtering.tracker import Judge
from feedstill.formats.experiments.qrels import read_qrels
from feedstill.formats.experiments.topic_ids import match_topics
from feedstill.formats.rows import one_column
from feedstill.formats.sources import read_fetches
from feedstill.model.feed import Entry, Skipped
from feedstill.support.errors import InputError, PathArg

_BATCH_DOCUMENTS = 8192
_BATCH_CHARACTERS = 8 << 20
_WAITING_DOCUMENTS = 1024


def read_documents(inputs: Iterable[PathArg], on_skip: Callable[[Skipped], object]) -> Iterator[Document]:
    """One document for each entry of the files and folders, in their order. "-" is standard input."""
    for fetch in read_fetches(inputs, on_skip):
        feed = "" if fetch.holds_documents and not fetch.is_group else fetch.feed_id
        yield from (document_of(entry, feed) for entry in fetch.entries)


def document_of(entry: Entry, feed: str = "") -> Document:
    """Its id is the entry's guid or, failing that, its link or a digest of its text."""
    text = entry.contents
    return Document(entry.guid or entry.link or xxh3_64_hexdigest(text.encode()), text, feed)


def read_examples(path: PathArg, past: Past) -> list[TrackedTopic]:
    """Topics from rows of `topic 0 docid label`, whose documents are in the past. Label 0 is a negative."""
    topics = []
    for topic, labels in read_qrels(path).items():
        if absent := [id for id in labels if id not in past]:
            others = f" (nor are {len(absent) - 1:,} more)" if absent[1:] else ""
            raise InputError(
                path, f"the example {absent[0]} of topic {topic} is not in the past{others}; add it there"
            )
        examples = tuple(past.document(id) for id, label in labels.items() if label > 0)
        negatives = tuple(past.document(id) for id, label in labels.items() if label <= 0)
        if not examples:
            raise InputError(path, f"topic {topic} has only negatives; give it a document with the label 1")
        topics.append(TrackedTopic(topic, examples=examples, negatives=negatives))
    if not topics:
        raise InputError(path, "has no examples; a row looks like `cocoa 0 12763 1`")
    return topics


def read_judge(path: PathArg, topics: Collection[str]) -> Judge:
    """Answers from rows of `topic 0 docid label`, and has no opinion on what they leave out."""
    qrels = read_qrels(path)
    answers = {
        (topic, one_column(id)): label > 0
        for topic, judged in match_topics(topics, qrels).items()
        for id, label in qrels[judged].items()
    }
    if not answers:
        raise InputError(path, f"has no judgments for the tracked topics, such as {next(iter(topics))}")
    return lambda topic, document: answers.get((topic, one_column(document.id)))


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Batches that are large enough to be quick, and of bounded size."""
    batch, characters = [], 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if len(batch) == _BATCH_DOCUMENTS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def as_they_arrive(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Batches of whatever has come so far, so that no document waits for the next."""
    waiting: Queue[Document | Exception | None] = Queue(_WAITING_DOCUMENTS)

    def read(_stdin: object) -> None:
        try:
            for document in documents:
                waiting.put(document)
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    # Python aborts if it frees standard input at exit during a read. The thread's reference prevents that.
    threading.Thread(target=read, args=(sys.stdin,), daemon=True).start()
    while True:
        items = [waiting.get()]
        with suppress(Empty):
            while len(items) < _WAITING_DOCUMENTS:
                items.append(waiting.get_nowait())
        yield from in_batches(item for item in items if isinstance(item, Document))
        if isinstance(items[-1], Exception):
            raise items[-1]
        if items[-1] is None:
            return
