"""The one owner of the memory that a folder's tables hold."""

import os
import threading
import time
import weakref
from collections import OrderedDict, defaultdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..game.material import Material
from ..game.position import Position, board_of, material_of_position
from ..kernels.dispatch import kernels
from ..kernels.encoding import stored_side
from ..system.machine import is_memory_short
from ..system.memory import return_freed_memory
from .format import Summary
from .reader import Stamp, TableFile

if TYPE_CHECKING:
    from .writer import WrittenHalf

_DEFAULT_BYTES = 2 * 10**9  # This holds all the tables of up to seven pieces.
# Many processes may each have a cache. So beyond this size, one grows only if there is room.
_ALWAYS_ALLOWED_BYTES = 256 * 10**6
_GROWTH_BYTES = 16 * 10**6
_SECONDS_BETWEEN_TRIES_TO_GROW = 0.5
_KEPT_SHARE = 0.95  # Adding up the tables is slow, so an eviction makes room for a while.


class _OpenTable(NamedTuple):
    file: TableFile
    halves: list[kernels.TableHalf]

    @property
    def bytes_held(self) -> int:
        return sum(half.bytes_held for half in self.halves)


class TableCache:
    """A folder's tables, opened on demand, which keep at most `cache_bytes` in memory.

    If that is None, the limit is 2 GB, or what the cache holds when memory gets short. Threads may
    share one. A table that is evicted stays alive while a thread reads it.
    """

    def __init__(self, folder: Path, cache_bytes: int | None) -> None:
        self.folder, self.given_bytes = folder, cache_bytes
        self.has_evicted = False  # since it was last cleared
        self._open: OrderedDict[Material, _OpenTable] = OrderedDict()
        self._summaries: dict[Material, tuple[Stamp, Summary]] = {}
        self._found: set[Material] = set()  # Their files have been seen.
        self._next_try_to_grow = 0.0
        # A fork copies a held lock but not the thread that holds it, so each process has its own.
        self._locks: dict[int, threading.Lock] = defaultdict(threading.Lock)
        # The meter does not refer to this object, so dropping this frees the tables at once.
        self._meter = kernels.Meter(self._first_limit(), partial(_make_room, weakref.ref(self)))

    @property
    def limit(self) -> int:
        """The bytes that the cache may hold for now."""
        return self._meter.limit

    @property
    def bytes_held(self) -> int:
        return self._meter.bytes_held

    def probe(self, position: Position) -> int:
        """Return the position's distance, or raise `MissingTableError`."""
        material, board = material_of_position(position), board_of(position)
        if not kernels.wins_on_ply_one(board, position.turn):
            values, swapped = self.values(material, position.turn)
            return kernels.probe_board(values, swapped, board)
        if material not in self._found:  # No value is needed, but the table must exist.
            TableFile(self.folder, material.table()).stamp()
            self._found.add(material)
        return 1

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
        """Forget everything, and return the memory to the system."""
        was_used = bool(self._open)
        self._summaries.clear()
        self._found.clear()
        self._evict_down_to(0)
        self._meter.limit, self.has_evicted = self._first_limit(), False
        if was_used:
            return_freed_memory()

    def _first_limit(self) -> int:
        return _ALWAYS_ALLOWED_BYTES if self.given_bytes is None else self.given_bytes

    def _try_to_grow(self) -> bool:
        limit = self.bytes_held + _GROWTH_BYTES
        is_allowed = self.given_bytes is None and limit <= _DEFAULT_BYTES
        if not is_allowed or time.monotonic() < self._next_try_to_grow:
            return False
        if is_memory_short():
            self._next_try_to_grow = time.monotonic() + _SECONDS_BETWEEN_TRIES_TO_GROW
            return False
        self._meter.limit = limit
        return True

    def _evict_down_to(self, size: int) -> None:
        """Evict the least recently used tables until the rest fit."""
        with self._locks[os.getpid()]:
            # The meter also counts what evicted tables have loaded since, so it is set anew.
            metered = self._meter.bytes_held
            held = sum(table.bytes_held for table in self._open.values())
            while held > size and self._open:
                held -= self._open.popitem(last=False)[1].bytes_held
            self._meter.subtract(max(0, metered - held))


def _make_room(reference: "weakref.ref[TableCache]") -> None:
    if (cache := reference()) and not cache._try_to_grow():
        cache.has_evicted = True
        cache._evict_down_to(int(_KEPT_SHARE * cache.limit))
