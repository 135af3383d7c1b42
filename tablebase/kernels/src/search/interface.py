"""The search as Python sees it."""

from collections.abc import Callable

import cython
from cython import address, cast, cclass, cfunc, declare, final, nogil, pointer, sizeof
from cython.cimports.bits import raise_flag, write_shared
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.libc.string import memset
from cython.cimports.search_structs import (
    DEEPEST,
    LINK_SLOTS,
    LOSS,
    NEVER,
    NO_MOVE_PIECES,
    SHORT,
    WIN,
    Proof,
    ProofNode,
    State,
    TableLink,
)

if not cython.compiled:
    from .best_move import depth_to_find_move, exported_move, move_by_search, move_without_search
    from .context import NODES_PER_POLL, SearchThread
    from .moves import can_take_queen, read_state
    from .proof import prove_never
    from .search import search_root
    from .transposition_table import TranspositionMemory, tt_probe

SHORT_PLIES = SHORT
MOST_PLIES = DEEPEST
NO_PLY = NEVER
FEWEST_PIECES_WITH_NO_MOVE = NO_MOVE_PIECES
MOST_PROOF_NODES = declare(cython.int, 1 << 21)


@final
@cclass
class Search(SearchThread):
    """One thread's search, with a transposition table of up to 2**size_bits positions.

    `open_table(board, white_to_move)` is called for materials of up to `table_pieces` pieces. It
    returns None, or a table's values, their capsule and whether its colours are swapped. `check()`
    is called every few milliseconds. It can end the search by raising, or release the tables by
    returning True.
    """

    shared: TranspositionMemory

    def __cinit__(
        self,
        size_bits: cython.int,
        open_table: Callable[[bytes, bool], tuple[object, object, bool] | None],
        table_pieces: cython.int,
        no_move_loses: cython.bint = True,
        helping: object = None,
    ) -> None:
        if isinstance(helping, Search):
            self.shared = cast(Search, helping).shared
        else:
            self.shared = TranspositionMemory(size_bits)  # type: ignore[call-arg]
        self.open_table, self.linked = open_table, []
        context = address(self.context)
        context.tt = address(self.shared.tt)
        write_shared(address(context.tt.threads), context.tt.threads + 1)
        context.links = cast(pointer[TableLink], calloc(LINK_SLOTS, sizeof(TableLink)))
        if not context.links:
            raise MemoryError
        context.table_pieces, context.no_move_loses = table_pieces, no_move_loses
        context.until_poll = NODES_PER_POLL
        context.owner = cast(cython.p_void, self)

    def __dealloc__(self) -> None:
        free(self.context.links)

    @property
    def nodes(self) -> int:
        return self.context.nodes

    def helper(self) -> object:
        """Make a search for another thread, which shares this one's transposition table."""
        pieces, no_move_loses = self.context.table_pieces, self.context.no_move_loses
        return Search(0, self.open_table, pieces, no_move_loses, self)  # type: ignore[call-arg]

    def halt(self) -> None:
        """Make this search raise TimeoutError from now on. Any thread may call this."""
        raise_flag(address(self.context.halted))

    def bound(self, board: bytes, white_to_move: cython.bint, plies: cython.int) -> int:
        """Does the side to move win (odd plies) or lose (even plies) within that many?

        If so, return a ply by which it does. If not, return one before which it does not.
        """
        state = _root(board, white_to_move, plies)
        with nogil:
            bound = search_root(address(self.context), state, plies)
        return bound  # noqa: RET504 (making a Python int takes the GIL)

    def forced(self, board: bytes, white_to_move: cython.bint, plies: cython.int) -> bool:
        return self.bound(board, white_to_move, plies) <= plies

    def known(self, board: bytes, white_to_move: cython.bint) -> list[tuple[int, int]]:
        """Return the stored earliest and latest ply of a loss, and then those of a win."""
        state = _root(board, white_to_move, 1)
        if can_take_queen(state):
            return [(NEVER, NEVER), (1, 1)]
        bounds = tt_probe(address(self.context), state)
        return [(bounds.earliest[question], bounds.latest[question]) for question in (LOSS, WIN)]

    def move_without_search(
        self, board: bytes, white_to_move: cython.bint, plies: cython.int
    ) -> int:
        """Find a best move, by the rules and the tables, in a game that ends on that ply.

        Return 256 * the code of a promotion + 16 * the origin + the target, or 0 if none is found.
        """
        state = _root(board, white_to_move, 1)
        return exported_move(state, move_without_search(address(self.context), state, plies))

    def move_by_search(self, board: bytes, white_to_move: cython.bint, plies: cython.int) -> int:
        """Search for such a move, in a game of three plies or more."""
        state = _root(board, white_to_move, depth_to_find_move(plies), quiet=True)
        with nogil:
            move = move_by_search(address(self.context), state, plies)
        return exported_move(state, move)

    def never_forced(
        self, board: bytes, white_to_move: cython.bint, winning: cython.bint, nodes: uint64_t
    ) -> bool:
        """Try to prove that the side to move never wins (or loses), in about that many nodes."""
        proof = declare(Proof)
        memset(address(proof), 0, sizeof(Proof))
        proof.context = address(self.context)
        proof.root = _root(board, white_to_move, 1, quiet=True)
        proof.node_limit = self.context.nodes + nodes
        proof.capacity = 256
        while proof.capacity < MOST_PROOF_NODES and 2 * proof.capacity < nodes:
            proof.capacity *= 2
        proof.nodes = cast(pointer[ProofNode], calloc(proof.capacity, sizeof(ProofNode)))
        proof.boards = cast(pointer[uint64_t], calloc(2 * proof.capacity, sizeof(uint64_t)))
        try:
            if not proof.nodes or not proof.boards:
                raise MemoryError
            with nogil:
                proven = prove_never(address(proof), WIN if winning else LOSS)
        finally:
            free(proof.nodes)
            free(proof.boards)
        return proven == 1


@cfunc
def _root(
    board: bytes, white_to_move: cython.bint, plies: cython.int, quiet: cython.bint = False
) -> State:
    if board is None or len(board) != 16 or not 1 <= plies <= DEEPEST:
        raise ValueError("expected a board of 16 squares and 1 to 253 plies")
    state = declare(State)
    squares = cast(pointer[uint8_t], cast(cython.p_char, board))
    read_state(squares, not white_to_move, address(state))
    if quiet and can_take_queen(state):
        raise ValueError("a capture of the queen needs no search")
    return state
