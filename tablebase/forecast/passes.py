"""Divide a slice's conversions into passes, each of which loads only some child tables."""

from functools import cache, lru_cache
from math import inf
from typing import NamedTuple

from ..game.dependencies import MoveKind, move_kinds
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from .batches import batch_size, is_shared
from .sizes import VALUES_MARGIN, induction_bytes, values_per_plane

# Child tables are loaded in groups of this many bytes. Each group costs one pass over the slice.
_PASS_BYTES = 2**30
_BYTES_PER_CHILD_PLACEMENT = 0.4  # whether or not it is read


class Pass(NamedTuple):
    """The kinds of move whose child tables are in memory together, and the bytes that takes."""

    moves: list[MoveKind]
    size: float


@lru_cache(1024)
def passes(table: Material) -> list[Pass]:
    """Group the kinds of move, so that a huge slice need not load all its children at once."""
    slices = batch_size(table) // index_of(table).per_slice
    room = max(_PASS_BYTES, induction_bytes(table)) if is_shared(table) else inf
    groups = [Pass([], 0)]
    for move in move_kinds(table):
        placements, per_slice, plane_bytes = _shape_of(move.child, move.mover)
        reached = min(placements, slices * _slices_reached(table, move) * per_slice)
        size = placements * _BYTES_PER_CHILD_PLACEMENT + reached * plane_bytes
        moves, before = groups[-1]
        if moves and before + size > room:
            groups.append(Pass([move], size))
        else:
            moves.append(move)
            groups[-1] = Pass(moves, before + size)
    return groups


@cache
def _shape_of(child: Material, mover: bool) -> tuple[int, int, float]:
    """Return a child's placements, those of one slice, and the bytes of one of its planes."""
    index = index_of(child.table())
    values = values_per_plane(child.black if mover else child.white, child.pieces)
    return index.placements, index.per_slice, kernels.INDEX_BYTES_PER_PLANE + VALUES_MARGIN * values


def _slices_reached(table: Material, move: MoveKind) -> int:
    """Give the most slices of the child that one slice can reach by this kind of move."""
    own, other = (army.count("P") for army in (table if move.mover else table.swapped()))
    if move.promotion:
        return own
    if move.captured:  # by a piece, or by a pawn to either side
        return (other if move.captured == "P" else 1) + 2 * own
    return own
