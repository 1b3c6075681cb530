"""Where the default analyzer finds words in a chunk of text, and which other spellings lie over them.

Lucene's word-delimiter and bigram filters do much the same, but they tell a token's position only through
one call across the Java bridge for each token.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from feedstill.model.feed import BOUNDARY

type Overlay = tuple[int, int, str]
"""A further word, with the first and last of the positions that it lies over."""

VERBATIM = "="
"""Starts a word that is a term as it stands: no language's stop list or stemmer applies to it."""

# Nobody writes an address or a file's name in one word, and they would swell the vocabulary.
_MOST_JOINED_PARTS = 4
_ADDRESS_ENDINGS = frozenset(["com", "org", "edu", "gov", "uk", "html", "htm", "jpg", "png", "gif", "pdf"])

# People leave the apostrophe out of "don't". Without it, "we'll" would be another word.
_ENDINGS = {"'s": "", "'t": "t"}
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("’‘ʼʻ′´`", "'") | {"ё": "е", "Ё": "Е"} | {"‐": "-", "‑": "-", "♯": "#", "™": " ", "℠": " "}
)
_WORD = r"""(?x)
      (?: (?<={inside}) (?P<glue>[-_.'&/\u200c]) | (?<![.)\]!?]) (\.)(?={letter}) )?  # or the dot of .NET
      (?: ( (?i:[dl]|qu|un|(?:a|da|de|ne|su)ll) ) '(?={letter}{{2}}) )?        # an elided article
      (?: ( {letter} (?:\.{letter}){{1,9}}+ ) (?!{inside})                  # A.I
        | ( {letter}{{1,2}} & {letter}{{1,2}} ) (?!{letter})                # AT&T
        | ( (?!{mark}) {inside}++
            (?: (?: (?<=\d) (?: \.(?=\d) | ,(?=\d{{3}}(?!\d)) )             # 3.14 and 1,000
                  | (?<=[\u0400-\u04ff]) ' ) {inside}++ )*+ )               # a letter in Ukrainian
          (?: (?<={letter}) ( \+\+ | \#(?!{letter}) | \+(?!{inside}) ) )?   # C++, C# and Disney+
      )
      (?: ( '(?i:s|t|ll|re|ve|d|m) ) (?!{inside}) )?
    | (?P<unspaced> (?:{unspaced} {mark}*+)++ )
    | ( {emoji} )
"""
is_plain = re.compile(r"(?![A-Z]{2}s$|[A-Za-z]{3,}+[0-9]++$)[A-Za-z0-9]++").fullmatch
"""Whether `add_words` would add just the chunk itself, as it does for most."""
_NEVER = "(?!)"
_ASCII_WORD = re.compile(
    _WORD.format(letter="[A-Za-z]", inside="[A-Za-z0-9]", mark=_NEVER, unspaced=_NEVER, emoji=_NEVER)
)
_NUMBERED = re.compile(r"([^\W\d_]{3,})(\d[\d.]*)").fullmatch
_IS_SHORT_PLURAL = re.compile("[A-Z]{2}s").fullmatch


class _Unicode:
    """Patterns that need Unicode's properties. They take time to compile, and match more slowly."""

    def __init__(self) -> None:
        import regex

        scripts = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\p{Line_Break=SA}ー"
        unspaced = rf"[[{scripts}]&&[\p{{L}}\p{{Nl}}]]"
        word = _WORD.format(
            letter=rf"[\p{{L}}--{unspaced}]",
            inside=rf"[[\p{{L}}\p{{N}}\p{{M}}]--{unspaced}]",
            mark=r"\p{M}",
            unspaced=unspaced,
            emoji=r"\p{Regional_Indicator}{2}|[\p{Extended_Pictographic}--[\x00-\u22ff]]",
        )
        self.word = regex.compile(word, regex.V1)
        self.character = regex.compile(rf"{unspaced}\p{{M}}*", regex.V1)
        # Persian writes U+200C where English writes a hyphen.
        self.invisible = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\u200c]", regex.V1)


_unicode = cache(_Unicode)


