"""Estimates of what a table takes to build, fitted to the measurements in docs/performance.md."""

from functools import cache
from typing import NamedTuple

from ..game.material import Material
from ..kernels.dispatch import KERNEL, kernels
from ..kernels.encoding import index_of
from .batches import batch_size, is_packed
from .passes import passes
from .sizes import (
    VALUES_MARGIN,
    arrangements,
    induction_bytes,
    solved_planes,
    values_per_plane,
)

WORKER_MEMORY = 64 * 2**20  # An idle one takes 42 MB, and its writer has some buffers.
BASE_MEMORY = 32 * 2**20 + WORKER_MEMORY  # the command and its first worker

# Disk
_FILE_BYTES_PER_VALUE = 0.465  # at eight pieces
_FILE_GROWTH_PER_PIECE = 1.09
_EMPTY_FILE_BYTES = 8000

# Memory
_BYTES_PER_WRITTEN_PLACEMENT = 0.7
_USUAL_THREADS = 4  # that work on one batch, each with its own scratch memory
_HUGE_PAGE_WASTE = 24 * 2**20

# Time on one core
_SECONDS_PER_TABLE = 0.012
_SECONDS_PER_PLANE_AND_PIECE = 0.26e-6
_PORTABLE_SLOWDOWN = 1.8


class Cost(NamedTuple):
    seconds: float  # on one core
    disk: int
    memory: int  # for one batch, with what it loads of child tables


@cache
def cost_of(table: Material) -> Cost:
    index = index_of(table)
    slowdown = 1 if KERNEL == "avx2" else _PORTABLE_SLOWDOWN
    planes = sum(solved_planes(table)) * index.placements / index.per_slice
    solving = planes * table.pieces * _SECONDS_PER_PLANE_AND_PIECE * slowdown
    values = index.placements * sum(values_per_plane(army, table.pieces) for army in table)
    disk = _EMPTY_FILE_BYTES + values * _FILE_BYTES_PER_VALUE * _FILE_GROWTH_PER_PIECE ** (
        table.pieces - 8
    )
    return Cost(_SECONDS_PER_TABLE + solving, round(disk), round(_batch_memory(table)))


def _batch_memory(table: Material) -> float:
    index, batch, packed = index_of(table), batch_size(table), is_packed(table)
    values = [VALUES_MARGIN * values_per_plane(army, table.pieces) for army in table]
    kept = 2 * batch + sum(
        planes * (kernels.plane_bytes(index, side, packed) + values[side])
        for side, planes in enumerate(solved_planes(table))
    )
    columns = max(arrangements(a, 17 - len(b)) for a, b in (table, table.swapped()))
    kept += columns * kernels.column_bytes(table.pieces, _USUAL_THREADS)
    kept += index.placements * _BYTES_PER_WRITTEN_PLACEMENT
    read = max(each.size for each in passes(table))
    stages = [read, induction_bytes(table), batch * sum(values)]
    # A large slice frees each of these before it uses the next.
    working = kept + (max(stages) if packed else sum(stages))
    return min(_HUGE_PAGE_WASTE, working) + working
