"""Estimates of what a table takes to build, fitted to the measurements in docs/performance.md."""

from typing import NamedTuple

from ..game.material import Material
from ..kernels.layout import batch_size, layout_of

BASE_MEMORY = 96 * 2**20  # Python and its libraries

_QUIET_SHARE = 0.25  # of a plane's possible positions
_FILE_BYTES_PER_VALUE = 0.48
_EMPTY_FILE_BYTES = 8000
_PLANE_BYTES = 92  # its two sets, its node and its wake-up calls
_EDGE_BYTES = 5
_MOVES_PER_PIECE = 3.5
_HUGE_PAGE_WASTE = 24 * 2**20
_SECONDS_PER_TABLE = 0.008
_SECONDS_PER_PLANE_AND_PIECE = 0.44e-6
_PORTABLE_SLOWDOWN = 1.8


class Cost(NamedTuple):
    seconds: float  # on one core
    disk: int
    memory: int  # for one batch, with what it reads of other tables


def cost_of(table: Material, kernel: str) -> Cost:
    planes = 2 * layout_of(table).placements
    slowdown = 1 if kernel == "avx2" else _PORTABLE_SLOWDOWN
    solving = planes * table.pieces * _SECONDS_PER_PLANE_AND_PIECE * slowdown
    disk = _EMPTY_FILE_BYTES + planes * _values_per_plane(table) * _FILE_BYTES_PER_VALUE
    return Cost(_SECONDS_PER_TABLE + solving, round(disk), round(_batch_memory(table)))


def _empty_squares(table: Material) -> int:
    return 18 - table.pieces


def _values_per_plane(table: Material) -> float:
    return _empty_squares(table) * (_empty_squares(table) - 1) * _QUIET_SHARE


def _batch_memory(table: Material) -> float:
    values = _values_per_plane(table)
    edges = (table.pieces - 2 - table.pawns) * _MOVES_PER_PIECE * _EDGE_BYTES
    solving = layout_of(table).per_slice * (2 * _PLANE_BYTES + edges)
    solved = batch_size(table) * 2 * values
    read = batch_size(table) * _planes_read(table) * (1.2 * values + 5)
    # Every table that it leads to has an offset and a pointer for each 64 placements.
    offsets = layout_of(table).placements * (1 + 4 * table.pawns)
    return min(_HUGE_PAGE_WASTE, solving) + solving + solved + read + offsets


def _planes_read(table: Material) -> float:
    """Bound the planes of other slices that a slice reads, for each of its own placements."""
    empty = _empty_squares(table)
    captures = (table.pieces - 2 - table.pawns) * (1 + 2 * table.pawns) / (empty + 1)
    # A promotion leads to a slice in which the new piece may stand anywhere. The last one leads
    # to a table without pawns, which its eight symmetries make a fifth of that size.
    promotions = 3 * (empty + 1) * (0.2 if table.pawns == 1 else 1)
    return 1.5 * captures + table.pawns * (promotions + 3)
