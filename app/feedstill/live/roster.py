"""Decides whether an address is a new subscription or one that the user has already."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from urllib.parse import SplitResult, urlsplit

from feedstill.formats.addresses import without_credentials
from feedstill.formats.feeds.ids import derive_feed_id
from feedstill.formats.feeds.opml import Outline
from feedstill.live.subscriptions import FeedState

_PARTS = re.compile(r"(?:\w+://)?(?:[^/?#]*@)?([^/?#]*?)(?::80|:443)?(?=[/?#]|$)/?([^#]*)")


def address_key(url: str) -> str:
    """What is left of an address without scheme, login, usual port and fragment."""
    found = _PARTS.match(url)
    return f"{found[1].lower()}/{found[2]}" if found else url


class Roster:
    def __init__(self, states: Iterable[FeedState]) -> None:
        self.states: dict[str, FeedState] = {}
        self._by_address: defaultdict[str, list[FeedState]] = defaultdict(list)
        for state in states:
            self._enter(state)

    def subscribe(self, outline: Outline, named_host: str | None = None) -> FeedState:
        """`named_host` is for a feed that a page led to: the user named the page's host, not the feed's."""
        parts = urlsplit(outline.url)
        state = self._known(parts)
        if state is None:
            shown = without_credentials(outline.url)
            # An address on this machine names no site, so it stands in for the title, which is yet unknown.
            base = derive_feed_id(url=shown, title=address_key(shown))
            ids = (base if number == 1 else f"{base}~{number}" for number in count(1))
            feed_id = next(id for id in ids if id not in self.states)
            state = FeedState(feed_id, outline.url, outline.url, "", outline.title, outline.link)
            state.named_host = named_host or parts.hostname or ""
            self._enter(state)
        elif named_host is None:
            _renew(state, parts)
        return state

    def rename(self, state: FeedState, feed_id: str) -> None:
        self.states[feed_id] = self.states.pop(state.id)
        state.id = feed_id

    def drop(self, state: FeedState) -> None:
        del self.states[state.id]

    def _enter(self, state: FeedState) -> None:
        self.states[state.id] = state
        for key in {address_key(state.given_url), address_key(state.url)}:
            self._by_address[key].append(state)

    def _known(self, parts: SplitResult) -> FeedState | None:
        """Two users of one address may see different feeds; a changed password is the same feed."""
        known = [s for s in self._by_address[address_key(parts.geturl())] if self.states.get(s.id) is s]
        users = [urlsplit(state.given_url).username for state in known]
        for user in (parts.username, None):
            if user in users:
                return known[users.index(user)]
        return known[0] if known and parts.username is None else None


def _renew(state: FeedState, given: SplitResult) -> None:
    """Takes over a new login, and https in place of http."""
    current, first = urlsplit(state.url), urlsplit(state.given_url)
    if current.hostname != given.hostname:
        if given.username is not None and given.netloc != first.netloc:
            state.given_url = state.url = given.geturl()
            state.named_host = given.hostname or ""
        return
    state.named_host = given.hostname or ""
    login = given.netloc.rpartition("@")[0]
    if login:
        current = current._replace(netloc=f"{login}@{current.netloc.rpartition('@')[2]}")
        state.given_url = given.geturl()
    if given.scheme == "https" and current.port in (None, given.port):
        current = current._replace(scheme="https")
    state.url = current.geturl()
