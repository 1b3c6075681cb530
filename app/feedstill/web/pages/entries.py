"""The page for finding entries."""

from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import Response

from feedstill import FeedstillError, live
from feedstill.web.parameters import EntrySearch
from feedstill.web.site import ThisSite
from feedstill.web.visit import ThisVisit

router = APIRouter()


@router.get("/entries")
def entries_page(site: ThisSite, visit: ThisVisit, search: Annotated[EntrySearch, Query()]) -> Response:
    index = site.follower.snapshot().index
    if not search.q.strip():
        return visit.page("home", manifest=index.manifest, topic=search)
    form = {"topic": search, "folders": live.list_folders(site.index_dir)}
    try:
        feed = site.header(search.feed) if search.feed else None
        return visit.page("entries", results=site.entries(search), feed=feed, **form)
    except FeedstillError as error:
        return visit.page("entries", 400, problem=str(error), **form)
