"""Packs everything that users store, as this release writes it: `python -m tests.releases.make_fixture`.

Run it once for each new format version. An existing fixture is never written again.
"""

import tarfile
import tempfile
from pathlib import Path

from tests.live.site import Site, rss

import feedstill
from feedstill import filtering, live, sample
from feedstill.index.storage import FORMAT_VERSION

BIRDS = ["Herons:A grey heron stood in the river", "Swifts:The swifts have left"]
BREAD = ["Rye:Rye bread needs a sour starter", "Ovens:Steam gives bread its crust"]


def write(folder):
    index = folder / "index"
    with Site() as site:
        urls = [
            site.add("/birds", rss(*BIRDS, title="Birds")),
            site.add("/bread", rss(*BREAD, title="Bread")),
        ]
        live.fetch_feeds(urls, index)
        live.add_watch("herons", index, query="heron", false_alarm=0.02)
        site.add("/birds", rss(BIRDS[0], "Swifts:The swifts are back", "Nests:A heron nest", title="Birds"))
        live.fetch_feeds([], index)
    (alert,) = live.run_watches(index)
    live.mark_alert(alert.id, True, index)
    feedstill.build_wiki([sample.WIKI], folder / "wiki")
    topic = feedstill.TrackedTopic("herons", query="heron")
    filtering.save_topic(
        topic.with_feedback(feedstill.Document("n1", "Herons nest"), True), folder / "topic.json"
    )
    (folder / "system.toml").write_text(feedstill.system_to_toml(feedstill.load_system("cmu-feed-wiki")))


def unpack(version, folder):
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch))
        with tarfile.open(Path(__file__).with_name(f"format-{FORMAT_VERSION}.tar.xz"), "x:xz") as archive:
            for path in sorted(Path(scratch).iterdir()):
                archive.add(path, path.name)
