"""Alerts as messages in which a feed's text is only text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from feedstill.formats.addresses import shareable
from feedstill.live.alerts import Alert

MOST_WITH_SUMMARIES = 30
"""More alerts than this are sent as a list of titles and links."""

_TITLE_LENGTH = 200
# The rest is left for the escapes that a service needs.
_SHARE_OF_ROOM = 0.8
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]+")
# Chat services act on @name, <tag> and [text](address) even in plain text.
_INSIDE_CHAT_MARKUP = re.compile(r"(?<=[@<\]])(?=\S)")
_ZERO_WIDTH_SPACE = "\u200b"


class Message(NamedTuple):
    title: str
    body: str
    last_alert: int


def compose(alerts: Sequence[Alert], room: int, *, is_literal: bool) -> Iterator[Message]:
    """One watch's alerts in as few messages of `room` bytes as will do.

    `is_literal` says that the service acts on nothing in the text.
    """
    room = int(room * _SHARE_OF_ROOM)
    batch: list[Alert] = []
    body = ""
    for alert in alerts:
        paragraph = _paragraph(alert, is_literal, with_summary=len(alerts) <= MOST_WITH_SUMMARIES)
        if len(paragraph.encode()) > room:
            paragraph = _paragraph(alert, is_literal, with_summary=False)
        if batch and len((body + paragraph).encode()) > room:
            yield _message(batch, body, is_literal)
            batch, body = [], ""
        batch.append(alert)
        body += f"{paragraph}\n\n"
    if batch:
        yield _message(batch, body, is_literal)


def _message(alerts: Sequence[Alert], body: str, is_literal: bool) -> Message:
    last = alerts[-1]
    about = f"{len(alerts)} new entries" if alerts[1:] else "a new entry"
    # Apprise escapes no title, so only a literal one may quote a feed.
    if is_literal and not alerts[1:] and last.title:
        about = _line(last.title, _TITLE_LENGTH)
    return Message(f"{last.watch}: {about}", body.rstrip(), last.id)


def _paragraph(alert: Alert, is_literal: bool, *, with_summary: bool) -> str:
    title = _line(alert.title or alert.summary, _TITLE_LENGTH)
    feeds = _line(", ".join(filter(None, alert.feeds)) or alert.feed_id, _TITLE_LENGTH)
    summary = _line(alert.summary) if with_summary and alert.title else ""
    text = "\n".join(filter(None, (f"{title} ({feeds})", summary)))
    link = quote(shareable(alert.link), safe=":/?#&=%+,;!$*" + "@()[]'" * is_literal)
    if not is_literal:
        text = _INSIDE_CHAT_MARKUP.sub(_ZERO_WIDTH_SPACE, text)
    return f"{text}\n{link}" if link else text


def _line(text: str, length: int | None = None) -> str:
    return _UNPRINTABLE.sub(" ", text[:length]).strip()
