"""Divide a table's placements into the levels and batches that are solved one after another."""

from functools import cache
from itertools import groupby

from ..game.material import Material
from ..kernels.encoding import index_of
from ..util.ranges import ceil_div

_BATCH_PLACEMENTS = 2**15  # Smaller batches cost more calls, and larger ones divide less evenly.
_PACKED_PIECES = 9


def levels(table: Material) -> list[range]:
    """Group the slices by their pawn steps left. A level's moves lead only to earlier levels."""
    index, runs, first = index_of(table), [], 0
    for _, anchors in groupby(index.pawn_steps()):
        runs.append(range(first, first + len(list(anchors)) * index.per_anchor))
        first = runs[-1].stop
    return runs


def batch_size(table: Material) -> int:
    """Count the placements that are solved in one go: one slice, or several small ones."""
    index = index_of(table)
    slices = max(1, _BATCH_PLACEMENTS // index.per_slice)
    return min(index.placements, slices * index.per_slice)


@cache
def batches_per_level(table: Material) -> float:
    """Say how many of a table's batches can be solved at once, on average."""
    index = index_of(table)
    return max(1, index.placements / batch_size(table) / len(set(index.pawn_steps())))


@cache
def most_batches(table: Material) -> int:
    """Count the batches of the table's largest level."""
    return ceil_div(max(map(len, levels(table))), batch_size(table))


def is_shared(table: Material) -> bool:
    """Is a slice so large that it is a batch of its own, which several threads solve?"""
    return index_of(table).per_slice > _BATCH_PLACEMENTS


def is_packed(table: Material) -> bool:
    """Does a plane have so few quiet positions that the solver keeps only their bits?"""
    return table.pieces >= _PACKED_PIECES
