"""Addresses that turned out to be a web page's or a list's, and the feeds that take their place."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from feedstill.formats.addresses import without_credentials
from feedstill.formats.feeds.opml import Outline, is_opml, parse_opml
from feedstill.formats.text import decode, label_of, xml_label_of
from feedstill.live.downloads.background import downloading
from feedstill.live.downloads.hosts import Network
from feedstill.live.downloads.responses import DownloadError, Received, Wanted
from feedstill.live.fetching.discovery import announced_feeds
from feedstill.live.fetching.reading import read_body
from feedstill.live.subscribing.roster import changing_roster, with_login
from feedstill.live.subscriptions import FeedState
from feedstill.model.feed import Skipped
from feedstill.support.errors import InputError, PathArg


@dataclass
class Leads:
    index_dir: PathArg
    network: Network
    timeout: float
    problems: list[Skipped] = field(default_factory=list)
    _lists: list[tuple[FeedState, list[Outline]]] = field(default_factory=list)
    _pages: list[tuple[FeedState, list[str]]] = field(default_factory=list)

    def note(self, state: FeedState, received: Received) -> bool:
        """Whether this answer, which is no feed, names any."""
        body = received.body or b""
        text = decode(body, xml_label_of(body, received.content_type))
        if not is_opml(text):
            page = decode(body, label_of(body, received.content_type))
            if urls := [with_login(url, state.url) for url in announced_feeds(page, received.url)]:
                self._pages.append((state, urls))
            return bool(urls)
        try:
            outlines = parse_opml(text, without_credentials(received.url), self.problems.append)
        except InputError:
            return False
        if outlines:
            self._lists.append((state, [replace(o, url=with_login(o.url, state.url)) for o in outlines]))
        return bool(outlines)

    def follow(self) -> list[FeedState]:
        """Subscribes to the feeds in place of what named them, and returns those that are new."""
        leads = self._lists + [(page, [Outline("", url)]) for page, url in self._main_feeds()]
        self._lists, self._pages = [], []
        if not leads:
            return []
        with changing_roster(self.index_dir) as roster:
            return [state for page, outlines in leads for state in roster.follow(page, outlines)]

    def _main_feeds(self) -> list[tuple[FeedState, str]]:
        """For each page the first of its feeds that can be read or, if none can, the first."""
        wanted = [Wanted(url, page.named_host) for page, urls in self._pages if urls[1:] for url in urls]
        readable = set()
        if wanted:
            with downloading(wanted, self.network, self.timeout) as arrivals:
                readable = {wanted[place].url for place, answer in arrivals if _is_feed(answer)}
        return [(page, next(filter(readable.__contains__, urls), urls[0])) for page, urls in self._pages]


def _is_feed(answer: Received | DownloadError) -> bool:
    try:
        return isinstance(answer, Received) and bool(read_body(answer, answer.url))
    except InputError:
        return False
