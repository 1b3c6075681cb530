"""Where the default analyzer finds words in a chunk of text, and which other spellings lie over them.

Lucene's word-delimiter and bigram filters do much the same, but they tell a token's position only through
one call across the Java bridge for each token.
"""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

type Overlay = tuple[int, int, str]
"""A further word, with the first and last of the positions that it lies over."""

VERBATIM = "="
"""Starts a word that is a term as it stands: no language's stop list or stemmer applies to it."""

# Longer compounds are addresses and file names, which nobody writes in one word.
_MOST_JOINED_PARTS = 4

_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("’‘ʼ′´`", "'") | {"‐": "-", "‑": "-", "♯": "#", "™": " ", "℠": " "}
)
# Persian writes U+200C where English writes a hyphen.
_INVISIBLE = regex.compile(r"(?V1)[\p{Default_Ignorable_Code_Point}--\u200c]")

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\p{Line_Break=SA}ー]&&[\p{L}\p{Nl}]]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]"
_INSIDE = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
_CHARACTERS = regex.compile(rf"(?V1){_UNSPACED}\p{{M}}*")
_WORD = regex.compile(
    rf"""(?V1x)
      (?: (?<={_INSIDE}) (?P<glue>[-_.'&/\u200c]) | (?<![.)\]!?]) (\.)(?={_LETTER}) )?  # or .NET's dot
      (?: ( {_LETTER} (?:\.{_LETTER})++ ) (?!{_INSIDE})                         # A.I
        | ( {_LETTER}{{1,2}} & {_LETTER}{{1,2}} ) (?!{_LETTER})                 # AT&T
        | ( (?!\p{{M}}) {_INSIDE}++
            (?: (?: (?<=\d) (?: \.(?=\d) | ,(?=\d{{3}}(?!\d)) )                 # 3.14 and 1,000
                  | (?<=\p{{Cyrillic}}) ' ) {_INSIDE}++ )*+ )                   # a letter in Ukrainian
          (?: (?<={_LETTER}) ( \+\+ | \#(?!{_LETTER}) | \+(?!{_INSIDE}) ) )?    # C++, C# and Disney+
      )
      (?: ( '(?i:s|t|ll|re|ve|d|m) ) (?!{_INSIDE}) )?
    | (?P<unspaced> (?:{_UNSPACED} \p{{M}}*+)++ )
    | ( \p{{Regional_Indicator}}{{2}} | [\p{{Extended_Pictographic}}--[\x00-\u22ff]] )
    """
)
_NUMBERED = regex.compile(r"(\p{L}{3,})\d[\d.]*").fullmatch


def split_words(chunk: str) -> tuple[list[str], list[Overlay]]:
    """One word for each position, and the overlays."""
    if not chunk.isascii():
        chunk = _plain(chunk)
    words: list[str] = []
    overlays: list[Overlay] = []
    parts: list[str] = []
    for glue, dot, initials, firm, body, signs, ending, unspaced, emoji in _WORD.findall(chunk):
        here = len(words)
        bare = body.replace(",", "") or initials.replace(".", "") or firm.replace("&", "")
        if not (glue and parts) or (parts[-1][-1].isdigit() and bare[0].isdigit()):
            overlays += _compounds(parts, here)
            parts = []
        if unspaced:
            characters = _CHARACTERS.findall(unspaced)
            words += [VERBATIM + first + second for first, second in pairwise([*characters, ""])]
            overlays += [(at, at, VERBATIM + each) for at, each in enumerate(characters[:-1], here)]
        elif emoji:
            words.append(VERBATIM + emoji)
        elif dot or firm or signs:
            words.append(VERBATIM + (firm or dot + bare + signs).lower())
            # Disney+ is still about Disney, but C# is not about C.
            if len(bare) > 1:
                overlays.append((here, here, bare))
        else:
            words.append(bare if ending in ("'s", "'S") else bare + ending)
            if glue == "." and bare.isupper() and len(bare) > 1:  # ASP.NET
                overlays.append((here, here, f"{VERBATIM}.{bare.lower()}"))
            elif bare[-1].isdigit() and (numbered := _NUMBERED(bare)):  # HTML5
                overlays.append((here, here, numbered[1]))
        if bare:
            parts.append(bare + signs)
    return words, overlays + _compounds(parts, len(words))


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each word lies, and after it each compound that it might end. Unspaced scripts are left out."""
    starts: list[int] = []
    end = -1
    for word in _WORD.finditer(text.translate(_PLAIN_SIGNS)):
        if not word["unspaced"]:
            start = word.start() + bool(word["glue"])
            starts = [start, *starts[: _MOST_JOINED_PARTS - 1]] if start <= end + 1 else [start]
            end = word.end()
            yield from ((start, end) for start in starts)


def is_unspaced(term: str) -> bool:
    return not term.isascii() and _CHARACTERS.match(term) is not None


def is_pair(term: str) -> bool:
    """Whether the term is two characters of a script without spaces. The second has the next position."""
    return not term.isascii() and len(_CHARACTERS.findall(term)) == 2


def _plain(text: str) -> str:
    """Full-width and styled letters as ordinary ones, with one apostrophe and one hyphen."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text.translate(_PLAIN_SIGNS)))


def _compounds(parts: list[str], end: int) -> list[Overlay]:
    """The parts, which end before that position, written as one word."""
    if not 1 < len(parts) <= _MOST_JOINED_PARTS or parts[-1][-1] in "+#":
        return []
    first = end - len(parts)
    whole = (first, end - 1, "".join(parts))
    if len(parts) != 3:
        return [whole]
    # Wi-Fi-enabled and anti-Spider-Man
    return [whole, (first, first + 1, parts[0] + parts[1]), (first + 1, first + 2, parts[1] + parts[2])]
