"""One topic's id is `051` in TREC's topic files, `51` in its qrels, and either after a spreadsheet.

The Microblog track's `MB051` is `51` too.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

from feedstill.formats.rows import one_column


def match_topics(ids: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The known id for each of `ids` that has one: itself, or else the only one that is spelt alike."""
    ours = _by_plain_spelling(id for id in ids if id not in known)
    theirs = _by_plain_spelling(id for id in known if id not in ids)
    alike = {
        group[0]: theirs[plain][0] for plain, group in ours.items() if len(group) == len(theirs[plain]) == 1
    }
    return {id: id for id in ids if id in known} | alike


def _by_plain_spelling(ids: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for id in ids:
        plain = one_column(unicodedata.normalize("NFKC", id)).casefold()
        plain = re.sub(r"^mb(?=\d)", "", plain)
        if re.fullmatch(r"\d{1,15}(?:\.0+|(?:\.\d+)?e\+\d\d)?", plain):
            plain = f"{float(plain):.15g}"
        groups[plain].append(id)
    return groups
