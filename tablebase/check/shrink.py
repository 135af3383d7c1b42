"""Make a failure as small as it can be while it stays the same kind of failure."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import merge
from itertools import combinations, islice, takewhile

from ..game.board import QUEEN
from ..game.problems import PROBLEM_GAMES
from ..generate.games import Game
from .trial import Failure, run_trial

FEW_GAMES = 10  # more are neither simplified one by one, nor printed
_SUSPECTS = 5  # wrongly answered games of one file to try alone
_SCREENED = 20  # of them, whose pieces are searched for a smaller game
_LEAST_SECONDS = 60.0
_SHARE_FOR_A_HANG = 0.1  # of a file's time: ample for one game, and short enough to try often


def shrunk(failure: Failure, command: Sequence[str], seconds: float) -> tuple[Failure, bool]:
    """Return the smallest failure that was seen, and whether there was time to try everything."""
    shrinker = _Shrinker(failure, command, seconds)
    with suppress(TimeoutError):
        shrinker.shrink()
        return shrinker.failure, True
    return shrinker.failure, False


def _size(game: Game) -> tuple[int, int]:
    return len(game.pieces), game.m


def _suspects(failure: Failure) -> list[Game]:
    return sorted((failure.games[place] for place in failure.wrong), key=_size)


def _simpler(game: Game, most_removed: int) -> Iterator[Game]:
    """List the game with fewer pieces or a lower m, smallest first."""
    spare = [entry for entry in game.pieces if abs(entry[0]) != QUEEN]
    for removed in reversed(range(min(most_removed, len(spare)) + 1)):
        for m in range(1, game.m + 1):
            for gone in combinations(spare, removed):
                simpler = Game(tuple(entry for entry in game.pieces if entry not in gone), m)
                if simpler != game and not simpler.rests_on_no_move():
                    yield simpler


class _Shrinker:
    def __init__(self, failure: Failure, command: Sequence[str], seconds: float) -> None:
        self.failure = failure
        self._command, self._seconds = command, seconds
        self._deadline = time.monotonic() + max(2 * seconds, _LEAST_SECONDS)

    def shrink(self) -> None:
        if self.failure.kind == "Time-out":
            if not self._find_hang():
                return
        elif self._fails_alone(whole := self.failure):
            self._screen_simpler_games(_suspects(whole))
        else:
            self._drop_games()
        if len(self.failure.games) <= FEW_GAMES:
            while self._fails_on_any(self._simpler_files()):
                pass

    def _run(self, games: Sequence[Game]) -> Failure | None:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        return run_trial(self._command, games, self._seconds)

    def _fails_on_any(self, files: Iterable[Sequence[Game]]) -> bool:
        """Keep the first of these files that fails in the same way."""
        for games in files:
            if (failure := self._run(games)) and failure.kind == self.failure.kind:
                self.failure = failure
                return True
        return False

    def _fails_alone(self, failure: Failure) -> bool:
        return self._fails_on_any([game] for game in _suspects(failure)[:_SUSPECTS])

    def _screen_simpler_games(self, suspects: list[Game]) -> None:
        """Try every subset of the pieces. One run shows the wrong answers among a whole file."""
        size = _size(*self.failure.games)
        subsets = merge(
            *(_simpler(game, len(game.pieces)) for game in suspects[:_SCREENED]), key=_size
        )
        simpler = takewhile(lambda game: _size(game) < size, subsets)
        while games := list(islice(simpler, PROBLEM_GAMES[-1])):
            if (failure := self._run(games)) and self._fails_alone(failure):
                return

    def _find_hang(self) -> bool:
        """Halve the file down to a game that hangs. A solution that is merely slow has none."""
        whole = self.failure
        self._seconds = min(self._seconds, max(1.0, self._seconds * _SHARE_FOR_A_HANG))
        while len(games := self.failure.games) > 1:
            half = len(games) // 2
            if not self._fails_on_any([games[:half], games[half:]]):
                self.failure = whole
                return False
        return True

    def _drop_games(self) -> None:
        """Leave out ever shorter runs of games, from the end, until each that is left is needed."""
        if self.failure.wrong:
            self._fails_on_any([self.failure.games[: self.failure.wrong[0] + 1]])
        run = len(self.failure.games)
        while run > 1:
            run = (min(run, len(self.failure.games)) + 1) // 2
            for start in reversed(range(0, len(self.failure.games), run)):
                games = self.failure.games
                if rest := [*games[:start], *games[start + run :]]:
                    self._fails_on_any([rest])

    def _simpler_files(self) -> Iterator[list[Game]]:
        games = self.failure.games
        # A remembered answer shows only while the games have the same board.
        if len(games) > 1:
            for entry in games[-1].pieces:
                fewer = [Game(tuple(e for e in g.pieces if e != entry), g.m) for g in games]
                keeps_queens = abs(entry[0]) != QUEEN
                if keeps_queens and not any(game.rests_on_no_move() for game in fewer):
                    yield fewer
        for place, game in enumerate(games):
            for simpler in _simpler(game, 1):
                yield [*games[:place], simpler, *games[place + 1 :]]
