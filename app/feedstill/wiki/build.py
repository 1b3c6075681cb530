"""Builds a Wikipedia index from MediaWiki dumps."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from feedstill.analysis.analyzer import get_analyzer
from feedstill.formats.mediawiki.dumps import Page, read_pages
from feedstill.index.lucene.writing import join_indexes
from feedstill.index.storage import Checksum, folder_name, has_index, own_folders, publish, tidy, writing
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.errors import DamagedIndexError, FeedstillError, InputError, PathArg
from feedstill.support.files import remove
from feedstill.support.progress import show_progress
from feedstill.support.workers import core_count, start_workers
from feedstill.wiki.index import KIND, REPLACED, TEXT, WikiManifest, read_wiki_manifest
from feedstill.wiki.linking import write_graph
from feedstill.wiki.parts import Part, Task, write_part
from feedstill.wiki.titles import Titles

# Each part analyses its own vocabulary and becomes a Lucene segment, so larger parts are cheaper.
_LETTERS_PER_PART = 24_000_000
_LETTERS_PER_PAGE = 200
# Each worker holds a JVM and a part. This many stay within 16 GB.
_MOST_DEFAULT_WORKERS = 8


def build_wiki(
    dumps: PathArg | Iterable[PathArg],
    index_dir: PathArg,
    *,
    analyzer: AnalyzerSettings | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> WikiManifest:
    """Indexes the articles and links of one wiki, given as dump files or folders of them.

    The analyzer is by default that of the dump's language. An earlier Wikipedia index in `index_dir` is
    replaced in one step, and stays whole if the build fails. The result counts `articles`, `redirects` and
    `links`.
    """
    files, directory = _dump_files(dumps), Path(index_dir)
    threads = threads or min(core_count(), _MOST_DEFAULT_WORKERS)
    with writing(directory):
        replaced = _last_files(directory)
        folder, scratch = directory / folder_name("wiki"), directory / folder_name("scratch")
        try:
            folder.mkdir()
            scratch.mkdir()
            pages: Iterator[Page] = chain.from_iterable(read_pages(file, threads) for file in files)
            first = next(pages, None)
            if first is None:
                raise _no_articles(files)
            analyzer = analyzer or _analyzer_for(first.site.language)
            get_analyzer(analyzer).check()
            digest = xxhash.xxh3_128(msgspec.json.encode(analyzer))
            pages = show_progress(chain([first], pages), "Indexing", unit=" pages", enabled=progress)
            parts = _write_parts(_digested(pages, digest), scratch, analyzer, threads)

            titles = Titles(np.concatenate([np.load(part.pages) for part in parts]))
            if not titles.is_current.any():
                raise _no_articles(files)
            np.save(folder / REPLACED, np.flatnonzero(~titles.is_current))
            join_indexes(folder / TEXT, [part.text for part in parts if part.text.exists()])
            manifest = WikiManifest(
                kind=KIND,
                analyzer=analyzer,
                files=replaced,
                folder=folder.name,
                articles=int(titles.is_current.sum()),
                redirects=titles.redirects,
                links=write_graph(folder, parts, titles),
                fingerprint=digest.hexdigest(),
            )
        except BaseException:
            remove(folder)
            remove(scratch)
            raise
        manifest = publish(directory, manifest, [folder.name])
        tidy(directory, manifest)
        return manifest


def _dump_files(dumps: PathArg | Iterable[PathArg]) -> list[Path]:
    """Checked at the start, since the last part of a large dump is reached only after hours."""
    files = []
    for path in map(Path, [dumps] if isinstance(dumps, str | os.PathLike) else dumps):
        if not path.exists():
            raise InputError(path, "no such file; give a MediaWiki XML dump")
        found = sorted(path.glob("[!.]*.xml*", case_sensitive=False)) if path.is_dir() else [path]
        if not found:
            raise InputError(path, "this folder holds no file with .xml in its name")
        files += found
    if not files:
        raise FeedstillError("no dump was given")
    return list({file.resolve(): file for file in files}.values())


def _last_files(directory: Path) -> dict[str, Checksum]:
    """Those of the index that is being replaced. Refuses a directory whose manifest is not a wiki's."""
    try:
        manifest = read_wiki_manifest(directory) if has_index(directory) else None
    except DamagedIndexError:
        if not any(folder.name.startswith("wiki-") for folder in own_folders(directory)):
            raise
        return {}
    # The space that a killed build took.
    for folder in own_folders(directory):
        if folder.name.startswith(("wiki-", "scratch-")) and not (
            manifest and folder.name == manifest.folder
        ):
            remove(folder)
    return manifest.files if manifest else {}


def _analyzer_for(language: str) -> AnalyzerSettings:
    settings = AnalyzerSettings(language)
    try:
        get_analyzer(settings).check()
    except FeedstillError:
        # Lucene has no rules for this language, and English stems would be wrong.
        return AnalyzerSettings(stemmer="none")
    return settings


def _digested(pages: Iterable[Page], digest: xxhash.xxh3_128) -> Iterator[Page]:
    for page in pages:
        digest.update(msgspec.msgpack.encode((page.title, page.timestamp, page.wikitext, page.redirect)))
        yield page


def _write_parts(
    pages: Iterable[Page], scratch: Path, analyzer: AnalyzerSettings, threads: int
) -> list[Part]:
    tasks = (Task(Part(scratch / str(n)), batch, analyzer) for n, batch in enumerate(_batches(pages)))
    # Starting a worker takes longer than indexing one part.
    first = list(islice(tasks, 2))
    with start_workers(threads if len(first) > 1 else 1) as workers:
        return list(workers.map(write_part, chain(first, tasks)))


def _batches(pages: Iterable[Page]) -> Iterator[list[Page]]:
    batch: list[Page] = []
    size = 0
    for page in pages:
        batch.append(page)
        size += len(page.wikitext) + _LETTERS_PER_PAGE
        if size >= _LETTERS_PER_PART:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _no_articles(files: Sequence[Path]) -> InputError:
    return InputError(
        ", ".join(map(str, files)), "no article with text; use a pages-articles dump, not a stub or log dump"
    )
