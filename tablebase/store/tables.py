"""The one owner of a folder's tables and of the memory that they hold."""

import copy
import os
import threading
import weakref
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..game.material import Material
from ..game.position import Position, board_of, material_of_position
from ..kernels.dispatch import kernels
from ..kernels.encoding import stored_side
from ..system.machine import default_memory
from .folder import table_names
from .format import Summary
from .reader import Stamp, TableFile

if TYPE_CHECKING:
    from .writer import WrittenHalf

_LOOKUP_CACHE_BYTES = 256 * 10**6
_SEARCH_CACHE_BYTES = 1400 * 10**6  # Hard positions return to most of the seven-piece tables.


class _OpenTable(NamedTuple):
    file: TableFile
    halves: list[kernels.TableHalf]

    @property
    def bytes_held(self) -> int:
        return sum(half.bytes_held for half in self.halves)


class Tables:
    """A folder's tables, opened on demand, which keep at most `cache_bytes` in memory.

    If that is None, lookups keep to 256 MB, and there is more room while a search is running.
    Threads may share one. A table that is evicted stays alive while a thread reads it.
    """

    def __init__(self, folder: Path, cache_bytes: int | None) -> None:
        self.folder, self.given_cache_bytes = folder, cache_bytes
        self._searches: list[None] = []  # Unlike a counter, a list needs no lock.
        self._names: set[str] | None = None  # This is None until the folder is first listed.
        self._most_pieces = 0
        self._left_out: set[str] = set()
        self._is_built: dict[Material, bool] = {}
        self._open: OrderedDict[Material, _OpenTable] = OrderedDict()
        self._summaries: dict[Material, tuple[Stamp, Summary]] = {}
        # A fork copies a held lock but not the thread that holds it, so each process has its own.
        self._locks: dict[int, threading.Lock] = defaultdict(threading.Lock)
        # The meter does not refer to this object, so dropping this frees the tables at once.
        evict = partial(_evict_from, weakref.ref(self))
        self._meter = kernels.Meter(
            _LOOKUP_CACHE_BYTES if cache_bytes is None else cache_bytes, evict
        )

    @property
    def cache_bytes(self) -> int:
        may_grow = self._searches and self.given_cache_bytes is None
        return max(self._meter.limit, _search_cache_bytes() if may_grow else 0)

    @contextmanager
    def searching(self) -> Iterator[None]:
        self._searches.append(None)
        try:
            yield
        finally:
            self._searches.pop()

    @property
    def bytes_held(self) -> int:
        return self._meter.bytes_held

    def list_folder(self) -> set[str]:
        """Name the tables, and so notice those built or deleted since the last listing."""
        names = table_names(self.folder) - self._left_out
        self._most_pieces = max(map(len, names), default=1) - 1
        self._names, self._is_built = names, {}
        return names

    def leaving_out(self, names: set[str]) -> "Tables":
        """Return a view that shares this cache, but treats these tables as not built."""
        view = copy.copy(self)
        view._left_out = set(names)
        view.list_folder()
        return view

    def has(self, material: Material) -> bool:
        """Was the material's table there when the folder was last listed?"""
        is_built = self._is_built.get(material)
        if is_built is None:
            names = self.list_folder() if self._names is None else self._names
            is_built = self._is_built[material] = bool(names) and str(material.table()) in names
        return is_built

    @property
    def largest_table_pieces(self) -> int:
        """The number of pieces in the largest table, or 0 if there is none."""
        if self._names is None:
            self.list_folder()
        return self._most_pieces

    def probe(self, position: Position) -> int:
        """Return the position's distance, or raise `MissingTableError`."""
        material, board = material_of_position(position), board_of(position)
        if kernels.wins_on_ply_one(board, position.turn):
            self.require(material)
            return 1
        values, swapped = self.values(material, position.turn)
        return kernels.probe_board(values, swapped, board)

    def require(self, material: Material) -> None:
        """Raise `MissingTableError` unless the table's file exists. Nothing is read from it."""
        if not self._is_built.get(material):
            TableFile(self.folder, material.table()).stamp()
            self._is_built[material] = True

    def distance(self, position: Position) -> int | None:
        """Return the position's distance, or None if its table is not built."""
        return self.probe(position) if self.has(material_of_position(position)) else None

    def values(self, material: Material, turn: bool) -> tuple[kernels.TableHalf, bool]:
        """Return the values for a material and side to move, and whether colours are swapped."""
        table = material.table()
        swapped = table != material
        return self.halves(table)[stored_side(turn, swapped)], swapped

    def halves(self, table: Material) -> list[kernels.TableHalf]:
        """Return a table's two halves: its values for White and for Black to move."""
        with self._locks[os.getpid()]:
            opened = self._open.get(table)
            if opened and not opened.file.is_outdated:
                self._open.move_to_end(table)
            else:
                file = TableFile(self.folder, table)
                opened = self._open[table] = _OpenTable(file, file.halves(self._meter))
        self._meter.check()
        return opened.halves

    def add_built(self, table: Material, written: "list[WrittenHalf]") -> None:
        """Cache a table from its writer's memory, which is quicker than reading it back."""
        halves = [half.values(self._meter) for half in written]
        for half in halves:
            half.load_chunks()
        with self._locks[os.getpid()]:
            self._open[table] = _OpenTable(TableFile(self.folder, table), halves)
        self._meter.check()

    def summary(self, table: Material) -> Summary:
        """Return a table's header. If its file is a new one, forget what the old one held."""
        file = TableFile(self.folder, table)
        stamp = file.stamp()
        known = self._summaries.get(table)
        if not known or known[0] != stamp:
            known = self._summaries[table] = stamp, file.summary()
        with self._locks[os.getpid()]:
            if table in self._open and self._open[table].file.opened_stamp != stamp:
                del self._open[table]
        return known[1]

    def clear(self) -> None:
        self._summaries.clear()
        self._is_built = {}
        self._evict_down_to(0)

    def _evict_down_to(self, size: int) -> None:
        """Evict the least recently used tables until the rest fit."""
        with self._locks[os.getpid()]:
            # The meter also counts what evicted tables have loaded since, so it is set anew.
            metered = self._meter.bytes_held
            held = sum(table.bytes_held for table in self._open.values())
            while held > size and self._open:
                held -= self._open.popitem(last=False)[1].bytes_held
            self._meter.subtract(max(0, metered - held))


@cache
def _search_cache_bytes() -> int:
    return min(_SEARCH_CACHE_BYTES, default_memory() // 2)


def _evict_from(reference: "weakref.ref[Tables]") -> None:
    if (tables := reference()) and tables.bytes_held > tables.cache_bytes:
        tables._evict_down_to(tables.cache_bytes)
