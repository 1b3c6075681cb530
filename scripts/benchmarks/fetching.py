"""`fetch` against a feedparser loop on a loopback server, and `watch` on a small and a large index."""

import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

from msgspec.structs import replace

from benchmarks.harness import Bench, Row, feedstill, time_process
from feedstill import Index, StoredEntry, add_fetches, read_topics
from feedstill.formats.feeds.opml import Outline, opml_document
from feedstill.live import add_watch, list_alerts, list_subscriptions
from feedstill.model.feed import Fetch

LATENCY = 0.1
WATCHES = 200
ENTRIES_PER_FEED = 20
TROUBLE = {7: "stall", 27: "drip", 47: "fail", 48: "fail", 67: "redirect", 68: "redirect"}
"""What happens to these feeds of each hundred."""

# The loop is spared the stalling and dripping feeds, on which it would wait for ever.
FEEDPARSER_LOOP = """
import sys, feedparser
for url in sys.argv[1:]:
    feedparser.parse(url)
"""


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, bodies: list[bytes]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.bodies = bodies
        self.sent: list[int] = []
        self.closing = threading.Event()


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        time.sleep(LATENCY)
        folder, number = self.path.split("/")[1], int(self.path.split("/")[2])
        trouble = TROUBLE.get(number % 100) if folder == "feeds" else None
        if trouble == "stall":
            self.server.closing.wait()
        elif trouble == "drip":
            self._head(200, 10**6)
            with suppress(ConnectionError):
                while not self.server.closing.wait(0.2):
                    self.wfile.write(b" ")
            self.close_connection = True
        elif trouble == "fail":
            self._head(500)
        elif trouble == "redirect":
            self._head(301, Location=f"/moved/{number}")
        elif self.headers["If-None-Match"] == '"1"':
            self._head(304)
        else:
            self._head(200, len(self.server.bodies[number]), ETag='"1"')
            self.wfile.write(self.server.bodies[number])
            self.server.sent.append(number)

    def _head(self, status: int, length: int = 0, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(length), **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def measure(bench: Bench) -> Iterator[Row]:
    communities = Index(bench.index("communities"))
    entries = list(communities.entries(communities.entry_numbers()[: 500 * ENTRIES_PER_FEED]))
    server = Server([_rss(number, entries[number::500]) for number in range(500)])
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
            for count in (5, 500):
                yield from _fetch(server, count, Path(scratch, f"{count}-feeds"))
            shutil.copytree(communities.path, Path(scratch, "communities"))
            topics = read_topics(bench.data / "communities/narrow.topics")
            queries = [topic.title for topic in topics if len(topic.title) > 3][:WATCHES]
            for name in ("5-feeds", "communities"):
                yield from _watch(Path(scratch, name), queries, entries[::10])
    finally:
        server.closing.set()
        server.shutdown()
        server.server_close()


def _fetch(server: Server, count: int, index: Path) -> Iterator[Row]:
    urls = [f"http://127.0.0.1:{server.server_port}/feeds/{number}" for number in range(count)]
    troubles = [TROUBLE.get(number % 100) for number in range(count)]
    opml = index.with_suffix(".opml")
    opml.write_text(opml_document([Outline("", url) for url in urls], "benchmark"), "utf-8")
    answering = [url for url, trouble in zip(urls, troubles, strict=True) if trouble not in ("stall", "drip")]
    peer = time_process([sys.executable, "-c", FEEDPARSER_LOOP, *answering])
    first = time_process(feedstill("fetch", opml, "--index", index))
    read = sum(subscription.health == "ok" for subscription in list_subscriptions(index))
    healthy = sum(trouble in (None, "redirect") for trouble in troubles)
    note = f"{read} of {healthy} healthy feeds read, {first.peak_gb:.2f} GB"
    yield Row(f"fetch, {count} new feeds", first.seconds, "feedparser loop", peer.seconds, note)
    server.sent.clear()
    again = time_process(feedstill("fetch", "--index", index))
    yield Row(f"fetch, {count} unchanged feeds", again.seconds, note=f"{len(server.sent)} bodies sent")
    yield Row(f"feeds, {count} feeds", time_process(feedstill("feeds", "--index", index), 3).seconds)


def _watch(index: Path, queries: list[str], entries: list[StoredEntry]) -> Iterator[Row]:
    opened = Index(index)
    size = f"{opened.manifest.entries:,} entries"
    added = time_process(feedstill("watch", "add", "video games", "--index", index))
    yield Row(f"watch add, {size}", added.seconds)
    for number, query in enumerate(queries[1:]):
        add_watch(f"watch-{number}", index, query=query)
    news = tuple(replace(e, guid=f"new-{e.id}", link=f"http://news.example/{e.id}") for e in entries)
    add_fetches([Fetch(opened.feed_ids[0], news)], index)
    run = feedstill("watch", "run", "--atom", index / "alerts.xml", "--index", index)
    usage = time_process(run)
    note = f"{len(list_alerts(index))} alerts, {usage.peak_gb:.2f} GB"
    yield Row(f"watch run, {len(queries)} watches, {size} and {len(news):,} new", usage.seconds, note=note)
    yield Row(f"watch run, {size} and none new", time_process(run, 3).seconds)


def _rss(number: int, entries: list[StoredEntry]) -> bytes:
    items = "".join(
        f"<item><title>{escape(entry.title)}</title><link>{escape(entry.link)}</link>"
        f"<description>{escape(entry.text)}</description></item>"
        for entry in entries
    )
    return f'<rss version="2.0"><channel><title>Feed {number}</title>{items}</channel></rss>'.encode()
