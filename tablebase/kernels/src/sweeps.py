"""Backward induction inside a slice, one ply at a time and 256 positions at once.

While a position is open, its byte holds the distance of its best exit; when it closes, its result.
"""

import cython
from cython import address, pointer
from cython.cimports.bits import flag_is_set, lowest_bit
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.planes import (
    Plane,
    before_symmetry,
    both,
    either,
    is_empty,
    matching_bytes,
    next_value,
    no_positions,
    queen_moves,
    set_values,
    size_of,
    with_value,
    without,
    word_of,
)
from cython.cimports.structs import LONGEST, Half, Node, Sets, Slice

if not cython.compiled:
    from .edges import UNBLOCKED
    from .quiet import quiet_positions


class StoppedError(Exception):
    """The caller raised the stop flag."""


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _targets(sets: pointer[Sets], winning: cython.bint) -> Plane:
    """A win needs a move to a lost position; to hold, any that is not won will do."""
    return without(sets.doomed, sets.open) if winning else either(sets.doomed, sets.open)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _moves_into_targets(
    slice: pointer[Slice], side: cython.int, plane: uint64_t, winning: cython.bint
) -> Plane:
    half = address(slice.halves[side])
    node = address(half.nodes[plane])
    theirs = slice.halves[1 - side].sets
    found = queen_moves(side, _targets(theirs + plane, winning), node.empty)
    for edge in range(node.first_edge, node.first_edge + node.edges):
        route = half.edge_routes[edge]
        reached = _targets(theirs + half.edge_targets[edge], winning)
        if route & 7:
            reached = before_symmetry(reached, route & 7)
        found = either(found, both(reached, UNBLOCKED[side][route >> 3]))
    return found


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _new_wins(slice: pointer[Slice], side: cython.int, plane: uint64_t, due: Plane) -> Plane:
    """Open positions whose exit wins on this ply, or that have a move to a lost position."""
    sets = slice.halves[side].sets + plane
    wins = both(sets.open, either(due, _moves_into_targets(slice, side, plane, True)))
    sets.doomed = without(sets.doomed, wins)
    return wins


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _new_losses(slice: pointer[Slice], side: cython.int, plane: uint64_t, due: Plane) -> Plane:
    """Open positions in which every exit and every other move has lost by now."""
    sets = slice.halves[side].sets + plane
    sets.doomed = either(sets.doomed, due)
    at_risk = both(sets.open, sets.doomed)
    if is_empty(at_risk):
        return at_risk
    return without(at_risk, _moves_into_targets(slice, side, plane, False))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def tally(
    slice: pointer[Slice], side: cython.int, plane: uint64_t, positions: Plane, ply: cython.int
) -> cython.void:
    half = address(slice.halves[side])
    half.histogram[ply] += size_of(positions) * half.nodes[plane].images
    if ply & 1 and ply > half.longest_win:
        for rank in range(4):
            if word_of(positions, rank):
                half.longest_win = ply
                half.longest_placement = slice.first + plane
                half.longest_queens = 64 * rank + lowest_bit(word_of(positions, rank))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _wake_predecessors(half: pointer[Half], plane: uint64_t, ply: cython.int) -> cython.void:
    node: pointer[Node] = half.nodes + plane
    wake = half.wake[ply & 1]
    targets = half.edge_targets + node.first_edge
    wake[plane] = ply
    for edge in range(node.edges):
        wake[targets[edge]] = ply


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _visit(slice: pointer[Slice], side: cython.int, plane: uint64_t, ply: cython.int) -> cython.void:
    half = address(slice.halves[side])
    sets = half.sets + plane
    if is_empty(sets.open):
        return
    node = half.nodes + plane
    values = half.values + node.first_value
    quiet = quiet_positions(side, node.empty, node.safe)
    due = no_positions()
    if node.next_exit[ply & 1] == ply:
        due = with_value(values, quiet, sets.open, ply)
        node.next_exit[ply & 1] = next_value(values, size_of(quiet), ply)
        slice.last_ply = max(slice.last_ply, node.next_exit[ply & 1])
    half.wake[ply & 1][plane] = node.next_exit[ply & 1]
    closed = _new_wins(slice, side, plane, due) if ply & 1 else _new_losses(slice, side, plane, due)
    if not is_empty(closed):
        sets.open = without(sets.open, closed)
        set_values(values, quiet, closed, ply)
        tally(slice, side, plane, closed, ply)
        _wake_predecessors(address(slice.halves[1 - side]), plane, ply + 1)
        slice.last_ply = max(slice.last_ply, ply + 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def _sweep(slice: pointer[Slice], side: cython.int, ply: cython.int) -> cython.int:
    """Visit the planes that were woken for this ply."""
    wake = slice.halves[side].wake[ply & 1]
    for run in range((slice.size + 31) // 32):
        if flag_is_set(slice.stop):
            raise StoppedError
        woken: uint32_t = matching_bytes(wake + 32 * run, ply)
        while woken:
            _visit(slice, side, 32 * run + lowest_bit(woken), ply)
            woken &= woken - 1
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _settle_draws(slice: pointer[Slice], side: cython.int) -> cython.void:
    half = address(slice.halves[side])
    for plane in range(slice.size):
        drawn = half.sets[plane].open
        if not is_empty(drawn):
            node = half.nodes + plane
            quiet = quiet_positions(side, node.empty, node.safe)
            set_values(half.values + node.first_value, quiet, drawn, 0)
            tally(slice, side, plane, drawn, 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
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
        _settle_draws(slice, side)
    return 0
