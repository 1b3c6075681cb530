"""The pages for finding, exporting and judging feeds."""

import heapq
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import HTMLResponse, Response

from feedstill import Results
from feedstill.formats.feeds.opml import opml_document
from feedstill.formats.rows import one_column
from feedstill.retrieval.systems import preset_names, preset_summary
from feedstill.web.parameters import Hits, QueryText, ReturnAddress, SearchInAddress, Verdict
from feedstill.web.rendering import page, render, see_other
from feedstill.web.site import ThisSite

_LATEST_ENTRIES = 50

router = APIRouter(include_in_schema=False)


@router.get("/")
def search_page(site: ThisSite, search: SearchInAddress) -> Response:
    snapshot = site.follower.snapshot()
    if not search.q.strip():
        return page("home", manifest=snapshot.index.manifest, system=search.system)
    results = site.search(search, snapshot)
    judged = site.judgments.verdicts(search.q)
    verdicts = {hit.id: judged.get(one_column(hit.id)) for hit in results.hits}

    def results_page() -> str:
        system = search.system or site.default_system
        return render(
            "results",
            search=search,
            results=results,
            system=system,
            summary=preset_summary(system) if system in preset_names() else "",
            systems=snapshot.systems,
            words=snapshot.spell([*dict(results.expansions.rm), *search.without], results),
            verdicts=verdicts,
        )

    return HTMLResponse(snapshot.remembered((search, *verdicts.values()), results_page))


@router.get("/search.opml")
def export_search(site: ThisSite, search: SearchInAddress) -> Response:
    return _opml(site.search(search), f"Feeds about {search.q}")


@router.get("/similar")
def similar_page(site: ThisSite, feed: str, hits: Hits = 10) -> Response:
    stored = site.follower.snapshot().index.feed(feed)
    return page("similar", feed=stored, results=site.follower.snapshot().similar(feed, hits))


@router.get("/similar.opml")
def export_similar(site: ThisSite, feed: str, hits: Hits = 10) -> Response:
    return _opml(site.follower.snapshot().similar(feed, hits), f"Feeds like {feed}")


@router.get("/feed")
def feed_page(site: ThisSite, id: str) -> Response:
    feed = site.follower.snapshot().index.feed(id)
    latest = heapq.nlargest(_LATEST_ENTRIES, feed.entries, key=lambda entry: entry.date or 0)
    return page("feed", feed=feed, latest=latest)


@router.get("/judgments")
def judgments_page(site: ThisSite) -> Response:
    return page(
        "judgments", topics=site.judgments.topics(), judgments=site.judgments, index_dir=site.index_dir
    )


@router.post("/judgments")
def judge(
    site: ThisSite,
    q: Annotated[QueryText, Form()],
    feed: Annotated[str, Form()],
    verdict: Verdict = None,
    back: ReturnAddress = "/judgments",
) -> Response:
    site.judge(q, feed, verdict)
    return see_other(back)


def _opml(results: Results, title: str) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="feeds.opml"'}
    return Response(opml_document(results.hits, title), headers=headers, media_type="text/x-opml")
