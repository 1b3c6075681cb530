"""Keeps any command from writing over a file that it was also told to read or write."""

import argparse
import os
from pathlib import Path

from feedstill.support.errors import FeedstillError

_OUTPUTS = ("output", "scores", "html", "det", "plot", "atom", "opml", "export")


def check_outputs(args: argparse.Namespace) -> None:
    named = [
        (option, path)
        for option, value in vars(args).items()
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, Path) and path != Path("-") and (path.is_file() or not path.exists())
    ]
    for option, output in named:
        if option in _OUTPUTS and any(other != option and _is_same(path, output) for other, path in named):
            raise FeedstillError(
                f"{output} is named twice and would be overwritten; choose another --{option}"
            )


def _is_same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)
