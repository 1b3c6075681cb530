"""What `feedstill info` shows."""

import zipfile
from contextlib import suppress
from pathlib import Path

import msgspec

from feedstill.index.manifest import LUCENE_ENTRIES, LUCENE_FEEDS, check_files
from feedstill.index.record import RECORD, SAMPLE
from feedstill.index.storage import CURRENT, VECTORS
from feedstill.index.upgrading import upgraded_manifest
from feedstill.support.errors import DamagedIndexError, PathArg

_FACTS = "feeds entries tokens sample_size seed full_lucene revision format_version fingerprint"


def index_info(index: PathArg, *, verify: bool = False) -> dict[str, object]:
    """An index's size, settings and files. `verify` reads every byte to check it."""
    directory = Path(index)
    manifest = upgraded_manifest(directory)
    check_files(directory, manifest, thorough=verify)
    if verify and (directory / VECTORS).exists():
        _check_vectors(directory)
    return {name: getattr(manifest, name) for name in _FACTS.split()} | {
        "analyzer": msgspec.to_builtins(manifest.analyzer),
        "bytes": sum(file.size for file in manifest.files.values()),
        "lucene_feeds": str(directory / CURRENT / LUCENE_FEEDS),
        "lucene_entries": str(directory / CURRENT / LUCENE_ENTRIES),
        "feeds_jsonl": [str(directory / CURRENT / RECORD)],
        "entries_jsonl": [str(directory / CURRENT / SAMPLE)],
    }


def _check_vectors(directory: Path) -> None:
    """They are written apart from builds, in an archive that has checksums of its own."""
    with suppress(zipfile.BadZipFile, EOFError), zipfile.ZipFile(directory / VECTORS) as archive:
        if archive.testzip() is None:
            return
    raise DamagedIndexError(
        f"{directory / VECTORS} is damaged; make it again with "
        f"`feedstill index --semantic --index {directory}`"
    )
