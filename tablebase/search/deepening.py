"""Exact search beyond the tables: iterative deepening, with the tables as leaves."""

import threading
import time

from ..errors import InputError
from ..game.board import PAWN, kind_of
from ..game.distance import distance_in
from ..game.line import move_keeping, tables_disagree
from ..game.position import Move, Position, board_of, takes_queen
from ..kernels._search import MOST_PLIES, Search
from .known_tables import KnownTables

SHORT_PLIES = 6  # a search this deep takes microseconds, so no time limit applies
_REMEMBERED_BITS = 22  # 2**22 positions, in 64 MB
_FIRST_DRAW_PROOF = 8


class Searcher:
    """A search and its memory. Past the time that `allow` gives, deep steps raise TimeoutError."""

    def __init__(self, known: KnownTables, stop: threading.Event | None = None) -> None:
        self._stop = stop or threading.Event()
        self.known = known
        self._search = Search(
            _REMEMBERED_BITS, lambda *root: known.distance(Position(*root)), known.most_pieces
        )
        self._deadline = 0.0

    def allow(self, seconds: float) -> None:
        if not seconds >= 0:
            raise InputError(f"a search cannot take {seconds} seconds")
        self._deadline = time.monotonic() + seconds

    def to_depth(self, plies: int) -> Search:
        if self._stop.is_set():
            self._deadline = 0
        self._search.deadline = self._deadline if plies > SHORT_PLIES else float("inf")
        return self._search

    def best_move(self, position: Position, distance: int) -> Move | None:
        """Find a move that keeps a known win or loss to its distance. None if there is no move."""
        moves = position.legal_moves
        if distance == -2:
            return next(iter(moves), None)
        if distance == 1:
            return next(move for move in moves if takes_queen(position, move))
        if move := move_keeping(position, distance, self.known.distance):
            return move
        plies = distance if distance > 0 else -distance - 2
        found = self.to_depth(plies).deciding_move(board_of(position), position.turn, plies)
        if found is None:
            raise tables_disagree(position)
        origin, target, arriving = found
        promotes = kind_of(board_of(position)[origin]) == PAWN != arriving
        return Move(origin, target, arriving if promotes else None)


class Deepening:
    """What is known of one position so far: its distance, or that nothing is forced in `plies`."""

    def __init__(self, searcher: Searcher, position: Position) -> None:
        self._searcher = searcher
        self._root = board_of(position), position.turn
        self.distance: int | None = None
        self.plies = 0
        self._ruled_out = [False, False]  # a loss, a win

    @property
    def cannot_win(self) -> bool:
        return self._ruled_out[1]

    @property
    def is_open(self) -> bool:
        return self.distance is None and self.plies < MOST_PLIES

    def deepen(self) -> None:
        """Look one ply further. Odd plies can win, even ones can lose."""
        plies = self.plies + 1
        search = self._searcher.to_depth(plies)
        if not self._ruled_out[plies % 2]:
            if search.forced(*self._root, plies):
                self.distance = distance_in(plies)
                return
            if plies >= _FIRST_DRAW_PROOF:
                self._ruled_out[plies % 2] = search.never_forced(*self._root, plies)
        self.plies = plies
        if all(self._ruled_out):
            self.distance = 0
