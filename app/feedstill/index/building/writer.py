"""The steps of a build, in order, under the writer's lock."""

import dataclasses
import errno
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from uuid import uuid4

import numpy as np
from msgspec.structs import fields, replace

from feedstill.analysis.analyzer import get_analyzer
from feedstill.corpus.spill import Piece, Spill, gather, plan_reading, read_files
from feedstill.formats.documents.columns import NO_COLUMNS, Columns
from feedstill.index.array_files import blocks
from feedstill.index.building.assembly import assemble
from feedstill.index.building.parts import (
    Changes,
    PartSummary,
    PartTask,
    build_part,
    expired,
    fetched,
    restored,
)
from feedstill.index.building.placing import place
from feedstill.index.building.stamps import read_stamps, stamp, write_stamps
from feedstill.index.catalog import UNKNOWN_TIME
from feedstill.index.manifest import (
    FeedManifest,
    check_files,
    check_link,
    holds_record,
    link_build,
    read_feed_manifest,
    read_or_recover_manifest,
)
from feedstill.index.record import list_lines
from feedstill.index.snapshot import Snapshot
from feedstill.index.storage import (
    FORMAT_VERSION,
    damaged_files,
    folder_name,
    has_index,
    own_folders,
    publish,
    tidy,
    writing,
)
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.feed import Skipped
from feedstill.model.settings import Count, checked
from feedstill.support.arrays import Ints, starts_of
from feedstill.support.errors import DamagedIndexError, FeedstillError, PathArg
from feedstill.support.files import remove
from feedstill.support.progress import show_progress
from feedstill.support.workers import Workers, start_workers

PART_BYTES = 48 << 20
"""A worker holds about ten times this in memory."""
SHARE_WORK_FROM_BYTES = 8 << 20
"""Less than this is done before other processes would have started."""
_COMPRESSION = 3
"""About how much larger the record is once it is read."""


@dataclass(frozen=True)
class BuildReport:
    feeds: int
    entries: int
    """What the index now holds."""
    files: int = 0
    unchanged_files: int = 0
    fetches: int = 0
    entries_read: int = 0
    new_feeds: int = 0
    new_entries: int = 0
    edited_entries: int = 0
    skipped: tuple[Skipped, ...] = ()
    repeated_ids: tuple[str, ...] = ()
    """Documents that came more than once in this build, with different texts. Only the last is kept."""


class NothingReadError(FeedstillError):
    def __init__(self, skipped: Sequence[Skipped]) -> None:
        reasons = "".join(f"\n  {each}" for each in skipped[:10]) + "\n  ..." * (len(skipped) > 10)
        super().__init__(f"no feed or document could be read{':' * bool(reasons)}{reasons}")


@contextmanager
def open_writer(
    index: PathArg,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
    wait: bool = False,
) -> Iterator[Writer]:
    threads = checked("threads", threads, Count | None)
    directory = Path(index).absolute() if cluster else Path(index)
    with writing(directory, wait):
        check_link(directory)
        before = set(own_folders(directory))
        try:
            with ExitStack() as stack:
                workers = cache(lambda: stack.enter_context(start_workers(threads, cluster)))
                # Java and the compiled loops release the GIL, so even a small build can use a second core.
                local = Workers() if threads == 1 else Workers(1, stack.enter_context(ThreadPoolExecutor(3)))

                def workers_for(size: int) -> Workers:
                    return workers() if cluster or size >= SHARE_WORK_FROM_BYTES else local

                yield Writer(directory, workers_for, progress)
        except (FeedstillError, OSError) as error:
            _discard_work(directory, {path.name for path in set(own_folders(directory)) - before})
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
                raise FeedstillError(f"no room to write {directory}; the index is whole") from error
            raise


def _discard_work(directory: Path, folders: set[str]) -> None:
    """A failed build must not keep a full disk full."""
    with suppress(FeedstillError, OSError):
        published = read_feed_manifest(directory)
        folders -= published.folders
        if published.build:
            link_build(directory, published.build)
    for folder in folders:
        remove(directory / folder)


