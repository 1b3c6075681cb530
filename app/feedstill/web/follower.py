"""Follows the index and the wiki as they are rebuilt, in the background."""

import gc
import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from feedstill import Searcher
from feedstill.index.storage import MANIFEST, has_index
from feedstill.model.system import System
from feedstill.semantic.store import VECTORS
from feedstill.support.errors import FeedstillError
from feedstill.web.snapshot import Snapshot

_POLL_SECONDS = 0.25
_log = logging.getLogger(__name__)


class NoIndexError(FeedstillError):
    """The server may be started before the first index is built."""


class Follower:
    """A new index is made ready while the old one still answers, so that no request waits for it."""

    def __init__(self, index_dir: Path, wiki_dir: Path | None, systems: Mapping[str, System]) -> None:
        self._index_dir, self._wiki_dir, self._systems = index_dir, wiki_dir, systems
        self._files = [
            index_dir / MANIFEST,
            index_dir / VECTORS,
            *([wiki_dir / MANIFEST] if wiki_dir else []),
        ]
        self._opening = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._tried: object = None
        self._refresh()

    def snapshot(self) -> Snapshot:
        if snapshot := self._snapshot or self._refresh(retry=True):
            return snapshot
        raise NoIndexError(f"no index in {self._index_dir} yet; build one with `feedstill index` or `fetch`")

    @contextmanager
    def following(self) -> Iterator[None]:
        """Follows the indexes for as long as the block runs."""
        stop = threading.Event()
        thread = threading.Thread(target=self._follow, args=(stop,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _follow(self, stop: threading.Event) -> None:
        seen = self._tried
        while not stop.wait(_POLL_SECONDS):
            if seen != self._tried:
                seen = self._tried
                # A searcher is a cycle of references, and would keep a replaced index's files on disk.
                gc.collect()
            try:
                self._refresh()
            except (FeedstillError, OSError) as error:
                _log.warning("The changed index is not in use: %s", error)

    def _refresh(self, *, retry: bool = False) -> Snapshot | None:
        """An index that would not open is tried again once it changes or, with `retry`, if none is open."""
        with self._opening:
            stamps = list(map(_stamp, self._files))
            if stamps != self._tried or (retry and self._snapshot is None):
                self._tried = stamps
                if has_index(self._index_dir):
                    self._snapshot = Snapshot(Searcher(self._index_dir, self._wiki_dir), self._systems)
                else:
                    self._snapshot = None
            return self._snapshot


def _stamp(file: Path) -> tuple[int, int] | None:
    """Changes whenever the file is replaced, as these are at the end of every build."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns
