"""An article's wikitext as plain text and links. Every step takes time in proportion to the text."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

# English names work on every wiki, whatever its language.
_FILE_NAMESPACES = frozenset({"file", "image"})
_CANONICAL_NAMESPACES = frozenset(
    f"{name}{talk}"
    for name in ("user", "project", "wikipedia", "file", "image", "mediawiki", "template", "help", "category")
    for talk in ("", " talk")
) | {"media", "special", "talk", "wp", "wt"}
_PROJECTS = """
    b c d f m n q s v w mw voy wikt arxiv bugzilla commons doi foundation google hdl imdbname imdbtitle
    incubator iso639-3 meta metawikimedia oldwikisource phab rfc species wikia wikibooks wikidata wikimedia
    wikinews wikiquote wikisource wikispecies wikiversity wikivoyage wiktionary wmf"""
_LANGUAGES = """
    aa ab ace af ak als am an ang ar arc arz as ast av ay az azb ba bar bat-smg bcl be be-tarask be-x-old bg
    bh bi bjn bm bn bo bpy br bs bug bxr ca cbk-zam cdo ce ceb ch chr chy ckb co cr crh cs csb cu cv cy da de
    diq dsb dv dz ee el eml en eo es et eu ext fa ff fi fiu-vro fj fo fr frp frr fur fy ga gag gan gd gl glk
    gn got gu gv ha hak haw he hi hif hr hsb ht hu hy ia id ie ig ik ilo io is it iu ja jbo jv ka kaa kab kbd
    kg ki kk kl km kn ko koi krc ks ksh ku kv kw ky la lad lb lbe lez lg li lij lmo ln lo lt ltg lv map-bms
    mdf mg mhr mi min mk ml mn mr mrj ms mt mwl my myv mzn na nah nap nb nds nds-nl ne new nl nn no nov nrm
    nso nv ny oc om or os pa pag pam pap pcd pdc pfl pi pih pl pms pnb pnt ps pt qu rm rmy rn ro roa-rup
    roa-tara ru rue rw sa sah sc scn sco sd se sg sh si simple sk sl sm sn so sq sr srn ss st stq su sv sw szl
    ta te tet tg th ti tk tl tn to tpi tr ts tt tum tw ty udm ug uk ur uz ve vec vep vi vls vo wa war wo wuu
    xal xh xmf yi yo za zea zh zh-classical zh-min-nan zh-yue zu"""
_LANGUAGE_PREFIXES = frozenset(_LANGUAGES.split())
_OTHER_WIKIS = _LANGUAGE_PREFIXES | frozenset(_PROJECTS.split())

# Stands where a tag was, so that `[[camera]]<nowiki/>s` has no trailing letter. No title may hold it.
_BARRIER = "\x7f"
_VERBATIM_TAGS = ("nowiki", "pre")
_CODE_TAGS = "math|chem|ce|score|source|syntaxhighlight|timeline|hiero|graph|templatedata|includeonly"
_SHIELD_START = re.compile(rf"<(?:!--|(nowiki|pre|{_CODE_TAGS})(?=[\s/>])[^<>]*>)", re.I)
_MARKUP_AS_SPACE = str.maketrans("[]{}<>|", " " * 7)

_LINK = r"\[\[([^\[\]{}<>|\n\x7f]++)(?:\|((?:[^\[\]]++|\[(?!\[)|\](?!\]))*+))?\]\]"
_BARE_LINK = re.compile(_LINK)
_ENGLISH_TRAIL = "[a-z]*"
# Small Latin, Greek, Cyrillic and Armenian letters, Hebrew and Arabic. East Asian wikis have no trail.
_OTHER_TRAIL = "[a-zß-öø-ɏά-ώа-џґա-ևא-תء-ي]*"
_NO_TRAIL_LANGUAGES = ("zh", "gan", "wuu")

_REFERENCE = re.compile(r"<ref(?=[\s>])[^<>]*+(?<!/)>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>", re.I)
_BRACES = re.compile(r"(\{\{|\}\})")
_TABLE_LINE = re.compile(r"\n(?:\{\||[|!])[^\n=]*+=[^\n]*")
_ATTRIBUTE = re.compile(r"""\b[A-Za-z-]{2,12} ?= ?(?:"[^"\n]{0,300}"|[^\s|]+)""")
_BREAKING_TAG = re.compile(r"</?(?:br|p|div|li|t[dhr]|hr|blockquote|gallery|ref)\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_ADDRESS = re.compile(r"http(?:s)?://[^\s\]<]+")
_SWITCH = re.compile(r"__[A-Z]+__")
_QUOTES = re.compile(r"''+")
_ENTITY = re.compile(r"&#?\w{1,10};")
_MEDIA_NAME = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|pdf)\s*$", re.I)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")


class Link(NamedTuple):
    target: str
    """The normalised title of the page linked to."""
    anchor: str
    """What a reader sees."""


