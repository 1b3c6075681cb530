"""One pass over subscriptions: what each answer does to the index and to what is remembered."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import xxhash
from msgspec.structs import replace

from feedstill.live.downloads.background import downloading
from feedstill.live.downloads.hosts import Network
from feedstill.live.downloads.responses import DownloadError, Received, Wanted
from feedstill.live.fetching.intake import Intake
from feedstill.live.fetching.leads import Leads
from feedstill.live.fetching.reading import Reading, read_as_file, read_body
from feedstill.live.fetching.report import FetchReport, OnProgress
from feedstill.live.fetching.schedule import note_change
from feedstill.live.subscribing.roster import changing_roster, elders_of
from feedstill.live.subscriptions import FeedState
from feedstill.model.feed import Fetch, Skipped
from feedstill.support.errors import InputError, PathArg
from feedstill.support.progress import show_progress

FAILURES_TO_DIE = 5

# With fewer answers to come, warming up would take longer than waiting for them.
_WORTH_WARMING_UP = 20
_TOKEN_REFUSED = tuple(f"HTTP {status}" for status in (400, 401, 402, 403, 404, 410))


@dataclass
class _Outcome:
    kind: Literal["changed", "unchanged", "failed", "waiting", "gone"]
    problems: list[Skipped] = field(default_factory=list)
    died: bool = False


@dataclass
class Run:
    index_dir: PathArg
    states: list[FeedState]
    """Every subscription, oldest first."""
    intake: Intake
    leads: Leads
    network: Network
    timeout: float
    progress: bool
    on_progress: OnProgress
    _outcomes: dict[str, _Outcome] = field(default_factory=dict)
    _elders: dict[str, list[FeedState]] = field(default_factory=dict)

    def fetch(self, chosen: Sequence[FeedState]) -> None:
        self._elders = elders_of(self.states)
        newcomers = [state for state in chosen if state.id in self._elders]
        elders = [elder for state in newcomers for elder in self._elders[state.id]]
        first = {state.id: state for state in (*chosen, *elders) if state.id not in self._elders}
        # A newcomer is compared with its elders as they are now.
        self._download([state for state in first.values() if state.id not in self._outcomes])
        self._download(newcomers)
        if found := self.leads.follow():
            self.states += found
            self.fetch(found)

    def report(self) -> FetchReport:
        outcomes = self._outcomes.values()
        kinds = [outcome.kind for outcome in outcomes]
        problems = [problem for outcome in outcomes for problem in outcome.problems]
        return FetchReport(
            changed=kinds.count("changed"),
            unchanged=kinds.count("unchanged"),
            failed=kinds.count("failed"),
            waiting=kinds.count("waiting"),
            gone=kinds.count("gone"),
            new_entries=self.intake.new_entries,
            edited_entries=self.intake.edited_entries,
            problems=self.leads.problems + problems + self.intake.skipped,
            died=[outcome.problems[0] for outcome in outcomes if outcome.died],
        )

    def _download(self, states: Sequence[FeedState]) -> None:
        due = []
        for state in states:
            if (health := state.health) == "waiting" or health == "gone":
                self._outcomes[state.id] = _Outcome(health)
            else:
                due.append(state)
        if not due:
            return
        # Slow feeds must not hold up the others, and a host's limit must not always hit the same ones.
        due.sort(key=lambda state: (state.slow, state.served))
        self.on_progress(0, len(due))
        wanted = list(map(_wanted, due))
        with downloading(wanted, self.network, self.timeout, self.intake.use_lull) as arrivals:
            if any(state.checked is None for state in due):
                self.intake.warm_up()
            shown = show_progress(arrivals, "fetching", total=len(due), unit="feed", enabled=self.progress)
            for done, (place, answer) in enumerate(shown, 1):
                if isinstance(answer, DownloadError):
                    self._failed(due[place], answer)
                else:
                    self._received(due[place], answer)
                self.on_progress(done, len(due))
                if self.intake.has_entries and len(due) - done >= _WORTH_WARMING_UP:
                    self.intake.warm_up()
        self.intake.flush()

    def _received(self, state: FeedState, received: Received) -> None:
        digest = state.digest if received.body is None else xxhash.xxh3_128_hexdigest(received.body)
        outcome, is_cut = _Outcome("unchanged"), False
        if digest != state.digest or not state.content_digest:
            try:
                reading = read_body(received, state.given_url)
            except InputError as error:
                if state.may_be_page and self.leads.note(state, received):
                    self.states.remove(state)
                else:
                    self._failed(state, DownloadError(error.problem))
                return
            state, is_cut = self._owner(state, reading.fetch), reading.is_cut
            outcome = self._take(state, received, reading, digest)
        _note_answer(state, received)
        if received.whole and not is_cut:
            state.etag, state.last_modified, state.digest = received.etag, received.last_modified, digest
        else:
            # With validators, the rest of the feed would never be sent.
            state.etag = state.last_modified = state.digest = ""
        if not received.whole or (is_cut and not received.framed):
            problem = "the download was cut off; the entries before the cut are kept"
            outcome.problems = [_note_problem(state, problem)]
        else:
            state.problem, state.failures = "", 0
        self._outcomes[state.id] = outcome
        self.intake.settle(state)

    def _take(self, state: FeedState, received: Received, reading: Reading, digest: str) -> _Outcome:
        fetch, is_whole = reading.fetch, received.whole and not reading.is_cut
        if state.succeeded is None:
            addresses = (state.shown_url, fetch.url)
            self.intake.continue_indexed_feed(state, addresses, partial(read_as_file, received))
            state.history_incomplete = not is_whole
        elif state.history_incomplete and is_whole:
            self.intake.count_as_history(state)
        elif digest == state.digest and not state.content_digest:
            # Format 1 has read this very body, and took some distinct entries for one.
            self.intake.count_as_history(state)
        state.ttl = reading.ttl
        if reading.digest == state.content_digest:
            return _Outcome("unchanged", reading.losses)
        # Of two fetches in one second, the later must still count as the newer.
        now = max(int(time.time()), (state.succeeded or 0) + 1)
        state.title, state.link = fetch.title or state.title, fetch.link or state.link
        state.content_digest, state.succeeded = reading.digest, now
        note_change(state, now)
        fetch = replace(fetch, feed_id=state.id, title=state.title, fetched=now)
        self.intake.add(fetch, len(received.body or b""))
        return _Outcome("changed", reading.losses)

    def _failed(self, state: FeedState, error: DownloadError) -> None:
        if not error.asked:
            self._outcomes[state.id] = _Outcome("waiting")
            return
        state.checked, state.retry_at = int(time.time()), error.retry_at
        state.gone, state.slow = error.gone, error.slow
        outcome = self._outcomes[state.id] = _Outcome("failed", [_note_problem(state, error.problem)])
        if error.retry_at is None:
            state.served = time.time()
            if not state.dead and (state.gone or state.failures >= FAILURES_TO_DIE):
                state.dead = outcome.died = True
        self.intake.settle(state)

    def _owner(self, state: FeedState, fetch: Fetch) -> FeedState:
        """The subscription whose token `state` replaces, if there is one, and else `state`."""
        for elder in self._elders.get(state.id, ()):
            if _is_same_feed(fetch, elder, self.intake.indexed_texts(elder.id)):
                with changing_roster(self.index_dir) as roster:
                    roster.merge(state, elder)
                self.states.remove(state)
                return elder
        return state


def _wanted(state: FeedState) -> Wanted:
    etag, last_modified = (state.etag, state.last_modified) if state.content_digest else ("", "")
    was_refused = state.retry_at is not None
    return Wanted(
        state.url, state.named_host, etag, last_modified, state.slow, state.validated_url, was_refused
    )


def _note_answer(state: FeedState, received: Received) -> None:
    state.url, state.slow, state.validated_url = received.permanent_url, received.slow, received.url
    # A 304 need not repeat Cache-Control.
    if received.body is not None or received.max_age is not None:
        state.max_age = received.max_age or 0
    state.served = time.time()
    state.checked, state.retry_at = int(state.served), None
    state.succeeded = max(state.checked, state.succeeded or 0)
    state.gone = state.dead = state.may_be_page = False


def _note_problem(state: FeedState, problem: str) -> Skipped:
    state.problem, state.failures = problem, state.failures + 1
    return Skipped(state.shown_url, problem)


def _is_same_feed(fetch: Fetch, elder: FeedState, indexed: set[str]) -> bool:
    """`indexed` are the texts of the elder's entries, with the latest if its token still works."""
    is_refused = elder.problem.startswith(_TOKEN_REFUSED)
    if elder.succeeded is None:
        # Refused in an earlier run too, so the two did not come in one list: the token was mistyped.
        return is_refused and elder.failures > 1
    shared = sum((entry.text or entry.title) in indexed for entry in fetch.entries)
    is_distinct = fetch.entries and not (shared or is_refused)
    return 2 * shared > len(fetch.entries) or (fetch.title == elder.title and not is_distinct)
