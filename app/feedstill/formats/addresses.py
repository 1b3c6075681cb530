"""Web addresses as people type them, and as they may be shown, indexed or exported."""

import re
from collections.abc import Collection
from urllib.parse import quote, unquote, urlsplit

_WEB = re.compile(r"https?://[^/?#]", re.IGNORECASE)
_IS_HOST = re.compile(r"(?:[^\s!-,./:-@\[-^`{-~]++\.?)++|.*:.*").fullmatch  # A name, or IPv6's colons.
_READER_SCHEME = re.compile(r"^(?:feed|itpc|pcast|podcast):(?://)?", re.IGNORECASE)
# People leave @, / and # in a password unescaped. It goes on while what follows cannot be a host and port.
_USER = re.compile(
    r"""(?xi) ^ ((?:[a-z][a-z0-9+.:-]{0,20})?//)
    ( [^/?\#:@]*: [^/?\#]*@ (?: [^/?\#@.:]*+[/?] | [^/?\#@]*+\# ) [^@]*@
    | [^/?\#]*@
    | [^/?\#:\[]*: (?!\d*(?:[/?\#]|$)) [^@]*@ )"""
)
_INNER_LOGIN = re.compile(r"(?<=://)[^\s/?#@:]{1,200}+:[^\s/?#]{1,200}@")
# In prose an address, or the query of a relative one, ends at a space, a quote or a bracket.
_ADDRESS_IN_TEXT = re.compile(r"""(?:https?://|\?(?=[\w-]{1,40}=))(?:[.,:;!?]*+[^\s"'“”<>()\[\].,:;!?])++""")

# Names are compared in lower case, without - and _.
_SECRET_NAME = re.compile(
    r"(?:access|api|auth|feed|id|oauth|private|refresh|rss|user|xamzsecurity)?token"
    r"|(?:access|api|auth|feed|license|pass|private|rss|secret|user)key|(?:api|client)?secret"
    r"|auth|authorization|oauth|jwt|hmac|credentials?|password|passwd|pwd|torrentpass"
    r"|xamzcredential|xamzsignature"
)
# `key=music` and `session=2027` choose what a feed is about; with a random value they let its reader in.
_DOUBTFUL_NAME = re.compile(r"key|pass|pw|sig|signature|sid|session|j?sessionid|(?:php)?sessid")
# The value is only looked at, since it may be an address with pairs of its own.
_PAIR = re.compile(r"(?<=[?#&;])([\w-]{1,40}+)=(?=([^?&#;]{0,4000}+))", re.A)
_ESCAPED_PAIR = re.compile(
    r"(?<=%3F|%26)([\w-]{1,40}+)%3D(?=((?:(?!%26|%23|%3F)[^&#;\s]){0,4000}+))", re.A | re.I
)
_GAP = "\0"
_SEPARATOR_AFTER_GAP = re.compile(r"\0(?:&amp;|[&;]|%26)(?=[^\s#])", re.I)
_SEPARATOR_BEFORE_GAP = re.compile(r"(?:&amp;|[?#&;]|%3F|%26)?\0&?", re.I)
_CONSONANT = "[b-df-gj-np-tv-xz]"
_ODDITY = re.compile(
    r"[A-Za-z](?=[0-9])|[0-9](?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))|[A-Z](?=[A-Z][a-z])"
    rf"|(?i:q(?!u)|[jvwxz](?={_CONSONANT})|(?<={_CONSONANT}{{3}}){_CONSONANT})"
)
_HEXADECIMAL = re.compile(r"[0-9a-f]{12}|[0-9a-f-]{32}", re.IGNORECASE)


def feed_address(text: str) -> str:
    """The http or https address that `text` stands for. Raises ValueError, with the reason, if none."""
    url = _READER_SCHEME.sub("", text.strip())
    if url != text.strip() and not _WEB.match(url):
        url = f"http://{url}"
    if not _WEB.match(url):
        raise ValueError("only http:// and https:// addresses can be fetched")
    try:
        parts = urlsplit(url)
        is_sound = bool(parts.hostname) and parts.port != 0 and url.isprintable()
        is_sound &= not ((login := _USER.match(url)) and set(login[2]) & set("/?#"))
    except ValueError:
        is_sound = False
    if not is_sound:
        raise ValueError("not a valid address; in a password write / as %2F, ? as %3F and # as %23")
    if not _IS_HOST(parts.hostname or ""):
        raise ValueError("not a web address; one looks like https://example.org/feed")
    return url


def shareable(url: str) -> str:
    """`url` as it may be given to another program: empty unless it is http or https."""
    return without_credentials(url) if _WEB.match(url) else ""


def without_credentials(url: str, known: Collection[str] = ()) -> str:
    """`url` without its login and its secret `name=value` pairs. Nothing else in it changes.

    `known` is `secrets_in` the address of the feed that `url` stands in, which may repeat them anywhere.
    """
    if "@" in url:
        url = _INNER_LOGIN.sub("", _USER.sub(r"\1", url))
    if "=" in url:
        url = _without_pairs(url, _PAIR, known)
    if "%3" in url:
        url = _without_pairs(url, _ESCAPED_PAIR, known)
    return _without_values(url, known) if known else url


def text_without_credentials(text: str, known: Collection[str] = ()) -> str:
    """The same for each address in a text."""
    if "=" in text or ("@" in text and "://" in text):
        text = _ADDRESS_IN_TEXT.sub(lambda address: without_credentials(address[0], known), text)
    return _without_values(text, known) if known else text


def secrets_in(url: str) -> list[str]:
    """The values of its secret pairs that no other text could be mistaken for, as written and as meant."""
    values = (value for name, value in _PAIR.findall(url) if _is_secret(name, value) and _looks_random(value))
    spellings = {each for value in values for each in (value, unquote(value), quote(unquote(value), safe=""))}
    return sorted(spellings, key=len, reverse=True)


def _without_pairs(url: str, pair: re.Pattern[str], known: Collection[str]) -> str:
    kept, position = [], 0
    for match in pair.finditer(url):
        if match.start() >= position and (match[2] in known or _is_secret(match[1], match[2])):
            kept.append(url[position : match.start()])
            position = match.end(2)
    if not kept:
        return url
    return _SEPARATOR_BEFORE_GAP.sub("", _SEPARATOR_AFTER_GAP.sub("", _GAP.join([*kept, url[position:]])))


def _without_values(text: str, known: Collection[str]) -> str:
    for secret in known:
        text = text.replace(secret, "")
    return text


def _is_secret(name: str, value: str) -> bool:
    name = name.lower().replace("_", "").replace("-", "")
    if _SECRET_NAME.fullmatch(name):
        return not value.startswith(("$", "{"))  # A tutorial's placeholder.
    if name == "feed":  # Reddit's token. Others name a feed by its address or its id.
        return bool(re.fullmatch("[0-9a-f]{40}", value))
    return bool(_DOUBTFUL_NAME.fullmatch(name)) and _looks_random(value)


def _looks_random(value: str) -> bool:
    """Words and numbers, however they are joined, seldom change class or pile up consonants."""
    value = unquote(value)
    least = max(5 if len(value) < 12 else 4, len(value) / 4.5)
    return len(_ODDITY.findall(value)) >= least or bool(_HEXADECIMAL.search(value))
