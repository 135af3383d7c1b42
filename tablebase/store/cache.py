"""A folder's tables, opened on demand, with a bound on the memory that they hold."""

import os
import threading
from array import array
from collections import OrderedDict
from pathlib import Path

from ..folder import missing_tables, table_path
from ..game.material import Material
from ..kernels.layout import exits_of
from ..kernels.planes import kernels
from .format import StreamMaker, index_of
from .reader import TableFile


class Shelf:
    """Safe to share between threads. A table that is dropped lives on while a thread reads it."""

    def __init__(self, folder: Path, cache_bytes: int) -> None:
        self.folder = folder
        self._cache_bytes = cache_bytes
        self._open: OrderedDict[Material, list[kernels.Stream]] = OrderedDict()
        self._loaded = array("Q", [0])  # the streams add to it as they load
        self._dropped = 0
        self._lock = threading.Lock()

    def has(self, material: Material) -> bool:
        return material.table() in self._open or os.path.isfile(table_path(self.folder, material))  # noqa: PTH113

    def stream(self, material: Material, turn: bool) -> tuple[kernels.Stream, bool]:
        """Return the values for a material and side to move, and whether colours are swapped."""
        table = material.table()
        with self._lock:
            if table in self._open:
                self._open.move_to_end(table)
            elif self.has(table):
                self._open[table] = TableFile(self.folder, table).streams(self._loaded)
            else:
                raise missing_tables(self.folder, [table])
            streams = self._open[table]
        swapped = table != material
        return streams[turn == swapped], swapped

    def adopt(self, table: Material, makers: list[StreamMaker]) -> None:
        """Take a table straight from its writer, which saves reading it back."""
        streams = [make(self._loaded) for make in makers]
        for stream in streams:
            stream.load_all()
        with self._lock:
            self._open[table] = streams

    def exits(self, table: Material, own: list[kernels.Stream]) -> kernels.Exits:
        """Link a table's moves to the tables that they lead to; `own` serves those that stay.

        `own` holds the table's streams for White and for Black to move.
        """
        entries = []
        for mover, captured, promoted, child in exits_of(table):
            stream, swapped = (
                (own[mover], False) if child == table else self.stream(child, not mover)
            )
            entries.append((int(not mover), captured, promoted, stream, swapped))
        return kernels.Exits(index_of(table), entries)

    @property
    def bytes_held(self) -> int:
        return self._loaded[0] - self._dropped

    def trim(self) -> None:
        """Drop the tables used longest ago until the rest fit the bound."""
        if self.bytes_held > self._cache_bytes:
            self._keep(self._cache_bytes)

    def clear(self) -> None:
        self._keep(0)

    def _keep(self, size: int) -> None:
        with self._lock:
            held = sum(map(_bytes_held, self._open.values()))
            while held > size and self._open:
                held -= _bytes_held(self._open.popitem(last=False)[1])
            self._dropped = self._loaded[0] - held


def _bytes_held(streams: list[kernels.Stream]) -> int:
    return streams[0].bytes_held + streams[1].bytes_held
