"""The manifest of a feed index."""

from contextlib import suppress
from pathlib import Path

import msgspec

from feedstill.index.storage import MANIFEST, Manifest, damaged_files, has_index, read_manifest
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.errors import DamagedIndexError, PathArg

RECORD = "feeds.jsonl"
SAMPLE = "entries.jsonl"
SETTINGS = "settings.json"
LUCENE_FEEDS = "lucene-feeds"
LUCENE_ENTRIES = "lucene-entries"


class FeedManifest(Manifest, frozen=True, kw_only=True):
    kind: str = "feed"
    uuid: str = ""
    """Tells this index from any other, through updates and rebuilds."""
    sample_size: int = 100
    seed: int = 0
    revision: int = 0
    """Counts the builds that changed something."""
    feeds: int = 0
    entries: int = 0
    tokens: int = 0
    fingerprint: str = ""
    """Of the feeds' ids and texts, whatever order they came in."""
    base_parts: tuple[str, ...] = ()
    """The folders of JSONL from the last full build."""
    recent_parts: tuple[str, ...] = ()
    base: str = ""
    recent: str = ""
    catalog: str = ""
    """The folder of the catalog and the two Lucene indexes."""
    sources: str = ""
    """The folder that lists the input files already read."""

    @property
    def parts(self) -> tuple[str, ...]:
        return self.base_parts + self.recent_parts

    @property
    def settings(self) -> FeedManifest:
        """What a part needs to know."""
        return FeedManifest(
            analyzer=self.analyzer, sample_size=self.sample_size, seed=self.seed, revision=self.revision
        )

    @property
    def folders(self) -> list[str]:
        return [*self.parts, self.base, self.recent, self.catalog, *filter(None, [self.sources])]


def read_feed_manifest(directory: Path) -> FeedManifest:
    try:
        if not has_index(directory) and stray_parts(directory):
            raise DamagedIndexError(f"{directory / MANIFEST} is missing")
        return read_manifest(directory, FeedManifest, "feed", "index FEEDS")
    except DamagedIndexError as error:
        raise DamagedIndexError(f"{error}; {_repair(directory)}") from error


def stray_parts(directory: Path) -> tuple[str, ...]:
    """The folders of JSONL that lie in a directory, whatever its manifest says."""
    return tuple(sorted(path.parent.name for path in directory.glob(f"part-*/{SETTINGS}")))


def read_or_recover_manifest(directory: Path) -> FeedManifest:
    """If it is lost or damaged, enough to rebuild from. Each part keeps a copy of the settings for this."""
    with suppress(DamagedIndexError):
        return read_feed_manifest(directory)
    if not (parts := stray_parts(directory)):
        raise DamagedIndexError(
            f"{directory} holds no JSONL to rebuild from; index the inputs into a new directory"
        )
    copies = [
        msgspec.json.decode((directory / part / SETTINGS).read_bytes(), type=FeedManifest) for part in parts
    ]
    return msgspec.structs.replace(max(copies, key=lambda copy: copy.revision), base_parts=parts)


def stored_analyzer(directory: Path) -> AnalyzerSettings:
    """The index's analyzer, even if its manifest is damaged; the default where there is no index."""
    if not has_index(directory) and not stray_parts(directory):
        return AnalyzerSettings()
    return read_or_recover_manifest(directory).analyzer


def _repair(directory: Path) -> str:
    return f"repair the index with `feedstill index --rebuild --index {directory}`"


def check_files(directory: Path, manifest: FeedManifest, *, thorough: bool = False) -> None:
    if damaged := damaged_files(directory, manifest, thorough=thorough):
        more = f" (and {len(damaged) - 1} more)" if damaged[1:] else ""
        raise DamagedIndexError(f"{directory / damaged[0]}{more} is damaged or missing; {_repair(directory)}")


def index_info(index: PathArg, *, verify: bool = False) -> dict[str, object]:
    """An index's size, settings and files. `verify` reads every byte to check it."""
    directory = Path(index)
    manifest = read_feed_manifest(directory)
    check_files(directory, manifest, thorough=verify)
    counts = (
        "feeds",
        "entries",
        "tokens",
        "sample_size",
        "seed",
        "revision",
        "format_version",
        "fingerprint",
    )
    return {name: getattr(manifest, name) for name in counts} | {
        "analyzer": msgspec.to_builtins(manifest.analyzer),
        "bytes": sum(file.size for file in manifest.files.values()),
        "lucene_feeds": str(directory / manifest.catalog / LUCENE_FEEDS),
        "lucene_entries": str(directory / manifest.catalog / LUCENE_ENTRIES),
        "feeds_jsonl": [str(directory / part / RECORD) for part in manifest.parts],
        "entries_jsonl": [str(directory / part / SAMPLE) for part in manifest.parts],
    }
