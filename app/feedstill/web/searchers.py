"""The searcher that answers requests, replaced in the background whenever an index changes."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from feedstill import Searcher
from feedstill.index.storage import MANIFEST, has_index
from feedstill.model.system import System
from feedstill.support.errors import FeedstillError

_POLL_SECONDS = 0.25
_log = logging.getLogger(__name__)


class NoIndexError(FeedstillError):
    """The server may be started before the first index is built."""


@dataclass(frozen=True)
class Ready:
    searcher: Searcher
    systems: tuple[str, ...]
    """Those that these indexes can serve. `hybrid` needs vectors, for one."""


class Searchers:
    """A new index is opened and warmed up while the old one still answers, so that no request waits for it."""

    def __init__(self, index_dir: Path, wiki_dir: Path | None, systems: Mapping[str, System]) -> None:
        self._index_dir, self._wiki_dir, self._systems = index_dir, wiki_dir, systems
        self._opening = threading.Lock()
        self._ready: Ready | None = None
        self._tried: object = None
        self._refresh()

    def ready(self) -> Ready:
        if ready := self._ready or self._refresh():
            return ready
        raise NoIndexError(f"no index in {self._index_dir} yet; build one with `feedstill index` or `fetch`")

    @contextmanager
    def following(self) -> Iterator[None]:
        """Follows the indexes for as long as the block runs."""
        stop = threading.Event()
        follower = threading.Thread(target=self._follow, args=(stop,), daemon=True)
        follower.start()
        try:
            yield
        finally:
            stop.set()
            follower.join()

    def _follow(self, stop: threading.Event) -> None:
        while not stop.wait(_POLL_SECONDS):
            try:
                self._refresh()
            except (FeedstillError, OSError) as error:
                _log.warning("The changed index is not in use: %s", error)

    def _refresh(self) -> Ready | None:
        with self._opening:
            stamps = [_stamp(folder) for folder in (self._index_dir, self._wiki_dir) if folder]
            if stamps != self._tried:
                self._tried = stamps
                self._ready = self._open() if has_index(self._index_dir) else None
            return self._ready

    def _open(self) -> Ready:
        searcher = Searcher(self._index_dir, wiki=self._wiki_dir)
        # One search with each system loads whatever it needs.
        query, usable = _some_words(searcher), []
        for name, system in self._systems.items():
            with suppress(FeedstillError):
                searcher.search(query, system)
                usable.append(name)
        return Ready(searcher, tuple(usable))


def _stamp(index_dir: Path) -> tuple[int, int] | None:
    """Changes with every build, since each one replaces the manifest."""
    try:
        status = (index_dir / MANIFEST).stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns


def _some_words(searcher: Searcher) -> str:
    texts = (entry.contents[:200] for entry in searcher.index.entries())
    words = (word for text in texts for word in text.split() if word.isalpha() and len(word) > 4)
    return f"{next(words, 'feed')} {next(words, 'entry')}"
