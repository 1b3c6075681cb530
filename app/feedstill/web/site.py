"""What the pages and the JSON API both stand on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from feedstill import Results, live, load_system, preset_names
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.web.follower import Follower
from feedstill.web.judgments import Judgments
from feedstill.web.parameters import NewWatch, Search
from feedstill.web.snapshot import Snapshot

_NAME_LENGTH = 60


class Site:
    def __init__(
        self, index_dir: Path, wiki_dir: Path | None, systems: Sequence[PathArg], judgments_dir: Path
    ) -> None:
        self.index_dir = index_dir
        self.judgments = Judgments(judgments_dir)
        # A request can only choose among these, so it can never make the server read a file.
        self._systems = {str(name): load_system(name) for name in [*systems, "default", *preset_names()]}
        self.default_system = next(iter(self._systems))
        self.follower = Follower(index_dir, wiki_dir, self._systems)

    def search(self, search: Search, snapshot: Snapshot | None = None) -> Results:
        system = self._systems.get(search.system or self.default_system)
        snapshot = snapshot or self.follower.snapshot()
        if system is None:
            raise FeedstillError(
                f"this server has no system named {search.system!r}; start it with --system FILE, "
                f"or choose from {', '.join(snapshot.systems)}"
            )
        return snapshot.search(search.q, system, search.hits, search.without)

    def judge(self, query: str, feed_id: str, relevant: bool | None) -> None:
        if relevant is not None and self.follower.snapshot().index.find_feed(feed_id) is None:
            raise FeedstillError(f"the index has no feed with the id {feed_id!r}")
        self.judgments.record(query, feed_id, relevant)

    def add_watch(self, watch: NewWatch) -> live.Watch:
        examples = [text for text in watch.examples if text]
        if not (watch.query or examples):
            raise FeedstillError("give the watch a topic, an example entry or both")
        name = watch.name or " ".join((watch.query or examples[0]).split())[:_NAME_LENGTH].rstrip()
        return live.add_watch(
            name, self.index_dir, query=watch.query, examples=examples, false_alarm=watch.false_alarm
        )


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]
