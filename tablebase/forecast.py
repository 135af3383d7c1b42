"""Estimates of what a table takes to build, fitted to the measurements in docs/performance.md."""

from functools import cache, lru_cache
from math import inf, perm, prod, sqrt
from typing import NamedTuple

from .game.dependencies import MoveKind, move_kinds
from .game.material import Material
from .kernels.dispatch import KERNEL
from .kernels.encoding import index_of
from .solver.batches import batch_size, is_packed, is_shared

BASE_MEMORY = 96 * 2**20  # Python and its libraries

# How many of the 240 pairs of squares a piece attacks across no, one and two squares.
_ATTACKS = {"Q": (84, 48, 20), "R": (48, 32, 16), "B": (36, 16, 4), "N": (48,), "P": (24,)}
_MOST_MOVES = {"R": 6, "B": 5, "N": 4}
_FILE_BYTES_PER_VALUE = 0.465  # at eight pieces
_FILE_GROWTH_PER_PIECE = 1.09
_EMPTY_FILE_BYTES = 8000
_VALUES_MARGIN = 1.15
_PLANE_INFO_BYTES = 16
_SETS_PER_PLANE = 5
_FLAG_BYTES_PER_PLANE = 4
_SCRATCH_BYTES_PER_COLUMN = 37
_INDEX_BYTES_PER_CHILD_PLANE = 4.5
_BYTES_PER_CHILD_PLACEMENT = 0.4  # whether or not it is read
_BYTES_PER_WRITTEN_PLACEMENT = 0.7
# Child tables are loaded in groups of this many bytes. Each group costs one pass over the slice.
_PASS_BYTES = 2**30
_HUGE_PAGE_WASTE = 24 * 2**20
_SECONDS_PER_TABLE = 0.012
_SECONDS_PER_PLANE_AND_PIECE = 0.44e-6
_PACKED_SLOWDOWN = 1.25
_PORTABLE_SLOWDOWN = 1.8


class Cost(NamedTuple):
    seconds: float  # on one core
    disk: int
    memory: int  # for one batch, with what it loads of child tables


class Pass(NamedTuple):
    """The kinds of move whose child tables are in memory together, and the bytes that takes."""

    moves: list[MoveKind]
    size: float


@cache
def cost_of(table: Material) -> Cost:
    index = index_of(table)
    slowdown = 1 if KERNEL == "avx2" else _PORTABLE_SLOWDOWN
    slowdown *= _PACKED_SLOWDOWN if is_packed(table) else 1
    planes = sum(_solved_planes(table)) * index.placements / index.per_slice
    solving = planes * table.pieces * _SECONDS_PER_PLANE_AND_PIECE * slowdown
    values = index.placements * sum(_values_per_plane(side, table.pieces) for side in table)
    disk = _EMPTY_FILE_BYTES + values * _FILE_BYTES_PER_VALUE * _FILE_GROWTH_PER_PIECE ** (
        table.pieces - 8
    )
    return Cost(_SECONDS_PER_TABLE + solving, round(disk), round(_batch_memory(table)))


@cache
def _values_per_plane(mover: str, pieces: int) -> float:
    """Estimate a plane's quiet positions, taking the pieces' attacks as independent."""
    empty, clear = 18 - pieces, (16 - pieces) / 14
    attacks = (sum(n * clear**far for far, n in enumerate(_ATTACKS[piece])) for piece in mover)
    return empty * (empty - 1) * prod(1 - pairs / 240 for pairs in attacks)


@cache
def _ways_to_stand(side: str, squares: int) -> int:
    counts = [side.count(kind) for kind in _MOST_MOVES]
    return perm(squares, sum(counts)) // prod(map(perm, counts))


def _solved_planes(table: Material) -> list[float]:
    """Estimate a slice's planes, for each side to move that is solved."""
    if table.pawns:
        return 2 * [float(index_of(table).per_slice)]
    planes = []
    for mover, opponent in dict.fromkeys([table, table.swapped()]):
        ways = _ways_to_stand(opponent, 16)
        rows = max(1, ways / 8 + 0.6 * sqrt(ways))  # some are their own mirror images
        planes.append(rows * _ways_to_stand(mover, 17 - len(opponent)))
    return planes


def _batch_memory(table: Material) -> float:
    planes, batch = _solved_planes(table), batch_size(table)
    values = [_VALUES_MARGIN * _values_per_plane(side, table.pieces) for side in table]
    move_lists = [0 if is_packed(table) else 4 + 4 * _most_moves(side) for side in table]
    kept = 2 * batch + sum(
        count * (_PLANE_INFO_BYTES + values[side] + move_lists[side])
        for side, count in enumerate(planes)
    )
    columns = max(_ways_to_stand(a, 17 - len(b)) for a, b in (table, table.swapped()))
    kept += columns * (4 * _SCRATCH_BYTES_PER_COLUMN + 16 * table.pieces)
    kept += index_of(table).placements * _BYTES_PER_WRITTEN_PLACEMENT
    read = max(each.size for each in passes(table))
    stages = [read, _induction_bytes(table), batch * sum(values)]
    # A large slice frees each of these before it uses the next.
    working = kept + (max(stages) if is_packed(table) else sum(stages))
    return min(_HUGE_PAGE_WASTE, working) + working


def _induction_bytes(table: Material) -> float:
    # A plane has at most 26 quiet positions from twelve pieces on, and 58 from nine.
    set_bytes = 32 if not is_packed(table) else 8 if table.pieces < 12 else 4
    return max(_solved_planes(table)) * (_SETS_PER_PLANE * set_bytes + _FLAG_BYTES_PER_PLANE)


def _most_moves(side: str) -> int:
    return sum(_MOST_MOVES.get(piece, 0) for piece in side)


@lru_cache(1024)
def passes(table: Material) -> list[Pass]:
    """Group the kinds of move, so that a huge slice need not load all its children at once."""
    slices = batch_size(table) // index_of(table).per_slice
    room = max(_PASS_BYTES, _induction_bytes(table)) if is_shared(table) else inf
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
    values = _values_per_plane(child.black if mover else child.white, child.pieces)
    return index.placements, index.per_slice, _INDEX_BYTES_PER_CHILD_PLANE + _VALUES_MARGIN * values


def _slices_reached(table: Material, move: MoveKind) -> int:
    """Give the most slices of the child that one slice can reach by this kind of move."""
    own, other = (side.count("P") for side in (table if move.mover else table.swapped()))
    if move.promotion:
        return own
    if move.captured:  # by a piece, or by a pawn to either side
        return (other if move.captured == "P" else 1) + 2 * own
    return own
