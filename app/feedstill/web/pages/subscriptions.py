"""The pages for the feeds that the user follows, and for when they are fetched."""

from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import Response

from feedstill import live
from feedstill.web.parameters import ReturnAddress, Typed
from feedstill.web.rendering import opml
from feedstill.web.site import Site, ThisSite
from feedstill.web.visit import ThisVisit, unless_gone
from feedstill.web.wording import counted

_PAGE = "/subscriptions"
_PROBLEMS_NAMED = 10

router = APIRouter()


@router.get(_PAGE)
def subscriptions_page(site: ThisSite, visit: ThisVisit, folder: str = "", failing: bool = False) -> Response:
    everything = live.list_subscriptions(site.index_dir)
    folders = live.list_folders(site.index_dir)
    chosen = set(live.feeds_in_folder(folder, site.index_dir)) if folder in folders else None
    return visit.page(
        "subscriptions",
        everything=everything,
        in_folder=[each for each in everything if chosen is None or each.id in chosen],
        unsubscribed=len(set(site.feed_ids()) - {each.id for each in everything}),
        folders=folders,
        folder="" if chosen is None else folder,
        failing=failing,
        settings=live.service_settings(site.index_dir),
        service=site.service.status(),
    )


@router.get("/subscription")
def subscription_page(site: ThisSite, visit: ThisVisit, id: str) -> Response:
    if not (subscription := _find(site, id)):
        raise HTTPException(404, "there is no such subscription any more")
    return visit.page(
        "subscription",
        subscription=subscription,
        indexed=id in site.feed_ids(),
        folders=live.list_folders(site.index_dir),
        service=site.service.status(),
    )


@router.get("/subscriptions.opml")
def export_subscriptions(site: ThisSite) -> Response:
    return opml(live.list_subscriptions(site.index_dir), "Subscriptions")


@router.post(_PAGE)
def subscribe(site: ThisSite, visit: ThisVisit, address: Typed, folder: Typed = "") -> Response:
    site.subscribe(address, folder=folder)
    return visit.done(_PAGE, "The address is among your subscriptions.")


@router.post("/subscriptions/import")
def import_subscriptions(site: ThisSite, visit: ThisVisit, file: UploadFile) -> Response:
    name = file.filename or "the list"
    result = site.import_subscriptions(file.file.read(), name)
    lines = [f"You follow {counted(len(result.ids), 'feed')} from {name}."]
    if result.problems:
        lines.append(f"Left out, {len(result.problems):,} in all:")
        lines += map(str, result.problems[:_PROBLEMS_NAMED])
    return visit.done(_PAGE, "\n".join(lines))


@router.post("/subscriptions/edit")
def edit_subscription(
    site: ThisSite, visit: ThisVisit, id: Typed, title: Typed = "", folder: Typed = "", was_in: Typed = ""
) -> Response:
    # A feed that is in several folders stays in them all, unless the field was changed.
    if folder != was_in:
        live.move_subscription(id, folder, site.index_dir)
    saved = live.rename_subscription(id, title, site.index_dir)
    return visit.done(_PAGE, f"“{saved.title or saved.url}” is saved.")


@router.post("/subscriptions/remove")
def remove_subscription(
    site: ThisSite, visit: ThisVisit, id: Typed, keep_entries: Annotated[bool, Form()] = False
) -> Response:
    with unless_gone(lambda: _find(site, id)):
        site.service.remove([id], keep_entries=keep_entries)
    return visit.done(_PAGE, "The subscription is removed.")


@router.post("/fetch")
def fetch_now(site: ThisSite, visit: ThisVisit, id: Typed = "", back: ReturnAddress = _PAGE) -> Response:
    site.service.fetch_now([id] if id else ())
    return visit.done(back)


@router.post("/settings/schedule")
def set_schedule(
    site: ThisSite,
    visit: ThisVisit,
    scheduled: Annotated[bool, Form()],
    shortest_minutes: Annotated[float, Form()],
) -> Response:
    live.change_settings(site.index_dir, scheduled=scheduled, shortest_minutes=shortest_minutes)
    return visit.done(_PAGE, f"Scheduled fetching is {'on' if scheduled else 'off'}.")


@router.post("/settings/retention")
def set_retention(
    site: ThisSite, visit: ThisVisit, keep_days: Annotated[int | None, Form()] = None
) -> Response:
    live.change_settings(site.index_dir, keep_days=keep_days)
    kept = "for good" if keep_days is None else f"for {counted(keep_days, 'day')}"
    return visit.done(_PAGE, f"Entries are kept {kept}.")


def _find(site: Site, id: str) -> live.Subscription | None:
    return next((each for each in live.list_subscriptions(site.index_dir) if each.id == id), None)
