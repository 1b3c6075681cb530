"""Turns an error into a plain sentence: as JSON, in the form that caused it, or on a page of its own."""

import re
from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from feedstill.support.errors import BusyError, FeedstillError
from feedstill.web.follower import NoIndexError
from feedstill.web.parameters import LOCAL_ADDRESS
from feedstill.web.rendering import json
from feedstill.web.visit import Visit

EXPLAINED = (FeedstillError, RequestValidationError, ValidationError, HTTPException, OSError)

_FIELDS = {"q": "The query", "query": "The query", "hits": "The number of hits", "body": "The request's body"}
_FAULTS = {
    "missing": "is missing",
    "string_too_long": "is too long: the most is {max_length} characters",
    "too_long": "has too many items: the most is {max_length}",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "can be at most {le}",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number",
    "bool_parsing": "must be true or false",
    "extra_forbidden": "is not one that can be set",
    "json_invalid": "is not valid JSON: {error}",
}


async def explain(request: Request, error: Exception) -> Response:
    status, problem = _status_and_problem(error)
    problem = problem.encode(errors="replace").decode()  # It may quote a lone surrogate from a JSON body.
    if request.url.path.startswith("/api/") or request.headers.get("accept") == "application/json":
        return json({"error": problem}, status)
    visit = Visit(request)
    if request.method == "POST" and not isinstance(error, HTTPException):
        typed = await request.form()
        if re.fullmatch(LOCAL_ADDRESS, back := str(typed.get("back"))):
            return visit.again(back, typed, problem)
    if isinstance(error, NoIndexError) and request.method == "GET":
        return visit.done("/")
    return visit.page("problem", status, problem=problem, path=request.url.path, asked=request.query_params)


def _status_and_problem(error: Exception) -> tuple[int, str]:
    match error:
        case RequestValidationError() | ValidationError():
            return 400, "\n".join(map(_invalid_field, error.errors()))
        case HTTPException():
            return error.status_code, error.detail
        case NoIndexError() | BusyError():
            return 503, str(error)
        case FeedstillError():
            return 400, str(error)
    return 500, str(error)


def _invalid_field(error: Mapping[str, Any]) -> str:
    name = [part for part in error["loc"] if isinstance(part, str)][-1]
    subject = _FIELDS.get(name, f"The value of “{name}”")
    return f"{subject} {_FAULTS.get(error['type'], 'is not valid').format_map(error.get('ctx', {}))}."
