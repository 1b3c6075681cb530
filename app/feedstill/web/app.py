"""Puts the routes together, and turns errors into pages or JSON."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from feedstill.support.errors import BusyError, FeedstillError, PathArg
from feedstill.web import api, search_pages, watch_pages
from feedstill.web.follower import NoIndexError
from feedstill.web.guard import Guard
from feedstill.web.rendering import compile_templates, page
from feedstill.web.site import Site


def create_app(
    index_dir: PathArg,
    *,
    wiki: PathArg | None = None,
    systems: Sequence[PathArg] = (),
    judgments: PathArg | None = None,
) -> FastAPI:
    """The web page and JSON API of an index, which need not exist yet, as an ASGI application.

    `systems` are TOML files to offer beside the presets; the first, which may be a preset, is the default.
    `judgments` is the folder for topics and qrels, by default `judgments` inside the index directory.
    """
    index_dir = Path(index_dir)
    site = Site(index_dir, Path(wiki) if wiki else None, systems, Path(judgments or index_dir / "judgments"))
    compile_templates()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with site.follower.following():
            yield

    # FastAPI's documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="feedstill", version=version("feedstill"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.site = site
    app.add_middleware(Guard)
    for module in (search_pages, watch_pages, api):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (FeedstillError, RequestValidationError, HTTPException, OSError):
        app.add_exception_handler(kind, _explain)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    status, problem = _status_and_problem(error)
    if request.url.path.startswith("/api/"):
        return api.json({"error": problem}, status)
    if isinstance(error, NoIndexError) and request.method == "GET":
        home = request.url.path == "/"
        return page("no_index", 200 if home else status, index_dir=request.app.state.site.index_dir)
    return page("problem", status, problem=problem)


def _status_and_problem(error: Exception) -> tuple[int, str]:
    match error:
        case RequestValidationError():
            return 400, "\n".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        case HTTPException():
            return error.status_code, error.detail
        case NoIndexError() | BusyError():
            return 503, str(error)
        case FeedstillError():
            return 400, str(error)
    return 500, str(error)
