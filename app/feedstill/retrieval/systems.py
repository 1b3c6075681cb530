"""Systems as TOML: the presets, and users' own files."""

import tomllib
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from feedstill.model.analyzer import named
from feedstill.model.settings import SettingError, checked
from feedstill.model.system import System
from feedstill.support.errors import FeedstillError, InputError, PathArg

type SystemArg = System | PathArg
"""A system, a preset's name or a TOML file."""

MAX_NESTING = 5
MAX_MEMBERS = 100
"""Of all the fusions in one system. A few short files could name millions."""
_PRESETS = Path(__file__).with_name("presets")


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def preset_summary(name: str) -> str:
    """The comment on its first line."""
    return (_PRESETS / f"{name}.toml").read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")


def load_system(system: SystemArg) -> System:
    """A file may start from another system with `extends`, and name the members of its fusion."""
    if isinstance(system, System):
        return system
    return _load_preset(system) if isinstance(system, str) and system in _presets() else _load(system)


def system_files(system: SystemArg) -> list[Path]:
    """The user's files that loading the system reads."""
    reading = _Reading()
    if not isinstance(system, System):
        reading.read(system, Path(), 0)
    return reading.files


def system_to_toml(system: System) -> str:
    """Every setting, so that the file means the same whatever the presets and defaults become."""
    import tomli_w

    def without_none(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_none(each) for key, each in value.items() if each not in (None, {})}
        return [without_none(each) for each in value] if isinstance(value, list | tuple) else value

    settings = without_none(msgspec.to_builtins(system))
    return tomli_w.dumps(settings)


_presets = cache(preset_names)


@cache
def _load_preset(name: str) -> System:
    return _load(name)


def _load(name: PathArg) -> System:
    try:
        system: System = checked("", _Reading().read(name, Path(), 0), System)
    except SettingError as error:
        raise InputError(name, f"{error}; `feedstill systems cmu-feed` shows every setting") from error
    return system


class _Reading:
    """One system's tables, with those of the systems that it names put in."""

    def __init__(self) -> None:
        self.files: list[Path] = []
        self._members = 0

    def read(self, name: PathArg, folder: Path, depth: int) -> dict[str, Any]:
        if str(name).lower() in _presets():
            path = _PRESETS / f"{str(name).lower()}.toml"
            table = tomllib.loads(path.read_text(encoding="utf-8"))
        elif (path := folder / name).is_file():
            from feedstill.formats.settings import read_toml

            table = read_toml(path)
            self.files.append(path)
        else:
            close = "".join(f" Did you mean {each}?" for each in get_close_matches(str(name), _presets(), 1))
            raise FeedstillError(
                f"{str(name)!r} is neither a file nor a preset ({', '.join(_presets())}).{close}"
            )
        if not table:
            raise InputError(path, 'is empty; start it with a line such as extends = "cmu-feed"')
        return self._resolve({"name": path.stem} | table, path, depth)

    def _resolve(self, table: dict[str, Any], path: Path, depth: int) -> dict[str, Any]:
        if depth > MAX_NESTING:
            raise FeedstillError(f"systems refer to each other more than {MAX_NESTING} deep, or in a circle")
        if isinstance(table.get("analyzer"), dict):
            table["analyzer"] = named(table["analyzer"])
        members = table["fusion"].get("members") if isinstance(table.get("fusion"), dict) else None
        for member in members if isinstance(members, list) else ():
            self._members += 1
            if self._members > MAX_MEMBERS:
                raise InputError(path, f"the system fuses more than the limit of {MAX_MEMBERS} members")
            inner = member.get("system") if isinstance(member, dict) else None
            if isinstance(inner, str):
                member["system"] = self.read(inner, path.parent, depth + 1)
            elif isinstance(inner, dict):
                member["system"] = self._resolve(inner, path, depth + 1)
        if not isinstance(table.get("extends"), str):
            return table
        return _override(self.read(table.pop("extends"), path.parent, depth + 1), table)


def _override(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    both = {
        key for key, value in changes.items() if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return base | changes | {key: _override(base[key], changes[key]) for key in both}
