"""What the pages and the JSON API both stand on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from feedstill import Results, Searcher, System, live, load_system, preset_names
from feedstill.corpus.records import StoredFeed
from feedstill.live.subscribing.titles import own_titles, retitled
from feedstill.model.results import EntryResults, Hit
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.web.follower import Follower, NoIndexError
from feedstill.web.judgments import Judgments
from feedstill.web.parameters import EntrySearch, Likeness, Search, Topic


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
        self.service = live.Service(index_dir)

    def feed_ids(self) -> Sequence[str]:
        """Those in the index, if there is one."""
        try:
            return self.follower.snapshot().index.feed_ids
        except NoIndexError:
            return []

    def header(self, feed_id: str) -> StoredFeed:
        index = self.follower.snapshot().index
        return self.as_titled(index.header(index.feed_number(feed_id)))

    def as_titled(self, feed: StoredFeed) -> StoredFeed:
        return retitled(feed, own_titles(self.index_dir))

    def search(self, search: Search) -> Results:
        results = self.follower.snapshot().ask(
            Searcher.search,
            search.q,
            self._system(search),
            search.hits,
            without=search.without,
            feeds=self._in_folder(search),
        )
        return live.with_own_titles(results, self.index_dir)

    def similar(self, likeness: Likeness) -> Results:
        feeds = self._in_folder(likeness)
        results = self.follower.snapshot().ask(Searcher.similar, likeness.feed, likeness.hits, feeds=feeds)
        return live.with_own_titles(results, self.index_dir)

    def describe(self, topic: Topic, feed_id: str, entries: int) -> Hit:
        """One feed as a hit for the topic, with that many of its entries."""
        [hit] = self.follower.snapshot().ask(
            Searcher.describe,
            topic.q,
            (feed_id,),
            self._system(topic),
            without=topic.without,
            entries=entries,
        )
        return hit

    def entries(self, search: EntrySearch) -> EntryResults:
        snapshot, feeds = self.follower.snapshot(), self._in_folder(search)
        if search.feed:
            snapshot.index.feed_number(search.feed)  # An unknown id is a mistake, and not an empty feed.
            feeds = (search.feed,) if feeds is None or search.feed in feeds else ()
        results = snapshot.ask(
            Searcher.entries,
            search.q,
            search.hits,
            offset=(search.page - 1) * search.hits,
            since=search.since or None,
            until=search.until or None,
            feeds=feeds,
            newest=search.newest,
        )
        return live.with_own_titles(results, self.index_dir)

    def judge(self, query: str, feed_id: str, relevant: bool | None) -> None:
        if relevant is not None and self.follower.snapshot().index.find_feed(feed_id) is None:
            raise FeedstillError(f"the index has no feed with the id {feed_id!r}")
        self.judgments.record(query, feed_id, relevant)

    def subscribe(self, address: str, *, folder: str = "", title: str = "") -> live.Subscribed:
        return self._fetching(live.subscribe(address, self.index_dir, folder=folder, title=title))

    def import_subscriptions(self, data: bytes, name: str) -> live.Subscribed:
        return self._fetching(live.import_subscriptions(data, name, self.index_dir))

    def _fetching(self, subscribed: live.Subscribed) -> live.Subscribed:
        if subscribed.ids:
            self.service.fetch_now(subscribed.ids)
        return subscribed

    def _system(self, topic: Topic) -> System:
        if system := self._systems.get(topic.system or self.default_system):
            return system
        raise FeedstillError(
            f"this server has no system named {topic.system!r}; start it with --system FILE, "
            f"or choose from {', '.join(self.follower.snapshot().systems)}"
        )

    def _in_folder(self, topic: Topic) -> tuple[str, ...] | None:
        return tuple(live.feeds_in_folder(topic.folder, self.index_dir)) if topic.folder else None


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]
