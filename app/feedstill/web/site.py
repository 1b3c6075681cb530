"""What the pages and the JSON API both stand on."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import shorten
from typing import Annotated

from fastapi import Depends, Request

from feedstill import Results, live, load_system, preset_names
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.workers import core_count
from feedstill.web.judgments import Judgments
from feedstill.web.parameters import NewWatch, Search
from feedstill.web.searchers import Searchers

_NAME_LENGTH = 40


class Site:
    def __init__(
        self, index_dir: Path, wiki_dir: Path | None, systems: Sequence[PathArg], judgments_dir: Path
    ) -> None:
        self.index_dir = index_dir
        self.judgments = Judgments(judgments_dir)
        # A request can only choose among these, so it can never make the server read a file.
        self._systems = {str(name): load_system(name) for name in [*systems, "default", *preset_names()]}
        self.default_system = next(iter(self._systems))
        self.searchers = Searchers(index_dir, wiki_dir, self._systems)
        # Searches that take turns finish sooner than searches that fight for the cores.
        self._turns = ThreadPoolExecutor(core_count(), "search")

    def search(self, search: Search) -> Results:
        system = self._systems.get(search.system or self.default_system)
        ready = self.searchers.ready()
        if system is None:
            raise FeedstillError(
                f"this server has no system named {search.system!r}; choose from {', '.join(ready.systems)}, "
                "or start it with --system FILE"
            )
        return self._turns.submit(
            ready.searcher.search, search.q, system, hits=search.hits, without=search.without
        ).result()

    def similar(self, feed_id: str, hits: int) -> Results:
        return self._turns.submit(self.searchers.ready().searcher.similar, feed_id, hits=hits).result()

    def judge(self, query: str, feed_id: str, relevant: bool | None) -> None:
        if relevant is not None and self.searchers.ready().searcher.index.find_feed(feed_id) is None:
            raise FeedstillError(f"the index has no feed with the id {feed_id!r}")
        self.judgments.record(query, feed_id, relevant)

    def add_watch(self, watch: NewWatch) -> live.Watch:
        examples = [text for text in watch.examples if text]
        if not (watch.query or examples):
            raise FeedstillError("give the watch a topic, an example entry or both")
        name = watch.name or shorten(watch.query or examples[0], _NAME_LENGTH, placeholder="")
        return live.add_watch(
            name, self.index_dir, query=watch.query, examples=examples, false_alarm=watch.false_alarm
        )


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]
