"""Choose the games of a file: some for each fault in `faults`, near misses, and deep games.

Each fault, and each other kind of game, has a generator of boards. They take turns to add a game.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import cycle, islice, product

import numpy as np
from numpy.typing import NDArray

from ..engine.arrays import legal_move_mask, plies_within
from ..game.board import BLACK, PAWN, WHITE
from ..game.problems import PROBLEM_GAMES, PROBLEM_M_VALUES
from .faults import Fault, broad_faults, narrow_faults
from .games import Game
from .pool import BoardPool, random_boards
from .randomness import SeededRandom
from .rules import KINDS

BoardAndM = tuple[NDArray[np.int8], int]

_BATCH_SIZE = 1_000
_MAX_TRIES = 3_000  # how many boards are tried for one fault at one depth
_MAX_TRIES_FOR_PROMOTIONS = 20_000
# A fault with so few steps seldom matters, so it is tried only on boards that allow one at once.
_FEW_STEPS = 30
_FEW_PIECES = 5


def game_files(problem: int, games: int, seed: int) -> Iterator[list[Game]]:
    """Yield that many games, YES and NO in equal parts, in files as long as the problem allows."""
    rng = SeededRandom(seed)
    streams = _streams(problem, rng)
    for done in range(0, games, PROBLEM_GAMES[-1]):
        size = min(games - done, PROBLEM_GAMES[-1])
        yield rng.shuffled(next(stream) for stream in islice(cycle(streams), size))


def heaviest_games(problem: int, seed: int) -> list[Game]:
    """Make a whole file of the games that take a minimax longest.

    They are full boards with the highest m. No capture is forced, so no search ends early, and
    among such boards these leave the two sides the most moves.
    """
    rng, m = SeededRandom(seed), PROBLEM_M_VALUES[-1]
    boards = random_boards(problem, rng, are_full=True)
    sizes = np.count_nonzero(boards, axis=1)
    boards = boards[(sizes == sizes.max()) & (plies_within(boards, m) == 0)]
    white, black = (legal_move_mask(boards, turn).sum(axis=1) for turn in (WHITE, BLACK))
    games = (_game_on(boards[row], m, rng) for row in np.argsort(-white * black, kind="stable"))
    return rng.shuffled(islice(filter(Game.has_one_answer, games), PROBLEM_GAMES[-1]))


def _game_on(board: NDArray[np.int8], m: int, rng: SeededRandom) -> Game:
    pieces = [(piece, square) for square, piece in enumerate(board.tolist()) if piece]
    return Game(tuple(rng.shuffled(pieces)), m)


def _streams(problem: int, rng: SeededRandom) -> list[Iterator[Game]]:
    """Make an endless stream of YES games, and one of NO games. Narrow faults come last in each."""
    pool = BoardPool(problem, rng)
    pieces = [sign * kind for kind in KINDS for sign in (1, -1) if problem == 2 or kind != PAWN]
    broad = [fault for piece in pieces for fault in broad_faults(piece)]
    narrow = [fault for piece in pieces for fault in narrow_faults(piece)]

    def stream(yes: bool) -> Iterator[Game]:
        first, later = (
            [_exposing(fault, pool, rng) for fault in faults if fault.turns_yes_to_no == yes]
            for faults in (broad, narrow)
        )
        first += [*_near_misses(pool, yes), *_every_size(pool, yes, rng)]
        return _in_turn([*rng.shuffled(first), *rng.shuffled(later)], rng)

    return [stream(True), stream(False)]


def _in_turn(sources: Iterable[Iterator[BoardAndM]], rng: SeededRandom) -> Iterator[Game]:
    """Take one game from each source in turn, and drop a source when it is exhausted."""
    waiting = deque(sources)
    while True:
        source = waiting.popleft()
        for board, m in source:
            game = _game_on(board, m, rng)
            if game.has_one_answer():
                yield game
                waiting.append(source)
                break


def _exposing(fault: Fault, pool: BoardPool, rng: SeededRandom) -> Iterator[BoardAndM]:
    """Yield games that the faulty rules answer wrongly, until a search at each depth has failed."""
    # Deep games come first most often, because they also test a solution's search.
    depths = [(5, 3, 1), (5, 3, 1), (3, 5, 1), (3, 1, 5), (1, 3, 5)][rng.below(5)]
    earliest = max(fault.plies[0] + 1, 2 if fault.piece < 0 else 1)
    waiting = deque(depth for depth in depths if depth >= earliest)
    while waiting:
        depth = waiting.popleft()
        if (board := _wrongly_answered(fault, pool, depth, rng)) is not None:
            yield board, depth + rng.below(2)
            waiting.append(depth)


def _wrongly_answered(
    fault: Fault, pool: BoardPool, depth: int, rng: SeededRandom
) -> NDArray[np.int8] | None:
    candidates = pool.by_answer[fault.turns_yes_to_no, depth]
    origins = [step.origin for step in fault.steps]
    rows = candidates.with_piece_on(fault.piece, origins)
    rows = np.roll(rows, rng.below(len(rows) + 1))
    max_tries = _MAX_TRIES_FOR_PROMOTIONS if fault.is_promotion else _MAX_TRIES
    is_rare = len(fault.steps) <= _FEW_STEPS and fault.plies[0] < 2
    rules = fault.rules()
    for start in range(0, min(len(rows), max_tries), _BATCH_SIZE):
        batch = rows[start : start + _BATCH_SIZE]
        boards = candidates.boards[candidates.allowing(fault.steps, batch) if is_rare else batch]
        if (found := rules.first_with_answer(boards, depth, not fault.turns_yes_to_no)) is not None:
            return np.array(boards[found])
    return None


def _near_misses(pool: BoardPool, yes: bool) -> Iterator[Iterator[BoardAndM]]:
    """Ask about the same boards with every m.

    That catches an m that is off by one, and an answer that is reused from an earlier game.
    """
    for plies, few, m in product(range(1, 8), (True, False), PROBLEM_M_VALUES):
        if (plies % 2 == 1 and plies <= m) == yes and (plies % 2 or m >= plies):
            rows = np.flatnonzero((pool.plies == plies) & ((pool.sizes <= _FEW_PIECES) == few))
            yield _with_limit(pool, rows, m)


def _with_limit(pool: BoardPool, rows: Iterable[int], m: int) -> Iterator[BoardAndM]:
    return ((pool.boards[row], m) for row in cycle(rows))


def _every_size(pool: BoardPool, yes: bool, rng: SeededRandom) -> Iterator[Iterator[BoardAndM]]:
    """Take deep games with each number of pieces."""
    is_deep = np.isin(pool.plies, [3, 5] if yes else [0, 7])
    for size in range(2, pool.sizes.max() + 1):
        yield _with_limit(pool, np.flatnonzero(is_deep & (pool.sizes == size)), 5 + rng.below(2))
