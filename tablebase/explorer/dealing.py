"""Choose a random puzzle of a given length, from whichever tables are built."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from ..engine.engine import Engine
from ..engine.limit import Limit
from ..errors import SearchLimitError
from ..find.finder import Finder
from ..find.puzzles import PuzzleChecker
from ..find.sampling import Selection
from ..game.board import WHITE
from ..game.material import QUICK_PIECES, Material, tables_up_to
from ..game.position import Position
from ..kernels.random_boards import as_seed
from ..store.distribution import distribution_of

_STRICT_SECONDS = 2.0  # how long to look for a strict puzzle before taking a sound one
_SECONDS_PER_MATERIAL = 0.08  # many materials have no strict puzzle, so move on soon
_SEARCHED_MATERIAL = Material("QRBN", "QRB")  # large enough to be searched without a table
_SEARCH_SECONDS = 5.0  # for that material
_SOUND_SECONDS = 10.0  # for checking puzzles whose moves lead out of the tables


def deal_puzzle(plies: int, engine: Engine, stop: threading.Event | None = None) -> Position | None:
    """Return a strict puzzle if one turns up quickly, else a sound one, else None.

    Without tables both take too long to find, so return a win with a single fastest move.
    """

    def wins(materials: list[Material], seconds: float, **conditions: bool) -> Iterator[Position]:
        selection = Selection(materials, [plies], WHITE, as_seed(None))
        limit = Limit(seconds, stop=stop)
        return (found for found, _ in Finder(selection, engine, limit, **conditions).positions())

    small = filter(engine.tables.has, tables_up_to(QUICK_PIECES))
    materials = list({material for table in small for material in (table, table.swapped())})
    if not materials:
        return next(wins([_SEARCHED_MATERIAL], _SEARCH_SECONDS, unique=True), None)

    # Try one material at a time: drawing from all at once would spend the time loading tables.
    limit = Limit(_STRICT_SECONDS, stop=stop).started()
    left = [
        m for m in materials if plies in distribution_of(engine.tables.cache, m, WHITE).histogram
    ]
    random.shuffle(left)
    checker = PuzzleChecker(engine.oracle(), limit)
    with suppress(SearchLimitError):
        while left and not limit.is_up:
            share = max(_SECONDS_PER_MATERIAL, (limit.deadline - time.monotonic()) / len(left))
            turn = Limit(share).started()
            for position in wins([left.pop()], 0, distinct=True):
                if checker.is_strict(position, plies):
                    return position
                if turn.is_up:
                    break
    return next(wins(materials, _SOUND_SECONDS, puzzle=True), None)
