"""Draw random positions with White to move, each exactly as likely as any other."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..engine.short import plies_within
from ..game.board import has_legal_pawns
from ..game.material import Material, unshuffled_board
from ..util.ranges import split
from .counting import nontrivial_positions

Boards = NDArray[np.int8]
# Ctrl-C cannot interrupt a call of NumPy. Parts use the same random numbers as the whole.
_ROWS_AT_ONCE = 2**16


def draw_nontrivial(materials: Sequence[Material], count: int, rng: np.random.Generator) -> Boards:
    """Draw boards, with replacement, from those of the materials that are not won on ply 1."""
    ends = np.cumsum([nontrivial_positions(material) for material in materials], dtype=np.int64)
    unshuffled, boards = _boards_of(materials), np.empty((count, 16), np.int8)
    for rows in split(np.arange(count), _ROWS_AT_ONCE):
        drawn = rng.integers(ends[-1], size=len(rows))
        boards[rows] = unshuffled[np.searchsorted(ends, drawn, side="right")]
    return _shuffled(boards, rng, won_on_ply_1=False)


def draw_trivial(material: Material, rng: np.random.Generator) -> Boards:
    """Draw one board that is won on ply 1."""
    return _shuffled(_boards_of([material]).copy(), rng, won_on_ply_1=True)


def _boards_of(materials: Sequence[Material]) -> Boards:
    return np.frombuffer(b"".join(map(unshuffled_board, materials)), np.int8).reshape(-1, 16)


def _shuffled(boards: Boards, rng: np.random.Generator, *, won_on_ply_1: bool) -> Boards:
    """Shuffle each board's squares again and again, until it is legal and of the wanted kind.

    Every try is a whole new shuffle. Moving only a misplaced pawn would favour some positions.
    """
    pending = np.arange(len(boards))
    while len(pending):
        rejected = []
        for rows in split(pending, _ROWS_AT_ONCE):
            boards[rows] = tried = rng.permuted(boards[rows], axis=1)
            accepted = has_legal_pawns(tried)
            accepted[accepted] = plies_within(tried[accepted], 1) == won_on_ply_1
            rejected.append(rows[~accepted])
        pending = np.concatenate(rejected)
    return boards
