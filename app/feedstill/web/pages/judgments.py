"""The pages for judging feeds, and for going over what was judged."""

from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from feedstill.formats.rows import one_column
from feedstill.live.subscribing.titles import own_titles, retitled
from feedstill.web.parameters import QueryText, ReturnAddress, Topic, Typed, Verdict
from feedstill.web.site import ThisSite
from feedstill.web.visit import ThisVisit

router = APIRouter()


@router.get("/judgments")
def judgments_page(site: ThisSite, visit: ThisVisit, topic: Annotated[Topic, Query()]) -> Response:
    if not topic.q.strip():
        return visit.page("judgments", judgments=site.judgments, index_dir=site.index_dir)
    index, verdicts = site.follower.snapshot().index, site.judgments.verdicts(topic.q)
    numbers = [number for number, id in enumerate(index.feed_ids) if one_column(id) in verdicts]
    titles = own_titles(site.index_dir)
    feeds = {one_column(feed.id): retitled(feed, titles) for feed in index.headers(numbers)}
    return visit.page("judged", topic=topic, verdicts=verdicts, feeds=feeds)


@router.post("/judgments")
def judge(
    site: ThisSite,
    visit: ThisVisit,
    q: Annotated[QueryText, Form()],
    feed: Typed,
    verdict: Verdict = None,
    back: ReturnAddress = "/judgments",
) -> Response:
    site.judge(q, feed, verdict)
    return visit.done(back)
