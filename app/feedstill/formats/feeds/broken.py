"""Ill-formed XML feeds. The usual faults are mended for lxml; feedparser reads whatever remains."""

import io
import re
from html import escape
from typing import Any

from feedstill.formats.feeds.drafts import Draft, Marked
from feedstill.formats.markup import REFERENCE, html_to_text, resolve, tidy, title_to_text

_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CDATA = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))", re.S)
_DOUBTFUL_AMPERSAND = re.compile(rf"&(?!(?:lt|gt|amp|quot|apos);)(?:{REFERENCE})?")
_ENTRY_START = re.compile(r"<(?:item|entry)[\s>]", re.I)
_LAST_ENTRY_END = re.compile(r".*</(?:\w{1,20}:)?(?:item|entry)\s{0,9}>", re.S | re.I)


def mend_characters(text: str, entities: dict[str, str]) -> str:
    """Mends bare ampersands, HTML's entities, and characters that XML forbids."""

    def mended(match: re.Match[str]) -> str:
        return entities.get(match[0]) or escape(resolve(match[0]))

    parts = _CDATA.split(text)
    parts[::2] = [_DOUBTFUL_AMPERSAND.sub(mended, part) for part in parts[::2]]
    return _FORBIDDEN.sub(" ", "".join(parts))


def mend_ending(text: str, root: str) -> tuple[str, bool]:
    """Drops what follows the feed, or closes it and says that it was cut off. Empty if no entry is whole.

    The entry in which the cut fell is dropped: its stump would pass for an edit of the whole one.
    """
    end = text.rfind(f"</{root}>")
    last_entry = _LAST_ENTRY_END.match(text)
    if end >= (last_entry.end() if last_entry else 0):
        return f"{text[:end]}</{root}>", False
    if last_entry is None:
        return "", True
    whole = last_entry[0]
    is_in_channel = root != "channel" and "<channel" in whole and "</channel>" not in whole
    return f"{whole}{'</channel>' if is_in_channel else ''}</{root}>", True


def count_entries(text: str) -> int:
    """Those that begin, readable or not. A CDATA section that is never closed hides none."""
    parts = _CDATA.split(text)
    return sum(len(_ENTRY_START.findall(part)) for part in parts if not _is_whole_cdata(part))


def _is_whole_cdata(part: str) -> bool:
    return part.endswith("]]>") and part.rfind("<![CDATA[") == 0


def read_with_feedparser(text: str) -> tuple[Draft, list[Draft]]:
    import feedparser

    # Given anything but a stream, feedparser would open a body that spells a path or an address.
    parsed = feedparser.parse(
        io.BytesIO(text.encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    is_atom = parsed.get("version", "").startswith("atom")
    return _draft(parsed.feed, is_atom), [_draft(entry, is_atom) for entry in parsed.entries]


def _draft(node: Any, is_atom: bool) -> Draft:
    fields = dict(node)  # A plain dict, since feedparser's answers for one missing key with another.

    def marked(detail: dict[str, str], is_title: bool = False) -> Marked:
        if not is_atom:
            return detail.get("value", ""), title_to_text if is_title else html_to_text
        return detail.get("value", ""), html_to_text if "html" in detail.get("type", "") else tidy

    details = [*fields.get("content", ()), fields.get("summary_detail"), fields.get("subtitle_detail")]
    guid, link = fields.get("id", ""), fields.get("link", "")
    links = {found.get("rel"): found.get("href", "") for found in reversed(fields.get("links", ()))}
    return Draft(
        guid=guid,
        link="" if link == guid and not link.startswith(("http", "/")) else link,
        title=marked(fields.get("title_detail", {}), is_title=True),
        texts=tuple(marked(detail) for detail in details if detail),
        published=fields.get("published", ""),
        updated=fields.get("updated", "") or ("" if "published" in fields else fields.get("created", "")),
        url=links.get("self", ""),
        enclosure=links.get("enclosure", ""),
        categories=tuple(tag.get("label") or tag.get("term") or "" for tag in fields.get("tags", ())),
        authors=(fields.get("author", ""),),
    )
