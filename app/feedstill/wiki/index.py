"""An open Wikipedia index."""

from pathlib import Path

import numpy as np

from feedstill.analysis.analyzer import get_analyzer
from feedstill.index.array_files import load_array
from feedstill.index.lucene.searching import LuceneIndex
from feedstill.index.storage import Manifest, damaged_files, read_manifest
from feedstill.model.system import Scoring
from feedstill.support.arrays import Ints
from feedstill.support.errors import DamagedIndexError, PathArg
from feedstill.wiki.graph import LinkGraph

KIND = "Wikipedia"
TEXT, REPLACED = "text", "replaced.npy"


class WikiManifest(Manifest, frozen=True, kw_only=True):
    folder: str
    articles: int
    redirects: int
    links: int
    fingerprint: str
    """The same for the same pages and analyzer, however the dumps were packed or split."""


def read_wiki_manifest(directory: Path) -> WikiManifest:
    return read_manifest(directory, WikiManifest, KIND, "index-wiki DUMP")


class WikiIndex:
    """What `build_wiki` wrote to `directory`. Safe to share between threads."""

    def __init__(self, directory: PathArg) -> None:
        self.path = Path(directory)
        self.manifest = read_wiki_manifest(self.path)
        if damaged := damaged_files(self.path, self.manifest):
            raise DamagedIndexError(
                f"{self.path / damaged[0]} is missing or damaged; build the index again with "
                f"`feedstill index-wiki DUMP --index {self.path}`"
            )
        folder = self.path / self.manifest.folder
        self.analyzer = get_analyzer(self.manifest.analyzer)
        self.graph = LinkGraph(folder)
        self._text = LuceneIndex(folder / TEXT)
        self._replaced: Ints = load_array(folder / REPLACED)

    def search(self, query: str, scoring: Scoring, count: int) -> Ints:
        """The best articles for a query in Lucene's classic syntax, best first."""
        asked = count
        while True:
            found = self._text.rank(query, scoring, asked)
            current = found[~np.isin(found, self._replaced)]
            if len(current) >= count or len(found) < asked:
                return current[:count]
            asked *= 2
