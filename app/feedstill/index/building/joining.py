"""The third step of a build: joins parts, and what stays of the last build, into a new one.

The result is the same, byte for byte, however the feeds arrived. No text is parsed or analysed here.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy import uint64 as unsigned

from feedstill.analysis.analyzer import GAP
from feedstill.index.array_files import blocks, load_array, pack_strings, unpack_strings, writing_array
from feedstill.index.building.parts import ORIGINS
from feedstill.index.catalog import Catalog
from feedstill.index.postings import BLOCK, MOST_FEEDS, MOST_POSITIONS, Stream, tally_terms
from feedstill.index.record import RECORD, SAMPLE
from feedstill.index.vocabulary import Vocabulary, join_vocabularies
from feedstill.support.arrays import Ints, ranges, starts_of
from feedstill.support.compiling import compiled
from feedstill.support.errors import FeedstillError


@dataclass(frozen=True)
class Origins:
    """The number that each feed and each extent had in the last build; -1 if it is new or has changed."""

    feeds: Ints
    extents: Ints


@dataclass(frozen=True)
class _Runs:
    """Pieces of the sources' files, in the order in which the new build has them."""

    sources: Ints
    starts: Ints
    sizes: Ints


def join(last: Path | None, parts: Sequence[Path], dropped: Collection[str], folder: Path) -> Origins:
    """Writes all but the postings. A feed of a part takes the place of the same feed in the `last` build."""
    sources = [last, *parts] if last else list(parts)
    catalogs = [Catalog.load(source) for source in sources]

    def joint(name: str) -> Ints:
        """Feeds and extents are numbered through all sources, those of the last build first."""
        return np.concatenate([getattr(catalog, name) for catalog in catalogs])

    def runs(name: str, chosen: Ints) -> _Runs:
        cuts = [getattr(catalog, name) for catalog in catalogs]
        owners = np.repeat(np.arange(len(cuts)), [len(each) - 1 for each in cuts])
        starts, sizes = np.concatenate([each[:-1] for each in cuts]), np.concatenate(list(map(np.diff, cuts)))
        return _Runs(owners[chosen], starts[chosen], sizes[chosen])

    all_ids = (id for catalog in catalogs for id in unpack_strings(catalog.feed_ids, catalog.feed_id_starts))
    numbers = {id: number for number, id in enumerate(all_ids) if id not in dropped}
    ids = sorted(numbers)
    feeds = np.array([numbers[id] for id in ids], np.int64)
    own = runs("feed_starts", feeds)
    shifts = starts_of(np.array([len(catalog.extent_keys) for catalog in catalogs]))
    extents = ranges(shifts[own.sources] + own.starts, own.sizes)
    kept = np.arange(shifts[1] if last else 0)
    origins = np.concatenate([kept, *(np.load(part / ORIGINS) for part in parts)])[extents]
    analysed = np.where(origins >= 0, origins, extents)

    texts = runs("extent_starts", analysed)
    if len(ids) > MOST_FEEDS or texts.sizes.sum() > MOST_POSITIONS:
        raise FeedstillError(
            f"an index holds up to {MOST_FEEDS:,} feeds and {MOST_POSITIONS:,} words; divide the inputs"
        )
    folder.mkdir(exist_ok=True)
    _join_tokens(sources, texts, folder)
    letters, id_starts = pack_strings(ids)
    made = {
        "feed_ids": letters,
        "feed_id_starts": id_starts,
        "feed_starts": starts_of(own.sizes),
        "feed_record_starts": _copy_bytes(sources, RECORD, runs("feed_record_starts", feeds), folder),
        "feed_sample_starts": _copy_bytes(sources, SAMPLE, runs("feed_sample_starts", feeds), folder),
        "extent_starts": starts_of(texts.sizes),
        "extent_title_spans": joint("extent_title_spans")[analysed],
        "extent_lengths": joint("extent_lengths")[analysed],
    }
    copied = {field.name: joint(field.name)[extents] for field in fields(Catalog) if field.name not in made}
    Catalog(**made, **copied).save(folder)  # type: ignore[arg-type]
    return Origins(np.where((own.sources == 0) & bool(last), feeds, -1), origins)


def _copy_bytes(sources: Sequence[Path], name: str, runs: _Runs, folder: Path) -> Ints:
    """Gives where each run starts in the new file."""
    starts = starts_of(runs.sizes)
    goes_on = (runs.sources[1:] == runs.sources[:-1]) & (runs.starts[1:] == (runs.starts + runs.sizes)[:-1])
    firsts = np.flatnonzero(np.append(True, ~goes_on)[: len(runs.sizes)])
    sizes = np.diff(starts[firsts], append=starts[-1])
    with (folder / name).open("wb") as target:
        for first, size in zip(firsts.tolist(), sizes.tolist(), strict=True):
            with (sources[runs.sources[first]] / name).open("rb") as file:
                file.seek(runs.starts[first])
                for done in range(0, size, BLOCK):
                    target.write(file.read(min(BLOCK, size - done)))
    return starts


def _join_tokens(sources: Sequence[Path], texts: _Runs, folder: Path) -> None:
    new_starts = starts_of(texts.sizes)
    vocabularies, used, joined = [Vocabulary.load(source) for source in sources], [], []
    by_source = np.lexsort([texts.starts, texts.sources])
    cuts = texts.sources[by_source].searchsorted(np.arange(1, len(sources)))
    for source, vocabulary, own in zip(sources, vocabularies, np.split(by_source, cuts), strict=True):
        starts, sizes, rows = texts.starts[own], texts.sizes[own], Stream.load(source).joined
        firsts, ends = rows[:, 0].searchsorted([starts, starts + sizes])
        joined.append(rows[ranges(firsts, ends - firsts)].astype(np.int64))
        joined[-1][:, :2] += np.repeat(new_starts[own] - starts, ends - firsts)[:, None]
        counts = np.bincount(joined[-1][:, 2], minlength=len(vocabulary))
        tally_terms(source, starts, sizes, counts)
        used.append(counts > 0)

    vocabulary, numbers = join_vocabularies(vocabularies, used)
    vocabulary.save(folder)
    for rows, new in zip(joined, numbers, strict=True):
        rows[:, 2] = new[rows[:, 2]]
    rows = np.concatenate(joined).astype(np.uint32)
    np.save(folder / "joined.npy", rows[np.argsort(rows[:, 0], kind="stable")])
    with writing_array(folder / "tokens.npy", np.int32) as file:
        for first, end in blocks(new_starts, BLOCK):
            block = np.empty(new_starts[end] - new_starts[first], np.int32)
            for number in np.flatnonzero(np.bincount(texts.sources[first:end])).tolist():
                own = first + np.flatnonzero(texts.sources[first:end] == number)
                tokens, places = (
                    load_array(sources[number] / "tokens.npy"),
                    new_starts[own] - new_starts[first],
                )
                _renumber(tokens, texts.starts[own], texts.sizes[own], numbers[number], block, places)
            file.write(block.data)


@compiled
def _renumber(tokens: Ints, starts: Ints, sizes: Ints, numbers: Ints, block: Ints, places: Ints) -> None:
    for run, start in enumerate(starts):
        target = block[places[run] : places[run] + sizes[run]]
        for place, term in enumerate(tokens[start : start + sizes[run]]):
            # A stopword keeps its code, since GAP's number stays 0.
            target[unsigned(place)] = numbers[unsigned(max(term, GAP))] + min(term, GAP)
