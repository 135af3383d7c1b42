"""A depth-first search for one question: is a queen captured within `plies`?

Odd plies ask whether the side to move wins, and even plies whether it loses. The answer is a bound.
If it is at most `plies`, it means "yes, by that ply". Otherwise it means "no, not before that ply".
"""

import cython
from cython import address, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import prefetch, read_shared, write_shared
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.search_structs import (
    BUSY_SLOTS,
    FAR,
    NEVER,
    NO_MOVE,
    Best,
    Bounds,
    Children,
    Context,
    Moves,
    State,
)

if not cython.compiled:
    from .context import count_node
    from .moves import (
        after_move,
        can_take_queen,
        count_safe_moves,
        has_no_move,
        has_safe_move,
        list_safe_moves,
        piece_on,
    )
    from .table_probes import NOT_IN_TABLES, probe_tables
    from .transposition_table import bucket_of, hash_of, no_bounds, tt_move_in, tt_probe, tt_store

# Each technique pays only with at least this many plies left to search.
TT_PLIES = declare(cython.int, 4)  # using the transposition table
CHILD_TT_PLIES = declare(cython.int, 6)  # looking up all children in it before searching any
PROBE_PLIES = declare(cython.int, 7)  # probing the tablebase
EARLY_PROBE_PLIES = declare(cython.int, 14)  # the same in the first EARLY_NODES, as loading is slow
SHARED_PLIES = declare(cython.int, 9)  # dividing the moves between threads
EARLY_NODES = declare(uint64_t, 100_000)

# Move ordering. One unit of priority is worth one reply fewer for the opponent.
MATERIAL = declare(cython.int[8], [0, 2, 3, 3, 5, 0, 0, 0])  # by a piece's code
LEAVES_NO_REPLY = declare(cython.int, 100)
DEFERRED = declare(cython.int, -1000)
TRIED = declare(cython.int, -2000)


@cfunc
@nogil
@exceptval(-1)
def search_root(context: pointer[Context], state: State, plies: cython.int) -> cython.int:
    if can_take_queen(state):
        return 1 if plies & 1 else NEVER
    return search_position(context, state, plies)


@cfunc
@nogil
@exceptval(-1)
def search_position(context: pointer[Context], state: State, plies: cython.int) -> cython.int:
    """Answer the question for a side that cannot take the queen at once."""
    if plies <= 2:
        return 3 if plies == 1 else 2 if _loses_at_once(context, state) else 4
    count_node(context)
    if plies == 3:
        return _win_in_three(context, state)
    uses_tt: cython.bint = context.tt and plies >= TT_PLIES
    bounds = tt_probe(context, state) if uses_tt else no_bounds()
    if known := _known_bound(bounds, plies):
        return known
    probe_plies = EARLY_PROBE_PLIES if context.nodes < EARLY_NODES else PROBE_PLIES
    if plies >= probe_plies and (stored := probe_tables(context, state)) != NOT_IN_TABLES:
        return stored if stored and stored & 1 == plies & 1 else NEVER
    first_node = context.nodes
    best = Best(0, NO_MOVE)
    _try_moves(context, state, plies, tt_move_in(bounds), address(best))
    if uses_tt:
        earliest: cython.int = best.bound if best.bound > plies else 0
        latest: cython.int = NEVER if earliest else best.bound
        tt_store(context, state, plies & 1, earliest, latest, best.move, context.nodes - first_node)
    return best.bound


@cfunc
@inline
@nogil
@exceptval(check=False)
def one_ply_later(bound: cython.int) -> cython.int:
    return bound + (bound < FAR)


@cfunc
@inline
@nogil
@exceptval(check=False)
def decides(bound: cython.int, plies: cython.int) -> cython.bint:
    """Does a move with this bound win within `plies` (odd), or hold out beyond them (even)?"""
    return (bound <= plies) == plies & 1


@cfunc
@inline
@nogil
@exceptval(check=False)
def _known_bound(bounds: Bounds, plies: cython.int) -> cython.int:
    """Return the answer that the stored bounds give, or 0 if they give none."""
    earliest: cython.int = bounds.earliest[plies & 1]
    latest: cython.int = bounds.latest[plies & 1]
    return latest if latest <= plies else earliest if earliest > plies else 0


@cfunc
@inline
@nogil
@exceptval(check=False)
def _loses_at_once(context: pointer[Context], state: State) -> cython.bint:
    return not has_safe_move(state) and (context.no_move_loses or not has_no_move(state))


@cfunc
@nogil
@exceptval(check=False)
def _win_in_three(context: pointer[Context], state: State) -> cython.int:
    moves = declare(Moves)
    list_safe_moves(state, address(moves))
    for number in range(moves.count):
        if _loses_at_once(context, after_move(state, moves.move[number])):
            return 3
    return 5 if moves.count else NEVER


