"""The two answers that a page's route can give: a page, or a redirect after a form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData
from starlette.responses import HTMLResponse, RedirectResponse

from feedstill.support.errors import FeedstillError
from feedstill.web.outcomes import PARAMETER, Outcome, Outcomes
from feedstill.web.rendering import render


class Visit:
    def __init__(self, request: Request) -> None:
        self._outcomes: Outcomes = request.app.state.outcomes
        self.outcome = self._outcomes.take(request.query_params.get(PARAMETER, ""))
        """Of the form that led here."""

    def page(self, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
        return HTMLResponse(render(template, outcome=self.outcome, **values), status)

    def done(self, address: str, message: str = "") -> RedirectResponse:
        if not message:
            return RedirectResponse(address, 303)
        return self._outcomes.redirect(address, Outcome(message))

    def again(self, address: str, typed: FormData, problem: str = "") -> RedirectResponse:
        """Back to the form, as it was filled in."""
        return self._outcomes.redirect(address, Outcome(problem=problem, typed=typed))


@contextmanager
def unless_gone(find: Callable[[], object]) -> Iterator[None]:
    """Around a removal. The second click of two finds nothing to remove, and has still done what it says."""
    try:
        yield
    except FeedstillError:
        if find():
            raise


async def _visit_of(request: Request) -> Visit:
    return Visit(request)


ThisVisit = Annotated[Visit, Depends(_visit_of)]
