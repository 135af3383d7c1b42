"""Probe the tablebase from the search.

The table kernels are another module, so a probe goes through a function pointer. Python is called
once for each material, to link its table, and after that only when a chunk has to be loaded.
"""

import cython
from cython import cast, cfunc, declare, exceptval, inline, nogil, pointer, with_gil
from cython.cimports.bits import Squares, lowest_bit
from cython.cimports.cpython.pycapsule import PyCapsule_GetContext, PyCapsule_GetPointer
from cython.cimports.libc.stdint import int8_t, uint32_t
from cython.cimports.search_structs import (
    LINK_SLOTS,
    LOSS,
    NEVER,
    NO_MOVE,
    NO_MOVE_PIECES,
    WIN,
    Context,
    Probe,
    State,
    TableLink,
)

if not cython.compiled:
    from .context import SearchThread, charge_nodes
    from .moves import piece_on, size_of_set, write_state
    from .transposition_table import hash_of, tt_store

NOT_IN_TABLES = declare(cython.int, 256)
PROBE_EFFORT = declare(cython.int, 32)  # a probe counts as this many nodes: it may load a chunk


@cfunc
@nogil
@exceptval(check=False)
def _material_key(state: State) -> uint32_t:
    """Pack the side to move, and three bits for the count of each piece but the queens."""
    key: uint32_t = 1 << 30 | state.side
    squares: Squares = (state.own | state.other) ^ (1 << state.own_queen | 1 << state.other_queen)
    while squares:
        piece = piece_on(state, lowest_bit(squares))
        key += 1 << 3 * ((piece & 7) + 4 * (piece >> 3))
        squares &= squares - 1
    return key


@cfunc
@nogil
@exceptval(check=False)
def _slot_for(context: pointer[Context], key: uint32_t) -> pointer[TableLink]:
    slot = hash_of(key) % LINK_SLOTS
    while context.links[slot].key not in (0, key):
        slot = (slot + 1) % LINK_SLOTS
    return context.links + slot


@cfunc
@with_gil
@exceptval(-1)
def _link(context: pointer[Context], state: State, board: pointer[int8_t]) -> cython.int:
    thread = cast(SearchThread, context.owner)
    if 2 * context.link_count == LINK_SLOTS:
        thread.release_tables()
    link = TableLink(cython.NULL, cython.NULL, False, _material_key(state))
    found = thread.open_table(cast(cython.p_char, board)[:16], state.side == 0)
    if found is not None:
        values, capsule, link.swapped = found
        link.reader = PyCapsule_GetPointer(capsule, "tablebase.probe")
        link.probe = cast(Probe, PyCapsule_GetContext(capsule))
        thread.linked.append(values)
    _slot_for(context, link.key)[0] = link
    context.link_count += 1
    return 0


@cfunc
@inline
@nogil
@exceptval(check=False)
def may_be_in_tables(context: pointer[Context], state: State) -> cython.bint:
    own, other = size_of_set(state.own), size_of_set(state.other)
    is_same_game: cython.bint = context.no_move_loses or max(own, other) < NO_MOVE_PIECES
    return own + other <= context.table_pieces and is_same_game


@cfunc
@nogil
@exceptval(-1)
def read_tables(context: pointer[Context], state: State) -> cython.int:
    """Return the position's distance in plies, 0 for a draw, or NOT_IN_TABLES."""
    board = declare(int8_t[16])
    write_state(state, board)
    key = _material_key(state)
    link = _slot_for(context, key)
    if not link.key:
        _link(context, state, board)
        link = _slot_for(context, key)
    return link.probe(link.reader, link.swapped, board) if link.probe else NOT_IN_TABLES


@cfunc
@nogil
@exceptval(-1)
def probe_tables(context: pointer[Context], state: State) -> cython.int:
    """Read the tables as part of a search, which counts the work and remembers the result."""
    if not may_be_in_tables(context, state):
        return NOT_IN_TABLES
    charge_nodes(context, PROBE_EFFORT)
    plies = read_tables(context, state)
    if plies == 0:
        tt_store(context, state, WIN, NEVER, NEVER, NO_MOVE, PROBE_EFFORT)
        tt_store(context, state, LOSS, NEVER, NEVER, NO_MOVE, PROBE_EFFORT)
    elif plies != NOT_IN_TABLES:
        tt_store(context, state, plies & 1, plies, plies, NO_MOVE, PROBE_EFFORT)
    return plies
