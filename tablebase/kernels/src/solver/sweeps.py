"""Backward induction inside a slice, one ply at a time and 256 positions at once.

While a position is open, its byte holds the distance of its best exit; when it closes, its result.
"""

import cython
from cython import address, cfunc, exceptval, nogil, pointer
from cython.cimports.bits import flag_is_set, lowest_bit
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.planes import (
    Plane,
    before_symmetry,
    both,
    either,
    is_empty,
    matching_bytes,
    next_value,
    queen_moves,
    set_values,
    with_value,
    without,
)
from cython.cimports.structs import LONGEST, Node, Slice, SliceSide

if not cython.compiled:
    from ..board.symmetry import inverse_of
    from .edges import UNBLOCKED


class StoppedError(Exception):
    """The caller raised the stop flag."""


@cfunc
@nogil
@exceptval(check=False)
def _can_hold(slice: pointer[Slice], side: cython.int, plane: uint64_t) -> Plane:
    """Positions with a move to one that the opponent has not won."""
    half = address(slice.sides[side])
    node = half.nodes + plane
    theirs = slice.sides[1 - side].sets
    found = queen_moves(side, either(theirs[plane].open, theirs[plane].doomed), node.empty)
    for edge in range(node.first_edge, node.first_edge + node.edges):
        route: uint64_t = half.edge_routes[edge]
        target = theirs + half.edge_targets[edge]
        not_won = either(target.open, target.doomed)
        if route & 7:
            not_won = before_symmetry(not_won, route & 7)
        found = either(found, both(not_won, UNBLOCKED[side][route >> 3]))
    return found


@cfunc
@nogil
@exceptval(check=False)
def _offer_wins(half: pointer[SliceSide], plane: uint64_t, positions: Plane) -> cython.void:
    wins = both(positions, half.sets[plane].open)
    half.winning[plane] = either(half.winning[plane], wins)
    half.woken[1][plane] |= not is_empty(wins)


@cfunc
@nogil
@exceptval(check=False)
def _offer_wins_to_predecessors(
    half: pointer[SliceSide], side: cython.int, plane: uint64_t, lost: Plane
) -> cython.void:
    """Take back each move of `side` that leads to the lost positions."""
    node = half.nodes + plane
    _offer_wins(half, plane, queen_moves(side, lost, node.empty))
    for edge in range(node.first_edge, node.first_edge + node.edges):
        route: uint64_t = half.edge_routes[edge]
        before = both(lost, UNBLOCKED[side][route >> 3])
        if route & 7:
            before = before_symmetry(before, inverse_of(route & 7))
        _offer_wins(half, half.edge_targets[edge], before)


@cfunc
@nogil
@exceptval(check=False)
def _wake_predecessors(half: pointer[SliceSide], plane: uint64_t) -> cython.void:
    """A win has taken a way of holding from them."""
    targets = half.edge_targets + half.nodes[plane].first_edge
    woken = half.woken[0]
    woken[plane] = 1
    for edge in range(half.nodes[plane].edges):
        woken[targets[edge]] = 1


@cfunc
@nogil
@exceptval(check=False)
def _exits_due(
    slice: pointer[Slice], half: pointer[SliceSide], plane: uint64_t, ply: cython.int
) -> Plane:
    """Open positions whose best exit wins, or loses, on this very ply."""
    node: pointer[Node] = half.nodes + plane
    next_ply = next_value(node.values, node.size, ply)
    half.next_exit[ply & 1][plane] = next_ply
    slice.last_ply = max(slice.last_ply, next_ply)
    return with_value(node.values, address(node.quiet), ply)


@cfunc
@nogil
@exceptval(check=False)
def _close(
    slice: pointer[Slice],
    half: pointer[SliceSide],
    plane: uint64_t,
    positions: Plane,
    ply: cython.int,
) -> cython.void:
    half.sets[plane].open = without(half.sets[plane].open, positions)
    set_values(half.nodes[plane].values, address(half.nodes[plane].quiet), positions, ply)
    slice.last_ply = max(slice.last_ply, ply + 1)


@cfunc
@nogil
@exceptval(check=False)
def _close_wins(
    slice: pointer[Slice], side: cython.int, plane: uint64_t, ply: cython.int
) -> cython.void:
    """An open position wins if it has a move to a lost one, or its exit wins on this ply."""
    half = address(slice.sides[side])
    sets = half.sets + plane
    wins = both(half.winning[plane], sets.open)
    if half.next_exit[1][plane] == ply:
        wins = either(wins, _exits_due(slice, half, plane, ply))
    if not is_empty(wins):
        sets.doomed = without(sets.doomed, wins)
        _close(slice, half, plane, wins, ply)
        _wake_predecessors(address(slice.sides[1 - side]), plane)


@cfunc
@nogil
@exceptval(check=False)
def _close_losses(
    slice: pointer[Slice], side: cython.int, plane: uint64_t, ply: cython.int
) -> cython.void:
    """An open position loses if every exit and every other move has lost by now."""
    half = address(slice.sides[side])
    sets = half.sets + plane
    if half.next_exit[0][plane] == ply:
        sets.doomed = either(sets.doomed, _exits_due(slice, half, plane, ply))
    at_risk = both(sets.open, sets.doomed)
    if is_empty(at_risk):
        return
    lost = without(at_risk, _can_hold(slice, side, plane))
    if not is_empty(lost):
        _close(slice, half, plane, lost, ply)
        _offer_wins_to_predecessors(address(slice.sides[1 - side]), 1 - side, plane, lost)


@cfunc
@nogil
@exceptval(-1)
def _sweep(slice: pointer[Slice], side: cython.int, ply: cython.int) -> cython.int:
    """Visit the planes that a successor has woken, or that have an exit due."""
    woken = slice.sides[side].woken[ply & 1]
    next_exit = slice.sides[side].next_exit[ply & 1]
    for run in range((slice.size + 31) // 32):
        if flag_is_set(slice.stop):
            raise StoppedError
        first: uint64_t = 32 * run
        planes: uint32_t = matching_bytes(woken + first, 1) | matching_bytes(next_exit + first, ply)
        memset(woken + first, 0, 32)
        while planes:
            if ply & 1:
                _close_wins(slice, side, first + lowest_bit(planes), ply)
            else:
                _close_losses(slice, side, first + lowest_bit(planes), ply)
            planes &= planes - 1
    return 0


@cfunc
@nogil
@exceptval(-1)
def run_plies(slice: pointer[Slice]) -> cython.int:
    """Close positions in the order of their distance. What stays open is drawn."""
    ply: cython.int = 2
    slice.last_ply = 3
    while ply <= slice.last_ply:
        if ply > LONGEST + 1:
            raise OverflowError("a win takes more than 254 plies")
        for side in range(2):
            _sweep(slice, side, ply)
        ply += 1
    for side in range(2):
        half = address(slice.sides[side])
        for plane in range(slice.size):
            if not is_empty(half.sets[plane].open):
                _close(slice, half, plane, half.sets[plane].open, 0)
    return 0
