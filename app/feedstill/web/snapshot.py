"""One state of the index, made ready to answer quickly."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, cast

from feedstill import FeedstillError, Index, Results, Searcher, System
from feedstill.filtering.spelling import spellings
from feedstill.support.workers import core_count

_REMEMBERED = 400
_SAMPLED_ENTRIES = 2000
_SAMPLED_CHARACTERS = 300

# Searches that take turns finish sooner than searches that fight for the cores.
_turns = ThreadPoolExecutor(core_count(), "search")


class Snapshot:
    def __init__(self, searcher: Searcher, systems: Mapping[str, System]) -> None:
        self.index = searcher.index
        self._searcher = searcher
        self._spellings = spellings(_sample_texts(self.index), self.index.analyzer)
        self.systems = tuple(self._warm_up(systems))
        """The names of those that these indexes can serve. `cmu-feed-wiki` needs a wiki, for one."""
        self._slots: Callable[[Hashable], list[Any]] = lru_cache(_REMEMBERED)(lambda key: [])

    def remembered[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Judging, going back and exporting all repeat recent work. It is forgotten with the snapshot."""
        slot = self._slots(key)
        if not slot:
            slot.append(make())
        return cast(T, slot[0])

    def search(self, query: str, system: System, hits: int, without: tuple[str, ...]) -> Results:
        work = partial(self._searcher.search, query, system, hits, without=without)
        return self.remembered((query, system, hits, without), lambda: _turns.submit(work).result())

    def similar(self, feed_id: str, hits: int) -> Results:
        return _turns.submit(self._searcher.similar, feed_id, hits).result()

    def spell(self, stems: Iterable[str], results: Results) -> dict[str, str]:
        """The usual word for each stem, from a sample of the index or else from the entries found."""
        words = {stem: self._spellings.get(stem, "") for stem in stems}
        if rare := tuple(stem[:3] for stem, word in words.items() if not word):
            shown = " ".join(f"{each.title} {each.snippet}" for hit in results.hits for each in hit.entries)
            likely = [word for word in shown.lower().split() if word.startswith(rare)]
            found = spellings(likely, self.index.analyzer)
            return {stem: word or found.get(stem, stem) for stem, word in words.items()}
        return words

    def _warm_up(self, systems: Mapping[str, System]) -> Iterator[str]:
        """One search with each system loads whatever it needs, or shows that it cannot be served."""
        query = " ".join(list(self._spellings.values())[-2:]) or "feed"
        for name, system in systems.items():
            with suppress(FeedstillError):
                self._searcher.search(query, system)
                yield name


def _sample_texts(index: Index) -> Iterator[str]:
    numbers = index.entry_numbers()
    step = len(numbers) // _SAMPLED_ENTRIES + 1
    for entry in index.entries(numbers[::step]):
        text = entry.contents
        # Half a word could pass for the spelling of a stem.
        yield text if len(text) <= _SAMPLED_CHARACTERS else text[:_SAMPLED_CHARACTERS].rpartition(" ")[0]
