"""Watches, their alerts and where those are sent."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from starlette.responses import Response

from feedstill import live
from feedstill.web.parameters import Hour, RowNumber, WatchFields
from feedstill.web.rendering import json
from feedstill.web.site import ThisSite

router = APIRouter()


class WatchChanges(WatchFields, frozen=True, extra="forbid"):
    """The fields to change. A misspelt one is refused."""


@router.get("/watches")
def list_watches(site: ThisSite) -> Response:
    """Every watch, with its counts of alerts and marks."""
    return json(live.list_watches(site.index_dir))


@router.post("/watches", status_code=201)
def add_watch(site: ThisSite, watch: WatchFields) -> Response:
    """Adds a watch from a query, examples or both."""
    return json(live.add_watch(watch.name, site.index_dir, **watch.options()), 201)


@router.patch("/watches")
def edit_watch(site: ThisSite, name: str, changes: WatchChanges) -> Response:
    """Changes the fields that are given. The watch keeps its alerts and marks."""
    return json(live.edit_watch(name, site.index_dir, new_name=changes.name, **changes.options()))


@router.post("/watches/preview")
def preview_watch(site: ThisSite, watch: WatchFields, name: str = "") -> Response:
    """What a new watch, or the named one with these changes, would have alerted on lately."""
    return json(live.preview_watch(site.index_dir, name, **watch.options()))


@router.post("/watches/aspects")
def find_aspects(site: ThisSite, examples: Annotated[tuple[str, ...], Body(embed=True)]) -> Response:
    """The examples' groups of terms. Give those that are not meant as a watch's `dropped_terms`."""
    return json(live.find_aspects(examples, site.index_dir))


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


@router.get("/destinations")
def list_destinations(site: ThisSite, name: Annotated[tuple[str, ...], Query()] = ()) -> Response:
    """Where the alerts of every watch, or of those named, are sent. The addresses are masked."""
    return json(live.list_destinations(site.index_dir, name))


@router.post("/destinations", status_code=201)
def add_destination(
    site: ThisSite,
    watch: Annotated[str, Body()],
    address: Annotated[str, Body()],
    digest_hour: Annotated[Hour | None, Body()] = None,
) -> Response:
    """Sends a watch's alerts to an Apprise address: at once, or as a daily digest at that hour."""
    return json(live.add_destination(watch, address, site.index_dir, digest_hour=digest_hour), 201)


@router.post("/destinations/{id}/test", status_code=204)
def send_test_message(site: ThisSite, id: RowNumber) -> None:
    """Sends a test message, or says why that failed."""
    live.send_test_message(id, site.index_dir)


@router.delete("/destinations/{id}", status_code=204)
def remove_destination(site: ThisSite, id: RowNumber) -> None:
    """Sends no more alerts there."""
    live.remove_destination(id, site.index_dir)
