"""Builds XML out of text that came from feeds and users."""

import re

from lxml import etree

type Element = etree._Element

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add_child(parent: Element, tag: str, content: str | None = None, /, **attributes: str) -> Element:
    """Empty attributes are left out, and so are the characters that XML forbids."""
    kept = {name: _NOT_IN_XML.sub("", value) for name, value in attributes.items() if value}
    child = etree.SubElement(parent, tag, kept)
    child.text = content and _NOT_IN_XML.sub("", content)
    return child


def xml_document(root: Element) -> str:
    body = etree.tostring(root, encoding="unicode", pretty_print=True)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}'
