"""A feed server on loopback, and a network that exists only in memory."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from xml.sax.saxutils import escape

import httpx

from feedstill import Index
from feedstill.live import list_subscriptions
from feedstill.live.downloads.hosts import Network


def rss(*texts, title="A feed", head=""):
    """Each text is an entry's title, or its title and, after a colon, its description."""
    items = "".join(
        f"<item><title>{escape(name)}</title><description>{escape(rest)}</description>"
        f"<link>http://site.example/{hashlib.md5((title + name).encode()).hexdigest()[:12]}</link></item>"
        for name, _, rest in (text.partition(":") for text in texts)
    )
    return f'<rss version="2.0"><channel><title>{title}</title>{head}{items}</channel></rss>'.encode()


def opml(*urls):
    return "<opml><body>" + "".join(f'<outline xmlUrl="{url}"/>' for url in urls) + "</body></opml>"


def contents(index):
    opened = Index(index)
    return {id: sorted(entry.title for entry in opened.feed(id).entries) for id in opened.feed_ids}


def healths(index):
    return [subscription.health for subscription in list_subscriptions(index)]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(self.path, lambda handler: handler.answer(404))
        if callable(page):
            page(self)
        else:
            self.serve(page)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def serve(self, body):
        etag = f'"{hashlib.md5(body).hexdigest()}"'
        if self.headers["If-None-Match"] == etag:
            self.answer(304)
        else:
            self.answer(200, body, ETag=etag)

    def answer(self, status, body=b"", **headers):
        self.server.statuses.append(status)
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def stall(self):
        self.server.closing.wait()

    def drip(self):
        self.answer(200, Content_Length=10**6)
        while not self.server.closing.wait(0.05):
            self.wfile.write(b" ")

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a body, or to a function of the Handler."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.requests, self.statuses = {}, [], []
        self.closing = threading.Event()

    def add(self, path, page):
        self.pages[path] = page
        return f"http://127.0.0.1:{self.server_port}{path}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class MockNetwork(Network):
    """Opens no socket. `names` maps a host to its addresses, and `pages` host and path to an answer."""

    def __init__(self, names, pages, proxy=None):
        self.names, self.pages, self.proxy_url, self.requests = names, pages, proxy, []

    async def resolve(self, name):
        try:
            return [ip_address(address) for address in self.names.get(name, name).split()]
        except ValueError:
            raise OSError("unknown name") from None

    def proxy(self, url):
        return self.proxy_url

    def transport(self, url, proxy):
        return httpx.MockTransport(self.answer)

    def answer(self, request):
        self.requests.append(request)
        page = self.pages[request.headers["host"] + request.url.path]
        status, headers, body = page(request) if callable(page) else page
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(body))


def ok(body):
    return 200, {}, body


def redirect(location, status=302):
    return status, {"location": location}, b""
