"""Answers as HTML, JSON and OPML. The templates escape everything."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec
from jinja2 import Environment, PackageLoader
from starlette.responses import Response

from feedstill.formats.addresses import shareable
from feedstill.formats.feeds.opml import ListedFeed, opml_document
from feedstill.web import wording
from feedstill.web.parameters import MAX_HITS, Topic, address
from feedstill.web.timeline import timelines


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def opml(feeds: Iterable[ListedFeed], title: str) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="feeds.opml"'}
    return Response(opml_document(feeds, title), headers=headers, media_type="text/x-opml")


def compile_templates() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


def _command(*arguments: str | Path) -> str:
    """It runs from any directory, also where `feedstill` is not on the PATH."""
    words = (str(each.absolute()) if isinstance(each, Path) else each for each in arguments)
    return shlex.join([sys.executable, "-m", "feedstill", *words])


_templates = Environment(
    loader=PackageLoader("feedstill.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(address=address, command=_command, topic=Topic(), MAX_HITS=MAX_HITS)
_templates.tests.update(shareable=shareable)
_templates.filters.update(
    counted=wording.counted,
    day=wording.day,
    ago=wording.ago,
    ahead=wording.ahead,
    highlighted=wording.highlighted,
    host=wording.host,
    iso_day=wording.iso_day,
    sentence=wording.sentence,
    shareable=shareable,
    timelines=timelines,
)
