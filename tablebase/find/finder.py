"""Keep the selected positions that meet the conditions, and record whether any were missed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

from ..engine.engine import Engine
from ..engine.limit import Limit
from ..errors import InputError, SearchLimitError
from ..game.material import QUICK_PIECES
from ..game.position import Position, board_of
from ..kernels.dispatch import kernels
from .puzzles import PuzzleChecker
from .sampling import Selection


class Finder:
    """One run of `find_positions`, which describes the options. All its searches share `limit`.

    Once `positions` is exhausted, it has yielded every match unless `timed_out` or `unsettled`
    is set.
    """

    def __init__(
        self,
        selection: Selection,
        engine: Engine,
        limit: Limit,
        *,
        unique: bool = False,
        puzzle: bool = False,
        strict: bool = False,
        distinct: bool = False,
        longest: bool = False,
    ) -> None:
        self._turn, self._limit = selection.turn, limit.started()
        self.timed_out = True  # until the list has come to its end
        self.unsettled = 0  # positions that were skipped because a search could not check them
        checker = PuzzleChecker(engine.oracle(), self._limit)
        checks = {
            checker.is_strict: strict,
            checker.is_sound: puzzle,
            checker.has_one_best_move: unique,
        }
        self._condition = next(filter(checks.get, checks), lambda _position, _distance: True)
        # A position is strict exactly if its images are, so one check serves them all. But the
        # images of a sound puzzle need not be sound.
        self._yielded: set[bytes] | None = set() if distinct and puzzle and not strict else None
        merges_images = strict or (distinct and not puzzle)
        if puzzle or strict or longest:
            least = 3 if puzzle or strict else 1
            selection = selection._replace(distances=[d for d in selection.distances if d >= least])
            if not selection.distances:
                raise InputError(f"puzzles and longest wins need a distance of {least} or more")
        first, *others = selection.materials
        # Small tables are quicker to build than to do without, and draws are slow to search.
        self.searches_random_boards = first.pieces > QUICK_PIECES and not (
            longest or others or 0 in selection.distances or engine.tables.has(first)
        )
        searching = self._limit if self.searches_random_boards else None
        groups = [[d] for d in reversed(selection.distances)] if longest else [selection.distances]
        streams = (
            selection._replace(distances=group).draw(engine, searching, merges_images)
            for group in groups
        )
        # Starting the first stream reports a missing table now.
        self._batches = chain(next(streams), chain.from_iterable(streams))

    def positions(
        self, tick: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[Position, int]]:
        """Yield the matches, and call `tick` now and then while there are none."""
        with suppress(SearchLimitError):
            for boards, distances in self._batches:
                tick()
                for board, distance in zip(boards, distances.tolist(), strict=True):
                    if self._limit.is_stopped:
                        return
                    if self._is_kept(position := Position(board.tobytes(), self._turn), distance):
                        yield position, distance
                    else:
                        tick()
            self.timed_out = False

    def _is_kept(self, position: Position, distance: int) -> bool:
        if self._yielded and _key_of(position) in self._yielded:
            return False
        is_match = self._condition(position, distance)
        self.unsettled += is_match is None
        if is_match and self._yielded is not None:
            self._yielded.add(_key_of(position))
        return bool(is_match)


def _key_of(position: Position) -> bytes:
    return bytes(kernels.position_keys(board_of(position), bytes([position.turn])))
