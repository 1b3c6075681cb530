"""An index directory: immutable folders, and one manifest whose replacement makes a build visible."""

import os
import re
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import xxhash

from feedstill.model.analyzer import AnalyzerSettings, named
from feedstill.support.errors import DamagedIndexError, FeedstillError
from feedstill.support.files import flush_to_disk, remove, replacing, sole_writer

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
CURRENT = "current"
"""A link to the newest build, so that other programs have paths that never change."""
VECTORS = "semantic/vectors.npz"
_LOCK = "feedstill.lock"
_FIXED_NAMES = (MANIFEST, CURRENT, VECTORS, _LOCK, "live.sqlite", "live.sqlite-journal")
_SIGNED_NAME = re.compile(r"\.?([a-z]+-[0-9a-f]{16})-([0-9a-f]{8})(?:\.\w+\.tmp)?")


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
    replaced: tuple[str, ...] = ()
    """The folders that the manifest before this one named, in case a kill has left them behind."""

    @property
    def folders(self) -> set[str]:
        return {name.partition("/")[0] for name in self.files}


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
        return decode_manifest(data, manifest_type)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedIndexError(f"{directory / MANIFEST} is damaged ({error})") from error


def decode_manifest[M: Manifest](data: bytes, manifest_type: type[M]) -> M:
    table = msgspec.json.decode(data, type=dict)
    if isinstance(table.get("analyzer"), dict):
        table["analyzer"] = named(table["analyzer"])
    return msgspec.convert(table, manifest_type)


def damaged_files(directory: Path, manifest: Manifest, *, thorough: bool = False) -> list[str]:
    """Reads the files that were touched since they were written or, if `thorough`, all of them."""

    def intact(path: Path, expected: Checksum) -> bool:
        if not path.is_file() or (status := path.stat()).st_size != expected.size:
            return False
        untouched = status.st_mtime_ns == expected.modified and not thorough
        return untouched or checksum(path).digest == expected.digest

    return [name for name, expected in manifest.files.items() if not intact(directory / name, expected)]


@contextmanager
def writing(directory: Path, wait: bool = False) -> Iterator[None]:
    """Holds the writer's lock of an index directory."""
    if directory.is_file():
        raise FeedstillError(f"{directory} is a file; --index names a directory")
    directory.mkdir(parents=True, exist_ok=True)
    with sole_writer(directory / _LOCK, f"the index {directory}", wait=-1 if wait else 0):
        yield


def folder_name(role: str, key: bytes | None = None) -> str:
    """A folder's name inside an index. The same `key` gives the same name, so that a build can resume.

    The name ends with its own hash, which proves that the folder is ours and may be deleted.
    """
    stem = f"{role}-{os.urandom(8).hex() if key is None else xxhash.xxh3_64_hexdigest(key)}"
    return f"{stem}-{_signature(stem)}"


def _signature(stem: str) -> str:
    return xxhash.xxh32_hexdigest(f"feedstill {stem}".encode())


def is_own_name(name: str) -> bool:
    return bool((found := _SIGNED_NAME.fullmatch(name)) and _signature(found[1]) == found[2])


def own_folders(directory: Path) -> list[Path]:
    return sorted(path for path in directory.iterdir() if is_own_name(path.name))


def is_index_file(directory: Path, path: Path) -> bool:
    """Whether `path` belongs to the index in `directory`, where users may also keep files of their own."""
    if not (path := path.resolve()).is_relative_to(directory := directory.resolve()) or path == directory:
        return False
    name = path.relative_to(directory)
    folders: set[str] = set()
    with suppress(OSError, msgspec.DecodeError):
        folders = decode_manifest((directory / MANIFEST).read_bytes(), Manifest).folders
    return name.as_posix() in _FIXED_NAMES or is_own_name(name.parts[0]) or name.parts[0] in folders


def publish[M: Manifest](directory: Path, manifest: M, folders: Collection[str]) -> M:
    """Makes `folders` the index, in one step. `manifest.files` are those of the index that it replaces."""

    def secure(name: str) -> Checksum | None:
        if name in manifest.files:
            return manifest.files[name]
        flush_to_disk(path := directory / name)
        return checksum(path) if path.is_file() else None

    paths = (path for folder in folders for path in [*(directory / folder).rglob("*"), directory / folder])
    names = sorted(path.relative_to(directory).as_posix() for path in paths)
    with ThreadPoolExecutor() as threads:
        files = {name: found for name, found in zip(names, threads.map(secure, names), strict=True) if found}
    left = {*manifest.replaced, *manifest.folders}.intersection(path.name for path in directory.iterdir())
    manifest = msgspec.structs.replace(
        manifest, format_version=FORMAT_VERSION, files=files, replaced=tuple(sorted(left.difference(folders)))
    )
    with replacing(directory / MANIFEST) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1))
        flush_to_disk(scratch)
    flush_to_disk(directory)
    return manifest


def tidy(directory: Path, manifest: Manifest) -> None:
    """Deletes every folder of ours that the published manifest does not need."""
    needed = manifest.folders
    for path in directory.iterdir():
        if path.name not in needed and (is_own_name(path.name) or path.name in manifest.replaced):
            remove(path)


def checksum(path: Path) -> Checksum:
    digest = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    status = path.stat()
    return Checksum(status.st_size, status.st_mtime_ns, digest.hexdigest())
