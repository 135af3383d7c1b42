"""Build one table from the tables that it leads to."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..errors import BuildError
from ..game.board import BLACK, WHITE
from ..game.fen import format_fen
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.layout import batch_size, layout_of, split
from ..store.cache import TableCache
from ..store.format import Summary, ValuesMaker
from ..store.writer import TableWriter

# For each side to move: values, the size of each plane, the histogram and a longest win.
Solved = list[tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.uint64], bytes]]
SolveAll = Callable[[Callable[[range], Solved], Sequence[range]], Iterable[Solved]]


def build_table(
    table: Material, cache: TableCache, stop: bytearray, solve_all: SolveAll = map
) -> None:
    """Solve a table wave by wave and write it.

    `solve_all` may solve a wave's batches side by side, but gives their results in order. The
    batches depend on the material alone, so the file's bytes do too. A byte set in `stop` ends it.
    """
    try:
        with TableWriter(cache.folder, table) as writer:
            tally = _Tally()
            for wave in layout_of(table).waves():
                solve = partial(_solve_batch, table, cache, writer.values_makers(), stop)
                for solved in solve_all(solve, split(wave, batch_size(table))):
                    for side, (values, plane_sizes, histogram, longest_win) in enumerate(solved):
                        writer.append(side, values, plane_sizes)
                        tally.add(side, histogram, longest_win)
            writer.publish(tally.summary())
            if writer.is_in_memory:
                cache.adopt(table, writer.values_makers())
    except OSError as error:
        raise BuildError(
            f"cannot write {table} in {cache.folder}: {error.strerror or error}"
        ) from None
    except OverflowError as error:
        raise BuildError(f"{table} does not fit the table format: {error}") from None


def _solve_batch(
    table: Material,
    cache: TableCache,
    own_streams: list[ValuesMaker],
    stop: bytearray,
    batch: range,
) -> Solved:
    # New streams for each batch, so that only the slices that it leads to are held.
    exits = cache.exits(table, [make(kernels.Meter()) for make in own_streams])
    return kernels.solve_slices(exits, batch.start, len(batch), stop)


class _Tally:
    def __init__(self) -> None:
        self._histogram = np.zeros((2, 256), np.uint64)
        self._longest = [(0, ""), (0, "")]

    def add(self, side: int, histogram: NDArray[np.uint64], longest_win: bytes) -> None:
        self._histogram[side] += histogram
        plies = 2 * int(np.flatnonzero(histogram[1::2])[-1]) + 1
        if plies > self._longest[side][0]:
            self._longest[side] = plies, format_fen(longest_win, BLACK if side else WHITE)

    def summary(self) -> Summary:
        length = np.flatnonzero(self._histogram.any(axis=0))[-1] + 1
        return Summary(self._histogram[:, :length], [fen for _, fen in self._longest])
