"""The real Anserini, in its own process, on the very text that an index holds: the independent baseline."""

import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import astuple, replace

from feedstill.analysis.analyzer import get_analyzer
from feedstill.java.jvm import anserini_jar, java_program
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.model.run import Ranking, Run, Topic
from feedstill.support.errors import FeedstillError
from feedstill.support.files import remove, replacing

if TYPE_CHECKING:
    from feedstill import Index

PREFIX = "anserini:"
BASELINES = {
    "bm25": ("-bm25",),
    "qld": ("-qld",),
    "bm25-rm3": ("-bm25", "-rm3"),
    "qld-rm3": ("-qld", "-rm3"),
    "qld-sdm": ("-qld", "-sdm"),
}
"""SearchCollection's options for the twin of each of our baseline presets."""

_KEPT = re.compile(r"[0-9a-f]{16,}(?:\.\w+){3,}")
"""The name of an index that we made for Anserini: the corpus's fingerprint, then the analyzer's settings."""


def index_command(documents: Path, lucene: Path, analyzer: AnalyzerSettings, threads: int) -> list[str]:
    """IndexCollection over a folder of JSONL files. It gives each file to one thread."""
    return _java(
        "io.anserini.index.IndexCollection",
        *("-collection", "JsonCollection", "-input", documents, "-index", lucene, "-threads", threads),
        *("-storePositions", "-storeDocvectors", *_analyzer_options(analyzer)),
    )


def search_command(
    lucene: Path,
    queries: Path,
    output: Path,
    baseline: str,
    analyzer: AnalyzerSettings,
    hits: int,
    threads: int,
) -> list[str]:
    """SearchCollection over a file made by `write_queries`."""
    return _java(
        "io.anserini.search.SearchCollection",
        *("-index", lucene, "-topics", queries, "-topicReader", "TsvInt", "-output", output),
        *("-hits", hits, "-threads", threads, "-parallelism", threads),
        *(*baseline_options(baseline), *_analyzer_options(analyzer)),
    )


def baseline_options(baseline: str) -> tuple[str, ...]:
    if baseline not in BASELINES:
        known = ", ".join(PREFIX + name for name in BASELINES)
        raise FeedstillError(f"there is no {PREFIX}{baseline}; choose one of {known}")
    return BASELINES[baseline]


def write_queries(queries: Sequence[str], path: Path, analyzer: AnalyzerSettings) -> None:
    """Numbered from 1, so that Anserini need not understand anyone's topic ids."""
    texts = (" ".join(get_analyzer(analyzer).prepare(query).split()) for query in queries)
    rows = (f"{number}\t{text}\n" for number, text in enumerate(texts, 1) if text)
    path.write_text("".join(rows), encoding="utf-8", errors="replace")


@contextmanager
def anserini_index(index: Index) -> Iterator[Path]:
    """Anserini's own index of the feeds. It is kept inside ours for next time, unless that is read-only."""
    analyzer = index.manifest.analyzer
    _analyzer_options(analyzer)
    name = ".".join(map(str, (index.manifest.fingerprint, *astuple(analyzer))))
    kept = index.path / "anserini" / re.sub(r"[^\w.]", "_", name)
    if kept.is_dir():
        yield kept
    elif os.access(kept.parent if kept.parent.exists() else index.path, os.W_OK):
        for outdated in kept.parent.glob("*"):
            if _KEPT.fullmatch(outdated.name) and any(outdated.glob("segments_*")):
                remove(outdated)
        _build(index, kept)
        yield kept
    else:
        with tempfile.TemporaryDirectory() as scratch:
            _build(index, Path(scratch, "index"))
            yield Path(scratch, "index")


def search(
    lucene: Path,
    analyzer: AnalyzerSettings,
    topics: Sequence[Topic],
    baseline: str,
    *,
    hits: int = 1000,
    fields: Sequence[str] = ("title",),
    threads: int = 1,
) -> tuple[Run, float | None]:
    """Anserini's run, and the seconds per topic that it reports, which leave out its start-up."""
    texts = [topic.text(fields) for topic in topics]
    # One query without terms would stop the whole of an SDM run.
    lengths = get_analyzer(replace(analyzer, name="anserini")).tokenize(texts).lengths()
    with tempfile.TemporaryDirectory() as scratch:
        queries, output = Path(scratch, "queries.tsv"), Path(scratch, "run.txt")
        write_queries(
            [text if terms else "" for text, terms in zip(texts, lengths, strict=True)], queries, analyzer
        )
        log = _execute(search_command(lucene, queries, output, baseline, analyzer, hits, threads), output)
        found: dict[int, dict[str, float]] = defaultdict(dict)
        # Not read_run: Anserini leaves the spaces in an id.
        for number, id, score in re.findall(r"(?m)^(\d+) Q0 (.*) \d+ (\S+) \S+$", output.read_text("utf-8")):
            found[int(number)][id] = float(score)
    rankings = {
        topic.id: Ranking(list(found[number]), np.array(list(found[number].values())))
        for number, topic in enumerate(topics, 1)
    }
    rate = re.search(r"~(\d+\.\d+) q/s", log)
    return Run(PREFIX + baseline, rankings), 1 / float(rate[1]) if rate and float(rate[1]) else None


def _build(index: Index, target: Path) -> None:
    try:
        with (
            replacing(target) as lucene,
            tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder,
        ):
            index.write_jsonl(Path(folder, "feeds.jsonl"))
            _execute(index_command(Path(folder), lucene, index.manifest.analyzer, 1), lucene)
    except OSError:
        # Another process may have built the same index meanwhile.
        if not target.is_dir():
            raise


def _execute(command: list[str], product: Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    log = done.stdout.decode(errors="replace")
    # Anserini logs most failures and then exits as if all were well.
    failure = re.search(r"(?m)^.*(?:\bERROR\b|\wException\b|\wError:|^Error:).*$", log)
    if done.returncode or failure or not product.exists():
        raise FeedstillError(f"Anserini failed: {failure[0].strip()[:300] if failure else log[-300:]}")
    return log


def _java(main_class: str, *arguments: object) -> list[str]:
    options = ("--enable-native-access=ALL-UNNAMED", "-Duser.language=en", "-Duser.country=US")
    return list(map(str, (java_program(), *options, "-cp", anserini_jar(), main_class, *arguments)))


def _analyzer_options(analyzer: AnalyzerSettings) -> tuple[str, ...]:
    english = analyzer.language == "en"
    if (
        analyzer.letters_only
        or analyzer.stemmer == "porter2"
        or (not english and analyzer.stemmer != "default")
    ):
        raise FeedstillError(
            "Anserini has no analyzer like this index's; build an index with the default stemmer to compare"
        )
    return "-language", analyzer.language, "-stemmer", analyzer.stemmer.replace("default", "porter")
