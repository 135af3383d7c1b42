"""The tables that a search may stop at."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..game.line import outcome_of
from ..game.material import Material, material_of
from ..game.position import Move, Position, material_in
from ..store.folder import table_names
from ..system.forks import fork_safe_lock
from ..system.machine import default_memory

if TYPE_CHECKING:
    from ..store.cache import TableCache

_CACHE_BYTES = 1400 * 10**6  # hard boards return to most of the seven-piece tables


class KnownTables:
    """The tables that a folder holds at this moment, as a search sees them.

    Threads may share one. Given no cache, it makes one, and so loads NumPy, at its first probe.
    """

    def __init__(self, folder: Path, cache: "TableCache | None" = None) -> None:
        self.folder = folder
        self._cache = cache
        self._lock = fork_safe_lock()
        self._names = {
            name for name in table_names(folder) if re.fullmatch("Q[RBNP]*vQ[RBNP]*", name)
        }
        self.most_pieces = max(map(len, self._names), default=1) - 1

    @property
    def cache(self) -> "TableCache":
        with self._lock:
            if self._cache is None:
                from ..store.cache import TableCache

                self._cache = TableCache(self.folder, min(_CACHE_BYTES, default_memory() // 2))
            return self._cache

    def has(self, material: Material) -> bool:
        return material.pieces <= self.most_pieces and str(material.table()) in self._names

    def is_near(self, position: Position) -> bool:
        """Could one move lead into a table?"""
        return material_in(position).pieces <= self.most_pieces + 1

    def distance(self, position: Position) -> int | None:
        return self.cache.probe(position) if self.has(material_in(position)) else None

    def outcome(self, position: Position, move: Move) -> int | None:
        """The mover's distance if it plays this move, where that takes no search."""
        return outcome_of(position, move, self.distance)

    def open_table(self, board: bytes, turn: bool) -> tuple[object, object, bool] | None:
        """Give the compiled search its way into the table that holds this board."""
        material = material_of(board)
        if not self.has(material):
            return None
        from ..kernels.dispatch import kernels

        values, swapped = self.cache.values(material, turn)
        return values, kernels.probe_capsule(values), swapped
