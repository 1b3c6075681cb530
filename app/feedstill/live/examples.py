"""The example entries of a watch, named by file or by their link."""

import os
from collections.abc import Callable, Sequence

import feedstill
from feedstill.formats.addresses import without_credentials
from feedstill.model.feed import Skipped
from feedstill.support.errors import InputError, PathArg


def example_texts(
    names: Sequence[str], index_dir: PathArg, on_skip: Callable[[Skipped], object]
) -> list[str]:
    """The texts of all entries in the files among `names`, and of the indexed entries with these links or ids."""
    from feedstill.filtering import read_documents

    files = list(filter(os.path.exists, names))
    texts = [document.text for document in read_documents(files, on_skip)] if files else []
    missing = set(names) - set(files)
    for entry in feedstill.Index(index_dir).entries() if missing else ():
        if found := missing.intersection((entry.link, entry.id)):
            texts.append(entry.contents)
            missing -= found
            if not missing:
                break
    if missing:
        raise InputError(
            without_credentials(min(missing)), "is neither a file nor the link of an indexed entry"
        )
    return texts
