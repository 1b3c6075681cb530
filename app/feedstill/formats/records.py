"""A piece of input that has been cut out but not yet parsed, so that any process can do the parsing."""

from typing import Literal

from msgspec import Struct

MAX_RECORD_BYTES = 64 << 20
"""The largest feed, document or JSON line, after decompression."""

TOO_LARGE = f"is larger than the limit of {MAX_RECORD_BYTES >> 20} MB for one feed or document"

type Kind = Literal["feed", "trec", "json", "newsitem", "html", "text"]


class Record(Struct, frozen=True, gc=False):
    source: str
    """The file, and the member if it is an archive."""
    body: bytes
    kind: Kind = "feed"
    line: int | None = None
    """Where it starts, in a file of many records."""
    name: str = ""
    """The id of a document that has only its file's name."""
    fetched: int | None = None
    """The day that its folder is named after."""

    @property
    def place(self) -> str:
        return self.source if self.line is None else f"{self.source}, line {self.line}"
