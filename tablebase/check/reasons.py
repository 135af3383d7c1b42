"""Explain why a game's answer is right: by White's winning line, or by Black's defences."""

from contextlib import suppress

from ..engine.limit import NO_TIME, Limit
from ..engine.oracle import Oracle, outcome_of
from ..engine.results import Detail, known
from ..errors import MissingTableError, SearchLimitError
from ..game.pgn import numbered_moves, wrapped
from ..game.position import Move, Position, after_move
from ..generate.games import Game
from ..kernels._search import SHORT_PLIES
from ..util.wording import counted
from .answer_key import SEARCH_SECONDS, AnswerKey


def reason(game: Game, key: AnswerKey) -> str:
    if game in key.ambiguous:
        return "YES and NO are both accepted here, since a side may be left with no legal move."
    position, oracle, limit = game.position(), key.engine.oracle(), Limit(SEARCH_SECONDS)
    is_short = game.m <= SHORT_PLIES
    # A short game is searched a move further, to show a win that comes just too late.
    answer = (
        oracle.result(position, limit, game.m + 2, Detail.DISTANCE)
        if is_short
        else key.answers[game]
    )
    dtq, line = known(answer.dtq), ""
    with suppress(SearchLimitError, MissingTableError):
        if dtq:
            moves = numbered_moves(position, oracle.main_line(position, dtq, limit))
            line = f"{counted(abs(dtq), 'ply', 'plies')}: {' '.join(moves)}"
    if key.is_yes(game):
        first_move = f", starting with {position.san(answer.move)}" if answer.move else ""
        unshown = f"White can force a capture within {game.m} plies{first_move}."
        return f"White captures the queen in {line}" if line else unshown
    too_late = f"White's fastest win takes {line}" if line and (dtq or 0) > 0 else ""
    if is_short:
        return f"{_defences(game, oracle)}\n{too_late}".rstrip()
    if dtq == 0:
        return "Neither side can force a capture, however long the game."
    if line:
        return too_late or f"White loses its queen in {line}"
    return f"White cannot force a capture within {game.m} plies."


def _defences(game: Game, oracle: Oracle) -> str:
    """Pair each of White's moves with Black's best reply. A bug shows where there is no other."""
    if game.m <= 2:
        return "White has time for one move only, and none captures the queen."
    position, entries = game.position(), []
    for move in position.legal_moves:
        after = after_move(position, move)
        replies = _replies_that_hold(after, game.m - 1, oracle)
        reply = after.san(replies[0]) if replies else "(no move)"
        text = f"1. {position.san(move)} {reply}{' (only)' if len(replies) == 1 else ''}"
        # Solutions most often miss a promotion, and least often the capture of the queen.
        entries.append((len(replies) != 1, "#" in reply, "=" not in reply, text))
    listed = ",\n".join(text for *_, text in sorted(entries, key=lambda entry: entry[:3]))
    has_only = not all(entry[0] for entry in entries)
    note = '. Where it has no other, that is marked "only"' if has_only else ""
    return f"Black has a defence to every move{note}:\n{wrapped(listed.splitlines())}"


def _replies_that_hold(position: Position, plies: int, oracle: Oracle) -> list[Move]:
    """List the moves that keep the queen for so many plies: quick wins first, quick losses last."""
    scores = {}
    for move in position.legal_moves:
        outcome = known(outcome_of(position, move, lambda p: oracle.distance(p, NO_TIME, plies)))
        if not outcome or not -plies <= outcome < 0:
            scores[move] = 1 / outcome if outcome else 0
    return sorted(scores, key=scores.__getitem__, reverse=True)
