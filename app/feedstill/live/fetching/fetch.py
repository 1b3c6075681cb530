"""Brings the new entries of subscriptions into the index."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from feedstill.index.manifest import stored_analyzer
from feedstill.index.storage import has_index
from feedstill.live.downloads.hosts import Network
from feedstill.live.fetching.intake import Intake
from feedstill.live.fetching.leads import Leads
from feedstill.live.fetching.report import FetchReport, OnProgress
from feedstill.live.fetching.run import Run
from feedstill.live.retention import expire_old_entries
from feedstill.live.subscribing.adding import subscribe_to_sources
from feedstill.live.subscribing.removing import finish_removals
from feedstill.live.subscriptions import load_states, sole_fetcher
from feedstill.model.analyzer import AnalyzerSettings
from feedstill.support.errors import FeedstillError, PathArg

DEFAULT_TIMEOUT = 20.0


def fetch_feeds(
    sources: Sequence[PathArg] | PathArg,
    index_dir: PathArg,
    *,
    only: Collection[str] | None = None,
    analyzer: AnalyzerSettings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: bool = False,
    on_progress: OnProgress = lambda done, total: None,
    network: Network | None = None,
) -> FetchReport:
    """Subscribes to `sources` (OPML files or addresses; there may be none), then fetches every subscription.

    `only` limits that to some ids, and `analyzer` is for a new index. `timeout` is the seconds that one
    feed may take in all. A feed that fails is in the report's `problems`.
    """
    if analyzer and has_index(Path(index_dir)) and analyzer != stored_analyzer(Path(index_dir)):
        raise FeedstillError(
            f"{index_dir} was built with another analyzer (see `feedstill info`); leave these options out, "
            "or give them to `feedstill index --rebuild`"
        )
    sources = [sources] if isinstance(sources, str | os.PathLike) else sources
    before = len(load_states(index_dir))
    if not (sources or before):
        raise FeedstillError(
            f"{index_dir} has no subscriptions; give `feedstill fetch` an OPML file or a feed's address"
        )
    unread = subscribe_to_sources(sources, index_dir).problems if sources else ()
    network = network or Network()
    with sole_fetcher(index_dir):
        finish_removals(index_dir)
        states = load_states(index_dir)
        intake, leads = Intake(index_dir, states, analyzer), Leads(index_dir, network, timeout)
        run = Run(index_dir, states, intake, leads, network, timeout, progress, on_progress)
        run.fetch([state for state in states if only is None or state.id in only])
        report = run.report()
        report.expired_entries = expire_old_entries(index_dir)
    report.subscribed = max(0, len(load_states(index_dir)) - before)
    report.problems[:0] = unread
    return report
