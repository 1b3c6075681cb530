"""An index directory: immutable folders, and one manifest whose replacement makes a build visible."""

import re
import secrets
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.errors import DamagedIndexError, FeedstillError
from feedstill.support.files import flush_to_disk, remove, replacing, sole_writer

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_LOCK = "feedstill.lock"
_OUR_FOLDER = re.compile(r"[a-z]+-[0-9a-f]{16}|\.[a-z]+-[0-9a-f]{16}\.\w+\.tmp")


class Checksum(msgspec.Struct, frozen=True, array_like=True):
    size: int
    modified: int
    digest: str


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """What every kind of index records. Each kind adds its own fields."""

    kind: str
    format_version: int = FORMAT_VERSION
    analyzer: AnalyzerSettings
    files: dict[str, Checksum] = {}
    """Every file of the index, by its path from the index directory."""


class _Envelope(msgspec.Struct):
    kind: str
    format_version: int


def has_index(directory: Path) -> bool:
    return (directory / MANIFEST).exists()


def read_manifest[M: Manifest](directory: Path, manifest_type: type[M], kind: str, command: str) -> M:
    """`command` is the one that builds this kind of index."""
    if not has_index(directory):
        raise FeedstillError(
            f"no index in {directory}; build one with `feedstill {command} --index {directory}`"
        )
    try:
        data = (directory / MANIFEST).read_bytes()
        envelope = msgspec.json.decode(data, type=_Envelope)
        if envelope.format_version > FORMAT_VERSION:
            raise FeedstillError(
                f"{directory} has index format {envelope.format_version} and this feedstill reads up to "
                f"{FORMAT_VERSION}; upgrade feedstill"
            )
        if envelope.kind != kind:
            raise FeedstillError(f"{directory} holds a {envelope.kind} index, where a {kind} index is needed")
        return msgspec.json.decode(data, type=manifest_type)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedIndexError(f"{directory / MANIFEST} is damaged ({error})") from error


def damaged_files(directory: Path, manifest: Manifest, *, thorough: bool = False) -> list[str]:
    """Reads the files that were touched since they were written or, if `thorough`, all of them."""

    def intact(path: Path, expected: Checksum) -> bool:
        if not path.is_file() or (status := path.stat()).st_size != expected.size:
            return False
        untouched = status.st_mtime_ns == expected.modified and not thorough
        return untouched or checksum(path).digest == expected.digest

    return [name for name, expected in manifest.files.items() if not intact(directory / name, expected)]


@contextmanager
def writing(directory: Path) -> Iterator[None]:
    """Holds the writer's lock of an index directory."""
    if directory.is_file():
        raise FeedstillError(f"{directory} is a file; --index names a directory")
    directory.mkdir(parents=True, exist_ok=True)
    with sole_writer(directory / _LOCK, f"the index {directory}"):
        yield


def folder_name(role: str, key: bytes | None = None) -> str:
    """A folder's name inside an index. The same `key` gives the same name, so that a build can resume."""
    return f"{role}-{secrets.token_hex(8) if key is None else xxhash.xxh3_64_hexdigest(key)}"


def own_folders(directory: Path) -> list[Path]:
    return sorted(path for path in directory.iterdir() if _OUR_FOLDER.fullmatch(path.name))


def publish[M: Manifest](directory: Path, manifest: M, folders: Iterable[str]) -> M:
    """Makes `folders` the index, in one step, and deletes every other folder of ours.

    Checksums that `manifest` already lists are taken over, since files never change.
    """
    kept = set(folders)

    def secure(name: str) -> Checksum | None:
        if name in manifest.files:
            return manifest.files[name]
        flush_to_disk(path := directory / name)
        return checksum(path) if path.is_file() and path.name != "write.lock" else None

    paths = (path for folder in kept for path in [*(directory / folder).rglob("*"), directory / folder])
    names = sorted(path.relative_to(directory).as_posix() for path in paths)
    with ThreadPoolExecutor() as threads:
        files = {name: found for name, found in zip(names, threads.map(secure, names), strict=True) if found}
    manifest = msgspec.structs.replace(manifest, files=files)
    with replacing(directory / MANIFEST) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1))
        flush_to_disk(scratch)
    flush_to_disk(directory)
    for path in own_folders(directory):
        if path.name not in kept:
            remove(path)
    return manifest


def load_array[T: np.generic](path: Path) -> NDArray[T]:
    """Maps a .npy file, read-only, as a plain array: np.memmap's own slicing is slow."""
    return np.asarray(np.load(path, mmap_mode="r"))


def checksum(path: Path) -> Checksum:
    digest = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    status = path.stat()
    return Checksum(status.st_size, status.st_mtime_ns, digest.hexdigest())
