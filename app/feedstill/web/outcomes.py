"""What came of a form, kept for the page that it redirects to, so that no reload sends a form again."""

import secrets
import threading
from dataclasses import dataclass, field, replace

from starlette.datastructures import URL, FormData
from starlette.responses import RedirectResponse

PARAMETER = "outcome"
_KEPT = 64


@dataclass(frozen=True)
class Outcome:
    message: str = ""
    problem: str = ""
    typed: FormData = field(default_factory=FormData)
    """The form's fields, to fill it in again."""
    place: str = ""
    """The id of the form in which it shows; by default it is at the top of the page."""


class Outcomes:
    """They stay in memory, under a random key in the address, since what was typed may be long or secret."""

    def __init__(self) -> None:
        self._kept: dict[str, Outcome] = {}
        self._lock = threading.Lock()

    def redirect(self, address: str, outcome: Outcome) -> RedirectResponse:
        """The address's fragment is the outcome's place."""
        url, key = URL(address), secrets.token_urlsafe(9)
        with self._lock:
            self._kept[key] = replace(outcome, place=url.fragment)
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
        query = "&".join(filter(None, [url.query, f"{PARAMETER}={key}"]))
        return RedirectResponse(url.replace(query=query), 303)

    def take(self, key: str) -> Outcome:
        """A message is given once. A problem and what was typed outlast a reload."""
        with self._lock:
            if outcome := self._kept.get(key):
                self._kept[key] = replace(outcome, message="")
        return outcome or Outcome()
