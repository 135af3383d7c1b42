"""Keep the selected positions that meet the conditions, and record whether any were missed."""

from collections.abc import Callable, Iterator
from itertools import chain

from ..engine.engine import Engine
from ..engine.limit import Limit
from ..errors import InputError, SearchLimitError
from ..game.material import QUICK_PIECES
from ..game.position import Position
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
        self.timed_out = False
        self.unsettled = 0  # positions that were skipped because a search could not check them
        checker = PuzzleChecker(engine.oracle(), self._limit)
        self._condition = (
            checker.is_strict
            if strict
            else checker.is_sound
            if puzzle
            else checker.has_one_best_move
            if unique
            else None
        )
        # A position is strict exactly if its images are, so one check serves them all. But the
        # images of a sound puzzle need not be sound.
        self._drops_later_images = distinct and puzzle and not strict
        merges_images = strict or (distinct and not puzzle)
        if puzzle or strict or longest:
            selection = _wins_from(3 if puzzle or strict else 1, selection)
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
        """Yield the matches, and call `tick` for each position that is tried."""
        yielded: set[int] = set()
        try:
            for boards, distances in self._batches:
                tick()
                for row, distance in zip(boards, distances.tolist(), strict=True):
                    position = Position(board := row.tobytes(), self._turn)
                    if self._limit.is_stopped:
                        raise SearchLimitError("the search was stopped")
                    if self._drops_later_images and kernels.least_image(board) in yielded:
                        continue
                    is_match = self._condition(position, distance) if self._condition else True
                    self.unsettled += is_match is None
                    if is_match and self._drops_later_images:
                        yielded.add(kernels.least_image(board))
                    if is_match:
                        yield position, distance
                    else:
                        tick()
        except SearchLimitError:
            self.timed_out = True


def _wins_from(plies: int, selection: Selection) -> Selection:
    if distances := [distance for distance in selection.distances if distance >= plies]:
        return selection._replace(distances=distances)
    raise InputError(f"puzzles and longest wins need a distance of {plies} or more")
