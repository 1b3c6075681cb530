"""An index's embeddings on disk: one file, which builds leave alone and which is replaced in one step."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from feedstill.support.arrays import Ints
from feedstill.support.errors import DamagedIndexError, FeedstillError
from feedstill.support.files import flush_to_disk, replacing

FORMAT_VERSION = 1
VECTORS = Path("semantic/vectors.npz")


@dataclass(frozen=True)
class Passages:
    """The vectors of single texts, by their digests."""

    model: str
    keys: Ints
    vectors: Ints


def has_vectors(directory: Path) -> bool:
    return (directory / VECTORS).exists()


def vectors_version(directory: Path) -> str | None:
    """Changes whenever the embeddings do."""
    return str((directory / VECTORS).stat().st_mtime_ns) if has_vectors(directory) else None


def stored_model(directory: Path) -> str | None:
    if not has_vectors(directory):
        return None
    with _open(directory) as file:
        return str(file["model"])


def read_passages(directory: Path) -> Passages | None:
    if not has_vectors(directory):
        return None
    with _open(directory) as file:
        return Passages(str(file["model"]), file["keys"], file["passages"])


def read_feed_vectors(directory: Path, model: str, fingerprint: str) -> Ints | None:
    """None unless they were made by this model from a corpus with this fingerprint."""
    with _open(directory) as file:
        return file["feeds"] if (file["model"], file["fingerprint"]) == (model, fingerprint) else None


def write_vectors(directory: Path, passages: Passages, fingerprint: str, feeds: Ints) -> None:
    with replacing(directory / VECTORS) as scratch:
        with scratch.open("wb") as file:
            np.savez(
                file,
                format_version=FORMAT_VERSION,
                model=passages.model,
                keys=passages.keys,
                passages=passages.vectors,
                fingerprint=fingerprint,
                feeds=feeds,
            )
        flush_to_disk(scratch)


@contextmanager
def _open(directory: Path) -> Iterator[Mapping[str, Any]]:
    path = directory / VECTORS
    try:
        with path.open("rb") as stream, np.load(stream) as file:
            if (version := int(file["format_version"])) > FORMAT_VERSION:
                raise FeedstillError(
                    f"{path} has format {version} and this feedstill reads up to {FORMAT_VERSION}; "
                    "upgrade feedstill"
                )
            yield file
    except (BadZipFile, EOFError, KeyError, ValueError) as error:
        raise DamagedIndexError(
            f"{path} is damaged; make it again with `feedstill index --semantic --index {directory}`"
        ) from error
