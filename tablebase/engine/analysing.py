"""Find a position's result, its main line and the outcomes of its moves, within a time limit."""

from collections.abc import Iterator
from dataclasses import replace

from ..errors import SearchLimitError
from ..forecast.advice import search_advice
from ..game.position import Position, after_move, material_of_position, spelled_moves
from .analysis import Analysis
from .limit import Limit
from .oracle import Oracle
from .ranking import ranked
from .results import Unknown

_ROOT_SHARE = 0.95  # The position gets this share of the time, and ranking its moves the rest.


def analyse(position: Position, oracle: Oracle, limit: Limit) -> Iterator[Analysis]:
    """Yield the result as soon as it is settled, with no moves yet, and last the whole analysis."""
    if position.is_game_over():
        yield Analysis(position, None, None, "search", [], [], [])
        return
    limit = limit.started()
    distance = oracle.distance(position, limit.started(_ROOT_SHARE))
    analysis = _with_main_line(position, distance, oracle, limit)
    if analysis.dtq is not None:
        yield analysis
    outcomes = oracle.outcomes(position, distance, next(iter(analysis.main_line), None), limit)
    moves = ranked(spelled_moves(position), outcomes)
    unsettled = [after_move(position, move.move) for move in moves if move.dtq is None]
    if isinstance(distance, Unknown) and not unsettled:
        analysis = _with_main_line(position, outcomes[moves[0].move], oracle, limit)
    moves.sort(key=lambda move: move.move not in analysis.main_line[:1])
    analysis = replace(analysis, moves=moves)
    if unsettled:
        needed = unsettled if analysis.source == "table" else [position]
        absent = sorted({material_of_position(each).table() for each in needed}, key=str)
        advice = search_advice(oracle.tables.folder, absent, limit.seconds)
        analysis = replace(analysis, missing_tables=list(map(str, absent)), advice=advice)
    yield analysis


def _with_main_line(
    position: Position, distance: int | Unknown, oracle: Oracle, limit: Limit
) -> Analysis:
    source = oracle.source(position)
    if isinstance(distance, Unknown):
        return Analysis(position, None, distance.plies, source, [], [], [])
    try:
        line = oracle.main_line(position, distance, limit)
    except SearchLimitError:
        if not limit.is_stopped:
            raise
        return Analysis(position, None, abs(distance) - 1, source, [], [], [])
    return Analysis(position, distance, None, source, [], line, [])
