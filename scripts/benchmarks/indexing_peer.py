"""The peer of `feedstill index`: default feedparser on all cores, then IndexCollection for both indexes."""

import io
import json
import lzma
import random
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import feedparser

from feedstill.index.jvm import anserini_jar, java_program

_RECORD = re.compile(rb"<FEEDNO>(.*?)</FEEDNO>.*?</DOCHDR>\s*(.*?)</DOC>", re.DOTALL)


def convert(bundle: Path, output: Path) -> None:
    with (
        (output / "feeds" / f"{bundle.stem}.jsonl").open("w") as feeds,
        (output / "entries" / f"{bundle.stem}.jsonl").open("w") as entries,
    ):
        for id, body in _RECORD.findall(lzma.decompress(bundle.read_bytes())):
            parsed = feedparser.parse(io.BytesIO(body))
            texts = [f"{entry.get('title', '')}\n{entry.get('summary', '')}" for entry in parsed.entries]
            contents = "\n".join([parsed.feed.get("title", ""), *texts])
            print(json.dumps({"id": id.decode(), "contents": contents}), file=feeds)
            for number in set(random.Random(id).choices(range(len(texts)), k=100 if texts else 0)):
                print(json.dumps({"id": f"{id.decode()}-{number}", "contents": texts[number]}), file=entries)


def main(bundles: Path, output: Path, threads: int) -> None:
    for name in ("feeds", "entries"):
        (output / name).mkdir(parents=True, exist_ok=True)
    files = sorted(bundles.iterdir())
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
