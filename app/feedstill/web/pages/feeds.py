"""The pages for finding feeds, looking into them and exporting them."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import HTMLResponse, Response

from feedstill import live
from feedstill.formats.rows import one_column
from feedstill.retrieval.systems import preset_names, preset_summary
from feedstill.web.parameters import FeedView, Likeness, SearchInAddress
from feedstill.web.rendering import opml, render
from feedstill.web.site import ThisSite
from feedstill.web.visit import ThisVisit

_ENTRIES_A_PAGE = 50

router = APIRouter()


@router.get("/")
def search_page(site: ThisSite, visit: ThisVisit, search: SearchInAddress) -> Response:
    if not site.feed_ids():
        return visit.page("start", index_dir=site.index_dir, service=site.service.status())
    snapshot = site.follower.snapshot()
    if not search.q.strip():
        return visit.page("home", manifest=snapshot.index.manifest, topic=search)
    results = site.search(search)
    judged = site.judgments.verdicts(search.q)
    verdicts = {hit.id: judged.get(one_column(hit.id)) for hit in results.hits}
    folders = tuple(live.list_folders(site.index_dir))
    system = search.system or site.default_system

    def results_page() -> str:
        return render(
            "results",
            outcome=visit.outcome,
            topic=search,
            results=results,
            system=system,
            summary=preset_summary(system) if system in preset_names() else "",
            systems=snapshot.systems,
            folders=folders,
            verdicts=verdicts,
        )

    # Titles and folders change while the index stays as it is.
    titles = tuple((hit.title, *hit.resembles) for hit in results.hits)
    key = (search, titles, folders, visit.outcome.message, visit.outcome.problem, *verdicts.items())
    return HTMLResponse(snapshot.remembered(key, results_page))


@router.get("/search.opml")
def export_search(site: ThisSite, search: SearchInAddress) -> Response:
    return opml(site.search(search).hits, f"Feeds about {search.q}")


@router.get("/similar")
def similar_page(site: ThisSite, visit: ThisVisit, likeness: Annotated[Likeness, Query()]) -> Response:
    feed = site.header(likeness.feed)
    return visit.page("similar", feed=feed, topic=likeness, results=site.similar(likeness))


@router.get("/similar.opml")
def export_similar(site: ThisSite, likeness: Annotated[Likeness, Query()]) -> Response:
    return opml(site.similar(likeness).hits, f"Feeds like {likeness.feed}")


@router.get("/feed")
def feed_page(site: ThisSite, visit: ThisVisit, view: Annotated[FeedView, Query()]) -> Response:
    feed = site.as_titled(site.follower.snapshot().index.feed(view.id))
    start, end = (view.page - 1) * _ENTRIES_A_PAGE, view.page * _ENTRIES_A_PAGE
    hit = site.describe(view, view.id, end) if view.q.strip() else None
    on_topic = hit.on_topic_count if hit else 0
    page = partial(visit.page, "feed", feed=feed, topic=view, on_topic=on_topic)
    if hit and on_topic and not view.all:
        return page(matches=hit.entries[start : min(end, on_topic)], more=end < on_topic)
    newest_first = sorted(feed.entries, key=lambda entry: entry.date or 0, reverse=True)
    return page(latest=newest_first[start:end], more=end < len(feed.entries))
