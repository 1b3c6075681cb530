"""Brings an index of an earlier format up to date, the first time that it is opened."""

from pathlib import Path

from feedstill.index.manifest import FeedManifest, read_feed_manifest
from feedstill.index.storage import FORMAT_VERSION
from feedstill.support.errors import FeedstillError


def upgraded_manifest(directory: Path) -> FeedManifest:
    """An upgrade is a rebuild, so the old index stays whole until the new one takes its place."""
    manifest = read_feed_manifest(directory)
    if manifest.format_version == FORMAT_VERSION:
        return manifest
    from feedstill.index.building.writer import open_writer

    try:
        # Several readers may come at once. The first does the work, and the others wait for it.
        with open_writer(directory, progress=True, wait=True) as writer:
            writer.open()
            return writer.manifest
    except OSError as error:
        raise FeedstillError(
            f"{directory} has index format {manifest.format_version} and cannot be upgraded where it is "
            f"({error.strerror}); copy it to a folder that you can write to"
        ) from error
