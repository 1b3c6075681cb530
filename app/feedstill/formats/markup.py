"""From HTML, and from text that may be HTML, to one line of plain, valid text.

Patterns do the work, as they are several times faster than building a tree. Each runs in linear time.
"""

import html
import re
from collections.abc import Iterable
from functools import lru_cache

REFERENCE = (
    r"#(?:[xX][dD][89abAB][0-9a-fA-F]{2}|5[56][0-9]{3});&#(?:[xX][dD][c-fC-F][0-9a-fA-F]{2}|5[67][0-9]{3});"
    r"|#?[0-9A-Za-z]{1,32};"
)
"""What follows the & of a character reference, or of the pair that careless programs write for an emoji."""

_REFERENCES = re.compile(rf"(&(?:{REFERENCE}|(?:nbsp|amp|lt|gt|quot|#[0-9]{{2,5}})\b))")
_SPACES = re.compile("   *")
_NUMBER = re.compile(r"&#(?:[xX]([0-9a-fA-F]+)|([0-9]+));")
_INVALID = re.compile("[\0-\x1f\x7f-\x9f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
# These controls are Windows quotes and dashes that a publisher's software took for Latin-1.
_MEANT = {chr(code): bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
_MEANT |= dict.fromkeys(map(chr, [*range(0x20), 0x7F]), " ")

_FLAGS = (
    r"\w++-[\w-]++|allowfullscreen|alt|async|autoplay|border|checked|class|compact|controls|defer|disabled"
    r"|download|hidden|href|id|itemscope|loop|muted|name|noshade|nowrap|open|playsinline|reversed|selected"
    r"|src|style|title"
)
# Tells a tag from the mathematics in `0<q \leq 1 and d>2` or `a<b and c>d`.
_LIKE_ATTRIBUTES = (
    rf"""\s++[a-zA-Z_][\w:.-]*+\s*+=|(?i:\s++(?:{_FLAGS})\b){{0,9}}+\s*+/?\s*+>"""
    r"""|(?:\s++[\w:.-]++){1,4}(?:\s*+=\s*+["']|")"""
)
_USUAL_ATTRIBUTES = r"""(?: [a-z-]++="[^"]*+"){0,200}+>"""  # A shortcut, which most tags take.
_ANY_ATTRIBUTES = rf"""(?={_LIKE_ATTRIBUTES})(?:[^<>"']++|(?<==)"[^"]*+"|(?<==)'[^']*+'|["']){{0,200}}+>"""
_ATTRIBUTES = f"(?:>|{_USUAL_ATTRIBUTES}|{_ANY_ATTRIBUTES})"
_HIDDEN = (
    r"!--.*?(?:--[/!]?>|\Z)|[!?][a-zA-Z\[][^<>]*+>"
    r"|(?=[sStT])(?i:(script|style|template)(?=[\s>])[^<>]*+(?<!/)>.*?(?:</\1\s*+>|\Z))"
)
_INLINE_NAMES = "a|b|i|u|s|em|strong|span|font|code|abbr|acronym|small|big|sub|tt|mark|ins|cite|var|kbd|wbr"
_INLINE = rf"/?+(?:{_INLINE_NAMES}|(?=[A-Z])(?:{_INLINE_NAMES.upper()})){_ATTRIBUTES}"
_LEAVES_NO_GAP = re.compile(rf"<(?!/?+p>)(?:{_INLINE}|{_HIDDEN})", re.S | re.A)
# The second branch is a tag in which a summary was cut short.
_TAG = re.compile(rf"</?+[a-zA-Z][\w:-]*+(?:{_ATTRIBUTES}| [a-z]++=[^<>]*+\Z)", re.A)
_IMAGE = re.compile(rf"<(?:img|IMG|Img){_ATTRIBUTES}")
_IMAGE_TEXT = re.compile(r"""\s(?:alt|title|ALT|TITLE)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""")
_SURELY_HTML = re.compile(r"</[a-z][a-z0-9]*+>|<br ?/?>|<img src=", re.I)


def tidy(text: str) -> str:
    """Single spaces, and no control characters or lone surrogates."""
    text = text.replace("\n", " ").replace("\xa0", " ").strip()
    if text.isprintable():  # The usual case, in which a list of all the words is not needed.
        return _SPACES.sub(" ", text) if "  " in text else text
    text = " ".join(text.split())
    if text.isprintable():
        return text
    return " ".join(_INVALID.sub(lambda match: _MEANT.get(match[0], ""), text).split())


def html_to_text(markup: str) -> str:
    """What a browser would show. Tags part words, except those that merely style them."""
    if "<" in markup:
        if "<![CDATA[" in markup:
            markup = markup.replace("<![CDATA[", "").replace("]]>", "")
        markup = _TAG.sub(" ", _LEAVES_NO_GAP.sub("", markup))
    return tidy(_unescape(markup) if "&" in markup else markup)


def image_text(markups: Iterable[str], title: str) -> str:
    """The alt and title texts of their images, each once. Many merely repeat the `title`."""
    tags = [tag for markup in markups for tag in _IMAGE.findall(markup)]
    if not tags:
        return ""
    texts = dict.fromkeys(title_to_text("".join(found)) for found in _IMAGE_TEXT.findall(" ".join(tags)))
    return " ".join(text for text in texts if text and text != title)


def title_to_text(title: str) -> str:
    """For a field that does not say whether it is HTML, so that `vector<int>` keeps its brackets."""
    if "<" in title and _SURELY_HTML.search(title):
        return html_to_text(title)
    return tidy(_unescape(title) if "&" in title else title)


@lru_cache(maxsize=4096)
def resolve(reference: str) -> str:
    """The character that a reference stands for. An unknown name stays as it is."""
    if reference.count("&") == 2:
        codes = [int(base16, 16) if base16 else int(base10) for base16, base10 in _NUMBER.findall(reference)]
        return "".join(map(chr, codes)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = html.unescape(reference)
    # For "&notes;" it would find "&not".
    return reference if len(text) > 1 and text.endswith(";") else text


def _unescape(text: str) -> str:
    parts = _REFERENCES.split(text)
    parts[1::2] = map(resolve, parts[1::2])
    return "".join(parts)
