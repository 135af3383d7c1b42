"""Random boards within a problem's constraints, with their distances."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..engine.arrays import plies_within
from ..game.board import BISHOP, KNIGHT, PAWN, QUEEN, ROOK
from .randomness import SeededRandom
from .rules import Boards, Step

_RANDOM_BOARDS = 250_000
_LOPSIDED = 12  # each side has little more than its queen on one board in so many
_MAX_WINS_IN_ONE = 10_000  # three random boards in four are won in one ply, so most are dropped
_SEARCHED_FURTHER = 3_000  # so many are searched for a win in seven plies, too late for m = 6


def random_boards(problem: int, rng: SeededRandom, are_full: bool = False) -> Boards:
    """Give each side a full set of pieces, or a random part of one, on random squares.

    The odds of keeping a piece differ from board to board, so that every number of pieces occurs.
    """
    full_set = [QUEEN, ROOK, ROOK, KNIGHT, KNIGHT, PAWN, PAWN]
    pieces = np.tile(np.array([*full_set, *full_set, 0, 0], np.int8), (_RANDOM_BOARDS, 1))
    noise = rng.byte_matrix(_RANDOM_BOARDS, 16)
    pieces[(pieces == KNIGHT) & (noise % 2 == 1)] = BISHOP
    odds = np.maximum(noise[:, 14:15], noise[:, 15:16] // 2).repeat(16, axis=1)
    for side, columns in enumerate((slice(0, 7), slice(7, 14))):
        odds[side::_LOPSIDED, columns] //= 8
    pieces[(noise > odds) & (pieces != QUEEN) & (not are_full)] = 0
    pieces[:, 7:] *= -1
    if problem == 1:
        pieces[abs(pieces) == PAWN] = 0
    order = np.argsort(rng.byte_matrix(_RANDOM_BOARDS, 32).view("<u2"), axis=1, kind="stable")
    boards = np.take_along_axis(pieces, order, axis=1)
    # A pawn may not stand on its last rank. It is moved back, not removed, because games that
    # depend on a promotion are the rarest.
    for pawn, last, before in ((PAWN, 12, 8), (-PAWN, 0, 4)):
        for file in range(4):
            rows = np.flatnonzero(boards[:, last + file] == pawn)
            behind = boards[rows, before + file]
            boards[rows, last + file] = np.where(behind == pawn, 0, behind)
            boards[rows, before + file] = pawn
    return boards


class IndexedBoards:
    """Boards with a bitboard for each piece, to select them quickly by the moves they allow."""

    def __init__(self, boards: Boards) -> None:
        self.boards = boards
        self._squares = {
            piece: np.packbits(boards == piece, bitorder="little").view("<u2")
            for piece in range(-QUEEN, QUEEN + 1)
        }
        self._occupied = ~self._squares[0]

    def with_piece_on(self, piece: int, squares: Iterable[int]) -> NDArray[np.intp]:
        return np.flatnonzero(self._squares[piece] & sum(1 << square for square in set(squares)))

    def allowing(self, steps: Iterable[Step], rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Keep the rows of the boards on which one of the steps could be made straight away."""
        boards, occupied = self.boards[rows], self._occupied[rows]
        contents = np.left_shift(1, boards.T + QUEEN, dtype=np.int16)
        allows = np.zeros(len(rows), bool)
        for step in steps:
            is_open = (contents[step.target] & step.onto != 0) & (
                boards[:, step.origin] == step.piece
            )
            allows |= is_open & (occupied & (step.path & step.path >> 16) == 0)
        return rows[allows]


class BoardPool:
    """The random boards from which all of a seed's games are chosen."""

    def __init__(self, problem: int, rng: SeededRandom) -> None:
        boards = random_boards(problem, rng)
        wins_in_one = plies_within(boards, 1) == 1
        self.boards = np.concatenate([boards[~wins_in_one], boards[wins_in_one][:_MAX_WINS_IN_ONE]])
        self.sizes = np.count_nonzero(self.boards, axis=1)
        #: The plies to a forced capture, which are odd if White wins. 0 if none was found.
        self.plies = plies_within(self.boards, 5)
        further = np.flatnonzero(self.plies == 0)[:_SEARCHED_FURTHER]
        self.plies[further] = plies_within(self.boards[further], 7)
        #: For an answer and a depth: the boards won in exactly, or not won within, so many plies.
        self.by_answer = {}
        for depth in (1, 3, 5):
            is_yes = (self.plies % 2 == 1) & (self.plies <= depth)
            self.by_answer[True, depth] = IndexedBoards(self.boards[self.plies == depth])
            self.by_answer[False, depth] = IndexedBoards(self.boards[~is_yes & (self.plies != 2)])
