"""Writes entries as Blogs06 bundles of Atom feeds."""

from collections.abc import Iterable
from datetime import UTC, datetime
from xml.sax.saxutils import escape

from feedstill import Entry


def atom_entry(entry: Entry) -> str:
    times = (("published", entry.published), ("updated", entry.updated))
    dates = "".join(f"<{tag}>{_iso(time)}</{tag}>" for tag, time in times if time is not None)
    return (
        f"<entry><id>{escape(entry.guid)}</id><title>{escape(entry.title)}</title>{dates}"
        f"<content>{escape(entry.text)}</content></entry>\n"
    )


def bundle_record(feed_id: str, title: str, description: str, entries: Iterable[str]) -> bytes:
    return (
        f"<DOC>\n<FEEDNO>{feed_id}</FEEDNO>\n<DOCHDR>\nhttps://example.org/{feed_id}.atom\n"
        "Content-Type: application/atom+xml; charset=utf-8\n</DOCHDR>\n"
        f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{escape(title)}</title>'
        f"<subtitle>{escape(description)}</subtitle>\n{''.join(entries)}</feed>\n</DOC>\n"
    ).encode()


def _iso(time: int) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat()
