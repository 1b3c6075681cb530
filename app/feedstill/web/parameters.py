"""What a request may ask for, and the addresses that ask for it."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import Form, Query
from pydantic import BaseModel, Field

MAX_HITS = 200
MAX_QUERY_LENGTH = 10_000

Hits = Annotated[int, Field(ge=1, le=MAX_HITS)]
QueryText = Annotated[str, Field(max_length=MAX_QUERY_LENGTH)]
# The most that SQLite can hold.
RowNumber = Annotated[int, Field(ge=1, lt=2**63)]
Verdict = Annotated[bool | None, Form()]
# A path on this server: browsers read both // and /\ as the start of another site's address.
ReturnAddress = Annotated[str, Form(pattern=r"^/([a-z?#][!-~]*)?$")]


def address(path: str, **parameters: object) -> str:
    """Empty parameters are left out."""
    query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True)
    return f"{path}?{query}" if query else path


class Search(BaseModel, frozen=True):
    q: QueryText = Field(default="", description="The topic, in plain words")
    system: str = Field(
        default="", description="One of the systems that /api/info lists; the first by default"
    )
    hits: Hits = 10
    without: tuple[str, ...] = Field(default=(), max_length=500, description="Expansion terms to strike out")

    def address(self, path: str = "/", **changes: object) -> str:
        return address(path, **self.model_dump(exclude_defaults=True) | changes)


class NewWatch(BaseModel, frozen=True, str_strip_whitespace=True):
    name: str = Field(default="", description="The query by default")
    query: QueryText = ""
    examples: tuple[str, ...] = Field(default=(), description="Texts of entries that are on the topic")
    false_alarm: float = Field(
        default=0.01, gt=0, lt=1, description="The share of off-topic entries to let through"
    )


SearchInAddress = Annotated[Search, Query()]
