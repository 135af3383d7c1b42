"""Describe a failure: what happened, the games to paste, and the board."""

from collections.abc import Iterator, Sequence

from ..generate.games import Game, file_of
from .answer_key import AnswerKey
from .reasons import reason
from .shrink import FEW_GAMES
from .trial import Failure

_STDERR_LINES = 10
_MAX_LINE_WIDTH = 200
_LISTED_NUMBERS = 20


def paragraphs(failure: Failure, key: AnswerKey) -> Iterator[str]:
    summary = f"{failure.kind}: {failure.detail}."
    if failure.kind == "Input not read":
        yield summary
        return
    if failure.occurs == "on any file":
        yield from _end_of_stderr(failure, "The solution's")
        yield summary
        yield "It fails like this on the statement's example too, so no one game is the cause."
        if failure.advice:
            yield failure.advice
        return
    yield summary
    games = failure.games
    if failure.occurs == "on some runs":
        if failure.kind != "Inconsistent answers":
            yield "Another run of the same file ended differently."
        yield "Look for an uninitialised variable, an index out of bounds, a race or randomness."
    elif failure.wrong and len(games) > 1:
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
        yield reason(game, key)
    yield from _end_of_stderr(failure, "Its")


def ambiguous_games(games: Sequence[Game], key: AnswerKey) -> Iterator[str]:
    """Name the games for which either answer is accepted."""
    for is_certain, verb in ((True, "rests"), (False, "may rest")):
        numbers = [n for n, game in enumerate(games, 1) if key.ambiguous.get(game) == is_certain]
        if numbers:
            listed = ", ".join(map(str, numbers[:_LISTED_NUMBERS]))
            if len(numbers) > _LISTED_NUMBERS:
                listed += f" and {len(numbers) - _LISTED_NUMBERS:,} more"
            yield (
                f"{'Games' if len(numbers) > 1 else 'Game'} {listed}: the answer {verb} on our "
                "reading that a side with no legal move loses, so YES and NO are both accepted."
            )


def _end_of_stderr(failure: Failure, whose: str) -> Iterator[str]:
    if lines := failure.stderr.strip().splitlines()[-_STDERR_LINES:]:
        shown = (f"  {line[:_MAX_LINE_WIDTH]}" for line in lines)
        yield "\n".join([f"{whose} standard error ends with:", *shown])
