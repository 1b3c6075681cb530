"""The passage of an entry that best shows why it was found."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from feedstill.analysis.analyzer import Analyzer
from feedstill.corpus.identity import shown_id
from feedstill.corpus.records import StoredEntry
from feedstill.model.feed import BOUNDARY
from feedstill.model.results import EntryHit
from feedstill.retrieval.marks import Mark, find_marks, guess_marks

SNIPPET_CHARACTERS = 220
_LEAD_IN = 40


def show_entries(
    entries: Sequence[StoredEntry], weights: Mapping[str, float], analyzer: Analyzer
) -> list[EntryHit]:
    """The snippet is from the text, unless the terms are only in its images, tags or authors."""
    rests = [" · ".join(filter(None, (each.image_text, *each.categories, *each.authors))) for each in entries]
    texts = [text for entry, rest in zip(entries, rests, strict=True) for text in (entry.text, rest)]
    snippets = cut_snippets(texts, weights, analyzer)
    titles = find_marks([entry.title for entry in entries], weights, analyzer)
    shown = []
    for entry, in_title, text, rest in zip(entries, titles, snippets[::2], snippets[1::2], strict=True):
        chosen = rest if not entry.text or (rest[1] and not text[1] and not in_title) else text
        date = None if entry.date is None else f"{np.datetime64(entry.date, 's')}+00:00"
        shown.append(EntryHit(shown_id(entry), entry.title, entry.link, date, *chosen, _spans(in_title, 0)))
    return shown


def cut_snippets(
    texts: Sequence[str], weights: Mapping[str, float], analyzer: Analyzer
) -> list[tuple[str, list[tuple[int, int]]]]:
    """Each text's snippet, and where the terms lie in it.

    Analysing whole texts would take most of a search's time. So the passage is chosen by a guess, and the
    whole text is analysed only if that passage has none of the weightier terms.
    """
    passages = [
        _passage(text, guess_marks(text, weights) if len(text) > SNIPPET_CHARACTERS else []) for text in texts
    ]
    marks = find_marks([text[part] for text, part in zip(texts, passages, strict=True)], weights, analyzer)
    weighty = max(weights.values(), default=0) / 2
    missed = [
        number
        for number, text in enumerate(texts)
        if len(text) > SNIPPET_CHARACTERS and all(weight < weighty for _, _, weight in marks[number])
    ]
    for number, own in zip(missed, find_marks([texts[n] for n in missed], weights, analyzer), strict=True):
        passages[number] = part = _passage(texts[number], own)
        inside = [mark for mark in own if part.start <= mark[0] and mark[1] <= part.stop]
        marks[number] = [(start - part.start, end - part.start, weight) for start, end, weight in inside]

    snippets = []
    for text, part, own in zip(texts, passages, marks, strict=True):
        before, after = "… " * (part.start > 0), " …" * (part.stop < len(text))
        passage = re.sub(r"[^\S ]", " ", text[part].replace(BOUNDARY, "·"))
        snippets.append((before + passage + after, _spans(own, len(before))))
    return snippets


def _passage(text: str, marks: Sequence[Mark]) -> slice[int, int, None]:
    """Where the most distinct weights meet."""

    def worth(first: int) -> float:
        limit = marks[first][0] + SNIPPET_CHARACTERS - _LEAD_IN
        return sum({weight for _, end, weight in marks[first : first + 20] if end <= limit})

    start = 0
    if marks and (focus := marks[max(range(len(marks)), key=worth)][0]) > _LEAD_IN:
        start = text.find(" ", focus - _LEAD_IN, focus) + 1 or focus
    end = start + SNIPPET_CHARACTERS
    if end < len(text) and (space := text.rfind(" ", end - _LEAD_IN, end)) > 0:
        end = space
    return slice(start, end)


def _spans(marks: Sequence[Mark], shift: int) -> list[tuple[int, int]]:
    return [(start + shift, end + shift) for start, end, _ in marks]
