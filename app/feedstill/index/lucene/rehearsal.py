"""Uses Java in each way that a build or a search does, so that its classes can be listed."""

import sys
from itertools import product
from pathlib import Path

from feedstill.analysis.filters import Filters
from feedstill.index.lucene.documents import Detail
from feedstill.index.lucene.searching import Bag, LuceneIndex
from feedstill.index.lucene.writing import join_indexes, prune_index, write_index
from feedstill.java.jvm import java_class
from feedstill.model.analyzer import ANSERINI, AnalyzerSettings
from feedstill.model.system import Scoring


def rehearse(folder: Path) -> None:
    for settings in (AnalyzerSettings(), ANSERINI):
        Filters(settings).apply(["Herons", "of", "rivers"])
    ids = list(map(str, range(300)))
    write_index(folder / "new", ids, (f"heron|2 river {id}" for id in ids), Detail.COUNTS, None, range(300))
    prune_index(folder / "pruned", folder / "new", [0])
    join_indexes(folder / "joined", [folder / "pruned", folder / "new"])
    for shuffled, scoring in product((False, True), (Scoring("lucene-bm25"), Scoring("lucene-dirichlet"))):
        index = LuceneIndex(folder / "joined", shuffled)
        for weights in ({"heron": 1.0}, {"heron": 0.5, "river": 0.3, "7": 0.2}):
            for length_charge in (0.0, 1.0):
                index.best(Bag(weights, scoring, length_charge), 10)


if __name__ == "__main__":
    rehearse(Path(sys.argv[1]))
    # Java lists the calls that it has linked only as it shuts down, which Python's exit does not make it do.
    java_class("java.lang.System").exit(0)
