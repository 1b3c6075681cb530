"""One Apprise address: checking it, naming it without its secrets, and sending text to it."""

import re
from importlib.util import find_spec
from urllib.parse import unquote

from feedstill.support.errors import FeedstillError

MAX_ADDRESS_LENGTH = 4000

# Mail, webhooks and ntfy. Other services may act on the text, and may have a token where these have a host.
_LITERAL = re.compile(r"(?:mailto|json|xml|form|ntfy)s?://", re.IGNORECASE)
_SITE = re.compile(r"localhost|[\d.]{7,}|(?:[\w-]+\.)*([\w-]+\.[a-z]+)", re.IGNORECASE)
_PIECE = re.compile(r"[^\s:/@?&=,#\"']{5,}")


def delivery_installed() -> bool:
    """Whether feedstill has its `delivery` extra."""
    return find_spec("apprise") is not None


class Channel:
    def __init__(self, address: str) -> None:
        """Raises FeedstillError, which never quotes the address."""
        if not delivery_installed():
            raise FeedstillError("sending alerts needs Apprise: install feedstill with its `delivery` extra")
        import apprise

        # The user names the host, so it may be private. Nothing may lead on from there, or to a file.
        self._asset = apprise.AppriseAsset(
            app_id="feedstill",
            app_desc="feedstill",
            http_redirects=False,
            reject_path="*",
            image_url_mask="",
            image_url_logo="",
            interpret_emojis=False,
        )
        is_sound = address.isprintable() and len(address) <= MAX_ADDRESS_LENGTH
        service = apprise.Apprise.instantiate(address, self._asset) if is_sound else None
        if service is None:
            raise FeedstillError(
                "that is no address that Apprise can send to; write it like "
                "mailtos://user:password@example.org, jsons://example.org/hook or ntfy://topic"
            )
        if service.redirects or service.optional:
            raise FeedstillError("leave `redirect` and `optional` out of the address; they could lose alerts")
        self._address, self._service = address, service
        self.is_literal = bool(_LITERAL.match(address))
        self.room: int = service.body_maxlen
        """The length that one message may have. Some services count it in bytes."""

    @property
    def name(self) -> str:
        """Such as `E-Mail at example.org`."""
        site = _SITE.fullmatch(self._service.host or "") if self.is_literal else None
        return f"{self._service.service_name}" + (f" at {site[1] or site[0]}" if site else "")

    def send(self, title: str, body: str) -> None:
        """Raises FeedstillError with the reason."""
        import apprise

        sender = apprise.Apprise(self._service, asset=self._asset)
        # Told that it has plain text, Apprise escapes it for services that want HTML or Markdown.
        with sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT) as result:
            if not result:
                reason = next((entry.message for entry in result.logs()), "the message was not accepted")
                raise FeedstillError(self._without_secrets(reason))

    def _without_secrets(self, text: str) -> str:
        """Any piece of an address may be the secret."""
        written = _PIECE.findall(self._address.partition("://")[2])
        for piece in sorted({*written, *map(unquote, written)}, key=len, reverse=True):
            if piece not in self.name:
                text = text.replace(piece, "…")
        return " ".join(text.split())[:300]
