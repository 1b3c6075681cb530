"""Web addresses as people type them, and as they may be shown, indexed or exported."""

import re
from urllib.parse import urlsplit

_WEB = re.compile(r"https?://[^/?#]", re.IGNORECASE)
_READER_SCHEME = re.compile(r"^(?:feed|itpc|pcast|podcast):(?://)?", re.IGNORECASE)
# People leave @, / and # in a password unescaped. After a colon, anything but a port is such a password.
_USER = re.compile(
    r"^((?:[a-z][a-z0-9+.:-]{0,20})?//)(?:[^/?#]*@|[^/?#:\[]*:(?!\d*(?:[/?#]|$))[^@]*@)", re.IGNORECASE
)
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|authori[sz]ation"
    r"|(?:(?:api|access|auth|feed|rss|user|pass|private|license)[_-]?key|oauth)$"
    r"|(?:^|[^a-z])(?:auth|pass|pwd|pw|sig|jwt|hmac)(?:$|[^a-z])",
    re.IGNORECASE,
)
# `key=music` and `session=2027` choose what a feed is about; with a longer value they let its reader in.
_DOUBTFUL_NAME = re.compile(r"sess|(?:^|[^a-z])(?:key|sid)(?:$|[^a-z])", re.IGNORECASE)
_LONG_HEX = re.compile(r"[0-9a-f]{32,}", re.IGNORECASE)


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
    except ValueError:
        is_sound = False
    if not is_sound:
        raise ValueError("not a valid address; in a password write / as %2F, ? as %3F and # as %23")
    return url


def shareable(url: str) -> str:
    """`url` as it may be given to another program: empty unless it is http or https."""
    return without_credentials(url) if _WEB.match(url) else ""


def without_credentials(url: str) -> str:
    """`url` without `user:password@` and without query parameters that look like tokens."""
    rest, hash_sign, fragment = _USER.sub(r"\1", url).partition("#")
    address, _, query = rest.partition("?")
    kept = "&".join(parameter for parameter in query.split("&") if not _is_secret(parameter))
    return address + (f"?{kept}" if kept else "") + hash_sign + fragment


def tokens_in(url: str) -> list[str]:
    """The query parameters, as `name=value`, that `without_credentials` takes out."""
    return list(filter(_is_secret, urlsplit(url).query.split("&")))


def _is_secret(parameter: str) -> bool:
    name, equals, value = parameter.partition("=")
    if not equals:
        return bool(_LONG_HEX.fullmatch(name))
    random_looking = _LONG_HEX.fullmatch(value) and not name.lower().endswith("id")
    return bool(
        random_looking or _SECRET_NAME.search(name) or (len(value) >= 8 and _DOUBTFUL_NAME.search(name))
    )
