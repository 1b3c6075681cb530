"""Searching."""

from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import Response

from feedstill.web.parameters import EntrySearch, Hits, Likeness, SearchInAddress
from feedstill.web.rendering import json
from feedstill.web.site import ThisSite

router = APIRouter()


@router.get("/info")
def info(site: ThisSite) -> Response:
    """The size of the index in use, and the systems that it can serve."""
    snapshot = site.follower.snapshot()
    manifest = snapshot.index.manifest
    facts = {name: getattr(manifest, name) for name in ("feeds", "entries", "revision", "fingerprint")}
    return json(facts | {"systems": snapshot.systems})


@router.get("/search")
def search(site: ThisSite, search: SearchInAddress) -> Response:
    """The feeds that are about a topic, as `feedstill search --json` prints them."""
    return json(site.search(search))


@router.get("/similar")
def similar(site: ThisSite, feed: str, hits: Hits = 10, folder: str = "") -> Response:
    """The feeds most like the one with this id."""
    return json(site.similar(Likeness(feed=feed, hits=hits, folder=folder)))


@router.get("/entries")
def entries(site: ThisSite, search: Annotated[EntrySearch, Query()]) -> Response:
    """The entries that match a query, as `feedstill entries --json` prints them."""
    return json(site.entries(search))
