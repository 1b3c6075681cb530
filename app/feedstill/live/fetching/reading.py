"""What a downloaded body holds."""

import re
from dataclasses import dataclass

import msgspec
import xxhash
from msgspec.structs import replace

from feedstill.formats.addresses import secrets_in, without_credentials
from feedstill.live.downloads.responses import Received
from feedstill.model.feed import Fetch, Skipped

_TTL = re.compile(rb"<ttl>\s*(\d{1,7})\s*</ttl>")


@dataclass(frozen=True)
class Reading:
    fetch: Fetch
    digest: str
    """The same for bodies that differ only in a time stamp or in markup."""
    ttl: int
    """The seconds for which the feed says that it stays as it is."""
    losses: list[Skipped]
    is_cut: bool
    """The document lacks its end, whether or not the download did."""


def read_body(received: Received, given_url: str) -> Reading:
    """Raises InputError if it is no feed."""
    from feedstill.formats.feeds.parsing import parse_feed

    # A private feed often repeats its reader's token in every link.
    secrets = [
        secret for url in (given_url, received.permanent_url, received.url) for secret in secrets_in(url)
    ]
    body, url = received.body or b"", without_credentials(received.permanent_url, secrets)
    losses: list[Skipped] = []
    fetch = parse_feed(
        body,
        source=url,
        url=received.url,
        content_type=received.content_type,
        secrets=secrets,
        on_loss=losses.append,
    )
    fetch = replace(fetch, feed_id="", url=url, fetched=None)
    ttl = _TTL.search(body)
    return Reading(
        fetch,
        xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode(fetch)),
        60 * int(ttl[1]) if ttl else 0,
        losses,
        any("is cut off" in loss.reason for loss in losses),
    )


def read_as_file(received: Received) -> Fetch:
    """With the id that `feedstill index` would give it."""
    from feedstill.formats.feeds.parsing import parse_feed

    return parse_feed(received.body or b"", source="", content_type=received.content_type)
