"""Writes and joins Lucene indexes. Documents keep their order, so a hit is just a number."""

import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import msgspec

from feedstill.index.analysis import Tokens
from feedstill.index.jvm import JavaObject, bridge, java_class
from feedstill.index.lucene import FIELD, open_directory, open_reader
from feedstill.index.spelling import spell
from feedstill.support.arrays import Ints

# Anserini skips a document without text, which would shift the numbers of all that follow.
_NO_TEXT = "_"
_READ_FIELD = "(Ljava/lang/Object;Ljava/lang/String;Z)Ljava/lang/Object;"
_WRITE_FIELD = "(Ljava/lang/Object;Ljava/lang/String;Ljava/lang/Object;Z)V"


def write_index(
    directory: Path, ids: Sequence[str], tokens: Tokens, firsts: Ints, ends: Ints, *, positions: bool = False
) -> None:
    """Indexes one JSON document per id with Pyserini's indexer. Document `i` is the texts of `tokens`
    from `firsts[i]` up to `ends[i]`.

    The terms are those of Lucene's analyzer, already applied. Stored positions skip no stopword's place.
    """
    letters, starts = spell(tokens, firsts, ends, in_order=positions)
    text = letters.data
    options = ["-input", "", "-collection", "JsonCollection", "-threads", "1", "-pretokenized"]
    options += ["-storePositions"] * positions
    with bridge(f"cannot write {directory}"):
        indexer = java_class("io.anserini.index.SimpleIndexer")(
            [*options, "-index", str(directory.absolute())]
        )
        # The indexer has no option for an analyzer that reads counts.
        fields = java_class("org.apache.commons.lang3.reflect.FieldUtils")
        config = fields.readField(indexer, "writer", True, signature=_READ_FIELD).getConfig()
        fields.writeField(config, "analyzer", _spelling_analyzer(positions), True, signature=_WRITE_FIELD)
        for id, (start, end) in zip(ids, pairwise(starts.tolist()), strict=True):
            document = {"id": id, FIELD: str(text[start:end], "utf-8") or _NO_TEXT}
            indexer.addRawDocument(msgspec.json.encode(document).decode())
        indexer.close(False)
        # The indexer only logs its failures, so a full disk shows as missing documents.
        reader = open_reader(directory)
        written = reader.numDocs()
        reader.close()
    if written != len(ids):
        raise OSError(f"Lucene wrote {written} of {len(ids)} documents to {directory}; is the disk full?")


def _spelling_analyzer(in_order: bool) -> JavaObject:
    """Its parts are given by class, since looking one up by name loads all that Lucene has."""
    package, settings = "org.apache.lucene.analysis", java_class("java.util.HashMap")
    builder = java_class(f"{package}.custom.CustomAnalyzer").builder()
    builder.withTokenizer(
        java_class(f"{package}.core.WhitespaceTokenizerFactory")._class, "maxTokenLen", "1000"
    )
    if not in_order:
        counts = java_class(f"{package}.miscellaneous.DelimitedTermFrequencyTokenFilterFactory")
        builder.addTokenFilter(counts._class, settings())
    return builder.build()


def join_indexes(directory: Path, parts: Sequence[Path]) -> None:
    """Makes one index of several, in their order. The first is shared by hard links, not copied."""
    directory.mkdir(parents=True)
    for file in parts[0].iterdir():
        if file.name != "write.lock":
            os.link(file, directory / file.name)
    if len(parts) == 1:
        return
    with bridge(f"cannot write {directory}"):
        config = java_class("org.apache.lucene.index.IndexWriterConfig")()
        # This policy merges neighbours only, and so keeps the documents' order.
        policy = java_class("org.apache.lucene.index.LogByteSizeMergePolicy")()
        policy.setMaxMergeMB(16.0)
        config.setMergePolicy(policy)
        config.setMergeScheduler(java_class("org.apache.lucene.index.SerialMergeScheduler")())
        writer = java_class("org.apache.lucene.index.IndexWriter")(open_directory(directory), config)
        signature = "([Lorg/apache/lucene/store/Directory;)J"
        writer.addIndexes(*map(open_directory, parts[1:]), signature=signature)
        writer.close()
