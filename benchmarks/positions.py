"""Random positions for the benchmarks' input files."""

import random
from collections import Counter

import numpy as np

from tablebase import Position
from tablebase.game.material import Material
from tablebase.kernels.random_boards import RandomBoards


def positions_of(materials: list[Material], rng: random.Random) -> list[Position]:
    """Draw one position, with White to move, for each entry of the list."""
    numpy_rng = np.random.default_rng(rng.getrandbits(64))
    boards = {m: iter(RandomBoards([m]).draw(n, numpy_rng)) for m, n in Counter(materials).items()}
    return [Position(next(boards[material]).tobytes(), True) for material in materials]
