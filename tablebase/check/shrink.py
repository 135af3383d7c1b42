"""Make a failure as small as it can be while it stays the same kind of failure."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import merge
from itertools import combinations, islice, takewhile
from operator import attrgetter

from ..game.board import QUEEN
from ..game.problems import PROBLEM_GAMES
from ..generate.games import Game
from ..kernels._search import SHORT_PLIES
from .causes import STATEMENT_EXAMPLES, failure_on_some_runs
from .trial import Failure, Solution

FEW_GAMES = 10  # a file with more games is neither simplified game by game, nor printed
_TRIED_ALONE = 5  # how many of a file's wrongly answered games are tried in a file of their own
_TRIED_IN_SUBSETS = 20  # how many of them are tried with every subset of their pieces
_HIGHEST_LOWER_M = 100  # a user's game may have an m too high to try every lower one
_FINAL_RERUNS = 5  # a small file often gives the same answers twice by chance
_MIN_SECONDS = 60.0

_size = attrgetter("size")


def shrunk(failure: Failure, solution: Solution) -> tuple[Failure, bool]:
    """Return the smallest failure that was seen, and whether there was time to try everything.

    Shrinking needs a failure that repeats. One that does not is returned as soon as that shows.
    """
    shrinker = _Shrinker(failure, solution)
    with suppress(TimeoutError):
        if shrinker.repeats(1):
            shrinker.shrink()
            shrinker.repeats(_FINAL_RERUNS if len(shrinker.failure.games) <= FEW_GAMES else 1)
        return shrinker.failure, True
    return shrinker.failure, False


def _wrong_games(failure: Failure) -> list[Game]:
    return sorted((failure.games[index] for index in failure.wrong), key=_size)


def _simpler(game: Game, most_removed: int) -> Iterator[Game]:
    """Yield the game with fewer pieces or a lower m, smallest first."""
    removable = [entry for entry in game.pieces if abs(entry[0]) != QUEEN]
    for removed in reversed(range(min(most_removed, len(removable)) + 1)):
        # Each m above six costs a deep search, so those are tried with all the pieces only.
        highest = min(game.m - 1, SHORT_PLIES if removed else _HIGHEST_LOWER_M)
        for m in (*range(1, highest + 1), game.m):
            for gone in combinations(removable, removed):
                simpler = Game(tuple(entry for entry in game.pieces if entry not in gone), m)
                if simpler != game:
                    yield simpler


class _Shrinker:
    """Holds the smallest failure so far. Its methods raise TimeoutError once the time is up."""

    def __init__(self, failure: Failure, solution: Solution) -> None:
        self.failure = failure
        self._solution = solution
        self._deadline = time.monotonic() + max(2 * solution.seconds, _MIN_SECONDS)

    def repeats(self, runs: int) -> bool:
        """Does the file fail in the same way on further runs? If not, keep that as the failure."""
        for _ in range(runs):
            self._check_time()
            if inconsistent := failure_on_some_runs(self.failure, self._solution):
                self.failure = inconsistent
                return False
        return True

    def shrink(self) -> None:
        if self.failure.kind == "Time-out":
            if not self._find_hang():
                return
        elif self._fails_alone(whole := self.failure):
            self._try_subsets(_wrong_games(whole))
        else:
            self._drop_games()
        if len(self.failure.games) <= FEW_GAMES:
            while self._fails_on_any(self._simpler_files()):
                pass

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError

    def _run(self, games: Sequence[Game]) -> Failure | None:
        self._check_time()
        return self._solution.run(games).failure

    def _has_one_answer(self, game: Game) -> bool:
        self._check_time()
        return self._solution.key.has_one_answer(game)

    def _fails_on_any(self, files: Iterable[Sequence[Game]]) -> bool:
        """Keep the first of these files that fails in the same way, if any does."""
        for games in files:
            if (failure := self._run(games)) and failure.kind == self.failure.kind:
                self.failure = failure
                return True
        return False

    def _fails_alone(self, failure: Failure) -> bool:
        return self._fails_on_any([game] for game in _wrong_games(failure)[:_TRIED_ALONE])

    def _try_subsets(self, wrong_games: list[Game]) -> None:
        """Try every subset of the games' pieces, smallest first, with a full file in each run."""
        size = self.failure.games[0].size
        short = [g._replace(m=min(g.m, SHORT_PLIES)) for g in wrong_games[:_TRIED_IN_SUBSETS]]
        subsets = merge(*(_simpler(game, len(game.pieces)) for game in short), key=_size)
        simpler = filter(self._has_one_answer, takewhile(lambda game: game.size < size, subsets))
        while games := list(islice(simpler, PROBLEM_GAMES[-1])):
            if (failure := self._run(games)) and self._fails_alone(failure):
                return

    def _find_hang(self) -> bool:
        """Halve the file down to a game that hangs. A solution that is merely slow has none."""
        whole = self.failure
        self._solution = self._solution.with_less_time()
        if (easy := self._run([STATEMENT_EXAMPLES[1]])) and easy.kind == "Time-out":
            return False  # it takes this long just to start, so any game would seem to hang
        while len(games := self.failure.games) > 1:
            half = len(games) // 2
            if not self._fails_on_any([games[:half], games[half:]]):
                self.failure = whole
                return False
        return True

    def _drop_games(self) -> None:
        """Leave out blocks of games, from long ones to single games, while it still fails."""
        if self.failure.wrong:
            self._fails_on_any([self.failure.games[: self.failure.wrong[0] + 1]])
        block = len(self.failure.games)
        while block > 1:
            block = (min(block, len(self.failure.games)) + 1) // 2
            for start in reversed(range(0, len(self.failure.games), block)):
                games = self.failure.games
                if rest := [*games[:start], *games[start + block :]]:
                    self._fails_on_any([rest])

    def _simpler_files(self) -> Iterator[list[Game]]:
        games = self.failure.games
        # A solution that reuses an earlier game's answer fails only while the games have the same
        # board, so first take a piece out of all of them at once.
        if len(games) > 1:
            for entry in games[-1].pieces:
                fewer = [Game(tuple(e for e in g.pieces if e != entry), g.m) for g in games]
                if abs(entry[0]) != QUEEN and all(map(self._has_one_answer, fewer)):
                    yield fewer
        for index, game in enumerate(games):
            for simpler in filter(self._has_one_answer, _simpler(game, 1)):
                yield [*games[:index], simpler, *games[index + 1 :]]
