"""Reads the stored documents of an index that Anserini or Pyserini has built."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import batched
from pathlib import Path

from feedstill.formats.documents.columns import Columns, Layouts, RowError
from feedstill.formats.documents.json_documents import parse_document
from feedstill.formats.markup import html_to_text, tidy
from feedstill.index.lucene.searching import open_reader
from feedstill.java.jvm import bridge, java_class
from feedstill.model.feed import Entry, Fetch
from feedstill.support.errors import InputError


def is_lucene_index(path: Path) -> bool:
    return path.is_dir() and any(path.glob("segments_*"))


def read_lucene_index(directory: Path, columns: Columns) -> Iterator[Fetch]:
    layouts = Layouts(columns, is_table=False)
    for doc_id, contents, raw in _stored_fields(directory):
        if not doc_id or (contents is None and raw is None):
            advice = "index the collection itself, or build it with -storeRaw or -storeContents"
            raise InputError(directory, f"is a Lucene index without stored ids and text; {advice}")
        yield _document(tidy(doc_id), contents, raw, layouts)


def _stored_fields(directory: Path) -> Iterator[tuple[str | None, str | None, str | None]]:
    in_java = partial(bridge, f"cannot read {directory}")
    with in_java():
        reader = open_reader(directory)
        stored, count = reader.storedFields(), reader.maxDoc()
        live = java_class("org.apache.lucene.index.MultiBits").getLiveDocs(reader)
    try:
        for numbers in batched(range(count), 1000, strict=False):
            with in_java():
                documents = (
                    stored.document(number) for number in numbers if live is None or live.get(number)
                )
                fields = [(each.get("id"), each.get("contents"), each.get("raw")) for each in documents]
            yield from fields
    finally:
        with in_java():
            reader.close()


def _document(doc_id: str, contents: str | None, raw: str | None, layouts: Layouts) -> Fetch:
    """A JSON collection's raw text is the line that was indexed, with its title and `feed`."""
    if raw is not None and raw.startswith("{"):
        with suppress(RowError):
            return parse_document(raw.encode(), layouts)
    text = html_to_text(raw or "") if contents is None else contents.replace("\0", " ")
    return Fetch(doc_id, (Entry(doc_id, text=text),))
