"""The errors that a user can cause and mend. The command prints them without a traceback."""

from os import PathLike

type PathArg = str | PathLike[str]


class FeedstillError(Exception):
    """Its message says what went wrong, where, and how to fix it."""


class InputError(FeedstillError):
    """A file, or one line of it, that cannot be read."""

    def __init__(self, source: PathArg, problem: str, line: int | None = None) -> None:
        super().__init__(source, problem, line)
        self.source, self.problem, self.line = str(source), problem, line

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.problem}"


class DamagedIndexError(FeedstillError):
    """A file of an index is missing or is not what was written."""


class BusyError(FeedstillError):
    """Another process is writing to the same place."""
