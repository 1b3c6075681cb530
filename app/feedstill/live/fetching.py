"""Brings the new entries of every subscription into the index."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import xxhash

from feedstill.formats.addresses import feed_address, without_credentials
from feedstill.formats.feeds.opml import Outline, read_opml
from feedstill.live.background import download_all
from feedstill.live.discovery import discover
from feedstill.live.hosts import Network
from feedstill.live.intake import Intake
from feedstill.live.responses import DownloadError, Received, Wanted
from feedstill.live.roster import Roster
from feedstill.live.subscriptions import FeedState, changing_subscriptions, load_states, save_states
from feedstill.model.feed import Skipped
from feedstill.support.errors import FeedstillError, InputError, PathArg
from feedstill.support.progress import show_progress

DEFAULT_TIMEOUT = 20.0

_LOOKS_LIKE_ADDRESS = re.compile(r"[a-z][a-z0-9+.:-]{1,20}://", re.IGNORECASE)


@dataclass
class FetchReport:
    """What one fetch did. The first six numbers count feeds."""

    subscribed: int = 0
    """New subscriptions."""
    changed: int = 0
    unchanged: int = 0
    failed: int = 0
    waiting: int = 0
    """Not asked, because their server wants a pause."""
    gone: int = 0
    """Not asked, because they answered 410 before."""
    new_entries: int = 0
    edited_entries: int = 0
    problems: list[Skipped] = field(default_factory=list)


def fetch_feeds(
    sources: Sequence[PathArg] | PathArg,
    index_dir: PathArg,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    progress: bool = False,
    network: Network | None = None,
) -> FetchReport:
    """Subscribes to `sources` (OPML files or addresses; there may be none), then fetches every subscription.

    `timeout` is the seconds that one feed may take in all. A feed that fails is in the report's `problems`.
    """
    report = FetchReport()
    listed, typed = _read_sources([sources] if isinstance(sources, str | os.PathLike) else sources, report)
    if not (listed or typed or load_states(index_dir)):
        raise FeedstillError(
            f"{index_dir} has no subscriptions; give `feedstill fetch` an OPML file or a feed's address"
        )
    with changing_subscriptions(index_dir):
        roster = Roster(load_states(index_dir))
        before = len(roster.states)
        intake = Intake(index_dir, roster)
        for outline in listed:
            roster.subscribe(outline)
        named = [roster.subscribe(outline) for outline in typed]
        for state in named:
            state.gone = False
        save_states(roster.states.values(), index_dir)

        run = _Run(roster, intake, report, network or Network(), timeout, progress)
        run.may_lead_on = {state.id for state in named if state.succeeded is None}
        run.fetch(list(roster.states.values()))
        run.fetch(run.discovered)
    report.subscribed = max(0, len(roster.states) - before)
    report.new_entries, report.edited_entries = intake.new_entries, intake.edited_entries
    report.problems += intake.skipped
    return report


def _read_sources(sources: Sequence[PathArg], report: FetchReport) -> tuple[list[Outline], list[Outline]]:
    """The feeds listed in files, and those given by address."""
    listed: list[Outline] = []
    typed: list[Outline] = []
    for source in sources:
        if isinstance(source, str) and _LOOKS_LIKE_ADDRESS.match(source.strip()):
            try:
                typed.append(Outline("", feed_address(source)))
            except ValueError as error:
                raise InputError(without_credentials(source), str(error)) from None
        elif not os.path.exists(source):  # noqa: PTH110 (Path.exists raises for an overlong name)
            shown = without_credentials(f"//{source}")[2:]
            raise InputError(shown, "no such file; a feed's address starts with https:// or http://")
        elif outlines := read_opml(source, report.problems.append):
            listed += outlines
        else:
            raise InputError(source, "lists no feeds with an http or https xmlUrl")
    return listed, typed


@dataclass
class _Run:
    roster: Roster
    intake: Intake
    report: FetchReport
    network: Network
    timeout: float
    progress: bool
    may_lead_on: set[str] = field(default_factory=set)
    """Addresses typed just now, which may be those of a page or a list. Any other feed is simply broken."""
    discovered: list[FeedState] = field(default_factory=list)

    def fetch(self, states: Sequence[FeedState]) -> None:
        healths = [state.health for state in states]
        self.report.waiting += healths.count("waiting")
        self.report.gone += healths.count("gone")
        due = [
            state for state, health in zip(states, healths, strict=True) if health not in ("waiting", "gone")
        ]
        # Slow feeds must not hold up the others, and a host's limit must not always hit the same ones.
        due.sort(key=lambda state: (state.slow, state.checked or 0))
        wanted = [Wanted(s.url, s.named_host, s.etag, s.last_modified, s.slow) for s in due]
        with closing(download_all(wanted, self.network, self.timeout, self.intake.use_lull)) as arrivals:
            for place, outcome in show_progress(
                arrivals, "fetching", total=len(due), unit="feed", enabled=self.progress
            ):
                if isinstance(outcome, DownloadError):
                    self._failed(due[place], outcome)
                else:
                    self._received(due[place], outcome)
        self.intake.flush()

    def _received(self, state: FeedState, received: Received) -> None:
        digest = state.digest if received.body is None else xxhash.xxh3_128_hexdigest(received.body)
        if received.body is None or digest == state.digest:
            self.report.unchanged += 1
        else:
            try:
                self.intake.parse(state, received)
            except InputError as error:
                if not self._leads_on(state, received):
                    self._failed(state, DownloadError(error.problem))
                return
            self.report.changed += 1
        state.url, state.slow, state.retry_at = received.permanent_url, received.slow, None
        state.checked = int(time.time())
        if received.whole:
            state.etag, state.last_modified, state.digest = received.etag, received.last_modified, digest
            state.problem, state.failures = "", 0
        else:
            self._note(state, "the download was cut off; the entries before the cut are kept")
        state.succeeded = max(state.checked, state.succeeded or 0)
        self.intake.settle(state)

    def _failed(self, state: FeedState, error: DownloadError) -> None:
        if not error.asked:
            self.report.waiting += 1
            return
        self.report.failed += 1
        state.checked, state.retry_at = int(time.time()), error.retry_at
        state.gone, state.slow = error.gone, error.slow
        self._note(state, error.problem)
        self.intake.settle(state)

    def _note(self, state: FeedState, problem: str) -> None:
        state.problem, state.failures = problem, state.failures + 1
        self.report.problems.append(Skipped(without_credentials(state.url), problem))

    def _leads_on(self, state: FeedState, received: Received) -> bool:
        """Puts the feeds that a page or a list names in its place."""
        if state.id not in self.may_lead_on or received.body is None:
            return False
        try:
            outlines = discover(received.body, received.url, self.report.problems.append)
        except InputError:
            return False
        page, known = urlsplit(state.url), set(self.roster.states)
        leads = []
        for outline in outlines:
            parts = urlsplit(outline.url)
            if (parts.scheme, parts.netloc) == (page.scheme, page.netloc.rpartition("@")[2]):
                parts = parts._replace(netloc=page.netloc)
            leads.append(self.roster.subscribe(Outline(outline.title, parts.geturl()), state.named_host))
        if not any(lead is not state for lead in leads):
            return False
        self.discovered += {lead.id: lead for lead in leads if lead.id not in known}.values()
        self.roster.drop(state)
        save_states(self.discovered, self.intake.index_dir, dropped=[state.id])
        return True
