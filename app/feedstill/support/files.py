"""Files that are whole or absent, never half written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from feedstill.support.errors import BusyError, PathArg


@contextmanager
def replacing(path: PathArg) -> Iterator[Path]:
    """Yields a scratch name for a file or folder, which takes the place of `path` if the block succeeds.

    A file that is replaced keeps its mode, and the new one is never open to more readers than the old.
    """
    target = Path(path)
    if target.is_char_device() or target.is_fifo():
        yield target
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.tmp")
    try:
        if replaces_file := target.is_file():
            scratch.touch(0o600)
        yield scratch
        if replaces_file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        remove(scratch)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    """Make a file, or the list of a folder's names, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def sole_writer(lock_file: Path, what: str, *, wait: float = 0) -> Iterator[None]:
    """Refuses a second writer, after `wait` seconds. The system drops the lock when its holder dies."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock_file).acquire(timeout=wait)
    except Timeout:
        raise BusyError(f"another process is writing to {what}; try again when it has finished") from None
    with held:
        yield
