"""Has the release subscribe to FEEDS and packs its index: `python -m tests.live.released ITS_COMMAND`."""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.live.site import Site

ARCHIVE = Path(__file__).parents[1] / "data/released-subscriptions.tar.xz"
TOKEN = "c2VjcmV0LXRva2Vu=="


def feed(title, *items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>{title}</title>{body}</channel></rss>'.encode()


def post(title, link):
    return f"<title>{title}</title><link>http://site.example/{link}</link>"


# What the release dropped, merged, cut out or let through.
FEEDS = {
    "/tags": feed("Tags", post("Sourdough and honey", "1") + "<category>beekeeping</category>"),
    "/daily": feed(
        "Daily",
        *(f"<title>Sourdough</title><pubDate>0{day} Jan 2024 06:00:00 GMT</pubDate>" for day in (1, 2, 3)),
    ),
    "/ai?key=artificial-intelligence": feed("AI", post("Sourdough robots", "artificial-intelligence/1")),
    "/school?assessment=maths": feed("School", post("Sourdough sums", "2?assessment=maths")),
    f"/paid?token={TOKEN}": feed("Paid", post("Sourdough secrets", f"3?token={TOKEN}")),
}

if __name__ == "__main__":
    with Site() as site, tempfile.TemporaryDirectory() as index:
        urls = [site.add(path, body) for path, body in FEEDS.items()]
        for arguments in (["fetch", *urls], ["watch", "add", "sourdough"]):
            subprocess.run([sys.argv[1], *arguments, "--index", index], check=True)
        with tarfile.open(ARCHIVE, "x:xz") as archive:
            archive.add(index, "index")
