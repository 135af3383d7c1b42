"""Exact search beyond the tables: iterative deepening, and proofs that nothing is ever forced."""

import math
import threading
import time
from functools import partial

from ..game.distance import distance_in
from ..game.position import Move, Position, board_of, move_of_code
from ..kernels._search import MOST_PLIES, NO_PLY, SHORT_PLIES, Search
from ..kernels.dispatch import kernels
from ..kernels.packed import material_on
from ..store.tables import Tables
from ..system.memory import address_limit
from .limit import NO_TIME, Limit

TRANSPOSITION_BITS = 24  # A transposition table holds up to 2**24 positions, in 256 MB.
# The search asks two questions: does the side to move lose, and does it win? A loss ends on an even
# ply and a win on an odd one, so a question's number is the parity of its plies.
LOSS, WIN = 0, 1

# Under `ulimit -v`, a transposition table gets one 16-byte entry for this many bytes of the limit.
_LIMIT_BYTES_PER_ENTRY = 256
# The search releases its tables this often, since an evicted table is freed only after that.
_RELEASE_TABLES_SECONDS = 0.25
_FIRST_PROOF_PLIES = 19  # From this depth on, the search also tries to prove a draw.
# Draws grow likelier with depth. At this depth, a proof gets as many nodes as deepening has used.
_EQUAL_NODES_PLIES = 80
_LEAST_PROOF_NODES = 2000
# Helper threads try larger proofs than the first thread, so that they do not repeat its work.
_HELPER_PROOF_FACTOR = 3


def _open_table(
    tables: Tables | None, board: bytes, turn: bool
) -> tuple[object, object, bool] | None:
    """Let the compiled search probe the table that holds this board, if it is built."""
    material = material_on(board)
    if not tables or not tables.has(material):
        return None
    values, swapped = tables.cache.values(material, turn)
    return values, kernels.probe_capsule(values), swapped


class _Poll:
    """What the compiled search checks every few milliseconds."""

    def __init__(self, failed: threading.Event | None) -> None:
        self.failed = failed
        self.limit: Limit = NO_TIME
        self.applies = True
        self._next_release = time.monotonic() + _RELEASE_TABLES_SECONDS

    def check(self) -> bool:
        """Raise TimeoutError if the time is up. Otherwise say whether to release the tables."""
        if self.applies and (self.limit.is_up or (self.failed and self.failed.is_set())):
            raise TimeoutError
        now = time.monotonic()
        if now < self._next_release:
            return False
        self._next_release = now + _RELEASE_TABLES_SECONDS
        return True


