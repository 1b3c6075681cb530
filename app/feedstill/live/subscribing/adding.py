"""New subscriptions, from lists and from typed addresses. Nothing here touches the network."""

import os
import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from feedstill.formats.addresses import feed_address
from feedstill.formats.feeds.opml import Outline, parse_list, read_opml
from feedstill.formats.text import MAX_LIST_BYTES, text_of
from feedstill.live.database import reading
from feedstill.live.subscribing.folders import folder_for
from feedstill.live.subscribing.listing import as_shown
from feedstill.live.subscribing.roster import changing_roster
from feedstill.model.feed import Skipped
from feedstill.support.errors import InputError, PathArg

_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.:-]{1,20}://", re.IGNORECASE)
_STARTS_WITH_HOST = re.compile(
    r"(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d)|\[[\w:]+\])(?::\d+)?(?:[/?#]|$)"
)


class Subscribed(Struct, frozen=True):
    ids: tuple[str, ...]
    """Of all the subscriptions that were named."""
    new: int
    """How many of them were not there before."""
    problems: tuple[Skipped, ...] = ()


def subscribe(address: str, index_dir: PathArg, *, folder: str = "", title: str = "") -> Subscribed:
    """Subscribes to the address of a feed, a site or a list. The next fetch finds out which it is."""
    address = address.strip()
    if _STARTS_WITH_HOST.match(address):
        address = f"https://{address}"
    elif not _HAS_SCHEME.match(address):
        raise InputError(as_shown(address), "not a web address; one looks like https://example.org/feed")
    outline = _typed(address)
    with reading(index_dir) as database:
        folders = tuple(filter(None, [folder_for(database, folder)]))
    return _add([], [replace(outline, title=title, folders=folders)], [], index_dir)


def import_subscriptions(data: bytes, name: str, index_dir: PathArg) -> Subscribed:
    """Subscribes to the feeds of an OPML file or a list of addresses, whose `name` is for messages."""
    problems: list[Skipped] = []
    outlines = parse_list(text_of(data, name, MAX_LIST_BYTES), name, problems.append)
    return _add(_at_least_one(outlines, name), [], problems, index_dir)


def subscribe_to_sources(sources: Sequence[PathArg], index_dir: PathArg) -> Subscribed:
    """Each is a file or an address. If one cannot be read, nothing changes."""
    listed: list[Outline] = []
    typed: list[Outline] = []
    problems: list[Skipped] = []
    for source in sources:
        if isinstance(source, str) and _HAS_SCHEME.match(source.strip()):
            typed.append(_typed(source))
        elif os.path.exists(source):  # noqa: PTH110 (Path.exists raises for an overlong name)
            listed += _at_least_one(read_opml(source, problems.append), source)
        else:
            problem = "no such file; a feed's address starts with https:// or http://"
            raise InputError(as_shown(str(source)), problem)
    return _add(listed, typed, problems, index_dir)


def _typed(address: str) -> Outline:
    try:
        return Outline("", feed_address(address), may_be_page=True)
    except ValueError as error:
        raise InputError(as_shown(address), str(error)) from None


def _at_least_one(outlines: list[Outline], source: PathArg) -> list[Outline]:
    if not outlines:
        raise InputError(source, "lists no feeds with an http or https xmlUrl")
    return outlines


def _add(
    listed: list[Outline], typed: list[Outline], problems: list[Skipped], index_dir: PathArg
) -> Subscribed:
    with changing_roster(index_dir) as roster:
        before = len(roster.states)
        # Lists are imported again and again, so only a typed address calls on a feed that is gone.
        states = [*map(roster.subscribe, listed), *(roster.subscribe(each, revive=True) for each in typed)]
    ids = tuple(dict.fromkeys(state.id for state in states))
    return Subscribed(ids, len(roster.states) - before, tuple(problems))
