"""Deletes the entries that are older than the user wants to keep."""

import time
from pathlib import Path

from msgspec import Struct

from feedstill.index.storage import has_index
from feedstill.live.database import reading, transaction
from feedstill.live.settings import service_settings, store_value, stored_value
from feedstill.support.errors import PathArg

_DAY = 24 * 3600


class Expiry(Struct, frozen=True):
    keep_days: int = 0
    time: int = 0


def expire_old_entries(index_dir: PathArg) -> int:
    """Applies `keep_days` if it has changed or a day has passed. Returns how many entries went."""
    if not (due := due_expiry(index_dir)):
        return 0
    from feedstill.index.build import expire_entries

    count = expire_entries(index_dir, due.time - due.keep_days * _DAY)
    with transaction(index_dir) as database:
        store_value(database, "expiry", due)
    return count


def due_expiry(index_dir: PathArg) -> Expiry | None:
    keep_days, now = service_settings(index_dir).keep_days, int(time.time())
    if keep_days is None or not has_index(Path(index_dir)):
        return None
    with reading(index_dir) as database:
        last = stored_value(database, "expiry", Expiry())
    return None if last.keep_days == keep_days and now - last.time < _DAY else Expiry(keep_days, now)