@dataclass(frozen=True)
class Site:
    """The rules that differ from one wiki to the next."""

    language: str = "en"
    namespaces: frozenset[str] = frozenset()
    """The local names of all namespaces but the articles', in lower case."""
    file_namespace: str = "file"
    category_namespace: str = "category"
    capitalises: bool = True

    def normalise_title(self, title: str) -> str:
        """The one spelling of a page's name, without any fragment."""
        if "%" in title:
            title = unquote(title)
        title = _decode_entities(title).partition("#")[0]
        if not title.isascii():
            title = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", title))
        title = " ".join(title.replace("_", " ").split()).removeprefix(":").lstrip()
        first = title[:1].upper()
        # "ß" would become "SS".
        return first + title[1:] if self.capitalises and len(first) == 1 else title

    def in_other_namespace(self, title: str) -> bool:
        prefix = _prefix(title)
        return prefix in self.namespaces or prefix in _CANONICAL_NAMESPACES

    def article_title(self, target: str) -> str:
        """The article that a link's target names; empty for a section, another namespace or another wiki."""
        title = self.normalise_title(target)
        if ":" in title and (
            self.in_other_namespace(title) or _prefix(title) in _OTHER_WIKIS or self.is_file(title)
        ):
            return ""
        return title

    def is_file(self, target: str) -> bool:
        prefix = _prefix(target)
        # A dump does not list a namespace's aliases, such as "Bild" for "Datei".
        return bool(prefix) and (
            prefix in _FILE_NAMESPACES or prefix == self.file_namespace or bool(_MEDIA_NAME.search(target))
        )

    @cached_property
    def link_pattern(self) -> re.Pattern[str]:
        """Captures a link's target, its label and its trailing letters."""
        if self.language.startswith(_NO_TRAIL_LANGUAGES):
            return re.compile(f"{_LINK}()")
        return re.compile(f"{_LINK}({_ENGLISH_TRAIL if self.language == 'en' else _OTHER_TRAIL})")


def parse_wikitext(wikitext: str, site: Site) -> tuple[str, list[Link]]:
    """The prose of an article, and its links to articles. Templates and footnotes give links but no prose."""
    wikitext = _shield(wikitext)
    links = [
        Link(title, _anchor(label or target.strip().removeprefix(":"), trail))
        for target, label, trail in site.link_pattern.findall(wikitext)
        if (title := site.article_title(target))
    ]
    return _prose(wikitext, site), links


def _shield(wikitext: str) -> str:
    """Takes out comments and code, and disarms the markup inside <nowiki> and <pre>."""
    pieces, at = [], 0
    unclosed = set()
    while start := _SHIELD_START.search(wikitext, at):
        pieces.append(wikitext[at : start.start()])
        at, tag = start.end(), (start[1] or "").lower()
        if not tag:
            end = wikitext.find("-->", at)
            at = len(wikitext) if end < 0 else end + 3
            continue
        pieces.append(_BARRIER)
        if start[0].endswith("/>") or tag in unclosed:
            continue
        if close := re.compile(rf"</{tag}\s*>", re.I).search(wikitext, at):
            if tag in _VERBATIM_TAGS:
                pieces.append(wikitext[at : close.start()].translate(_MARKUP_AS_SPACE))
            at = close.end()
        else:
            unclosed.add(tag)
    return "".join([*pieces, wikitext[at:]])


def _anchor(label: str, trail: str) -> str:
    if not label.replace(" ", "").isalnum():
        label = _without_inline_markup(_without_templates(label))
    return " ".join((label + trail).split())


def _prose(wikitext: str, site: Site) -> str:
    def shown(link: re.Match[str]) -> str:
        target, label = link[1], link[2] or ""
        if ":" in target:
            if site.is_file(target):
                caption = label.rpartition("|")[2]
                # A lone word is a setting, such as "thumb" or "200px".
                return f" {caption} " if " " in caption.strip() else " "
            prefix = _prefix(target)
            if prefix in ("category", site.category_namespace) or prefix in _LANGUAGE_PREFIXES:
                return " "
        return label or target

    text = _without_templates(_REFERENCE.sub(" ", wikitext))
    # The second pass meets the files, now that their captions hold no links.
    text = _BARE_LINK.sub(shown, _BARE_LINK.sub(shown, text))
    text = _TABLE_LINE.sub(lambda line: _ATTRIBUTE.sub(" ", line[0]), f"\n{text}")
    return _without_inline_markup(_SWITCH.sub(" ", _ADDRESS.sub(" ", text)))


def _without_templates(text: str) -> str:
    """Braces that never close are text, as they are on the wiki."""
    if "{{" not in text:
        return text
    kept: list[str] = []
    openings: list[int] = []
    for piece in _BRACES.split(text):
        if piece == "}}" and openings:
            kept[openings.pop() :] = [" "]
            continue
        if piece == "{{":
            openings.append(len(kept))
        kept.append(piece)
    return "".join(kept)


def _without_inline_markup(text: str) -> str:
    if "<" in text:
        text = _TAG.sub("", _BREAKING_TAG.sub(" ", text))
    return _decode_entities(_QUOTES.sub("", text).replace(_BARRIER, ""))


def _decode_entities(text: str) -> str:
    """Only with the semicolon: "AT&T" and "R&B&copy" are text."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _prefix(title: str) -> str:
    prefix, colon, _ = title.partition(":")
    return prefix.replace("_", " ").strip().lower() if colon else ""
