"""Find a move that keeps a known win or loss at its length.

The moves are tried in fixed orders, so neither threads nor earlier searches affect the choice.
"""

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.grids import SquaresByMove
from cython.cimports.search_structs import NO_MOVE, PAWN_CODE, Children, Context, State

if not cython.compiled:
    from .moves import after_move, can_take_queen, list_legal_moves, piece_on
    from .search import (
        TRIED,
        decides,
        list_children,
        next_move,
        one_ply_later,
        prioritise_moves,
        search_position,
    )
    from .table_probes import NOT_IN_TABLES, may_be_in_tables, read_tables

TARGET_ORDER = declare(SquaresByMove)  # by origin and target, for every piece but a pawn


@cfunc
@nogil
@exceptval(check=False)
def _listing_order(state: State, move: cython.int) -> cython.int:
    """Number the moves as `Position.legal_moves` lists them. A pawn's promotions tie."""
    origin: cython.int = move >> 4 & 15
    target: cython.int = move & 15
    if piece_on(state, origin) & 7 == PAWN_CODE:
        return 64 * origin + (0 if target % 4 == origin % 4 else 1 + target)
    return 64 * origin + TARGET_ORDER[origin][target]


@cfunc
@nogil
@exceptval(-1)
def _is_known_to_end_on(
    context: pointer[Context], state: State, move: cython.int, plies: cython.int
) -> cython.int:
    """Do the rules or the tables show that, with this move, a queen is captured on that ply?"""
    if plies == 1:
        return move & 15 == state.other_queen
    if plies == 2:
        return True
    child = after_move(state, move)
    if not may_be_in_tables(context, child) or can_take_queen(child):
        return False
    stored = read_tables(context, child)
    return stored != NOT_IN_TABLES and stored == plies - 1


@cfunc
@nogil
@exceptval(-1)
def move_without_search(context: pointer[Context], state: State, plies: cython.int) -> cython.int:
    """Return the first legal move that is known to keep the length, or NO_MOVE."""
    children = declare(Children)
    list_legal_moves(state, address(children.moves))
    for number in range(children.moves.count):
        children.priority[number] = -_listing_order(state, children.moves.move[number])
    while (number := next_move(address(children))) >= 0:
        children.priority[number] = TRIED
        if _is_known_to_end_on(context, state, children.moves.move[number], plies):
            return children.moves.move[number]
    return NO_MOVE


@cfunc
@nogil
@exceptval(check=False)
def depth_to_find_move(plies: cython.int) -> cython.int:
    """A best move wins within the plies (odd), or holds out beyond two fewer (even)."""
    return plies if plies & 1 else plies - 2


@cfunc
@nogil
@exceptval(-1)
def move_by_search(context: pointer[Context], state: State, plies: cython.int) -> cython.int:
    """Return the most promising move that keeps a length of three plies or more, or NO_MOVE."""
    depth = depth_to_find_move(plies)
    children = declare(Children)
    list_children(state, address(children))
    prioritise_moves(state, address(children))
    while (number := next_move(address(children))) >= 0:
        children.priority[number] = TRIED
        bound = search_position(context, children.state[number], max(1, depth - 1))
        if decides(one_ply_later(bound), depth):
            return children.moves.move[number]
    return NO_MOVE


@cfunc
@nogil
@exceptval(check=False)
def exported_move(state: State, move: cython.int) -> cython.int:
    """Keep the code that arrives only if the move is a promotion."""
    return move & 255 if move >> 8 == piece_on(state, move >> 4 & 15) & 7 else move


@cfunc
def _derive_target_order() -> cython.void:
    straight = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    diagonal = [(1, 1), (1, -1), (-1, -1), (-1, 1)]
    jumps = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
    files: cython.int
    ranks: cython.int
    for number, (files, ranks) in enumerate(straight + diagonal + jumps):
        for origin in range(16):
            for step in range(1, 4):
                file, rank = origin % 4 + step * files, origin // 4 + step * ranks
                if 0 <= file < 4 and 0 <= rank < 4:
                    TARGET_ORDER[origin][4 * rank + file] = 3 * number + step


_derive_target_order()
