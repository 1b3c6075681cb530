"""The steps of a build, in order, under the writer's lock."""

import dataclasses
import errno
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from uuid import uuid4

import msgspec
import numpy as np
from msgspec.structs import replace

from feedstill.corpus.spill import (
    Piece,
    Spill,
    divide,
    file_stamp,
    gather,
    plan_reading,
    read_files,
)
from feedstill.index.analysis import get_analyzer
from feedstill.index.assembly import assemble
from feedstill.index.manifest import (
    RECORD,
    FeedManifest,
    check_files,
    read_feed_manifest,
    read_or_recover_manifest,
    stray_parts,
)
from feedstill.index.parts import PartSummary, PartTask, build_part
from feedstill.index.storage import damaged_files, folder_name, has_index, own_folders, publish, writing
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.feed import Skipped
from feedstill.support.errors import DamagedIndexError, FeedstillError, PathArg
from feedstill.support.files import flush_to_disk, remove
from feedstill.support.progress import show_progress
from feedstill.support.workers import Workers, start_workers

MAX_SAMPLE_SIZE = 100_000
PART_BYTES = 48 << 20
"""A worker holds about ten times this in memory."""
SHARE_WORK_FROM_BYTES = 3 << 20
"""Less than this is done before workers would have started."""
COMPACT_BELOW_BYTES = 4 << 20
COMPACT_AT_GROWTH = 0.25
COMPACT_AT_PARTS = 200
"""Updates are folded in by a rebuild while that is quick, and again whenever they have piled up."""

_LINE_START = re.compile(rb'\{"id":("(?:[^"\\]|\\.)*"),"revision":(\d+)')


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


class NothingReadError(FeedstillError):
    def __init__(self, skipped: Sequence[Skipped]) -> None:
        reasons = "".join(f"\n  {each}" for each in skipped[:10]) + "\n  ..." * (len(skipped) > 10)
        super().__init__(f"no feed or document could be read{':' * bool(reasons)}{reasons}")


@contextmanager
def open_writer(
    index: PathArg, threads: int | None = None, cluster: str | None = None, progress: bool = False
) -> Iterator[Writer]:
    directory = Path(index).absolute() if cluster else Path(index)
    with writing(directory):
        before = set(own_folders(directory))
        try:
            with ExitStack() as stack:
                workers = cache(lambda: stack.enter_context(start_workers(threads, cluster)))
                yield Writer(directory, workers, cluster is not None, progress)
        except (FeedstillError, OSError) as error:
            _discard_work(directory, set(own_folders(directory)) - before)
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
                raise FeedstillError(f"no room to write {directory}; the index is whole") from error
            raise


def _discard_work(directory: Path, folders: set[Path]) -> None:
    """A failed build must not keep a full disk full."""
    published: list[str] = []
    with suppress(FeedstillError):
        published = read_feed_manifest(directory).folders
    for folder in folders:
        if folder.name not in published:
            remove(folder)


