"""Exact search beyond the tables: iterative deepening, and proofs that nothing is ever forced."""

import math
import threading
import time
from functools import partial

from ..errors import InputError
from ..game.board import PAWN, kind_of
from ..game.distance import distance_in
from ..game.line import move_keeping
from ..game.material import material_of_board
from ..game.position import Move, Position, board_of, material_of_position, takes_queen
from ..kernels._search import MOST_PLIES, NO_PLY, Search
from ..kernels.dispatch import kernels
from ..store.tables import Tables
from ..system.limits import address_limit
from ..system.machine import default_memory

SHORT_PLIES = 6  # A search this deep takes microseconds, so no time limit applies to it.
LEAST_BEST_MOVE_SECONDS = (
    10.0  # The least time for finding the moves of a known result, which is seldom used.
)
TRANSPOSITION_BITS = 24  # A transposition table holds up to 2**24 positions, in 256 MB.
# The search asks two questions: does the side to move lose, and does it win? A loss ends on an even
# ply and a win on an odd one, so a question's number is the parity of its plies.
LOSS, WIN = 0, 1

_SEARCH_CACHE_BYTES = 1400 * 10**6  # Hard positions return to most of the seven-piece tables.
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


def search_cache_bytes() -> int:
    """Choose the cache of a command that searches deeply."""
    return min(_SEARCH_CACHE_BYTES, default_memory() // 2)


def _open_table(tables: Tables, board: bytes, turn: bool) -> tuple[object, object, bool] | None:
    """Let the compiled search probe the table that holds this board, if it is built."""
    material = material_of_board(board)
    if not tables.has(material):
        return None
    values, swapped = tables.values(material, turn)
    return values, kernels.probe_capsule(values), swapped


class _TimeLimit:
    """A deadline and stop events, which the compiled search checks every few milliseconds."""

    def __init__(self, stops: tuple[threading.Event | None, ...]) -> None:
        self.stops = [stop for stop in stops if stop]
        self.deadline = 0.0
        self.applies = True
        self._next_release = time.monotonic() + _RELEASE_TABLES_SECONDS

    def check(self) -> bool:
        """Raise TimeoutError if the time is up. Otherwise say whether to release the tables."""
        now = time.monotonic()
        if self.applies and (now >= self.deadline or any(stop.is_set() for stop in self.stops)):
            raise TimeoutError
        if now < self._next_release:
            return False
        self._next_release = now + _RELEASE_TABLES_SECONDS
        return True


class Searcher:
    """One thread's search.

    A search deeper than `SHORT_PLIES` raises TimeoutError once its time limit has passed, or one of
    `stops` is set. If `no_move_loses` is false, a side with no legal move draws.
    """

    def __init__(
        self,
        tables: Tables,
        *stops: threading.Event | None,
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
        self._time_limit: _TimeLimit = _TimeLimit(stops)
        self.search: Search = (
            helping.search.helper()
            if helping
            else Search(
                transposition_bits,
                partial(_open_table, tables),
                tables.largest_table_pieces,
                no_move_loses,
            )
        )
        self.search.check = self._time_limit.check

    def helper(self) -> "Searcher":
        """Make a search for another thread, with the same transposition table and deadline."""
        helper = Searcher(self.tables, *self._time_limit.stops, helping=self)
        helper._time_limit.deadline = self._time_limit.deadline
        return helper

    def set_time_limit(self, seconds: float) -> None:
        if not seconds >= 0:
            raise InputError(f"a search cannot take {seconds} seconds")
        self._time_limit.deadline = time.monotonic() + seconds

    def search_for_depth(self, plies: int) -> Search:
        """Return the compiled search, with the time limit on if this depth needs one."""
        self._time_limit.applies = plies > SHORT_PLIES
        if self._time_limit.check():
            self.search.release_tables()
        return self.search

    def is_near_tables(self, position: Position) -> bool:
        """Could one move lead into a table?"""
        return material_of_position(position).pieces <= self.tables.largest_table_pieces + 1

    def best_move(self, position: Position, distance: int) -> Move | None:
        """Find a move that keeps a known win or loss at its distance. The choice is repeatable."""
        if distance == -2:
            return next(iter(position.legal_moves), None)
        if distance == 1:
            return next(move for move in position.legal_moves if takes_queen(position, move))
        if self.is_near_tables(position) and (
            move := move_keeping(position, distance, self.tables.distance)
        ):
            return move
        plies = distance if distance > 0 else -distance - 2
        found = self.search_for_depth(plies).deciding_move(board_of(position), position.turn, plies)
        if found is None:
            return None
        origin, target, arriving = found
        promotes = kind_of(board_of(position)[origin]) == PAWN != arriving
        return Move(origin, target, arriving if promotes else None)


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

    def deepen_to(self, plies: int) -> int | None:
        """Return the distance, or None if it is still open after that many plies."""
        while self.is_open and self.plies < plies:
            self.deepen()
        return self.distance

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
