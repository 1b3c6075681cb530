"""Writes, prunes and joins Lucene indexes. Documents keep their order, so a hit is just a number."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import repeat
from pathlib import Path

from feedstill.index.lucene.documents import Detail
from feedstill.index.lucene.searching import FIELD, INVERSE_LENGTH, open_directory
from feedstill.java.jvm import JavaObject, bridge, java_class, java_path
from feedstill.support.files import remove

_BUFFER_MB = 96.0
_MERGED_MB = 16.0
"""Larger segments are left as they are, unless they have lost documents."""
_INVOKE = "(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Object;"


def write_index(
    directory: Path,
    ids: Iterable[str],
    documents: Iterable[str],
    detail: Detail,
    raw: Iterable[str] | None = None,
    lengths: Iterable[int] | None = None,
) -> None:
    """Indexes what `spell` gave, in the layout of Anserini's own indexer."""
    remove(directory)
    with _writer(directory, detail) as writer, _in_java(directory):
        # One document is filled again and again, since each object that crosses the bridge is costly.
        document = _anserini_document(detail)
        (id_field, id_value), (contents,), stored = (_fields(document, name) for name in ("id", FIELD, "raw"))
        feature = java_class("org.apache.lucene.document.FeatureField")(*INVERSE_LENGTH, 1.0)
        if lengths:
            document.add(feature)
        for id, text, original, length in zip(
            ids, documents, raw or repeat(""), lengths or repeat(0), strict=False
        ):
            if lengths:
                feature.setFeatureValue(1 / max(1, length))
            id_field.setStringValue(id)
            id_value.setBytesValue(id.encode(), signature="([B)V")
            contents.setStringValue(text)
            for field in stored:
                field.setStringValue(original)
            writer.addDocument(document)


def prune_index(directory: Path, source: Path, unwanted: Sequence[int]) -> None:
    """A copy of `source` without some documents. They are merged away, or its statistics would count them."""
    _share_files(directory, source)
    if unwanted:
        with _writer(directory) as writer:
            with _in_java(directory):
                signature = "(Lorg/apache/lucene/index/IndexWriter;)Lorg/apache/lucene/index/DirectoryReader;"
                reader = java_class("org.apache.lucene.index.DirectoryReader").open(
                    writer, signature=signature
                )
                for document in unwanted:
                    writer.tryDeleteDocument(reader, document)
                reader.close()
                # A static method, so that other threads can use Java during this long call.
                invoke = java_class("org.apache.commons.lang3.reflect.MethodUtils").invokeMethod
            with _in_java(directory, exclusive=False):
                invoke(writer, "forceMergeDeletes", signature=_INVOKE)


def join_indexes(directory: Path, sources: Sequence[Path]) -> None:
    """Makes one index of several, in their order."""
    _share_files(directory, sources[0])
    if sources[1:]:
        with _writer(directory) as writer, _in_java(directory):
            signature = "([Lorg/apache/lucene/store/Directory;)J"
            writer.addIndexes(*map(open_directory, sources[1:]), signature=signature)


def _share_files(directory: Path, source: Path) -> None:
    """Lucene never changes a file, so hard links make a copy."""
    remove(directory)
    directory.mkdir(parents=True)
    for file in source.iterdir():
        if file.name != "write.lock":
            os.link(file, directory / file.name)


def _in_java(directory: Path, *, exclusive: bool = True) -> AbstractContextManager[None]:
    return bridge(f"cannot write {directory}", exclusive=exclusive)


@contextmanager
def _writer(directory: Path, detail: Detail = Detail.ORDER) -> Iterator[JavaObject]:
    with _in_java(directory):
        config = java_class("org.apache.lucene.index.IndexWriterConfig")(_spelling_analyzer(detail))
        # This policy merges neighbours only, and so keeps the documents' order.
        policy = java_class("org.apache.lucene.index.LogByteSizeMergePolicy")()
        policy.setMaxMergeMB(_MERGED_MB)
        config.setMergePolicy(policy)
        config.setMergeScheduler(java_class("org.apache.lucene.index.SerialMergeScheduler")())
        config.setRAMBufferSizeMB(_BUFFER_MB)
        writer = java_class("org.apache.lucene.index.IndexWriter")(open_directory(directory), config)
    try:
        yield writer
    except BaseException:
        with _in_java(directory):
            writer.rollback()
        raise
    with _in_java(directory):
        writer.close()
    (directory / "write.lock").unlink()


def _anserini_document(detail: Detail) -> JavaObject:
    options = java_class("io.anserini.index.IndexCollection$Args")()
    options.storePositions = detail != Detail.COUNTS
    options.storeDocvectors = options.storeRaw = detail == Detail.FULL
    source = java_class("io.anserini.collection.JsonCollection$Document").fromFields("id", FIELD)
    return java_class("io.anserini.index.generator.DefaultLuceneDocumentGenerator")(options).createDocument(
        source
    )


def _fields(document: JavaObject, name: str) -> list[JavaObject]:
    from jnius import cast

    return [cast("org.apache.lucene.document.Field", field) for field in document.getFields(name)]


def _spelling_analyzer(detail: Detail) -> JavaObject:
    """Its parts are given by class, since looking one up by name loads all that Lucene has."""
    from jnius import find_javaclass as named

    package = "org.apache.lucene.analysis"
    builder = java_class(f"{package}.custom.CustomAnalyzer").builder(java_path(Path(__file__).parent))
    builder.withTokenizer(named(f"{package}.core.WhitespaceTokenizerFactory"), "maxTokenLen", "1000")
    if detail == Detail.COUNTS:
        counts = named(f"{package}.miscellaneous.DelimitedTermFrequencyTokenFilterFactory")
        builder.addTokenFilter(counts, "delimiter", "|")
    elif detail == Detail.FULL:
        builder.addTokenFilter(named(f"{package}.core.StopFilterFactory"), "words", "stopword.txt")
    return builder.build()
