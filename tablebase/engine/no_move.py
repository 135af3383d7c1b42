"""The statement is silent on a side with no legal move. Our reading is that it loses on ply 2."""

from ..game.position import Position, board_of, material_of_position
from ..kernels._search import FEWEST_PIECES_WITH_NO_MOVE, SHORT_PLIES, wins_if_no_move_wins
from ..system.machine import as_jobs
from .engine import Engine
from .limit import NO_TIME, Limit
from .pool import SearchPool, settle_one
from .results import Result, Unknown, known


def rests_on_no_move(
    position: Position, m: int, result: Result, limit: Limit = NO_TIME, engine: Engine | None = None
) -> bool | Unknown:
    """Would another reading change White's answer for this m, or the loss that `result` gives?

    A NO is searched again, for six plies at most, with White winning whichever side cannot move.
    A win or a loss is searched again with such a side drawing.
    """
    (white, black), wins, dtq = material_of_position(position), result.wins, known(result.dtq) or 0
    can_always_move = max(len(white), len(black)) < FEWEST_PIECES_WITH_NO_MOVE
    if can_always_move or isinstance(wins, Unknown) or dtq == 1:
        return False
    if not wins and wins_if_no_move_wins(board_of(position), min(m, SHORT_PLIES)):
        return True
    plies, loser = (m, black) if wins else (-dtq, white)
    if plies <= 0 or len(loser) < FEWEST_PIECES_WITH_NO_MOVE:
        return False
    pool = SearchPool(as_jobs(engine.jobs) if engine else 1)
    searcher = pool.searcher(engine.tables if engine else None, no_move_loses=False)
    searcher.start(limit)
    searched = settle_one(searcher, position, pool.spare_cores, lambda each: each.plies < plies)
    if searched.distance is None and searched.is_open and searched.plies < plies:
        return Unknown(searched.plies)
    distance = searched.distance or 0
    return not 0 < (distance if wins else -distance) <= plies
