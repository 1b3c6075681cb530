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
    # Pipes and devices hold nothing to lose.
    outputs = [path for path in map(Path, writes) if path.is_file() or not path.exists()]
    if not outputs:
        return
    named = (
        each for value in vars(args).values() for each in (value if isinstance(value, list) else [value])
    )
    reads = [path for path in named if isinstance(path, Path) and not any(path is each for each in writes)]
    reads += [Path(path) for path in (*files.reads, vars(args).get("system")) if path is not None]
    for place, output in enumerate(outputs):
        if any(_is_same(output, other) for other in outputs[:place]):
            raise FeedstillError(f"{output} would be written twice; give each output a name of its own")
        for source in reads:
            if _is_part(output, source):
                inside = f" as part of {source}" if source.is_dir() else ""
                raise FeedstillError(
                    f"{output} is read by this command{inside} and would be overwritten; write elsewhere"
                )


def _is_part(output: Path, source: Path) -> bool:
    if not source.is_dir():
        return _is_same(output, Path("/dev/stdin") if source == Path("-") else source)
    if (source / "manifest.json").exists():
        real, index = Path(os.path.realpath(output)), source.resolve()
        top = real.relative_to(index).parts[0] if real.is_relative_to(index) else ""
        return top.startswith(("manifest.json", "live.sqlite", "vectors.npz")) or (
            bool(top) and f'"{top}/' in (source / "manifest.json").read_text(errors="replace")
        )
    return output.exists() and any(_is_same(output, path) for path in _files_in(source))


def _files_in(folder: Path) -> Iterator[Path]:
    return (parent / name for parent, _, names in folder.walk() for name in names)


def _is_same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)