class Searcher:
    """One thread's search.

    A search deeper than `SHORT_PLIES` raises TimeoutError once its limit is up, or `failed` is
    set. If `no_move_loses` is false, a side with no legal move draws.
    """

    def __init__(
        self,
        tables: Tables | None,
        failed: threading.Event | None = None,
        *,
        transposition_bits: int = TRANSPOSITION_BITS,
        no_move_loses: bool = True,
        helping: "Searcher | None" = None,
    ) -> None:
        if limit := address_limit():
            transposition_bits = min(
                transposition_bits, (limit // _LIMIT_BYTES_PER_ENTRY).bit_length() - 1
            )
        self.tables = tables
        self.proof_factor = _HELPER_PROOF_FACTOR if helping else 1
        self._poll: _Poll = _Poll(failed)
        self.search: Search = (
            helping.search.helper()
            if helping
            else Search(
                transposition_bits,
                partial(_open_table, tables),
                tables.most_pieces if tables else 0,
                no_move_loses,
            )
        )
        self.search.check = self._poll.check

    def helper(self) -> "Searcher":
        """Make a search for another thread, with the same transposition table and deadline."""
        helper = Searcher(self.tables, self._poll.failed, helping=self)
        helper.start(self._poll.limit)
        return helper

    def start(self, limit: Limit) -> None:
        self._poll.limit = limit.started()

    def search_for_depth(self, plies: int) -> Search:
        """Return the compiled search, with the time limit on if this depth needs one."""
        self._poll.applies = plies > SHORT_PLIES
        if self._poll.check():
            self.search.release_tables()
        return self.search

    def best_move(self, position: Position, distance: int, may_search: bool) -> Move | None:
        """Find a move that keeps a known win or loss at its distance. The choice is repeatable."""
        root, plies = (board_of(position), position.turn), abs(distance)
        move = self.search_for_depth(0).move_without_search(*root, plies)
        if not move and plies > 2 and may_search:
            depth = plies if distance > 0 else plies - 2
            move = self.search_for_depth(depth).move_by_search(*root, plies)
        return move_of_code(move)


class Deepening:
    """What is known of one position so far: its distance, or that nothing is forced in `plies`.

    `earliest` and `latest` bound the ply on which a LOSS and a WIN could end. NO_PLY in `earliest`
    means that this result is impossible, and in `latest` that it has not been proven.
    """

    def __init__(self, searcher: Searcher, position: Position) -> None:
        self._searcher = searcher
        self.position = position
        self._root = board_of(position), position.turn
        self.distance: int | None = None
        self.earliest = [2, 1]
        self.latest = [NO_PLY, NO_PLY]
        self._nodes = 0  # The nodes that deepening has used.
        self._proof_nodes = [0, 0]  # The nodes that each question's last proof was given.

    @property
    def plies(self) -> int:
        return min(min(self.earliest) - 1, MOST_PLIES)

    @property
    def is_open(self) -> bool:
        too_long = self.plies == MOST_PLIES and min(self.latest) != NO_PLY
        return self.distance is None and not too_long

    @property
    def sort_key(self) -> tuple[int, bool, int]:
        """Sort open positions from the worst for the side to move to the best.

        Proven losses come first, proven wins last, and the rest by how long no win was found.
        """
        return self.latest[LOSS], self.latest[WIN] != NO_PLY, -self.earliest[WIN]

    def rule_out_loss(self) -> None:
        self._tighten_bounds(LOSS, NO_PLY, NO_PLY)

    def copy_for(self, searcher: Searcher) -> "Deepening":
        copy = Deepening(searcher, self.position)
        copy.earliest, copy.latest = self.earliest[:], self.latest[:]
        return copy

    def wins_within(self, plies: float) -> bool | None:
        """Does the side to move win within that many plies? None while that is open."""
        earliest, latest = self.earliest[WIN], self.latest[WIN]
        if latest != NO_PLY and plies >= (latest if latest <= MOST_PLIES else math.inf):
            return True
        return False if earliest == NO_PLY or earliest > plies else None

    def deepen(self) -> None:
        """Ask about the first ply that is still open. Odd plies can win, even ones can lose."""
        plies = min(self.earliest)
        question = plies % 2
        search = self._searcher.search_for_depth(plies)
        if plies > MOST_PLIES:
            for question in (LOSS, WIN):
                self._try_proof(question, 2 * max(self._proof_nodes[question], self._nodes, 1))
        else:
            before = search.nodes
            bound = search.bound(*self._root, plies)
            self._nodes += search.nodes - before
            if bound <= plies:
                self._tighten_bounds(question, plies, plies)
                return
            self._tighten_bounds(question, bound, NO_PLY)
            if plies >= _FIRST_PROOF_PLIES:
                nodes = self._searcher.proof_factor * self._nodes * plies // _EQUAL_NODES_PLIES
                self._try_proof(question, max(_LEAST_PROOF_NODES, nodes))
        self.read_bounds()

    def read_bounds(self) -> None:
        """Read the bounds that other searches and threads have left in the transposition table."""
        for question, bounds in enumerate(self._searcher.search.known(*self._root)):
            self._tighten_bounds(question, *bounds)

    def _try_proof(self, question: int, nodes: int) -> None:
        """Try to prove this result impossible. A new try needs twice the last one's nodes."""
        is_decided = self.earliest[question] == NO_PLY or self.latest[question] != NO_PLY
        if is_decided or nodes < 2 * self._proof_nodes[question]:
            return
        self._proof_nodes[question] = nodes
        if self._searcher.search.never_forced(*self._root, question == WIN, nodes):
            self._tighten_bounds(question, NO_PLY, NO_PLY)

    def _tighten_bounds(self, question: int, earliest: int, latest: int) -> None:
        self.earliest[question] = earliest = max(earliest, self.earliest[question])
        self.latest[question] = latest = min(latest, self.latest[question])
        if latest != NO_PLY:
            self.earliest[1 - question] = NO_PLY
        if earliest == latest <= MOST_PLIES:
            self.distance = distance_in(latest)
        elif min(self.earliest) == NO_PLY:
            self.distance = 0
