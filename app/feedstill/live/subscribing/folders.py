"""The folders that subscriptions are filed in. One exists for as long as it holds a feed."""

import sqlite3
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec

from feedstill.formats.feeds.opml import Folder, folder_named
from feedstill.live.database import FILE_NAME, reading
from feedstill.support.errors import FeedstillError, PathArg

_NAMED_IN_ERROR = 20


def list_folders(index_dir: PathArg) -> list[str]:
    """The path of every folder, such as `Tech/Linux`, each before those inside it."""
    # Every page of results asks, also for an index that was made from files.
    if not Path(index_dir, FILE_NAME).exists():
        return []
    with reading(index_dir) as database:
        return list(dict.fromkeys(map("/".join, _members(database))))


def feeds_in_folder(folder: str, index_dir: PathArg) -> list[str]:
    """The ids of the feeds in a folder and in those inside it. The start of its path may be left out."""
    with reading(index_dir) as database:
        if found := members_of(database, folder):
            return found
        paths = list(map("/".join, _members(database)))
    known = ", ".join(paths[:_NAMED_IN_ERROR]) + ", ..." * (len(paths) > _NAMED_IN_ERROR)
    advice = f"the folders are {known}" if paths else "folders come from OPML, or `feedstill feeds move`"
    raise FeedstillError(f"there is no folder named {folder!r}; {advice}")


def members_of(database: sqlite3.Connection, folder: str) -> list[str]:
    """As `feeds_in_folder`, but empty for a folder that is not there."""
    members, wanted = _members(database), _spelling([folder])
    found = _at_path(folder, members) or [each for each in members if _spelling(each).endswith(wanted)]
    return sorted({feed_id for each in found for feed_id in members[each]}) if wanted else []


def folder_for(database: sqlite3.Connection, path: str) -> Folder:
    """The folder that exists at `path`, whose names may hold slashes themselves, or else a new one."""
    path = path.encode(errors="replace").decode()
    return next(iter(_at_path(path, _members(database))), folder_named(path))


def folders_of(row: sqlite3.Row) -> tuple[Folder, ...]:
    return msgspec.json.decode(row["folders"], type=tuple[Folder, ...])


def set_folders(database: sqlite3.Connection, feed_id: str, folders: Iterable[Folder]) -> None:
    encoded = msgspec.json.encode([folder for folder in folders if folder]).decode()
    database.execute("UPDATE subscriptions SET folders = ? WHERE id = ?", (encoded, feed_id))


def _members(database: sqlite3.Connection) -> dict[Folder, list[str]]:
    members: dict[Folder, list[str]] = {}
    for row in database.execute("SELECT folders, json_group_array(id) AS ids FROM subscriptions GROUP BY 1"):
        for folder in folders_of(row):
            for depth in range(len(folder)):
                members.setdefault(folder[: depth + 1], []).extend(msgspec.json.decode(row["ids"]))
    return dict(sorted(members.items(), key=lambda item: [name.casefold() for name in item[0]]))


def _at_path(path: str, folders: Collection[Folder]) -> list[Folder]:
    exact = [folder for folder in folders if "/".join(folder) == path]
    return exact or [folder for folder in folders if _spelling(folder) == _spelling([path])]


def _spelling(names: Iterable[str]) -> str:
    """Whatever the case, the composition of accents and the spaces around slashes."""
    folded = unicodedata.normalize("NFKC", "/".join(names)).casefold()
    return "".join(f"/{name}" for name in folder_named(folded))