class Writer:
    def __init__(self, directory: Path, workers_for: Callable[[int], Workers], progress: bool) -> None:
        self.directory, self._workers_for, self._progress = directory, workers_for, progress
        self.manifest = FeedManifest(analyzer=AnalyzerSettings(), uuid=uuid4().hex)

    def open(self, **settings: object) -> None:
        """An index that has lost its manifest, or has an earlier format, is first rebuilt from its record."""
        if has_index(self.directory):
            self.manifest = read_feed_manifest(self.directory)
        if not self.manifest.build and holds_record(self.directory):
            self.open_record()
            self.rebuild()
        check_files(self.directory, self.manifest)
        wanted = with_settings(self.manifest, **settings)
        if self.manifest.build and wanted != self.manifest:
            raise FeedstillError(
                f"{self.directory} was built with other settings (see `feedstill info`); "
                "leave these options out, or add --rebuild to change them"
            )
        self.manifest = wanted

    def open_record(self) -> None:
        """Needs only the JSONL to be whole."""
        self.manifest = read_or_recover_manifest(self.directory)
        damaged = damaged_files(self.directory, self.manifest, thorough=True)
        if lost := [name for name in damaged if name in self.manifest.records]:
            raise DamagedIndexError(
                f"{self.directory / lost[0]} is damaged, and it is the record that a rebuild starts from; "
                "restore it from a backup, or index the inputs again into a new directory"
            )
        # Earlier formats kept less of each feed, so their inputs are read again.
        if damaged or self.manifest.format_version < FORMAT_VERSION:
            self.manifest = replace(self.manifest, sources="")

    @property
    def snapshot(self) -> Snapshot | None:
        return Snapshot(self.directory / self.manifest.build) if self.manifest.build else None

    def add_files(
        self, files: Sequence[Path], columns: Columns = NO_COLUMNS, others: Sequence[tuple[Path, Spill]] = ()
    ) -> BuildReport:
        """`others` hold the inputs that are not files."""
        seen = read_stamps(self.directory / self.manifest.sources) if self.manifest.sources else {}
        stamps = {path: found for path in files if (found := stamp(path, columns)) not in seen.items()}
        unread = list(stamps)
        # Inputs are often compressed, and parsing is the slowest step.
        workers = self._workers_for(_COMPRESSION * sum(path.stat().st_size for path in unread))
        tasks = plan_reading(unread, workers.count, columns)
        folders = [self.directory / folder_name("work", task.key) for task in tasks]
        read = workers.map(read_files, zip(tasks, folders, strict=True))
        spills = list(show_progress(read, "Reading", total=len(tasks), unit="batch", enabled=self._progress))
        everything = [*others, *zip(folders, spills, strict=True)]
        if len(unread) == len(files) and not any(spill.fetches for _, spill in everything):
            raise NothingReadError([skipped for _, spill in everything for skipped in spill.skipped])

        # A file with a fault is read again next time, so that the fault is reported until it is mended.
        troubled = {stamps[unread[number]][0] for spill in spills for number in spill.troubled_files}
        known = {
            path: state for path, state in (seen | dict(stamps.values())).items() if path not in troubled
        }
        if known != seen:
            self.manifest = replace(self.manifest, sources=folder_name("sources"))
            write_stamps(self.directory / self.manifest.sources, known)
        report = self.add_spills(everything)
        return dataclasses.replace(report, files=len(unread), unchanged_files=len(files) - len(unread))

    def add_spills(self, spills: Sequence[tuple[Path, Spill]]) -> BuildReport:
        before, index = self.manifest, self.snapshot
        feeds = (
            gather(spills) if index is None else place(spills, index, self.directory / folder_name("work"))
        )
        sizes, numbers = _sizes(feeds), [-1] * len(feeds)
        if index is not None:
            numbers = [-1 if (n := index.find_feed(id)) is None else n for id in sorted(feeds)]
            sizes += np.append(_stored_sizes(index), 0)[numbers]
        summaries = self._change(fetched, _in_order(feeds), before.revision + 1, sizes)
        return BuildReport(
            self.manifest.feeds,
            self.manifest.entries,
            fetches=sum(len(spill.fetches) for _, spill in spills),
            entries_read=sum(spill.entries for _, spill in spills),
            new_feeds=numbers.count(-1),
            new_entries=sum(summary.new_entries for summary in summaries),
            edited_entries=sum(summary.edited_entries for summary in summaries),
            skipped=tuple(skipped for _, spill in spills for skipped in spill.skipped),
            repeated_ids=tuple(sorted({id for summary in summaries for id in summary.repeated_ids})),
        )

    def rebuild(self) -> None:
        """Analyses every text again."""
        feeds, revision = defaultdict(list), self.manifest.revision
        for name in self.manifest.records:
            scratch = self.directory / folder_name("work", name.encode())
            for line, file, offset, size in list_lines(self.directory / name, scratch):
                feeds[line.id].append(Piece(file, offset, size))
                revision = max(revision, line.revision)
        outdated = self.manifest.format_version < FORMAT_VERSION
        self.manifest = replace(self.manifest, build="", revision=revision, format_version=FORMAT_VERSION)
        self._change(restored, _in_order(feeds), outdated, _sizes(feeds))

    def remove(self, feed_ids: Collection[str]) -> None:
        # Files that were read before are read again, should the user bring the feeds back.
        self.manifest = replace(self.manifest, sources="")
        self._publish([], feed_ids, self._workers_for(0))

    def expire(self, before: int) -> None:
        if (index := self.snapshot) is not None:
            dates = index.catalog.extent_dates
            times = np.where(dates == UNKNOWN_TIME, index.catalog.extent_first_seen, dates)
            feeds = np.unique(index.catalog.extent_feeds[(times != UNKNOWN_TIME) & (times < before)])
            ids = [index.feed_ids[feed] for feed in feeds.tolist()]
            self._change(expired, ids, before, _stored_sizes(index)[feeds])

    def _change[T, U](
        self, changes: Changes[T, U], feeds: Sequence[T], option: U, sizes: Ints
    ) -> list[PartSummary]:
        """Deals the feeds into batches of about equal size, as many as keep all workers busy."""
        total, manifest = int(sizes.sum()), self.manifest
        workers = self._workers_for(total)
        count = workers.count * (total // (workers.count * PART_BYTES) + 1)
        batches = [feeds[first:end] for first, end in blocks(starts_of(sizes), total // count + 1)]
        last = self.directory / manifest.build if manifest.build else None
        settings = FeedManifest(
            analyzer=manifest.analyzer, sample_size=manifest.sample_size, seed=manifest.seed
        )
        tasks = []
        for batch in batches or [feeds] * (not last):
            # Named after all that it is made from, so that an interrupted build finds it again.
            name = folder_name("work", ascii((option, batch, settings, manifest.build)).encode())
            tasks.append(PartTask(partial(changes, batch, option), settings, last, self.directory / name))
        built = workers.map(build_part, tasks)
        summaries = list(
            show_progress(built, "Indexing", total=len(tasks), unit="part", enabled=self._progress)
        )
        parts = [task.folder for task, made in zip(tasks, summaries, strict=True) if made.feeds or not last]
        self._publish(parts, {id for summary in summaries for id in summary.gone}, workers)
        return summaries

    def _publish(self, parts: Sequence[Path], dropped: Collection[str], workers: Workers) -> None:
        manifest = self.manifest
        if parts or dropped:
            manifest = replace(manifest, revision=manifest.revision + 1)
            manifest = assemble(self.directory, manifest, parts, dropped, workers)
        # The link goes first, so that no published index is ever without it.
        link_build(self.directory, manifest.build)
        self.manifest = publish(
            self.directory, manifest, list(filter(None, [manifest.build, manifest.sources]))
        )
        tidy(self.directory, self.manifest)


def _in_order(feeds: dict[str, list[Piece]]) -> list[list[Piece]]:
    return [feeds[id] for id in sorted(feeds)]


def _sizes(feeds: dict[str, list[Piece]]) -> Ints:
    return np.array([sum(piece.size for piece in pieces) for pieces in _in_order(feeds)], np.int64)


def _stored_sizes(index: Snapshot) -> Ints:
    return _COMPRESSION * np.diff(index.catalog.feed_record_starts)


def with_settings(manifest: FeedManifest, **settings: object) -> FeedManifest:
    kinds = {field.name: field.type for field in fields(FeedManifest)}
    given = {name: checked(name, value, kinds[name]) for name, value in settings.items() if value is not None}
    wanted = replace(manifest, **given)
    if wanted.analyzer != manifest.analyzer:
        get_analyzer(wanted.analyzer).check()
    return wanted
