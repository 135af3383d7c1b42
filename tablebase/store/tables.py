"""Which of a folder's tables exist, as one call sees them from its start to its end."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..game.material import Material
from ..game.position import Position, material_of_position
from .cache import TableCache
from .folder import table_names

# A link's target can come or go, and some file systems keep no times, so listings also expire.
_LISTING_SECONDS = 1
# Two changes can get the same time from a file system whose clock has such steps.
_FINE_STEP_NS, _COARSE_STEP_NS = 20 * 10**6, 2 * 10**9


class Tables:
    """The tables that were built when the folder was listed, and the cache that reads them."""

    def __init__(self, cache: TableCache, built: Iterable[Material]) -> None:
        self.cache, self.folder, self._built = cache, cache.folder, frozenset(built)
        self.most_pieces = max((table.pieces for table in self._built), default=0)

    def without(self, names: set[str]) -> "Tables":
        return Tables(self.cache, (table for table in self._built if str(table) not in names))

    def has(self, material: Material) -> bool:
        return material.table() in self._built

    def distance(self, position: Position) -> int | None:
        """Return the position's distance, or None if its table is not built."""
        return self.cache.probe(position) if self.has(material_of_position(position)) else None


class _Listing(NamedTuple):
    tables: Tables
    stamp: tuple[int, ...]
    expires: float


class FolderLister:
    """Gives the tables that a folder holds now, but lists it only if it may have changed."""

    def __init__(self, cache: TableCache) -> None:
        self._cache = cache
        self._last: _Listing | None = None

    def tables(self) -> Tables:
        folder, last, now = self._cache.folder, self._last, time.monotonic()
        stamp = _stamp_of(folder)
        if last and last.stamp == stamp and now < last.expires:
            return last.tables
        tables = Tables(self._cache, (Material(*name.split("v")) for name in table_names(folder)))
        self._last = _Listing(tables, stamp, now + _LISTING_SECONDS) if stamp else None
        return tables


def _stamp_of(folder: Path) -> tuple[int, ...]:
    """Return numbers that any later change of the folder changes, or none if it might not."""
    try:
        status = os.stat(folder)  # noqa: PTH116
    except OSError:  # Listing it reports the cause.
        return ()
    step = _FINE_STEP_NS if status.st_mtime_ns % 10**9 else _COARSE_STEP_NS
    is_recent = abs(time.time_ns() - status.st_mtime_ns) < step
    return () if is_recent else (status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
