"""The pages for adding watches and reviewing their alerts."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from feedstill import live
from feedstill.support.errors import FeedstillError
from feedstill.web.parameters import NewWatch, QueryText, ReturnAddress, RowNumber, Verdict, address
from feedstill.web.rendering import page, see_other
from feedstill.web.site import Site, ThisSite

_ALERTS_SHOWN = 50

router = APIRouter(include_in_schema=False)


@router.get("/watches")
def watches_page(
    site: ThisSite,
    name: str = "",
    q: QueryText = "",
    limit: RowNumber = _ALERTS_SHOWN,
    found: int | None = None,
) -> Response:
    """`name` chooses one watch, and `q` fills in the form for a new one."""
    return _watches(site, NewWatch(query=q), name, limit, found)


@router.post("/watches")
def add_watch(site: ThisSite, draft: Annotated[NewWatch, Form()]) -> Response:
    try:
        site.add_watch(draft)
    except FeedstillError as error:
        return _watches(site, draft, problem=str(error))
    return see_other("/watches")


@router.post("/watches/remove")
def remove_watch(site: ThisSite, name: Annotated[str, Form()]) -> Response:
    live.remove_watch(name, site.index_dir)
    return see_other("/watches")


@router.post("/watches/run")
def run_watches(site: ThisSite) -> Response:
    return see_other(address("/watches", found=str(len(live.run_watches(site.index_dir)))))


@router.post("/alerts/{id}")
def mark_alert(
    site: ThisSite, id: RowNumber, verdict: Verdict = None, back: ReturnAddress = "/watches"
) -> Response:
    live.mark_alert(id, verdict, site.index_dir)
    return see_other(back)


@router.get("/alerts.atom")
def alerts_feed(site: ThisSite, name: str = "") -> Response:
    return Response(
        live.alerts_feed(site.index_dir, [name] if name else ()), media_type="application/atom+xml"
    )


def _watches(
    site: Site,
    draft: NewWatch,
    name: str = "",
    limit: int = _ALERTS_SHOWN,
    found: int | None = None,
    problem: str = "",
) -> Response:
    return page(
        "watches",
        400 if problem else 200,
        watches=live.list_watches(site.index_dir),
        alerts=live.list_alerts(site.index_dir, [name] if name else (), limit=limit),
        index_dir=site.index_dir,
        chosen=name,
        draft=draft,
        found=found,
        limit=limit,
        problem=problem,
    )
