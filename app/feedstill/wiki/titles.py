"""Which article each title leads to, once redirects are followed and older copies of a page set aside."""

import numpy as np

from feedstill.support.arrays import Bools, Ints, Records

NOWHERE = -1


class Titles:
    """Articles are numbered in the order of the dumps, as their Lucene documents are."""

    def __init__(self, pages: Records) -> None:
        is_article = pages["is_article"]
        article_numbers = np.cumsum(is_article, dtype=np.int32) - 1
        # The sort is stable, so of two copies with one timestamp the later in the dumps wins.
        order = np.lexsort((pages["timestamp"], pages["title"]))
        titles = pages["title"][order]
        is_newest = np.append(titles[1:] != titles[:-1], True)
        newest = order[is_newest]
        self._hashes = titles[is_newest]

        self.is_current: Bools = np.zeros(np.count_nonzero(is_article), bool)
        """For each article, false if a newer copy of its page has replaced it."""
        self.is_current[article_numbers[newest[is_article[newest]]]] = True
        self.redirects = len(newest) - int(self.is_current.sum())

        # Articles lead to themselves. So does one extra place, the last, for whatever leads nowhere.
        articles = np.append(np.where(is_article[newest], article_numbers[newest], NOWHERE), NOWHERE)
        leads_to = np.arange(len(articles))
        redirects = np.flatnonzero(~is_article[newest])
        leads_to[redirects] = self._places(pages["redirect"][newest[redirects]])
        # Each round doubles the hops taken. A loop ends on a redirect, which is no article.
        for _ in range(len(redirects).bit_length()):
            leads_to[redirects] = leads_to[leads_to[redirects]]
            redirects = redirects[articles[leads_to[redirects]] == NOWHERE]
        self._articles: Ints = articles[leads_to].astype(np.int32)

    def resolve(self, hashes: Ints) -> Ints:
        """The article of each title, or NOWHERE."""
        return self._articles[self._places(hashes)]

    def _places(self, hashes: Ints) -> Ints:
        places = np.minimum(np.searchsorted(self._hashes, hashes), len(self._hashes) - 1)
        return np.where(self._hashes[places] == hashes, places, len(self._hashes))
