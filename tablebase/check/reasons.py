"""Explain why a game's answer is right: by White's winning line, or by Black's defences."""

from collections.abc import Iterator
from functools import partial

from ..engine.oracle import Oracle, Result, Unknown
from ..game.distance import distance_in
from ..game.line import main_line, move_keeping, outcome_of
from ..game.pgn import numbered_moves, wrapped
from ..game.position import Move, Position, after_move, board_of
from ..generate.games import Game
from ..kernels._search import SHORT_PLIES, short_distances
from ..util.wording import counted
from .answer_key import AnswerKey


def reason(game: Game, key: AnswerKey) -> str:
    if game in key.ambiguous:
        return "YES and NO are both accepted here, since a side may be left with no legal move."
    if game.m > SHORT_PLIES and key.oracle:
        return _deep_reason(game, key.answers[game], key.oracle.afresh())
    position = game.position()
    distance = _distance(position, game.m + 2)
    line = main_line(position, distance, _best_move) if distance > 0 else []
    fastest = _described(position, distance, line) if line else ""
    if key.is_yes(game):
        return f"White captures the queen in {fastest}"
    if game.m <= 2:
        defence = "White has time for one move only, and none captures the queen."
    else:
        defences = ",\n".join(_defences(game)).splitlines()
        defence = f"Black has a defence to every move:\n{wrapped(defences)}"
    return defence + (f"\nWhite's fastest win takes {fastest}" if fastest else "")


def _deep_reason(game: Game, answer: Result, oracle: Oracle) -> str:
    """Give the main line as far as the tables and the search have shown it."""
    if answer.dtq == 0:
        return "Neither side can force a capture, however long the game."
    position = game.position()
    if answer.dtq and not isinstance(moves := oracle.main_line(position, answer.dtq), Unknown):
        line = _described(position, answer.dtq, moves)
        if answer.wins:
            return f"White captures the queen in {line}"
        if answer.dtq > 0:
            return f"White's fastest win takes {line}"
        return f"White loses its queen in {line}"
    if not answer.wins:
        return f"White cannot force a capture within {game.m} plies."
    first_move = f", starting with {position.san(answer.move)}" if answer.move else ""
    return f"White can force a capture within {game.m} plies{first_move}."


def _described(position: Position, distance: int, line: list[Move]) -> str:
    moves = " ".join(numbered_moves(position, line))
    return f"{counted(abs(distance), 'ply', 'plies')}: {moves}"


def _distance(position: Position, plies: int) -> int:
    """Return the distance for the side to move, or 0 if nothing is forced in so many plies."""
    board = board_of(position if position.turn else position.mirror())
    return distance_in(short_distances(board, bytes([plies]))[0])


def _best_move(position: Position, distance: int) -> Move | None:
    return move_keeping(position, distance, partial(_distance, plies=abs(distance)))


def _defences(game: Game) -> Iterator[str]:
    """Pair each of White's moves with Black's best reply, looking m plies ahead."""
    position = game.position()
    for move in position.legal_moves:
        after = after_move(position, move)
        reply = max(after.legal_moves, key=partial(_move_score, after, game.m), default=None)
        yield f"1. {position.san(move)} {after.san(reply) if reply else '(no move)'}"


def _move_score(position: Position, plies: int, move: Move) -> float:
    """Score quick wins highest, then moves that force nothing, then slow losses."""
    outcome = outcome_of(position, move, partial(_distance, plies=plies))
    return 1 / outcome if outcome else 0