class Writer:
    def __init__(self, directory: Path, workers: Callable[[], Workers], remote: bool, progress: bool) -> None:
        self.directory, self._workers, self._remote, self._progress = directory, workers, remote, progress
        self.manifest = FeedManifest(analyzer=AnalyzerSettings(), uuid=uuid4().hex)

    def open(self, **settings: object) -> None:
        if has_index(self.directory):
            self.manifest = read_feed_manifest(self.directory)
            check_files(self.directory, self.manifest)
        elif stray_parts(self.directory):
            # The manifest is lost. Building afresh would delete the record.
            self.open_record()
            self.manifest = with_settings(self.manifest, **settings)
            self.rebuild()
        wanted = with_settings(self.manifest, **settings)
        if self.manifest.base and wanted != self.manifest:
            raise FeedstillError(
                f"{self.directory} was built with other settings (see `feedstill info`); "
                "leave these options out, or add --rebuild to change them"
            )
        self.manifest = wanted

    def open_record(self) -> None:
        """Needs only the JSONL to be whole."""
        self.manifest = read_or_recover_manifest(self.directory)
        damaged = damaged_files(self.directory, self.manifest, thorough=True)
        if lost := [name for name in damaged if name.endswith(RECORD)]:
            raise DamagedIndexError(
                f"{self.directory / lost[0]} is damaged, and it is the record that a rebuild starts from; "
                "restore it from a backup, or index the inputs again into a new directory"
            )
        if damaged:
            self.manifest = replace(self.manifest, sources="")

    def add_files(self, files: Sequence[Path]) -> BuildReport:
        seen: set[int] = set()
        if self.manifest.sources:
            seen = set(np.load(self.directory / self.manifest.sources / "stamps.npy").tolist())
        stamps = {path: stamp for path in files if (stamp := file_stamp(path)) not in seen}
        unread = list(stamps)
        workers = self._workers_for(sum(path.stat().st_size for path in unread))
        tasks = plan_reading(unread, workers.count)
        folders = [self.directory / folder_name("work", task.key) for task in tasks]
        read = workers.map(read_files, zip(tasks, folders, strict=True))
        spills = list(show_progress(read, "Reading", total=len(tasks), unit="batch", enabled=self._progress))
        if len(unread) == len(files) and not any(spill.fetches for spill in spills):
            raise NothingReadError([skipped for spill in spills for skipped in spill.skipped])

        # A file with a fault is read again next time, so that the fault is reported until it is mended.
        troubled = {unread[number] for spill in spills for number in spill.troubled_files}
        if fresh := [stamp for path, stamp in stamps.items() if path not in troubled]:
            self.manifest = replace(self.manifest, sources=folder_name("sources"))
            (self.directory / self.manifest.sources).mkdir()
            np.save(
                self.directory / self.manifest.sources / "stamps.npy", np.array([*seen, *fresh], np.uint64)
            )
        report = self.add_spills(list(zip(folders, spills, strict=True)))
        return dataclasses.replace(report, files=len(unread), unchanged_files=len(files) - len(unread))

    def add_spills(self, spills: Sequence[tuple[Path, Spill]]) -> BuildReport:
        before = self.manifest
        summaries = self._add_parts(gather(spills), before, rebuilding=False)
        if self._needs_compacting():
            self.rebuild()
        return BuildReport(
            self.manifest.feeds,
            self.manifest.entries,
            fetches=sum(len(spill.fetches) for _, spill in spills),
            entries_read=sum(spill.entries for _, spill in spills),
            new_feeds=self.manifest.feeds - before.feeds,
            new_entries=sum(summary.new_entries for summary in summaries),
            edited_entries=sum(summary.edited_entries for summary in summaries),
            skipped=tuple(skipped for _, spill in spills for skipped in spill.skipped),
        )

    def rebuild(self, without: Collection[str] = ()) -> None:
        lines = defaultdict(list)
        revision = self.manifest.revision
        for part in self.manifest.parts:
            path, offset = self.directory / part / RECORD, 0
            with path.open("rb", buffering=1 << 20) as file:
                for number, line in enumerate(file, 1):
                    if not (start := _LINE_START.match(line)) or not line.endswith(b"}\n"):
                        raise DamagedIndexError(f"{path}, line {number} is damaged; restore it from a backup")
                    if (feed_id := msgspec.json.decode(start[1])) not in without:
                        lines[feed_id].append(Piece(str(path), offset, len(line)))
                    revision, offset = max(revision, int(start[2])), offset + len(line)
        empty = replace(self.manifest, base_parts=(), recent_parts=(), base="", revision=revision)
        self._add_parts(lines, empty, rebuilding=True)

    def _add_parts(
        self, feeds: dict[str, list[Piece]], onto: FeedManifest, rebuilding: bool
    ) -> list[PartSummary]:
        workers = self._workers_for(sum(piece.size for pieces in feeds.values() for piece in pieces))
        new = replace(onto, revision=onto.revision + 1)
        tasks = [
            PartTask(
                batch,
                rebuilding,
                new.settings,
                self.directory if onto.base else None,
                self.directory / folder_name("work", msgspec.msgpack.encode((batch, new.settings))),
            )
            # The record holds each text twice.
            for batch in divide(feeds, workers.count, PART_BYTES * (1 + rebuilding)) or [[]]
        ]
        built = show_progress(
            workers.map(build_part, tasks), "Indexing", total=len(tasks), unit="part", enabled=self._progress
        )
        summaries = []
        for task, summary in zip(tasks, built, strict=True):
            summaries.append(summary)
            # Now, while this process is idle, and not when the index is about to be published.
            for path in task.folder.glob("*.jsonl"):
                flush_to_disk(path)
        parts = [
            task.folder for task, made in zip(tasks, summaries, strict=True) if made.lines or not onto.base
        ]
        if parts:
            self.manifest = assemble(self.directory, new, parts, workers)
        else:
            self.manifest = publish(self.directory, onto, onto.folders)
        return summaries

    def _needs_compacting(self) -> bool:
        manifest = self.manifest
        base, recent = (
            sum(manifest.files[f"{part}/{RECORD}"].size for part in parts)
            for parts in (manifest.base_parts, manifest.recent_parts)
        )
        piled_up = recent > COMPACT_AT_GROWTH * base or len(manifest.recent_parts) >= COMPACT_AT_PARTS
        return recent > 0 and (piled_up or base < COMPACT_BELOW_BYTES)

    def _workers_for(self, size: int) -> Workers:
        return self._workers() if self._remote or size >= SHARE_WORK_FROM_BYTES else Workers()


def with_settings(manifest: FeedManifest, **settings: object) -> FeedManifest:
    wanted = replace(manifest, **{name: value for name, value in settings.items() if value is not None})
    if not 0 < wanted.sample_size <= MAX_SAMPLE_SIZE or not 0 <= wanted.seed < 2**63:
        raise FeedstillError(f"the sample's size must be 1 to {MAX_SAMPLE_SIZE:,}, and its seed 0 or more")
    if wanted.analyzer != manifest.analyzer:
        get_analyzer(wanted.analyzer).check()
    return wanted
