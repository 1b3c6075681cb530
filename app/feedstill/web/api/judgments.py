"""Judging feeds."""

from typing import Annotated

from fastapi import APIRouter, Body
from starlette.responses import Response

from feedstill.web.parameters import QueryText
from feedstill.web.rendering import json
from feedstill.web.site import ThisSite

router = APIRouter()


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