@cfunc
@nogil
@exceptval(check=False)
def list_children(state: State, children: pointer[Children]) -> cython.void:
    list_safe_moves(state, address(children.moves))
    for number in range(children.moves.count):
        children.state[number] = after_move(state, children.moves.move[number])


@cfunc
@nogil
@exceptval(check=False)
def prefetch_children(context: pointer[Context], children: pointer[Children]) -> cython.void:
    """Call this only if all children will be looked up, since a prefetch can stall on the TLB."""
    for number in range(children.moves.count):
        child = children.state[number]
        prefetch(bucket_of(context.tt, child.board, child.side))


@cfunc
@nogil
@exceptval(check=False)
def prioritise_moves(state: State, children: pointer[Children]) -> cython.void:
    """Prefer moves that gain material and leave the opponent few replies."""
    for number in range(children.moves.count):
        move = children.moves.move[number]
        taken: cython.int = MATERIAL[piece_on(state, move & 15) & 7]
        promoted: cython.int = MATERIAL[move >> 8] - MATERIAL[piece_on(state, move >> 4 & 15) & 7]
        replies = count_safe_moves(children.state[number])
        children.priority[number] = taken + promoted - replies if replies else LEAVES_NO_REPLY


@cfunc
@inline
@nogil
@exceptval(check=False)
def next_move(children: pointer[Children]) -> cython.int:
    """Return the number of the untried move with the highest priority, or -1 if none is left."""
    chosen: cython.int = -1
    highest: cython.int = TRIED
    for number in range(children.moves.count):
        chosen = number if children.priority[number] > highest else chosen
        highest = max(highest, children.priority[number])
    return chosen


@cfunc
@nogil
@exceptval(-1)
def _search_unless_busy(
    context: pointer[Context], state: State, plies: cython.int, may_defer: cython.bint
) -> cython.int:
    """Search this position, or return 0 if `may_defer` and another thread is searching it."""
    key: uint64_t = state.board + plies
    slot = address(context.tt.busy[hash_of(key) % BUSY_SLOTS])
    if may_defer and read_shared(slot) == key:
        return 0
    write_shared(slot, key)
    bound = search_position(context, state, plies)
    write_shared(slot, 0)
    return bound


@cfunc
@nogil
@exceptval(-1)
def _try_children(
    context: pointer[Context], children: pointer[Children], plies: cython.int, best: pointer[Best]
) -> cython.int:
    """Search the moves by priority until one decides, and keep the best result in `best`."""
    tt = context.tt
    shared: cython.bint = plies >= SHARED_PLIES and tt and read_shared(address(tt.threads)) > 1
    while (number := next_move(children)) >= 0:
        if shared and best.bound:
            may_defer: cython.bint = children.priority[number] > DEFERRED
            bound = _search_unless_busy(context, children.state[number], plies - 1, may_defer)
        else:
            bound = search_position(context, children.state[number], plies - 1)
        children.priority[number] = TRIED if bound else DEFERRED
        if bound and _update_best(best, children.moves.move[number], bound, plies):
            break
    return 0


@cfunc
@inline
@nogil
@exceptval(check=False)
def _update_best(
    best: pointer[Best], move: cython.int, reply_bound: cython.int, plies: cython.int
) -> cython.bint:
    """Add one move's result to `best`, and say whether that decides the question."""
    bound = one_ply_later(reply_bound)
    if not best.bound or (bound < best.bound if plies & 1 else bound > best.bound):
        best.bound = bound
    if decides(bound, plies):
        best.move = move
    return best.move != NO_MOVE


@cfunc
@nogil
@exceptval(-1)
def _try_moves(
    context: pointer[Context],
    state: State,
    plies: cython.int,
    tt_move: cython.int,
    best: pointer[Best],
) -> cython.int:
    """Try the move that decided last time, then the children's stored bounds, then search."""
    if tt_move != NO_MOVE:
        bound = search_position(context, after_move(state, tt_move), plies - 1)
        if _update_best(best, tt_move, bound, plies):
            return 0
    children = declare(Children)
    list_children(state, address(children))
    if not children.moves.count:
        loses: cython.bint = not plies & 1 and _loses_at_once(context, state)
        best.bound = 2 if loses else NEVER
        return 0
    probes_children: cython.bint = context.tt and plies >= CHILD_TT_PLIES
    if probes_children:
        prefetch_children(context, address(children))
    if children.moves.count > 1:
        prioritise_moves(state, address(children))
    else:
        children.priority[0] = 0
    for number in range(children.moves.count):
        move = children.moves.move[number]
        if move == tt_move:
            children.priority[number] = TRIED
        elif probes_children:
            bound = _known_bound(tt_probe(context, children.state[number]), plies - 1)
            if bound and _update_best(best, move, bound, plies):
                return 0
            if bound:
                children.priority[number] = TRIED
    return _try_children(context, address(children), plies, best)
