"""The usual way to prepare a dump for Anserini: mwparserfromhell on all cores, into JSON lines."""

import json
import lzma
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import cycle
from multiprocessing import Pool
from pathlib import Path

import mwparserfromhell
from lxml import etree


def pages(dump: Path) -> Iterator[tuple[str, str]]:
    with lzma.open(dump) as stream:
        for _, page in etree.iterparse(stream, tag="{*}page"):
            yield page.findtext("{*}title", ""), page.findtext("{*}revision/{*}text", "")
            page.clear()


def parse(page: tuple[str, str]) -> tuple[str, str]:
    title, wikitext = page
    code = mwparserfromhell.parse(wikitext)
    links = [
        (link.title.strip_code(), None if link.text is None else link.text.strip_code())
        for link in code.ifilter_wikilinks()
    ]
    return json.dumps({"id": title, "contents": f"{title}\n{code.strip_code()}"}), json.dumps(links)


def main(dump: Path, folder: Path, threads: int) -> None:
    """Writes one file of documents for each of Anserini's threads, and a line of links for each page."""
    (folder / "documents").mkdir()
    with Pool(threads) as pool, ExitStack() as files:
        shards = [files.enter_context((folder / f"documents/{n}.jsonl").open("w")) for n in range(threads)]
        link_file = files.enter_context((folder / "links.jsonl").open("w"))
        for shard, (document, links) in zip(cycle(shards), pool.imap(parse, pages(dump), chunksize=16)):
            print(document, file=shard)
            print(links, file=link_file)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