def add_words(chunk: str, words: list[str], overlays: list[Overlay]) -> None:
    """Appends one word for each of the chunk's positions, and the overlays."""
    if chunk == BOUNDARY:
        words.append(VERBATIM)  # An empty term, as a stopword has.
        return
    chunk = chunk.replace("`", "'") if chunk.isascii() else _plain(chunk)
    pattern = _ASCII_WORD if chunk.isascii() else _unicode().word
    parts: list[str] = []
    for glue, dot, article, initials, firm, body, signs, ending, unspaced, emoji in pattern.findall(chunk):
        here = len(words)
        bare = body.replace(",", "") or initials.replace(".", "") or firm.replace("&", "")
        if parts and (not glue or (parts[-1][-1].isdigit() and bare[0].isdigit())):
            overlays += _compounds(parts, here)
            parts = []
        if unspaced:
            characters = _unicode().character.findall(unspaced)
            words += [VERBATIM + first + second for first, second in pairwise([*characters, ""])]
            overlays += [(at, at, VERBATIM + each) for at, each in enumerate(characters[:-1], here)]
        elif emoji:
            words.append(VERBATIM + emoji)
        elif dot and (numbered := _NUMBERED(bare)):  # .NET8
            words += [f"{VERBATIM}.{numbered[1].lower()}", numbered[2]]
            overlays.append((here, here, numbered[1]))
            bare = ""
        elif dot or firm or signs:
            words.append(VERBATIM + (firm or dot + bare + signs).lower())
            # Disney+ is still about Disney, but C# is not about C.
            if len(bare) > 1:
                overlays.append((here, here, bare))
        elif bare[-1].isdigit() and (numbered := _NUMBERED(bare)):  # Xbox360, but not PS5
            words += numbered.groups()
            parts.append(numbered[1])
            bare = numbered[2]
        elif _IS_SHORT_PLURAL(bare):  # PCs, which is too short for a stemmer
            words.append(bare[:-1])
            overlays.append((here, here, bare))
        else:
            words.append(bare + _ENDINGS.get(ending.lower(), ending) if ending else bare)
            if glue == "." and bare.isupper() and len(bare) > 1:  # ASP.NET
                overlays.append((here, here, f"{VERBATIM}.{bare.lower()}"))
            elif article and bare[0].isupper():  # L'Oréal
                overlays.append((here, here, article + bare))
        if bare:
            parts.append(bare + signs)
    if len(parts) > 1:
        overlays += _compounds(parts, len(words))


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each word lies, and after it each compound that it might end. Unspaced scripts are left out."""
    starts: list[int] = []
    end = -1
    text = text.translate(_PLAIN_SIGNS)
    for word in (_ASCII_WORD if text.isascii() else _unicode().word).finditer(text):
        if not word["unspaced"]:
            start = word.start() + bool(word["glue"])
            starts = [start, *starts[: _MOST_JOINED_PARTS - 1]] if start <= end + 1 else [start]
            end = word.end()
            yield from ((start, end) for start in starts)


def is_unspaced(term: str) -> bool:
    return not term.isascii() and _unicode().character.match(term) is not None


def is_pair(term: str) -> bool:
    """Whether the term is two characters of a script without spaces. The second has the next position."""
    return not term.isascii() and len(_unicode().character.findall(term)) == 2


def _plain(text: str) -> str:
    """Full-width and styled letters as ordinary ones, with one apostrophe and one hyphen."""
    text = unicodedata.normalize("NFKC", text.translate(_PLAIN_SIGNS))
    return text if text.isascii() else _unicode().invisible.sub("", text)


def _compounds(parts: list[str], end: int) -> list[Overlay]:
    """The parts, which end before that position, written as one word."""
    if not 1 < len(parts) <= _MOST_JOINED_PARTS or parts[-1] in _ADDRESS_ENDINGS or parts[0] == "www":
        return []
    first = end - len(parts)
    whole = (first, end - 1, "".join(parts))
    if len(parts) != 3:
        return [whole]
    # Wi-Fi-enabled and anti-Spider-Man
    return [whole, (first, first + 1, parts[0] + parts[1]), (first + 1, first + 2, parts[1] + parts[2])]
