"""When each feed is due. It follows from what is stored, so a restart changes nothing."""

from feedstill.live.settings import ServiceSettings
from feedstill.live.subscriptions import FeedState

LOOKS_PER_CHANGE = 8
"""A feed that changes daily is asked every three hours."""
LONGEST_BY_PACE = 12 * 3600
LONGEST_WAIT = 24 * 3600
"""After failures, and whatever Cache-Control or `ttl` say: servers set those carelessly."""


def next_fetch(state: FeedState, settings: ServiceSettings) -> int | None:
    """None if the schedule will not ask for it."""
    if state.gone or not settings.scheduled:
        return None
    if state.checked is None:
        return 0
    shortest = settings.shortest_minutes * 60
    wait: float
    if state.retry_at is not None:
        wait = state.retry_at - state.checked
    elif state.failures:
        wait = min(shortest * 2 ** min(state.failures, 20), LONGEST_WAIT)
    else:
        pace = max(state.usual_gap, state.checked - (state.changed or state.checked))
        wait = max(min(pace / LOOKS_PER_CHANGE, LONGEST_BY_PACE), state.max_age, state.ttl)
        wait = min(wait, LONGEST_WAIT)
    return state.checked + round(max(wait, shortest))


def note_change(state: FeedState, now: int) -> None:
    if state.changed is not None:
        gap = now - state.changed
        state.usual_gap = (gap + (state.usual_gap or gap)) // 2
    state.changed = now
