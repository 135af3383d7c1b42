"""Solve slices: set up each plane from its exits and edges, then run the plies."""

from typing import Any

import cython
import numpy as np
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer, sizeof
from cython.cimports.bits import Squares, flag_is_set
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.planes import Plane, no_positions, size_of
from cython.cimports.structs import (
    MOST_QUIET,
    SLACK,
    Cursor,
    Node,
    Numbering,
    Sets,
    Slice,
    SliceSide,
    Tally,
)

if not cython.compiled:
    from ..board.quiet import attacked_by, quiet_positions
    from ..table.index import advance, seek
    from ..table.links import Exits
    from ..table.lookup import board_at
    from .edges import list_edges
    from .exits import fold_exits, pack_exits
    from .sweeps import StoppedError, run_plies
    from .tally import tally_slice

MOST_MOVES = (6, 5, 4)  # of a rook, a bishop and a knight


@cfunc
@nogil
@exceptval(-1)
def _set_up_plane(
    slice: pointer[Slice],
    side: cython.int,
    plane: uint64_t,
    cursor: pointer[Cursor],
    attacked: pointer[Squares],
) -> cython.int:
    half = address(slice.sides[side])
    node = half.nodes + plane
    safe: Squares = cursor.empty & ~attacked[side]
    node.quiet = quiet_positions(side, cursor.empty, safe)
    node.empty = cursor.empty
    node.size = half.plane_sizes[plane] = size_of(node.quiet)
    node.values = half.next_values
    half.next_values += node.size
    node.first_edge = half.edge_count
    list_edges(slice, side, cursor)
    node.edges = half.edge_count - node.first_edge
    half.sets[plane] = Sets(node.quiet, no_positions())
    half.winning[plane] = no_positions()
    for ply in range(2, 4):
        half.next_exit[ply & 1][plane] = ply
    if node.size:
        scores = declare(uint8_t[256])
        placement = address(cursor.placement)
        fold_exits(scores, slice.links, side, placement, cursor.empty, safe, attacked[1 - side])
        pack_exits(node.values, scores, side, node.quiet)
    return 0


@cfunc
@nogil
@exceptval(-1)
def _solve_slice(slice: pointer[Slice], tallies: pointer[Tally]) -> cython.int:
    cursor = declare(Cursor)
    attacked = declare(Squares[2])
    seek(slice.numbering, address(cursor), slice.first)
    for side in range(2):
        slice.sides[side].edge_count = 0
    for plane in range(slice.size):
        if flag_is_set(slice.stop):
            raise StoppedError
        for side in range(2):
            attacked[side] = attacked_by(side, address(cursor.placement), cursor.empty)
        for side in range(2):
            _set_up_plane(slice, side, plane, address(cursor), attacked)
        advance(slice.numbering, address(cursor))
    run_plies(slice)
    for side in range(2):
        tally_slice(slice, side, tallies + side)
        slice.sides[side].plane_sizes += slice.size
    return 0


@cfunc
def _most_edges(numbering: pointer[Numbering], side: cython.int) -> uint64_t:
    edges: uint64_t = 0
    for kind, moves in enumerate(MOST_MOVES):
        piece: cython.int = 4 * side + kind
        twins = 8 if piece == numbering.anchor_pieces[0] else 1
        edges += numbering.counts[piece] * moves * twins
    return edges


@cfunc
def _buffer(keep: list[object], size: uint64_t) -> pointer[uint8_t]:
    """Allocate through NumPy, which asks for huge pages. Pages never touched cost nothing."""
    keep.append(np.empty(size + SLACK, np.uint8))
    view: uint8_t[::1] = keep[len(keep) - 1]
    return address(view[0])


@cfunc
@nogil
@exceptval(check=False)
def _aligned(buffer: pointer[uint8_t]) -> pointer[uint8_t]:
    """Skip to the next cache line, so that no plane lies across two."""
    return buffer + -cast(cython.size_t, buffer) % 64


@cfunc
def _equip(
    half: pointer[SliceSide], scratch: list[object], size: uint64_t, edges: uint64_t
) -> cython.void:
    half.sets = cast(pointer[Sets], _aligned(_buffer(scratch, size * sizeof(Sets))))
    half.winning = cast(pointer[Plane], _aligned(_buffer(scratch, size * sizeof(Plane))))
    half.nodes = cast(pointer[Node], _buffer(scratch, size * sizeof(Node)))
    half.edge_targets = cast(pointer[uint32_t], _buffer(scratch, size * edges * sizeof(uint32_t)))
    half.edge_routes = _buffer(scratch, size * edges)
    for parity in range(2):
        half.next_exit[parity] = _buffer(scratch, size)
        half.woken[parity] = _buffer(scratch, size)
        memset(half.next_exit[parity], 0, size + SLACK)
        memset(half.woken[parity], 0, size + SLACK)


def solve_slices(
    exits: Exits, first: uint64_t, count: uint64_t, stop: cython.const[uint8_t][::1]
) -> list[tuple[object, object, object, bytes]]:
    """Solve `count` placements: whole slices, none of which leads to another of them.

    For White and then Black to move, return the packed values, the size of each plane, the
    histogram by plies and a board with the longest win. A byte set in `stop` ends the work.
    """
    numbering = address(exits.index.numbering)
    size = numbering.per_slice
    if first % size or count % size or not first < first + count <= numbering.placements:
        raise IndexError("no such slices")
    if len(stop) != 1:
        raise ValueError("the stop flag is one byte")
    slice = declare(Slice)
    memset(address(slice), 0, sizeof(Slice))
    slice.numbering, slice.links, slice.stop = numbering, address(exits.links), address(stop[0])
    slice.size = size
    tallies = declare(Tally[2])
    memset(tallies, 0, 2 * sizeof(Tally))
    scratch: list[Any] = []
    values: list[Any] = []
    sizes: list[Any] = []
    for side in range(2):
        _equip(address(slice.sides[side]), scratch, size, _most_edges(numbering, side))
        slice.sides[side].next_values = _buffer(values, count * MOST_QUIET)
        slice.sides[side].plane_sizes = _buffer(sizes, count)
    with cython.nogil:
        for number in range(count // size):
            slice.first = first + number * size
            _solve_slice(address(slice), tallies)
    results: list[tuple[object, object, object, bytes]] = []
    for side in range(2):
        tally = tallies + side
        histogram = np.frombuffer(cast(cython.p_char, tally.histogram)[: 256 * 8], np.uint64)
        longest = board_at(exits.index, tally.longest_placement, tally.longest_queens)
        plane_sizes = sizes[side][:count]
        results.append((values[side][: plane_sizes.sum()], plane_sizes, histogram, longest))
    return results
