"""The pages for reviewing alerts."""

from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from feedstill import live
from feedstill.web.parameters import ReturnAddress, RowNumber, Typed, Verdict, address
from feedstill.web.site import ThisSite
from feedstill.web.visit import ThisVisit
from feedstill.web.wording import counted

router = APIRouter()


@router.get("/watches")
def alerts_page(site: ThisSite, visit: ThisVisit, name: str = "", limit: RowNumber = 50) -> Response:
    """`name` chooses one watch."""
    return visit.page(
        "alerts",
        watches=live.list_watches(site.index_dir),
        alerts=live.list_alerts(site.index_dir, _names(name), limit=limit),
        destinations=live.list_destinations(site.index_dir, _names(name)),
        settings=live.service_settings(site.index_dir),
        chosen=name,
        limit=limit,
    )


@router.post("/watches/run")
def run_watches(
    site: ThisSite, visit: ThisVisit, name: Typed = "", seen: Annotated[int | None, Form()] = None
) -> Response:
    """Counts from `seen`, the newest alert that the page showed, so that a second click says the same."""
    new = live.run_watches(site.index_dir, _names(name))
    if seen is not None:
        new = [alert for alert in live.list_alerts(site.index_dir, _names(name)) if alert.id > seen]
    message = f"{counted(len(new), 'new alert')}." if new else "No new alerts."
    return visit.done(address("/watches", name=name), message)


@router.post("/alerts/{id}")
def mark_alert(
    site: ThisSite, visit: ThisVisit, id: RowNumber, verdict: Verdict = None, back: ReturnAddress = "/watches"
) -> Response:
    live.mark_alert(id, verdict, site.index_dir)
    return visit.done(back)


@router.get("/alerts.atom")
def alerts_feed(site: ThisSite, request: Request, name: str = "") -> Response:
    own = address(f"{request.base_url}alerts.atom", name=name)
    return Response(
        live.alerts_feed(site.index_dir, _names(name), address=own), media_type="application/atom+xml"
    )


def _names(name: str) -> list[str]:
    return [name] if name else []
