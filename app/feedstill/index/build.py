"""Building and updating an index. Every function here is atomic, and refuses to be a second writer."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from feedstill.corpus.spill import Spill, write_spill
from feedstill.formats.containers import STANDARD_INPUT, list_files
from feedstill.formats.documents.columns import ColumnsArg, as_columns
from feedstill.formats.documents.frames import Documents, paths_or_documents
from feedstill.index.building.writer import BuildReport, Writer, open_writer, with_settings
from feedstill.index.lucene.reading import is_lucene_index, read_lucene_index
from feedstill.index.manifest import read_feed_manifest
from feedstill.index.storage import folder_name
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.feed import Entry, Fetch, Skipped
from feedstill.support.errors import FeedstillError, PathArg


def build_index(
    inputs: PathArg | Iterable[PathArg] | Documents,
    index: PathArg,
    *,
    columns: ColumnsArg | None = None,
    analyzer: AnalyzerSettings | None = None,
    sample_size: int | None = None,
    seed: int | None = None,
    full_lucene: bool | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> BuildReport:
    """Reads feeds and documents into an index, or adds what is new in them to an existing one.

    `inputs` are files, folders and Anserini indexes; or a data frame, dicts or an ir_datasets dataset.
    `columns` names those that lack the usual names, as in {"id": "pmid", "text": ["abstract", "body"]}.
    Settings left as None are the existing index's or the defaults. An interrupted build resumes.
    """
    named = as_columns(columns or {})
    paths, documents = paths_or_documents(inputs, named)
    lucene_indexes = list(filter(is_lucene_index, paths))
    found = list_files(path for path in paths if path not in lucene_indexes)
    if STANDARD_INPUT in found:
        raise FeedstillError("an index is built from files, not from standard input; save it to a file first")
    files = sorted((path.absolute() if cluster else path for path in found), key=_natural_order)
    with open_writer(index, threads, cluster, progress) as writer:
        writer.open(analyzer=analyzer, sample_size=sample_size, seed=seed, full_lucene=full_lucene)
        others = chain(documents, *(read_lucene_index(path, named) for path in lucene_indexes))
        return writer.add_files(files, named, [_spill(others, writer)] if lucene_indexes or not paths else [])


def add_fetches(
    fetches: Iterable[Fetch],
    index: PathArg,
    *,
    analyzer: AnalyzerSettings | None = None,
    threads: int | None = None,
) -> BuildReport:
    """Like `build_index`, for feeds that are already parsed."""
    with open_writer(index, threads) as writer:
        writer.open(analyzer=analyzer)
        return writer.add_spills([_spill(fetches, writer)])


def rebuild_index(
    index: PathArg,
    *,
    analyzer: AnalyzerSettings | None = None,
    sample_size: int | None = None,
    seed: int | None = None,
    full_lucene: bool | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> BuildReport:
    """Makes everything anew from the index's own JSONL: to repair it or to change its settings."""
    if not Path(index).is_dir():
        read_feed_manifest(Path(index))
    with open_writer(index, threads, cluster, progress) as writer:
        writer.open_record()
        writer.manifest = with_settings(
            writer.manifest, analyzer=analyzer, sample_size=sample_size, seed=seed, full_lucene=full_lucene
        )
        writer.rebuild()
        return BuildReport(writer.manifest.feeds, writer.manifest.entries)


def remove_feeds(feed_ids: Iterable[str], index: PathArg) -> BuildReport:
    """Deletes feeds and their text from the index."""
    unwanted = {feed_ids} if isinstance(feed_ids, str) else set(feed_ids)
    read_feed_manifest(Path(index))
    with open_writer(index) as writer:
        writer.open()
        writer.remove(unwanted)
        return BuildReport(writer.manifest.feeds, writer.manifest.entries)


def expire_entries(index: PathArg, before: int) -> int:
    """Deletes the entries from before a Unix time, for good, and says how many there were."""
    read_feed_manifest(Path(index))
    with open_writer(index) as writer:
        writer.open()
        entries = writer.manifest.entries
        writer.expire(before)
        return entries - writer.manifest.entries


def _spill(found: Iterable[Fetch | Skipped], writer: Writer) -> tuple[Path, Spill]:
    folder = writer.directory / folder_name("work")
    return folder, write_spill(((0, number, each) for number, each in enumerate(found)), folder)


def warm_up(analyzer: AnalyzerSettings) -> None:
    """Loads all that a build needs, by making one. For a caller that has to wait for its feeds anyway."""
    with TemporaryDirectory() as folder:
        add_fetches([Fetch("feed", (Entry(text="entry"),))], folder, analyzer=analyzer, threads=1)


def _natural_order(path: Path) -> tuple[str, Path]:
    """fetch-2 before fetch-10: where two fetches carry no times, the later name is taken as the newer."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path.absolute())), path
