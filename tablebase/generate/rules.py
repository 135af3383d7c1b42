"""The rules as a list of steps, so that a fault can add or remove some.

A step is one piece's move from one square to another, with the conditions under which it is legal.
Pieces are signed codes here, as in `Position.array`: -5 is Black's queen and 5 is White's.
"""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..game.board import BISHOP, KNIGHT, PAWN, PROMOTION_RANK, PROMOTIONS, QUEEN, ROOK
from ..kernels._search import first_with_answer

Boards = NDArray[np.int8]
Shift = tuple[int, int]  # files to the right, and ranks up

KINDS = (PAWN, KNIGHT, BISHOP, ROOK, QUEEN)
SHIFTS = [(files, ranks) for files in range(-3, 4) for ranks in range(-3, 4) if files or ranks]
PLIES = range(6)
_ONTO = 5  # a row of the rules repeats `onto` from this column on, once for each ply


def piece_mask(pieces: Iterable[int]) -> int:
    """Return a mask with one bit for each of these pieces. The piece 0 is an empty square."""
    return sum(1 << piece + QUEEN for piece in pieces)


EMPTY = piece_mask([0])


def enemies_of(piece: int) -> int:
    return piece_mask(-kind if piece > 0 else kind for kind in KINDS)


class Step(NamedTuple):
    piece: int
    origin: int
    target: int
    arriving: int  # the piece after the move, which differs from `piece` in a promotion
    path: int  # squares that must hold no friend (the low 16 bits) and no enemy (the high 16)
    onto: int  # the `piece_mask` of what may stand on the target

    @property
    def shift(self) -> Shift:
        return self.target % 4 - self.origin % 4, self.target // 4 - self.origin // 4


def forward(piece: int) -> int:
    return 1 if piece > 0 else -1


def is_last_rank(piece: int, square: int) -> bool:
    return square // 4 == PROMOTION_RANK[piece > 0]


@cache
def shifts_of(piece: int) -> list[Shift]:
    def is_legal(files: int, ranks: int) -> bool:
        straight, diagonal = not (files and ranks), abs(files) == abs(ranks)
        return {
            PAWN: ranks == forward(piece) and abs(files) <= 1,
            KNIGHT: abs(files * ranks) == 2,
            BISHOP: diagonal,
            ROOK: straight,
            QUEEN: straight or diagonal,
        }[abs(piece)]

    return [shift for shift in SHIFTS if is_legal(*shift)]


def target_mask(piece: int, shift: Shift) -> int:
    """Return the `piece_mask` of what may stand on the target of such a move."""
    if abs(piece) == PAWN:
        return enemies_of(piece) if shift[0] else EMPTY
    return enemies_of(piece) | EMPTY


def steps_between(piece: int, origin: int, target: int, path: int, onto: int) -> list[Step]:
    promotes = abs(piece) == PAWN and is_last_rank(piece, target)
    arrivals = [kind * piece for kind in PROMOTIONS] if promotes else [piece]
    return [Step(piece, origin, target, arriving, path, onto) for arriving in arrivals]


def steps_by(piece: int, shift: Shift, onto: int) -> Iterator[Step]:
    """Yield this move from every square from which it stays on the board."""
    files, ranks = shift
    length = max(abs(files), abs(ranks)) if shift in shifts_of(QUEEN) else 1
    for rank, file in product(range(4), repeat=2):
        if 0 <= file + files < 4 and 0 <= rank + ranks < 4:
            origin, stride = 4 * rank + file, (4 * ranks + files) // length
            path = sum(0x10001 << origin + stride * passed for passed in range(1, length))
            yield from steps_between(piece, origin, origin + stride * length, path, onto)


@cache
def legal_steps(piece: int) -> list[Step]:
    shifts = shifts_of(piece)
    return [step for shift in shifts for step in steps_by(piece, shift, target_mask(piece, shift))]


def _rows(steps: Iterable[Step]) -> NDArray[np.int32]:
    rows = np.array(list(steps), np.int64).astype(np.int32)
    return rows[:, [*range(_ONTO), *(_ONTO for _ in PLIES)]]


class Rules:
    """Steps as the kernel reads them: rows sorted by piece and origin, and an index into them."""

    def __init__(self, rows: NDArray[np.int32]) -> None:
        keys = 16 * (rows[:, 0] + QUEEN) + rows[:, 1]
        order = np.argsort(keys, kind="stable")
        self._rows = np.ascontiguousarray(rows[order])
        self._starts = np.searchsorted(keys[order], np.arange(16 * 11 + 1)).astype(np.int32)

    @cached_property
    def _row_of_move(self) -> dict[tuple[int, ...], int]:
        return {tuple(move): row for row, move in enumerate(self._rows[:, :4].tolist())}

    def adding(self, steps: Iterable[Step]) -> "Rules":
        return Rules(np.concatenate([self._rows, _rows(steps)]))

    def lacking(self, steps: Iterable[Step], plies: Iterable[int]) -> "Rules":
        rows, lacked = self._rows.copy(), _rows(steps)
        changed = [self._row_of_move[tuple(move)] for move in lacked[:, :4].tolist()]
        rows[np.ix_(changed, [_ONTO + ply for ply in plies])] &= ~lacked[:, -1:]
        return Rules(rows)

    def first_with_answer(self, boards: Boards, m: int, yes: bool) -> int | None:
        """Return the index of the first board that has this answer, if there is one."""
        return first_with_answer(self._rows, self._starts, boards, m, yes)


@cache
def true_rules() -> Rules:
    return Rules(_rows(s for kind in KINDS for sign in (1, -1) for s in legal_steps(sign * kind)))
