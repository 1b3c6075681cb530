"""Subscriptions, and fetching them."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from feedstill import FeedstillError, live
from feedstill.web.rendering import json
from feedstill.web.site import ThisSite

router = APIRouter()


class SettingChanges(BaseModel, frozen=True, extra="forbid"):
    scheduled: bool | None = Field(default=None, description="Whether feeds are fetched unasked")
    shortest_minutes: float | None = Field(default=None, description="The least time between two fetches")
    keep_days: int | None = Field(default=None, description="Older entries are deleted; null keeps them all")


async def _body_of(request: Request) -> bytes:
    return await request.body()


@router.get("/subscriptions")
def list_subscriptions(site: ThisSite) -> Response:
    """Every subscription, with its folders, health and last error."""
    return json(live.list_subscriptions(site.index_dir))


@router.post("/subscriptions", status_code=201)
def subscribe(
    site: ThisSite,
    address: Annotated[str, Body()],
    folder: Annotated[str, Body()] = "",
    title: Annotated[str, Body()] = "",
) -> Response:
    """Subscribes to a feed by its own or its site's address, and starts to fetch it."""
    return json(site.subscribe(address, folder=folder, title=title), 201)


@router.post("/subscriptions/import", status_code=201)
def import_subscriptions(site: ThisSite, body: Annotated[bytes, Depends(_body_of)]) -> Response:
    """Subscribes to the feeds of the OPML file or list of addresses in the body, and starts to fetch them."""
    return json(site.import_subscriptions(body, "the list"), 201)


@router.patch("/subscriptions")
def edit_subscription(
    site: ThisSite,
    id: str,
    title: Annotated[str | None, Body()] = None,
    folder: Annotated[str | None, Body()] = None,
) -> Response:
    """Renames or moves a subscription. An empty title is the feed's own, and an empty folder is none."""
    changes = [(live.move_subscription, folder), (live.rename_subscription, title)]
    states = [change(id, value, site.index_dir) for change, value in changes if value is not None]
    if not states:
        raise FeedstillError("give a title, a folder or both")
    return json(states[-1])


@router.delete("/subscriptions", status_code=204)
def remove_subscription(site: ThisSite, id: str, keep_entries: bool = False) -> None:
    """Ends a subscription. Its entries leave the index soon after."""
    site.service.remove([id], keep_entries=keep_entries)


@router.get("/fetch")
def fetch_status(site: ThisSite) -> Response:
    """How far a fetch has come, and what the last one brought."""
    return json(site.service.status())


@router.post("/fetch", status_code=202)
def fetch_now(site: ThisSite, ids: Annotated[tuple[str, ...], Body(embed=True)] = ()) -> Response:
    """Starts to fetch these subscriptions, or all. The watches and their deliveries follow."""
    if unknown := set(ids) - {each.id for each in live.list_subscriptions(site.index_dir)}:
        raise FeedstillError(f"no subscription has the id {min(unknown)!r}")
    site.service.fetch_now(ids)
    return json(site.service.status(), 202)


@router.get("/settings")
def settings(site: ThisSite) -> Response:
    """The settings for scheduled fetching and retention."""
    return json(live.service_settings(site.index_dir))


@router.patch("/settings")
def change_settings(site: ThisSite, changes: SettingChanges) -> Response:
    """Changes the settings that are given."""
    return json(live.change_settings(site.index_dir, **changes.model_dump(exclude_unset=True)))
