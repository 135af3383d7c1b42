"""A folder's tables, opened on demand, with a bound on the memory that they hold."""

import weakref
from collections import OrderedDict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..game.material import Material
from ..game.position import Position, board_of, material_in
from ..kernels.dispatch import kernels
from ..kernels.encoding import stored_side
from ..system.forks import fork_safe_lock
from .format import Summary, ValuesMaker
from .reader import Stamp, TableFile


class _OpenTable(NamedTuple):
    file: TableFile
    sides: list[kernels.SideValues]

    @property
    def bytes_held(self) -> int:
        return sum(side.bytes_held for side in self.sides)


class TableCache:
    """Safe to share between threads. A table that is dropped lives on while a thread reads it.

    The bound is enforced whenever a table is fetched or a chunk is loaded.
    """

    def __init__(self, folder: Path, cache_bytes: int) -> None:
        self.folder = folder
        self._cache_bytes = cache_bytes
        self._open: OrderedDict[Material, _OpenTable] = OrderedDict()
        self._summaries: dict[Material, tuple[Stamp, Summary]] = {}
        self._meter = kernels.Meter()
        self._dropped = 0
        self._lock = fork_safe_lock()

    def sides(self, table: Material) -> list[kernels.SideValues]:
        """Return a table's values for White and for Black to move."""
        with self._lock:
            opened = self._open.get(table)
            if opened and not opened.file.is_outdated:
                self._open.move_to_end(table)
            else:
                file = TableFile(self.folder, table)
                # A weak reference, so that dropping the cache frees its tables at once.
                after_load = partial(_keep_bound, weakref.ref(self))
                opened = self._open[table] = _OpenTable(file, file.sides(self._meter, after_load))
        self._keep_bound()
        return opened.sides

    def values(self, material: Material, turn: bool) -> tuple[kernels.SideValues, bool]:
        """Return the values for a material and side to move, and whether colours are swapped."""
        table = material.table()
        swapped = table != material
        return self.sides(table)[stored_side(turn, swapped)], swapped

    def probe(self, position: Position) -> int:
        values, swapped = self.values(material_in(position), position.turn)
        return kernels.probe_board(values, swapped, board_of(position))

    def summary(self, table: Material) -> Summary:
        """Return a table's header. If its file is a new one, forget what the old one held."""
        file = TableFile(self.folder, table)
        stamp = file.stamp()
        known = self._summaries.get(table)
        if not known or known[0] != stamp:
            known = self._summaries[table] = stamp, file.summary()
        with self._lock:
            if table in self._open and self._open[table].file.opened_stamp != stamp:
                del self._open[table]
        return known[1]

    def adopt(self, table: Material, makers: list[ValuesMaker]) -> None:
        """Take a table straight from its writer, which saves reading it back."""
        sides = [make(self._meter) for make in makers]
        for side in sides:
            side.load_all()
        with self._lock:
            self._open[table] = _OpenTable(TableFile(self.folder, table), sides)
        self._keep_bound()

    @property
    def bytes_held(self) -> int:
        return self._meter.bytes_loaded - self._dropped

    def clear(self) -> None:
        self._summaries.clear()
        self._keep(0)

    def _keep_bound(self) -> None:
        if self.bytes_held > self._cache_bytes:
            self._keep(self._cache_bytes)

    def _keep(self, size: int) -> None:
        """Drop the tables used longest ago until the rest fit."""
        with self._lock:
            held = sum(table.bytes_held for table in self._open.values())
            while held > size and self._open:
                held -= self._open.popitem(last=False)[1].bytes_held
            self._dropped = self._meter.bytes_loaded - held


def _keep_bound(reference: "weakref.ref[TableCache]") -> None:
    if cache := reference():
        cache._keep_bound()
