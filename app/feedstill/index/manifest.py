"""The manifest of a feed index."""

from pathlib import Path

import msgspec

from feedstill.index.storage import Manifest, damaged_files, read_manifest
from feedstill.support.errors import DamagedIndexError, PathArg

RECORD = "feeds.jsonl"
SAMPLE = "entries.jsonl"
LUCENE_FEEDS = "lucene-feeds"
LUCENE_ENTRIES = "lucene-entries"


class FeedManifest(Manifest, frozen=True, kw_only=True):
    kind: str = "feed"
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
    def folders(self) -> list[str]:
        return [*self.parts, self.base, self.recent, self.catalog, *filter(None, [self.sources])]


def read_feed_manifest(directory: Path) -> FeedManifest:
    return read_manifest(directory, FeedManifest, "feed", "index FEEDS")


def check_files(directory: Path, manifest: FeedManifest, *, thorough: bool = False) -> None:
    if damaged := damaged_files(directory, manifest, thorough=thorough):
        more = f" (and {len(damaged) - 1} more)" if damaged[1:] else ""
        raise DamagedIndexError(
            f"{directory / damaged[0]}{more} is damaged or missing; "
            f"repair the index with `feedstill index --rebuild --index {directory}`"
        )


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
