"""The example entries of a watch, named by file or by their link."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import feedstill
from feedstill.corpus.identity import shown_id
from feedstill.filtering.topic import Document
from feedstill.formats.addresses import without_credentials
from feedstill.formats.sources import read_fetches
from feedstill.formats.text import read_text
from feedstill.index.storage import has_index
from feedstill.model.feed import Skipped
from feedstill.support.errors import InputError, PathArg


def find_examples(
    names: Sequence[str], index_dir: PathArg, on_skip: Callable[[Skipped], object]
) -> list[str | Document]:
    """The texts of all entries in these files, and the indexed entries with these links or ids."""
    files = list(filter(os.path.exists, names))
    texts: list[str | Document] = [text for file in files for text in _texts_in(file, on_skip)]
    missing = set(names) - set(files)
    for entry in feedstill.Index(index_dir).entries() if missing and has_index(Path(index_dir)) else ():
        if found := missing.intersection((entry.link, entry.id, shown_id(entry))):
            texts.append(Document(entry.id, entry.contents, entry.feed_id))
            missing -= found
            if not missing:
                break
    if missing:
        raise InputError(
            without_credentials(min(missing)), "is neither a file nor the link of an indexed entry"
        )
    return texts


def _texts_in(file: str, on_skip: Callable[[Skipped], object]) -> list[str]:
    if Path(file).suffix.lower() in (".txt", ".md"):
        texts = [read_text(file).strip()]
    else:
        texts = [entry.contents for fetch in read_fetches([file], on_skip) for entry in fetch.entries]
    if not any(texts):
        raise InputError(file, "holds no example; give a .txt file, a saved page or a feed")
    return texts
