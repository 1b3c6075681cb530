"""The page for trying, adding and editing a watch, and for saying where its alerts go."""

from typing import Annotated

from fastapi import APIRouter, Form, Request
from pydantic import BaseModel
from starlette.datastructures import FormData
from starlette.responses import Response

from feedstill import FeedstillError, live
from feedstill.filtering.settings import TrackerSettings
from feedstill.web.parameters import Hour, QueryText, ReturnAddress, RowNumber, Typed, WatchFields, address
from feedstill.web.site import Site, ThisSite
from feedstill.web.visit import ThisVisit, unless_gone

router = APIRouter()


class WatchForm(BaseModel, frozen=True):
    """The form as it was filled in, whether or not that makes a watch."""

    saved_name: str = ""
    """Of the watch that is being edited."""
    name: str = ""
    query: str = ""
    examples: tuple[str, ...] = ()
    folder: str = ""
    false_alarm: float = TrackerSettings().false_alarm
    threshold: float = live.DEFAULT_THRESHOLD
    dropped_terms: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()
    """The terms of each aspect that had a box to tick, with spaces between them."""
    kept: tuple[str, ...] = ()

    @classmethod
    def of(cls, typed: FormData) -> WatchForm:
        lists = {name: typed.getlist(name) for name, field in cls.model_fields.items() if field.default == ()}
        return cls.model_validate({name: value for name, value in typed.items() if value} | lists)

    @property
    def dropped(self) -> list[str]:
        unticked = [term for aspect in self.offered if aspect not in self.kept for term in aspect.split()]
        return [*self.dropped_terms, *unticked]

    def options(self) -> live.WatchOptions:
        examples = [text.replace("\r\n", "\n") for text in self.examples]
        changes = {"examples": examples, "dropped_terms": self.dropped}
        return WatchFields.model_validate(self.model_dump() | changes).options()


Submitted = Annotated[WatchForm, Form()]


@router.get("/watch")
def watch_page(
    site: ThisSite, visit: ThisVisit, name: str = "", query: QueryText = "", folder: str = ""
) -> Response:
    """Edits the watch of that name, or else starts a new one."""
    if "query" in visit.outcome.typed:
        draft = WatchForm.of(visit.outcome.typed)
    elif name:
        draft = WatchForm.model_validate(
            {"saved_name": name, "name": name, **live.watch_options(name, site.index_dir)}
        )
    else:
        draft = WatchForm(query=query, folder=folder)
    examples = list(filter(str.strip, draft.examples))
    is_refused = visit.outcome.problem and visit.outcome.place == "draft"
    preview, obstacle = None, ""
    if (draft.query.strip() or examples) and not is_refused:
        try:
            preview = live.preview_watch(site.index_dir, draft.saved_name, **draft.options())
        except FeedstillError as error:
            obstacle = str(error)
    return visit.page(
        "watch",
        draft=draft,
        preview=preview,
        obstacle=obstacle,
        aspects=live.find_aspects(examples, site.index_dir) if examples else [],
        folders=live.list_folders(site.index_dir),
        destinations=live.list_destinations(site.index_dir, [name]) if name else [],
        can_deliver=live.delivery_installed(),
    )


@router.post("/watches/preview")
async def preview_watch(request: Request, visit: ThisVisit, draft: Submitted) -> Response:
    draft.options()  # A field past its limit is reported in the form.
    return visit.again(address("/watch", name=draft.saved_name) + "#preview", await request.form())


@router.post("/watches")
def save_watch(site: ThisSite, visit: ThisVisit, draft: Submitted) -> Response:
    if draft.saved_name:
        # A form that renames a watch no longer finds the old name when it is sent again.
        name = draft.saved_name if _exists(site, draft.saved_name) else draft.name
        watch = live.edit_watch(name, site.index_dir, new_name=draft.name, **draft.options())
    else:
        watch = live.add_watch(draft.name, site.index_dir, **draft.options())
    return visit.done(address("/watches", name=watch.name), f"The watch “{watch.name}” is saved.")


@router.post("/watches/remove")
def remove_watch(site: ThisSite, visit: ThisVisit, name: Typed) -> Response:
    with unless_gone(lambda: _exists(site, name)):
        live.remove_watch(name, site.index_dir)
    return visit.done("/watches", f"The watch “{name}” is removed.")


@router.post("/destinations")
def add_destination(
    site: ThisSite,
    visit: ThisVisit,
    watch: Typed,
    address: Typed,
    back: ReturnAddress,
    digest_hour: Annotated[Hour | None, Form()] = None,
) -> Response:
    added = live.add_destination(watch, address, site.index_dir, digest_hour=digest_hour)
    return visit.done(back, f"New alerts go to {added.address}.")


@router.post("/destinations/{id}/test")
def send_test_message(site: ThisSite, visit: ThisVisit, id: RowNumber, back: ReturnAddress) -> Response:
    live.send_test_message(id, site.index_dir)
    return visit.done(back, "A test message was sent.")


@router.post("/destinations/{id}/remove")
def remove_destination(site: ThisSite, visit: ThisVisit, id: RowNumber, back: ReturnAddress) -> Response:
    with unless_gone(lambda: any(each.id == id for each in live.list_destinations(site.index_dir))):
        live.remove_destination(id, site.index_dir)
    return visit.done(back, "The address is removed.")


def _exists(site: Site, name: str) -> bool:
    return any(watch.name.lower() == name.lower() for watch in live.list_watches(site.index_dir))
