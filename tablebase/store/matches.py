"""Number the real positions of a material that have some distances, and read them by number."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import DamagedTableError
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from ..util.ranges import ceil_div, split
from .cache import TableCache
from .format import BLOCK

LabelledBoards = tuple[NDArray[np.int8], NDArray[np.int16]]  # N × 16 boards, and their N distances

# The table is asked for anew after so many blocks or matches, so that the cache can evict it.
_AT_ONCE = 2**12


class Matches:
    """The first read counts the matches in each block of the table, in one pass over its values."""

    def __init__(
        self, cache: TableCache, material: Material, turn: bool, distances: Iterable[int]
    ) -> None:
        self._cache, self._material, self._turn = cache, material, turn
        self._wanted = bytes(np.isin(np.arange(256), np.abs(list(distances))))

    @cached_property
    def _index(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The blocks that hold a match, and the number of each one's first match."""
        total = ceil_div(index_of(self._material.table()).placements, BLOCK)
        blocks, sizes = [], [np.zeros(1, np.int64)]
        for part in split(range(total), _AT_ONCE):
            values, _ = self._cache.values(self._material, self._turn)
            counts = np.empty(len(part), np.int64)
            kernels.count_matches(values, self._wanted, part.start, counts)
            blocks.append(np.flatnonzero(counts).astype(np.int64) + part.start)
            sizes.append(counts[counts > 0])
        return np.concatenate(blocks), np.cumsum(np.concatenate(sizes))

    def read(self, numbers: NDArray[np.int64]) -> LabelledBoards:
        """Return the matches with these numbers, which must not fall."""
        boards, distances = np.empty((len(numbers), 16), np.int8), np.empty(len(numbers), np.int16)
        for start in range(0, len(numbers), _AT_ONCE):
            blocks, firsts = self._index
            part = slice(start, start + _AT_ONCE)
            if numbers[part][-1] >= firsts[-1]:
                raise DamagedTableError(
                    f"the counts of {self._material} are wrong. Run `tb verify`."
                )
            places = np.searchsorted(firsts, numbers[part], "right") - 1
            chosen = blocks[places], numbers[part] - firsts[places]
            values, swapped = self._cache.values(self._material, self._turn)
            kernels.pick_matches(
                values, swapped, self._wanted, *chosen, boards[part], distances[part]
            )
        return boards, distances


def joined(batches: Iterable[LabelledBoards]) -> LabelledBoards:
    boards, distances = zip(
        (np.empty((0, 16), np.int8), np.empty(0, np.int16)), *batches, strict=True
    )
    return np.concatenate(boards), np.concatenate(distances)


def rows_of(batch: LabelledBoards, rows: NDArray[np.intp]) -> LabelledBoards:
    return batch[0].take(rows, axis=0), batch[1][rows]


def with_distances(batch: LabelledBoards, distances: list[int]) -> LabelledBoards:
    return rows_of(batch, np.flatnonzero(np.isin(batch[1], distances)))
