"""Decides whether an address is a new subscription or one that the user has already."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from urllib.parse import SplitResult, urlsplit

from msgspec.structs import replace

from feedstill.formats.addresses import without_credentials
from feedstill.formats.feeds.ids import derive_feed_id
from feedstill.formats.feeds.opml import Outline
from feedstill.live.database import transaction
from feedstill.live.subscribing.folders import folders_of, set_folders
from feedstill.live.subscribing.listing import set_title
from feedstill.live.subscriptions import FeedState, store_state, stored_states
from feedstill.support.errors import PathArg

_PARTS = re.compile(r"(?:\w+://)?(?:[^/?#]*@)?([^/?#]*?)(?::80|:443)?(?=[/?#]|$)/?([^#]*)")


def address_key(url: str) -> str:
    """What is left of an address without scheme, login, usual port and fragment."""
    found = _PARTS.match(url)
    return f"{found[1].lower()}/{found[2]}" if found else url


@contextmanager
def changing_roster(index_dir: PathArg) -> Iterator[Roster]:
    """All of the block's changes are saved, or none."""
    with transaction(index_dir, create=True) as database:
        yield Roster(database)


class Roster:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.states: dict[str, FeedState] = {}
        self._database = database
        self._by_address: defaultdict[str, list[FeedState]] = defaultdict(list)
        for state in stored_states(database):
            self._enter(state)

    def subscribe(self, outline: Outline, *, revive: bool = False) -> FeedState:
        """For an address from the user, whose title and folders replace earlier ones."""
        parts = urlsplit(outline.url)
        if state := self._known(parts):
            before = replace(state)
            _renew(state, parts)
            state.gone &= not revive
            state.may_be_page |= outline.may_be_page and state.succeeded is None
            if state != before:
                state.edition += 1
                store_state(self._database, state)
        else:
            state = self._add(outline, parts.hostname or "")
        self._file(state, outline)
        return state

    def follow(self, page: FeedState, outlines: Iterable[Outline]) -> list[FeedState]:
        """Puts the feeds that a page or a list names in its place, and returns those that are new."""
        if page.id not in self.states:
            return []  # The user has removed it meanwhile.
        place, added = self._drop(page), []
        for outline in outlines:
            if (state := self._known(urlsplit(outline.url))) is None:
                # The user named the page's host, not the feed's, so only that may be private.
                added.append(state := self._add(outline, page.named_host))
            self._file(state, place)
            self._file(state, outline)
        return added

    def merge(self, newcomer: FeedState, elder: FeedState) -> None:
        """`elder` goes on under the newcomer's address."""
        elder.given_url, elder.url, elder.named_host = newcomer.given_url, newcomer.url, newcomer.named_host
        if elder.id in self.states and newcomer.id in self.states:
            store_state(self._database, elder)
            self._file(elder, self._drop(newcomer))

    def _add(self, outline: Outline, named_host: str) -> FeedState:
        shown = without_credentials(outline.url)
        # An address on this machine names no site, so it stands in for the title, which is yet unknown.
        base = derive_feed_id(url=shown, title=address_key(shown))
        ids = (base if number == 1 else f"{base}~{number}" for number in count(1))
        feed_id = next(id for id in ids if id not in self.states)
        state = FeedState(
            feed_id, outline.url, outline.url, named_host, outline.title, outline.link, outline.may_be_page
        )
        self._enter(state)
        store_state(self._database, state)
        self._database.execute("DELETE FROM removals WHERE id = ?", (feed_id,))
        return state

    def _file(self, state: FeedState, outline: Outline) -> None:
        if outline.title:
            set_title(self._database, state.id, outline.title)
        if outline.folders:
            set_folders(self._database, state.id, outline.folders)

    def _drop(self, state: FeedState) -> Outline:
        """Returns the title and the folders that the user gave it."""
        row = self._database.execute("SELECT * FROM subscriptions WHERE id = ?", (state.id,)).fetchone()
        self._database.execute("DELETE FROM subscriptions WHERE id = ?", (state.id,))
        state = self.states.pop(state.id)
        for key in _keys(state) | _public_keys(state):
            self._by_address[key] = [other for other in self._by_address[key] if other is not state]
        return Outline(row["own_title"], "", folders=folders_of(row))

    def _enter(self, state: FeedState) -> None:
        self.states[state.id] = state
        for key in _keys(state) | _public_keys(state):
            self._by_address[key].append(state)

    def _known(self, parts: SplitResult) -> FeedState | None:
        """Two users of one address may see different feeds; a changed password is the same feed.

        So is an address that merely lacks the login or token, as in an export.
        """
        key = address_key(parts.geturl())
        known = sorted(self._by_address[key], key=lambda state: key not in _keys(state))
        users = [urlsplit(state.given_url).username for state in known]
        for user in (parts.username, None):
            if user in users:
                return known[users.index(user)]
        return known[0] if known and parts.username is None else None


def elders_of(states: Iterable[FeedState]) -> dict[str, list[FeedState]]:
    """For a subscription that was never read, the earlier ones from which only its token tells it apart.

    The token may have been rotated, or may choose another feed. Only their entries can say.
    """
    alike: defaultdict[tuple[str | None, str], list[FeedState]] = defaultdict(list)
    elders = {}
    for state in states:
        groups = [alike[urlsplit(state.given_url).username, key] for key in _public_keys(state)]
        if state.succeeded is None and any(groups):
            elders[state.id] = [elder for group in groups for elder in group]
        for group in groups:
            group.append(state)
    return elders


def with_login(url: str, page: str) -> str:
    """`url`, with the login of `page` if they are on the same site."""
    parts, site = urlsplit(url), urlsplit(page)
    if (parts.scheme, parts.netloc) == (site.scheme, site.netloc.rpartition("@")[2]):
        return parts._replace(netloc=site.netloc).geturl()
    return url


def _keys(state: FeedState) -> set[str]:
    return {address_key(url) for url in (state.given_url, state.url)}


def _public_keys(state: FeedState) -> set[str]:
    return {address_key(without_credentials(url)) for url in (state.given_url, state.url)}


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
