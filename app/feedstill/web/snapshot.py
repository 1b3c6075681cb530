"""One state of the index, made ready to answer quickly."""

import logging
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import Any, Concatenate, cast

from feedstill import FeedstillError, Searcher, System
from feedstill.support.workers import core_count

_REMEMBERED = 400
_log = logging.getLogger(__name__)

# Searches that take turns finish sooner than searches that fight for the cores.
_turns = ThreadPoolExecutor(core_count(), "search")


class Snapshot:
    def __init__(self, searcher: Searcher, systems: Mapping[str, System]) -> None:
        self.index = searcher.index
        self._searcher = searcher
        self._slots: Callable[[Hashable], list[Any]] = lru_cache(_REMEMBERED)(lambda key: [])
        self.systems = tuple(self._servable(systems))
        """The names of those that these indexes can serve. `cmu-feed-wiki` needs a wiki, for one."""
        self._warm_up(systems[self.systems[0]])

    def remembered[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Judging, going back and exporting all repeat recent work. It is forgotten with the snapshot."""
        slot = self._slots(key)
        if not slot:
            slot.append(make())
        return cast(T, slot[0])

    def ask[**P, T](
        self, method: Callable[Concatenate[Searcher, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Calls a method of the searcher, unless its answer to these arguments is remembered."""
        return self.remembered(
            (method, args, *kwargs.items()),
            lambda: _turns.submit(method, self._searcher, *args, **kwargs).result(),
        )

    def _servable(self, systems: Mapping[str, System]) -> Iterator[str]:
        for name, system in systems.items():
            with suppress(FeedstillError):
                self._searcher.check(system)
                yield name

    def _warm_up(self, system: System) -> None:
        """A search for words that the index has loads all that later ones need."""
        entries = self.index.entries(self.index.entry_numbers()[-3:])
        query = " ".join(entry.contents[:20] for entry in entries)
        try:
            self._searcher.search(query, system)
            self._searcher.entries(query)
        except Exception:
            # One search that fails must not keep the server on an old index.
            _log.exception("The first search of %s failed", self.index.path)
