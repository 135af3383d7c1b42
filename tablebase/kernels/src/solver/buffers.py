"""Allocate the solver's memory. It comes from NumPy, which asks the system for huge pages."""

import cython
from cython import address, cast, cclass, cfunc, final, pointer, sizeof
from cython.cimports.bits import PAWN, ceil_div
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.planes import Plane
from cython.cimports.solver_structs import (
    PREFETCH,
    TILE,
    PlaneInfo,
    Row,
    Scratch,
    Sets,
    Slice,
    SliceHalf,
)
from cython.cimports.structs import SLACK, Numbering

if not cython.compiled:
    from ..table.index import Index
    from .moves import count_lifted
    from .numbering import count_arrangements

MOST_MOVES = (6, 5, 4)  # of a rook, a bishop and a knight


@cfunc
def new_buffer(keep: list[object], size: uint64_t, zeroed: cython.bint = False) -> cython.p_void:
    """Allocate `size` bytes that start on a cache line. They live as long as the list `keep`."""
    import numpy as np  # imported late, since a probe loads this module and needs no NumPy

    array = np.empty(size + 2 * SLACK, np.uint8)
    view: uint8_t[::1] = array
    if zeroed:
        memset(address(view[0]), 0, size + 2 * SLACK)
    skipped: cython.size_t = -cast(cython.size_t, address(view[0])) % 64
    keep.append(array[skipped : skipped + size])
    return address(view[skipped])


@cfunc
def allocate_numbering(
    half: pointer[SliceHalf], numbering: pointer[Numbering], keep: list[object]
) -> cython.void:
    """Count a side's pieces and columns, and make room for `choose_rows` and `link_columns`."""
    own, theirs = numbering.counts + 4 * half.colour, numbering.counts + 4 * (1 - half.colour)
    free: cython.int = 16 - own[PAWN] - theirs[PAWN]
    arrangements: uint64_t = count_arrangements(theirs, free)
    half.rows_per_slice = arrangements
    if not numbering.has_pawns:
        half.row_by_arrangement = cast(pointer[uint32_t], new_buffer(keep, 4 * arrangements, True))
        half.arrangement_by_row = cast(pointer[uint32_t], new_buffer(keep, 4 * arrangements))
    free -= theirs[0] + theirs[1] + theirs[2]
    lifted: uint64_t = 0
    for kind in range(PAWN):
        lifted += count_lifted(own, kind, free)
        for _ in range(own[kind]):
            half.kinds[half.pieces] = kind
            half.pieces += 1
    half.columns = count_arrangements(own, free)
    half.tile_planes = half.columns * max(1, TILE // half.columns)
    half.column_pieces = cast(pointer[uint32_t], new_buffer(keep, 4 * half.columns * half.pieces))
    half.destinations = cast(pointer[uint32_t], new_buffer(keep, 4 * lifted * free))


@cfunc
def allocate_half(
    half: pointer[SliceHalf],
    slices: uint64_t,
    values: uint64_t,
    is_packed: cython.bint,
    keep: list[object],
) -> cython.void:
    rows: uint64_t = slices * half.rows_per_slice
    half.planes = rows * half.columns
    tiles = ceil_div(half.planes, half.tile_planes)
    half.rows = cast(pointer[Row], new_buffer(keep, rows * sizeof(Row)))
    half.infos = cast(pointer[PlaneInfo], new_buffer(keep, half.planes * sizeof(PlaneInfo)))
    half.values = cast(pointer[uint8_t], new_buffer(keep, values + tiles * SLACK))
    if not is_packed:
        half.list_size = 1 + sum([MOST_MOVES[kind] for kind in half.kinds[: half.pieces]])
        half.move_lists = cast(
            pointer[uint32_t], new_buffer(keep, 4 * half.planes * half.list_size)
        )
    half.tile_starts = cast(pointer[uint64_t], new_buffer(keep, 8 * tiles))


def plane_bytes(index: Index, side: cython.int, is_packed: cython.bint) -> int:
    """Return what `allocate_half` takes for each plane, apart from its values."""
    counts = index.numbering.counts + 4 * (side & 1)
    moves = sum([MOST_MOVES[kind] * counts[kind] for kind in range(PAWN)])
    return sizeof(PlaneInfo) + (0 if is_packed else 4 * (1 + moves))


@cfunc
def set_width(fullest: cython.int, is_packed: cython.bint) -> cython.int:
    """Choose the bytes of a plane's set, given the most quiet positions that a plane has."""
    return sizeof(Plane) if not is_packed or fullest >= 64 else 4 if fullest <= 32 else 8


def induction_bytes(fullest: cython.int, is_packed: cython.bint) -> int:
    """Return what `allocate_players` takes for each plane: five sets and four flags."""
    return 5 * set_width(fullest, is_packed) + 4


def column_bytes(pieces: cython.int, threads: cython.int) -> int:
    """Return about what `allocate_numbering` and the threads' `Worker`s take for each column."""
    return 16 * pieces + threads * (sizeof(Plane) + 1 + 4)


@cfunc
def _new_sets(planes: uint64_t, width: cython.int, keep: list[object]) -> Sets:
    return Sets(cast(pointer[uint8_t], new_buffer(keep, planes * width)), width)


@cfunc
def allocate_players(slice: pointer[Slice], width: cython.int, keep: list[object]) -> cython.void:
    planes: uint64_t = max(slice.halves[0].planes, slice.halves[1].planes)
    slice.not_won = _new_sets(planes, width, keep)
    for parity in range(2):
        player = slice.players + parity
        player.eligible = _new_sets(planes, width, keep)
        player.frontier = _new_sets(planes, width, keep)
        player.has_frontier = cast(pointer[uint8_t], new_buffer(keep, planes, True))
        player.next_conversion = cast(pointer[uint8_t], new_buffer(keep, planes))


@final
@cclass
class Worker:
    """Owns one thread's scratch memory."""

    scratch: Scratch
    buffers: list[object]

    def __init__(self, planes: uint64_t) -> None:
        keep = self.buffers = []
        scratch = address(self.scratch)
        scratch.candidates = cast(pointer[Plane], new_buffer(keep, planes * sizeof(Plane), True))
        scratch.has_candidates = cast(pointer[uint8_t], new_buffer(keep, planes, True))
        scratch.worklist = cast(pointer[uint32_t], new_buffer(keep, 4 * (planes + 2 * PREFETCH)))
