"""The one check that keeps a command from writing over a file that it reads, or writing one twice."""

import argparse
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from feedstill.support.errors import FeedstillError, PathArg


class Files(NamedTuple):
    """What a command's `files(args)` returns. None stands for an option that was not given."""

    writes: Iterable[PathArg | None] = ()
    """Each file that it makes outside its index: the argument itself, or a name made from one."""
    reads: Iterable[PathArg | None] = ()
    """Any besides its `--system` and its other arguments of type Path, which always count as read."""


def check_outputs(args: argparse.Namespace, files: Files) -> None:
    """`main` calls this before a command runs. One that learns more names on the way calls it again."""
    writes = [path for path in files.writes if path is not None]
    # A pipe or a device holds nothing to lose.
    outputs = [path for path in map(Path, writes) if path.is_file() or not path.exists()]
    identities: set[object] = set()
    for output in outputs:
        if _identity(output) in identities:
            raise FeedstillError(f"{output} would be written twice; give each output a name of its own")
        identities.add(_identity(output))
    for source in _reads(args, writes, files.reads) if outputs else ():
        for output in _among(outputs, source):
            inside = f" as part of {source}" if source.is_dir() else ""
            raise FeedstillError(
                f"{output} is read by this command{inside} and would be overwritten; write elsewhere"
            )


def _reads(
    args: argparse.Namespace, writes: list[PathArg], others: Iterable[PathArg | None]
) -> Iterator[Path]:
    for value in vars(args).values():
        for path in value if isinstance(value, list) else [value]:
            # Not `in`: two arguments may name the same path, and then one of them is read.
            if isinstance(path, Path) and not any(path is each for each in writes):
                yield Path("/dev/stdin") if path == Path("-") else path
    yield from (Path(path) for path in others if path is not None)
    if system := vars(args).get("system"):
        from feedstill.retrieval.systems import system_files

        yield from system_files(system)


def _among(outputs: list[Path], source: Path) -> Iterator[Path]:
    """The outputs that are this file, or that are read with this folder."""
    files: Iterable[Path] = [source]
    if source.is_dir():
        from feedstill.index.storage import has_index, is_index_file

        if has_index(source):
            return (output for output in outputs if is_index_file(source, output))
        if any(output.exists() for output in outputs):
            files = (parent / name for parent, _, names in source.walk() for name in names)
    identities = set(map(_identity, files))
    return (output for output in outputs if _identity(output) in identities)


def _identity(path: Path) -> object:
    """The same for every name of a file, through any link, whether or not it exists yet."""
    if not path.exists():
        return os.path.realpath(path)
    status = path.stat()
    return status.st_dev, status.st_ino
