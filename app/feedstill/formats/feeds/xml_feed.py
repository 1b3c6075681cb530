"""Well-formed RSS, RDF and Atom, read with lxml."""

import base64
import re
from contextlib import suppress
from functools import lru_cache
from html import escape

from lxml import etree

from feedstill.formats.feeds.drafts import Draft, Marked
from feedstill.formats.markup import html_to_text, tidy, title_to_text
from feedstill.formats.text import decode

type Element = etree._Element

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_TAG_PREFIX = re.compile(r"(</?)[\w.-]+:")

_CORE_ROLES = {
    **dict.fromkeys(("guid", "id"), "guid"),
    **dict.fromkeys(("description", "summary", "content", "subtitle", "tagline", "fullitem", "body"), "text"),
    **dict.fromkeys(("pubdate", "published", "issued"), "published"),
    **dict.fromkeys(("updated", "modified", "lastbuilddate"), "updated"),
    **dict.fromkeys(("created", "date"), "spare date"),
    **dict.fromkeys(("item", "entry"), "item"),
    **dict.fromkeys(("author", "managingeditor"), "author"),
    "title": "title",
    "link": "link",
    "enclosure": "enclosure",
    "category": "category",
}
# Keyed by a telling part of each namespace, since feeds misspell the rest.
_MODULE_ROLES = {
    "atom": _CORE_ROLES,
    "purl.org/rss/1.0/modules/content": {"encoded": "text"},
    "purl.org/dc/": {
        "title": "spare title",
        "description": "text",
        "date": "updated",
        "modified": "updated",
        "issued": "published",
        "created": "spare date",
        "creator": "author",
        "subject": "category",
    },
    "itunes.com": {
        **dict.fromkeys(("summary", "subtitle"), "text"),
        "title": "spare title",
        "author": "author",
        "category": "category",
        "keywords": "keywords",
    },
    "yahoo.com/mrss": {
        **dict.fromkeys(("description", "group", "content"), "media"),
        "title": "spare title",
        "category": "category",
        "keywords": "keywords",
    },
    "w3.org/1999/xhtml": {"body": "text"},
    "yandex": {"full-text": "text"},
}


def read_xml_feed(text: str) -> tuple[Draft, list[Draft]]:
    """The feed's own fields and its entries. Raises XMLSyntaxError unless `text` is well-formed."""
    # Without a DOCTYPE, which the caller has cut off, `huge_tree` only lifts the limit on one text's size.
    parser = etree.XMLParser(
        resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    data = text.encode()
    root = etree.fromstring(data, parser)
    channel = next(root.iterchildren("{*}channel", "{*}Channel", "{*}CHANNEL"), root)
    reader = _Reader(channel, has_bases=b"xml:base" in data)
    head = reader.read(channel)
    if channel is not root:
        reader.found += (child for child in root if reader[child.tag] == "item")  # RDF's stand outside.
    items = reader.found or list(root.iter("{*}item", "{*}entry"))
    drafts = list(map(reader.read, tuple(items)))
    for draft, item in zip(drafts, items, strict=False):
        if not draft.guid:  # Entries only: a channel's rdf:about is often the site's or a template's.
            draft.guid = item.get(_RDF_ABOUT, "")
    return head, drafts


class _Reader(dict[object, str]):
    """Reads the elements of one feed, and remembers the role of each tag."""

    def __init__(self, channel: Element, *, has_bases: bool) -> None:
        self.namespace = str(channel.tag).rpartition("}")[0]
        self.is_atom = str(channel.tag).lower().endswith("feed")
        self.has_bases = has_bases
        self.found: list[Element] = []

    def __missing__(self, tag: object) -> str:
        role = self[tag] = _role(str(tag), self.namespace)
        return role

    def read(self, element: Element) -> Draft:
        draft = Draft()
        permalink = spare_date = ""
        for child in element:
            role = self[child.tag]
            if not role:
                continue
            if role == "title":
                draft.title = self._marked(child, is_title=True)
            elif role == "guid":
                draft.guid = guid = child.text or ""
                if "://" in guid and child.get("isPermaLink", "").lower() != "false":
                    permalink = guid
            elif role == "text":
                draft.texts += (self._marked(child),)
            elif role == "updated":
                draft.updated = child.text or draft.updated
            elif role == "published":
                draft.published = child.text or draft.published
            elif role == "link":
                self._read_link(child, draft)
            elif role == "item":
                self.found.append(child)
            elif role == "spare date":
                spare_date = child.text or ""
            elif role == "spare title" and not draft.title[0]:
                draft.title = self._marked(child, is_title=True)
            elif role == "media":
                draft.captions += tuple(map(self._marked, child.iter("{*}description")))
                for keywords in child.iter("{*}keywords"):
                    draft.categories += _keywords(keywords)
            elif role == "category":
                draft.categories += _categories(child)
            elif role == "keywords":
                draft.categories += _keywords(child)
            elif role == "author":
                draft.authors += ((child.findtext("{*}name") if len(child) else child.text) or "",)
            elif role == "enclosure":
                draft.enclosure = draft.enclosure or child.get("url", "")
        if permalink and not draft.link and permalink.lstrip().startswith("http"):
            draft.link = permalink
        if spare_date and not (draft.published or draft.updated):
            draft.published = spare_date
        return draft

    def _read_link(self, link: Element, draft: Draft) -> None:
        address, relation = link.get("href"), "alternate"
        if address is None:
            address = (link.text or "").strip()
            if address and not self.is_atom:
                draft.link = ""  # RSS's own link goes before one borrowed from Atom.
        else:
            relation = link.get("rel", relation).lower()
        if relation == "self":
            draft.url = draft.url or address
        elif relation == "enclosure" and not draft.enclosure:
            draft.enclosure = address
            draft.base = draft.base or ((link.base or "") if self.has_bases else "")
        elif relation == "alternate" and address and (not draft.link or link.get("type") == "text/html"):
            draft.link = address
            draft.base = (link.base or "") if self.has_bases else ""

    def _marked(self, element: Element, *, is_title: bool = False) -> Marked:
        if len(element):
            return _inner_markup(element), html_to_text
        text = element.text or ""
        if not self.is_atom:
            return text, title_to_text if is_title else html_to_text
        kind = element.get("type")
        if kind is None:
            return text, tidy
        kind = kind.lower()
        is_text = "html" in kind or "xml" in kind or kind.startswith("text") or "/" not in kind
        if element.get("mode") == "base64":
            with suppress(ValueError):
                text = decode(base64.b64decode(text))
        return (text if is_text else ""), (html_to_text if "html" in kind else tidy)


@lru_cache(maxsize=1024)
def _role(tag: str, own_namespace: str) -> str:
    namespace, _, name = tag.lower().rpartition("}")
    if namespace in ("", own_namespace.lower()) or namespace.rstrip("/").endswith("purl.org/rss/1.0"):
        return _CORE_ROLES.get(name, "")
    return next((roles.get(name, "") for part, roles in _MODULE_ROLES.items() if part in namespace), "")


def _categories(category: Element) -> tuple[str, ...]:
    """RSS names one in its text, Atom in `label` or `term`, and iTunes in `text`, around narrower ones."""
    name = (category.text or "").strip() or category.get("label") or category.get("term")
    return (name,) if name else tuple(each.get("text", "") for each in category.iter())


def _keywords(keywords: Element) -> tuple[str, ...]:
    return tuple((keywords.text or "").split(","))


def _inner_markup(element: Element) -> str:
    children = "".join(etree.tostring(child, encoding="unicode") for child in element)
    return escape(element.text or "") + _TAG_PREFIX.sub(r"\1", children)
