"""Tell a failure: the games to paste, the board, and why the right answer is right."""

from collections.abc import Iterator
from functools import partial

from ..game.distance import distance_in
from ..game.line import main_line, move_keeping, outcome_of
from ..game.pgn import numbered_moves, wrapped
from ..game.position import Move, Position, after_move, board_of
from ..generate.games import Game, file_of
from ..kernels._search import short_distances
from ..wording import counted
from .shrink import FEW_GAMES
from .trial import Failure

_LINES_OF_STDERR = 10
_WIDEST_LINE = 200


def paragraphs(failure: Failure) -> Iterator[str]:
    games = failure.games
    yield f"{failure.kind}: {failure.detail}."
    if failure.wrong and len(games) > 1:
        yield (
            f"It takes these {len(games):,} games in one run. Look for state that an earlier game "
            "leaves behind."
        )
    if len(games) <= FEW_GAMES:
        yield file_of(games).rstrip()
    else:
        yield f"The file has {len(games):,} games, which --save FILE writes."
    if failure.wrong or len(games) == 1:
        game = games[failure.wrong[0] if failure.wrong else 0]
        yield f"{game.position()}\n\nFEN {game.position().fen()}, m = {game.m}"
        yield reason(game)
    if lines := failure.stderr.strip().splitlines()[-_LINES_OF_STDERR:]:
        shown = (f"  {line[:_WIDEST_LINE]}" for line in lines)
        yield "\n".join(["Its standard error ends with:", *shown])


def _distance(position: Position, plies: int) -> int:
    """The mover's distance, or 0 if nothing is forced in so many plies."""
    board = board_of(position if position.turn else position.mirror())
    return distance_in(short_distances(board, bytes([plies]))[0])


def _best_move(position: Position, distance: int) -> Move | None:
    return move_keeping(position, distance, partial(_distance, plies=abs(distance)))


def reason(game: Game) -> str:
    position = game.position()
    distance = _distance(position, game.m + 2)
    fastest = ""
    if distance > 0:
        line = " ".join(numbered_moves(position, main_line(position, distance, _best_move)))
        fastest = f"{counted(distance, 'ply', 'plies')}: {line}"
    if game.is_yes():
        return f"White captures the queen in {fastest}"
    if game.m <= 2:
        defence = "White has time for one move only, and none captures the queen."
    else:
        defences = ",\n".join(_defences(game)).splitlines()
        defence = f"Black has a defence to every move:\n{wrapped(defences)}"
    return defence + (f"\nWhite's fastest win takes {fastest}" if fastest else "")


def _defences(game: Game) -> Iterator[str]:
    """Pair each of White's moves with Black's best reply, as far as the game's m can see."""
    position = game.position()
    for move in position.legal_moves:
        after = after_move(position, move)
        reply = max(after.legal_moves, key=partial(_merit, after, game.m), default=None)
        yield f"1. {position.san(move)} {after.san(reply) if reply else '(no move)'}"


def _merit(position: Position, plies: int, move: Move) -> float:
    """Rank quick wins first, then moves that force nothing, then slow losses."""
    outcome = outcome_of(position, move, partial(_distance, plies=plies))
    return 1 / outcome if outcome else 0
