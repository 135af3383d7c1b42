"""Draw random positions, each exactly as likely as any other."""

from collections.abc import Sequence
from math import factorial

import numpy as np
from numpy.typing import NDArray

from ..game.board import PIECE_BY_SYMBOL
from ..game.material import Material
from ..util.arguments import as_whole, unwrapped
from ._search import shuffle_boards

_ORDERS = factorial(16)


def as_seed(seed: object) -> str:
    """Turn a whole number, a float, text or bytes into text. None stands for a new seed."""
    seed = unwrapped(seed)
    if seed is None:
        return str(np.random.SeedSequence().entropy)
    is_fraction = isinstance(seed, float) and not seed.is_integer()
    return repr(seed if is_fraction or isinstance(seed, str | bytes) else as_whole(seed, "seed"))


def generator_for(seed: str, purpose: object) -> np.random.Generator:
    """Give each purpose random numbers of its own, whatever else the seed is used for."""
    return np.random.default_rng(int.from_bytes(f"{purpose} {seed}".encode()))


class RandomBoards:
    """Draws from all the positions of some materials, with replacement."""

    def __init__(self, materials: Sequence[Material]) -> None:
        self._ends = np.cumsum([material.positions() for material in materials], dtype=np.int64)
        armies = "".join((white + black.lower()).ljust(16) for white, black in materials)
        pieces = bytes(PIECE_BY_SYMBOL.get(symbol, 0) for symbol in armies)
        self._unshuffled = np.frombuffer(pieces, np.int8).reshape(-1, 16)

    def draw(self, count: int, rng: np.random.Generator) -> NDArray[np.int8]:
        numbers = rng.integers(self._ends[-1], size=count, dtype=np.int64)
        boards = self._unshuffled.take(np.searchsorted(self._ends, numbers, "right"), axis=0)
        # Every try is a whole new shuffle. Moving only a misplaced pawn would favour some boards.
        rows = np.arange(count, dtype=np.int64)
        while len(rows):
            orders = rng.integers(_ORDERS, size=len(rows), dtype=np.int64)
            rows = rows[: shuffle_boards(boards, rows, orders)]
        return boards
