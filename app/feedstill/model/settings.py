"""The one place where settings are checked, whether they come from TOML, a flag or Python."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import FieldInfo, asdict, force_setattr

from feedstill.support.errors import FeedstillError

Weight = Annotated[float, Meta(ge=0, le=1e9)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1, le=1_000_000_000)]


class SettingError(FeedstillError):
    """A setting that is misspelt, or whose value is not allowed."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(name, problem)
        self.name, self.problem = name, problem

    def __str__(self) -> str:
        return f"{self.name}: {self.problem}"


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """Immutable, and held to its annotations however it is made."""

    def __post_init__(self) -> None:
        for name, field in _fields(type(self)).items():
            if (value := getattr(self, name)) is not field.default:
                force_setattr(self, name, checked(name, value, field.type))

    def with_settings(self, changes: Mapping[str, object]) -> Self:
        """A copy in which each dotted key, such as `scoring.mu`, has its new value. Numbers may be text."""
        table = asdict(self)
        for key, value in changes.items():
            *path, last = key.split(".")
            inner = table
            for name in path:
                known = inner.get(name)
                if not isinstance(known, Settings | dict | None):
                    raise SettingError(key, f"there is no such setting, since {name} is not a table")
                inner[name] = inner = asdict(known) if isinstance(known, Settings) else dict(known or {})
            inner[last] = _plain(value)
        result: Self = checked("", table, type(self))
        return result


def checked(name: str, value: object, kind: Any) -> Any:
    """The value as that type, such as `checked("hits", hits, Count)`. A table becomes its `Settings`."""
    try:
        return msgspec.convert(_plain(value), kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        inner = place.rstrip("`")
        problem = "; ".join([problem[0].lower() + problem[1:], *_hints(kind, re.findall(r"\.(\w+)", inner))])
        raise SettingError(f"{name}{inner}".lstrip(".") or "settings", problem) from None


def _plain(value: Any) -> object:
    """NumPy's numbers as Python's."""
    return value.item() if getattr(value, "shape", None) == () else value


def _hints(kind: Any, path: list[str]) -> list[str]:
    """What the setting at the end of the path may be: its choices, or its `Meta`'s description."""
    if get_origin(kind) is Literal:
        return [f"choose one of {', '.join(get_args(kind))}"]
    if isinstance(kind, Meta):
        return [kind.description] if kind.description else []
    if path and isinstance(kind, type) and issubclass(kind, Settings):
        return _hints(_fields(kind)[path[0]].type, path[1:])
    return [hint for inner in get_args(kind) for hint in _hints(inner, path)]


@cache
def _fields(kind: type[Settings]) -> dict[str, FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}
