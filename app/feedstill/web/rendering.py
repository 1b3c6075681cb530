"""The templates, which escape everything, and the helpers that they call."""

import shlex
from collections.abc import Iterable

from jinja2 import Environment, PackageLoader
from starlette.responses import HTMLResponse, RedirectResponse

from feedstill.formats.addresses import shareable
from feedstill.formats.feeds.opml import ListedFeed
from feedstill.web import wording
from feedstill.web.parameters import MAX_HITS, MAX_QUERY_LENGTH, address
from feedstill.web.timeline import timelines


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(render(template, **values), status)


def see_other(path: str) -> RedirectResponse:
    """The answer to a form, so that reloading the page does not send it again."""
    return RedirectResponse(path, 303)


def compile_templates() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


def _exportable(feeds: Iterable[ListedFeed]) -> bool:
    return any(shareable(feed.url) for feed in feeds)


_templates = Environment(
    loader=PackageLoader("feedstill.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(address=address, MAX_HITS=MAX_HITS, MAX_QUERY_LENGTH=MAX_QUERY_LENGTH)
_templates.filters.update(
    counted=wording.counted,
    day=wording.day,
    iso_day=wording.iso_day,
    exportable=_exportable,
    highlighted=wording.highlighted,
    host=wording.host,
    quoted=lambda path: shlex.quote(str(path)),
    shareable=shareable,
    timelines=timelines,
)
