"""The JSON API. /openapi.json describes it from these signatures and docstrings."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Body, Query
from starlette.responses import Response

from feedstill import live
from feedstill.web.parameters import Hits, NewWatch, QueryText, RowNumber, SearchInAddress
from feedstill.web.site import ThisSite

router = APIRouter(prefix="/api")


def json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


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
def similar(site: ThisSite, feed: str, hits: Hits = 10) -> Response:
    """The feeds most like the one with this id."""
    return json(site.follower.snapshot().similar(feed, hits))


@router.get("/judgments")
def list_judgments(site: ThisSite) -> Response:
    """Every judged query, with its topic id and verdicts."""
    return json(site.judgments.topics())


@router.post("/judgments", status_code=204)
def judge(
    site: ThisSite,
    q: Annotated[QueryText, Body()],
    feed: Annotated[str, Body()],
    verdict: Annotated[bool | None, Body()] = None,
) -> None:
    """Records whether a feed is relevant to a query. A verdict of null takes the judgment back."""
    site.judge(q, feed, verdict)


@router.get("/watches")
def list_watches(site: ThisSite) -> Response:
    """Every watch, with its counts of alerts and marks."""
    return json(live.list_watches(site.index_dir))


@router.post("/watches", status_code=201)
def add_watch(site: ThisSite, watch: NewWatch) -> Response:
    """Adds a watch from a query, examples or both."""
    return json(site.add_watch(watch), 201)


@router.delete("/watches", status_code=204)
def remove_watch(site: ThisSite, name: str) -> None:
    """Removes a watch and its alerts."""
    live.remove_watch(name, site.index_dir)


@router.post("/watches/run")
def run_watches(site: ThisSite) -> Response:
    """Checks the entries that have arrived since the last run, and returns the new alerts."""
    return json(live.run_watches(site.index_dir))


@router.get("/alerts")
def list_alerts(
    site: ThisSite, name: Annotated[tuple[str, ...], Query()] = (), limit: RowNumber = 100
) -> Response:
    """The newest alerts, of every watch or of those named."""
    return json(live.list_alerts(site.index_dir, name, limit=limit))


@router.post("/alerts/{id}")
def mark_alert(
    site: ThisSite, id: RowNumber, verdict: Annotated[bool | None, Body(embed=True)] = None
) -> Response:
    """Marks an alert right (true) or wrong (false), which teaches its watch. Null takes the mark back."""
    return json(live.mark_alert(id, verdict, site.index_dir))
