"""Exact search beyond the tables: iterative deepening, with the tables as leaves."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from .errors import DamagedTableError, InputError
from .folder import table_names
from .game.board import PAWN, QUEEN, kind_of
from .game.material import Material, material_of
from .game.position import Move, Position, after_move, board_of
from .kernels._search import MOST_PLIES, Search

SHORT_PLIES = 6  # a search this deep takes microseconds, so no time limit applies
_REMEMBERED_BITS = 22  # 2**22 positions, in 64 MB
_FIRST_DRAW_PROOF = 8


def distance_in(plies: int) -> int:
    """The distance of a capture on that ply: odd ones are the mover's, even ones the opponent's."""
    return plies if plies % 2 else -plies


def distance_before(distance: int) -> int:
    """Turn the distance after a move into the mover's own, which counts that move."""
    return 0 if distance == 0 else 1 - distance if distance < 0 else -1 - distance


def distance_after(distance: int) -> int:
    """The opponent's distance after the best move from a position that is won or lost."""
    return 1 - distance if distance > 0 else -1 - distance


def takes_queen(position: Position, move: Move) -> bool:
    return kind_of(board_of(position)[move.to_square]) == QUEEN


class Leaves:
    """The tables that a folder holds at this moment, as a search sees them."""

    def __init__(self, folder: Path, probe: Callable[[Position], int]) -> None:
        self._probe = probe
        self._names = {
            name for name in table_names(folder) if re.fullmatch("Q[RBNP]*vQ[RBNP]*", name)
        }
        self.most_pieces = max(map(len, self._names), default=1) - 1

    def has(self, material: Material) -> bool:
        return material.pieces <= self.most_pieces and str(material.table()) in self._names

    def distance(self, board: bytes, turn: bool) -> int | None:
        return self._probe(Position(board, turn)) if self.has(material_of(board)) else None

    def outcome(self, position: Position, move: Move) -> int | None:
        """The mover's distance if it plays this move, where that takes no search."""
        if takes_queen(position, move):
            return 1
        child = after_move(position, move)
        distance = self.distance(board_of(child), child.turn)
        return None if distance is None else distance_before(distance)


class Searcher:
    """A search and its memory. Past the time that `allow` gives, deep steps raise TimeoutError."""

    def __init__(self, leaves: Leaves) -> None:
        self.leaves = leaves
        self._search = Search(_REMEMBERED_BITS, leaves.distance, leaves.most_pieces)
        self._deadline = 0.0

    def allow(self, seconds: float) -> None:
        if not seconds >= 0:
            raise InputError(f"a search cannot take {seconds} seconds")
        self._deadline = time.monotonic() + seconds

    def to_depth(self, plies: int) -> Search:
        self._search.deadline = self._deadline if plies > SHORT_PLIES else float("inf")
        return self._search

    def best_move(self, position: Position, distance: int) -> Move | None:
        """Find a move that keeps a known win or loss to its distance. None if there is no move."""
        moves = position.legal_moves
        if distance == -2:
            return next(iter(moves), None)
        if distance == 1:
            return next(move for move in moves if takes_queen(position, move))
        for move in moves:
            if self.leaves.outcome(position, move) == distance:
                return move
        plies = distance if distance > 0 else -distance - 2
        found = self.to_depth(plies).deciding_move(board_of(position), position.turn, plies)
        if found is None:
            raise DamagedTableError(f"the tables disagree about {position.fen()}. Run `tb verify`.")
        origin, target, arriving = found
        promotes = kind_of(board_of(position)[origin]) == PAWN != arriving
        return Move(origin, target, arriving if promotes else None)


class Inquiry:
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
