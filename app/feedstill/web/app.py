"""Puts the routes together."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from starlette.staticfiles import StaticFiles

from feedstill.support.errors import PathArg
from feedstill.web import api, pages
from feedstill.web.guard import Guard
from feedstill.web.outcomes import Outcomes
from feedstill.web.problems import EXPLAINED, explain
from feedstill.web.rendering import compile_templates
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
        with site.follower.following(), site.service.running():
            yield

    # FastAPI's documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="feedstill", version=version("feedstill"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.site, app.state.outcomes = site, Outcomes()
    app.add_middleware(Guard)
    for router in pages.ROUTERS:
        app.include_router(router, include_in_schema=False)
    for router in api.ROUTERS:
        app.include_router(router, prefix="/api")
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in EXPLAINED:
        app.add_exception_handler(kind, explain)
    return app
