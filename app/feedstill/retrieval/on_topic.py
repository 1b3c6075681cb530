"""Which entries are on a query's topic."""

import numpy as np

from feedstill.index.counting import Scope
from feedstill.index.reader import Index
from feedstill.model.query import Term
from feedstill.retrieval.plan import Plan
from feedstill.support.arrays import Bools, Floats


def judge_entries(index: Index, plan: Plan, entries: Scope) -> tuple[Floats, Bools]:
    """How well each entry shows the topic, or -inf if not at all; and whether it is on the topic."""
    asked = list(plan.terms())
    added = [term for term in plan.added_terms() if term not in asked]
    counts = index.counter.count([Term(term) for term in (*asked, *added)], entries)
    terms = np.repeat(np.arange(len(asked) + len(added)), np.diff(counts.starts))
    is_asked = terms < len(asked)
    has = np.bincount(counts.places, is_asked, len(entries))
    others = np.bincount(counts.places, ~is_asked, len(entries))
    on_topic = (has >= max(1, len(asked))) | (others >= 4)
    return np.where(on_topic | (has > 0), 100 * on_topic + 3 * has + others, -np.inf), on_topic
