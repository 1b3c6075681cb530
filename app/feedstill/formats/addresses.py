"""Web addresses as people type them, and as they may be shown, indexed or exported."""

import re

_WEB = re.compile(r"https?://[^/?#]", re.IGNORECASE)
_READER_SCHEME = re.compile(r"^(?:feed|itpc|pcast|podcast):(?://)?", re.IGNORECASE)
# Up to the last @ before the path, since people leave an @ in a password unescaped.
_USER = re.compile(r"^((?:[a-z][a-z0-9+.:-]{0,20})?//)[^/?#]*@", re.IGNORECASE)
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|session|authori[sz]ation"
    r"|(?:(?:api|access|auth|feed|rss|user|pass|private|license)key|oauth)$"
    r"|(?:^|[^a-z])(?:key|auth|pass|pwd|pw|sig|jwt|hmac|sid)(?:$|[^a-z])",
    re.IGNORECASE,
)
_LONG_HEX = re.compile(r"[0-9a-f]{32,}", re.IGNORECASE)


def feed_address(text: str) -> str:
    """The http or https address that `text` stands for. Raises ValueError, with the reason, if none."""
    url = _READER_SCHEME.sub("", text.strip())
    if url != text.strip() and not _WEB.match(url):
        url = f"http://{url}"
    if not _WEB.match(url):
        raise ValueError("only http:// and https:// addresses can be fetched")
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


def _is_secret(parameter: str) -> bool:
    name, equals, value = parameter.partition("=")
    if not equals:
        return bool(_LONG_HEX.fullmatch(name))
    random_looking = _LONG_HEX.fullmatch(value) and not name.lower().endswith("id")
    return bool(random_looking or _SECRET_NAME.search(name))
