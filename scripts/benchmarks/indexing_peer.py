"""The peer of `feedstill index`: default feedparser on all cores, then IndexCollection for both indexes."""

import gzip
import io
import json
import lzma
import random
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import feedparser

from feedstill.java.jvm import anserini_jar, java_program

_RECORD = re.compile(rb"<FEEDNO>(.*?)</FEEDNO>.*?</DOCHDR>\s*(.*?)</DOC>", re.DOTALL)


def convert(bundles: list[Path], output: Path) -> None:
    """The bundles hold fetches of the same feeds."""
    titles, texts = {}, defaultdict[str, dict[object, str]](dict)
    for bundle in bundles:
        data = (gzip if bundle.suffix == ".gz" else lzma).decompress(bundle.read_bytes())
        for number, body in _RECORD.findall(data):
            parsed, id = feedparser.parse(io.BytesIO(body)), number.decode()
            titles[id] = parsed.feed.get("title", "")
            for place, entry in enumerate(parsed.entries):
                texts[id][entry.get("id", place)] = f"{entry.get('title', '')}\n{entry.get('summary', '')}"
    with (
        (output / "feeds" / f"{bundles[0].stem}.jsonl").open("w") as feeds,
        (output / "entries" / f"{bundles[0].stem}.jsonl").open("w") as entries,
    ):
        for id, title in titles.items():
            own = list(texts[id].values())
            print(json.dumps({"id": id, "contents": "\n".join([title, *own])}), file=feeds)
            for place in set(random.Random(id).choices(range(len(own)), k=100 if own else 0)):
                print(json.dumps({"id": f"{id}-{place}", "contents": own[place]}), file=entries)


def main(bundles: Path, output: Path, threads: int) -> None:
    for name in ("feeds", "entries"):
        (output / name).mkdir(parents=True, exist_ok=True)
    files = [sorted(bundles.rglob(name)) for name in {path.name for path in bundles.rglob("feeds-*")}]
    with ProcessPoolExecutor(threads) as pool:
        list(pool.map(convert, files, [output] * len(files)))
    for name in ("feeds", "entries"):
        command = [java_program(), "-cp", anserini_jar(), "io.anserini.index.IndexCollection"]
        command += [
            "-collection",
            "JsonCollection",
            "-input",
            output / name,
            "-index",
            output / f"{name}-index",
        ]
        subprocess.run(list(map(str, [*command, "-threads", threads])), check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
