"""JSON Feed, versions 1 and 1.1."""

import json
import re
from contextlib import suppress
from typing import Any

from feedstill.formats.feeds.drafts import Draft, Reading
from feedstill.formats.markup import html_to_text, tidy, title_to_text

_ITEMS = re.compile(r'"items"\s*+:\s*+\[')
_GAP = re.compile(r"[\s,]*")
# Python's parser, unlike msgspec, lets lone surrogates and raw line breaks through.
_DECODER = json.JSONDecoder(strict=False)


def read_json_feed(text: str) -> Reading | None:
    """None if `text` is no JSON Feed."""
    try:
        feed, is_whole = _DECODER.decode(text), True
    except ValueError:
        feed, is_whole = _readable_part(text)
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        return None
    if "jsonfeed" not in _field(feed, "version") and "title" not in feed:
        return None
    head = Draft(
        link=_field(feed, "home_page_url"),
        title=(_field(feed, "title"), title_to_text),
        texts=((_field(feed, "description"), title_to_text),),
        authors=_authors(feed),
        url=_field(feed, "feed_url"),
    )
    items = [_draft(item) for item in feed["items"] if isinstance(item, dict)]
    return Reading(head, items, "" if is_whole else "is cut off or not valid JSON")


def _readable_part(text: str) -> tuple[dict[str, Any] | None, bool]:
    """The fields before the items, and the items before the fault; and whether those are all."""
    start = _ITEMS.search(text)
    if start is None:
        return None, False
    feed, items, position = {}, [], start.end()
    with suppress(ValueError):
        feed = _DECODER.decode(text[:position] + "]}")
        while gap := _GAP.match(text, position):
            position = gap.end()
            item, position = _DECODER.raw_decode(text, position)
            items.append(item)
    return {**feed, "items": items} if items else None, text.startswith("]", position)


def _draft(item: dict[str, Any]) -> Draft:
    html = _field(item, "content_html")
    content = (html, html_to_text) if html else (_field(item, "content_text"), tidy)
    return Draft(
        guid=_field(item, "id"),
        link=_field(item, "url") or _field(item, "external_url"),
        title=(_field(item, "title"), title_to_text),
        texts=(content, (_field(item, "summary"), title_to_text)),
        published=_field(item, "date_published"),
        updated=_field(item, "date_modified"),
        enclosure=next((_field(file, "url") for file in _listed(item, "attachments", dict)), ""),
        categories=tuple(_listed(item, "tags", str)),
        authors=_authors(item),
    )


def _authors(node: dict[str, Any]) -> tuple[str, ...]:
    return tuple(_field(each, "name") for name in ("authors", "author") for each in _listed(node, name, dict))


def _listed[T](node: dict[str, Any], name: str, kind: type[T]) -> list[T]:
    value = node.get(name)
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, kind)]


def _field(node: dict[str, Any], name: str) -> str:
    value = node.get(name)
    return str(value) if isinstance(value, str | int | float) else ""
