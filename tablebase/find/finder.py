"""Keep the selected positions that meet the conditions, and record whether any were missed."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import itemgetter

from ..engine.oracle import Oracle
from ..game.material import QUICK_PIECES
from ..game.position import Position, board_of, material_of_position
from ..store.listing import SYMMETRIES, Batch
from .puzzles import PuzzleChecker
from .sampling import random_position
from .selection import Selection

# The first two symmetries are the identity and the left-right mirror, which pawns also allow.
_TRANSFORMS = [itemgetter(*squares) for squares in SYMMETRIES]
_STRICT_RESULTS_CACHED = 2**16


class Finder:
    """One run of `find_positions`, which describes the options.

    Once `positions` is exhausted, it has yielded every match unless `timed_out` or `unsettled`
    is set.
    """

    def __init__(
        self,
        selection: Selection,
        oracle: Oracle,
        *,
        unique: bool = False,
        puzzle: bool = False,
        strict: bool = False,
        distinct: bool = False,
        longest: bool = False,
    ) -> None:
        self.selection, self.oracle = selection, oracle
        self.timed_out = False
        self.unsettled = 0  # positions that were skipped because a search could not check them
        self._distinct = distinct or strict
        self._checker = PuzzleChecker(oracle)
        self._condition = self._choose_condition(unique, puzzle, strict)
        if puzzle or strict or longest:
            selection.keep_wins_from(3 if puzzle or strict else 1)
        self.searches_random_boards = not longest and _is_searched(selection)
        if self.searches_random_boards:
            self._candidates = self._search_random_boards()
        else:
            self._candidates = _unpack(selection.batches(longest), selection.turn)

    def positions(
        self, tick: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[Position, int]]:
        """Yield the matches, and call `tick` for each position that is tried."""
        yielded = set()
        try:
            for position, distance in self._candidates:
                tick()
                if self.oracle.is_stopped:
                    raise TimeoutError
                if self._distinct and _canonical(position) in yielded:
                    continue
                is_match = self._condition(position, distance)
                if is_match is None:
                    self.unsettled += 1
                elif is_match:
                    if self._distinct:
                        yielded.add(_canonical(position))
                    yield position, distance
        except TimeoutError:
            self.timed_out = True

    def _choose_condition(
        self, unique: bool, puzzle: bool, strict: bool
    ) -> Callable[[Position, int], bool | None]:
        if strict:
            # A position is strict exactly if its images are, so one check serves them all.
            is_strict = lru_cache(_STRICT_RESULTS_CACHED)(self._checker.is_strict)
            return lambda position, distance: is_strict(_canonical(position), distance)
        if puzzle:
            return self._checker.is_sound
        if unique:
            return self._checker.has_one_best_move
        return lambda _position, _distance: True

    def _search_random_boards(self) -> Iterator[tuple[Position, int]]:
        selection = self.selection
        plies = max(map(abs, selection.distances))
        rng, seen = selection.new_rng(), set()
        while self.oracle.has_time:
            position = random_position(selection.materials[0], selection.turn, rng)
            distance = self._checker.distance_within(position, plies)
            if distance and distance in selection.distances and position not in seen:
                seen.add(position)
                yield position, distance
        raise TimeoutError


def _is_searched(selection: Selection) -> bool:
    """Can a search stand in for a missing table? Small tables are quicker to build."""
    material = selection.materials[0]
    return (
        selection.is_one_material_with_dtq
        and 0 not in selection.distances
        and material.pieces > QUICK_PIECES
        and not selection.tables.has(material)
    )


def _unpack(batches: Iterable[Batch], turn: bool) -> Iterator[tuple[Position, int]]:
    for boards, distances in batches:
        for board, distance in zip(boards, distances.tolist(), strict=True):
            yield Position(board.tobytes(), turn), distance


def _canonical(position: Position) -> Position:
    """Return the one position that stands for all of this one's mirror images and rotations."""
    board = board_of(position)
    transforms = _TRANSFORMS[:2] if material_of_position(position).pawns else _TRANSFORMS
    return Position(bytes(min(transform(board) for transform in transforms)), position.turn)
