"""The manifest of a feed index."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from feedstill.index.record import PLAIN_RECORD, RECORD
from feedstill.index.storage import (
    CURRENT,
    MANIFEST,
    Manifest,
    checksum,
    damaged_files,
    decode_manifest,
    folder_name,
    has_index,
    is_own_name,
    own_folders,
    read_manifest,
)
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.errors import DamagedIndexError, FeedstillError
from feedstill.support.files import remove

SETTINGS = "settings.json"
"""A copy of the manifest's settings beside the record, in case the manifest is lost."""
LUCENE_FEEDS = "lucene-feeds"
LUCENE_ENTRIES = "lucene-entries"


class FeedManifest(Manifest, frozen=True, kw_only=True):
    kind: str = "feed"
    uuid: str = ""
    """Tells this index from any other, through updates and rebuilds."""
    sample_size: Annotated[int, Meta(ge=1, le=100_000)] = 100
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    full_lucene: bool = False
    """Lucene's indexes also have positions, term vectors and text, for Anserini's SDM and RM3."""
    revision: int = 0
    """Counts the builds that changed something."""
    feeds: int = 0
    entries: int = 0
    tokens: int = 0
    fingerprint: str = ""
    """Of the feeds' ids and texts, whatever order they came in."""
    shuffled: bool = False
    """An update has left Lucene's documents out of the order of their ids."""
    build: str = ""
    """The folder of the record, and of all that is made from it."""
    sources: str = ""
    """The folder that lists the input files already read."""

    @property
    def records(self) -> list[str]:
        """The files of the record. Format 1 had one for each batch of feeds and each update."""
        return [name for name in self.files if name.partition("/")[2] in (RECORD, PLAIN_RECORD)]


def read_feed_manifest(directory: Path) -> FeedManifest:
    try:
        if not has_index(directory) and holds_record(directory):
            raise DamagedIndexError(f"{directory / MANIFEST} is missing")
        return read_manifest(directory, FeedManifest, "feed", "index FEEDS")
    except DamagedIndexError as error:
        raise DamagedIndexError(f"{error}; {_repair(directory)}") from error


def holds_record(directory: Path) -> bool:
    """Whether there is JSONL to rebuild from, whatever the manifest says."""
    return bool(_copies(directory))


def read_or_recover_manifest(directory: Path) -> FeedManifest:
    """If it is lost or damaged, enough to rebuild from."""
    with suppress(DamagedIndexError):
        return read_feed_manifest(directory)
    if not (copies := _copies(directory)):
        raise DamagedIndexError(
            f"{directory} holds no JSONL to rebuild from; index the inputs into a new directory"
        )
    newest = max(copies, key=lambda record: (copies[record].format_version, copies[record].revision))
    records = [newest] if newest.name == RECORD else list(copies)
    return replace(
        copies[newest], files={f"{path.parent.name}/{path.name}": checksum(path) for path in records}
    )


def _copies(directory: Path) -> dict[Path, FeedManifest]:
    """The settings that lie beside each file of a record."""
    records = [folder / RECORD for folder in own_folders(directory)] if directory.is_dir() else []
    copies = {}
    for record in (*records, *directory.glob(f"part-{'[0-9a-f]' * 16}/{PLAIN_RECORD}")):
        with suppress(OSError, msgspec.DecodeError):
            copies[record] = decode_manifest(record.with_name(SETTINGS).read_bytes(), FeedManifest)
    return {record: copy for record, copy in copies.items() if record.exists()}


def stored_analyzer(directory: Path) -> AnalyzerSettings:
    """The index's analyzer, even if its manifest is damaged; the default where there is no index."""
    if not has_index(directory) and not holds_record(directory):
        return AnalyzerSettings()
    return read_or_recover_manifest(directory).analyzer


def _repair(directory: Path) -> str:
    return f"repair the index with `feedstill index --rebuild --index {directory}`"


def check_files(directory: Path, manifest: FeedManifest, *, thorough: bool = False) -> None:
    if damaged := damaged_files(directory, manifest, thorough=thorough):
        more = f" (and {len(damaged) - 1} more)" if damaged[1:] else ""
        raise DamagedIndexError(f"{directory / damaged[0]}{more} is damaged or missing; {_repair(directory)}")


def check_link(directory: Path) -> None:
    """Refuses to take the name from the user. A copy of an index may have the build in the link's place."""
    path = directory / CURRENT
    if path.is_symlink():
        is_ours = is_own_name(str(path.readlink()))
    else:
        is_ours = not path.exists() or ((path / RECORD).exists() and (path / SETTINGS).exists())
    if not is_ours:
        raise FeedstillError(f"{path} is not feedstill's, and an index needs that name; rename it")


def link_build(directory: Path, build: str) -> None:
    link, path = directory / folder_name("link"), directory / CURRENT
    link.symlink_to(build, target_is_directory=True)
    if not path.is_symlink():
        remove(path)
    link.replace(path)
