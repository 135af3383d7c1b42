"""The class `Tablebase`, through which programs read a folder of tables."""

import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .engine.analysis import Analysis, RankedMove, analyse, ranked
from .engine.oracle import Oracle
from .errors import InputError
from .game.board import WHITE
from .game.line import main_line, move_keeping, outcome_of
from .game.material import parse_material
from .game.position import Move, Position, as_position, spelled_moves
from .game.sides import Side, as_side, as_sides
from .store.distribution import Distribution, distribution_of
from .store.folder import Folder, built_tables, find_folder
from .store.listing import ANY_DISTANCE, in_batches, positions_in, probe_array, runs_of
from .store.tables import Tables
from .util.arguments import as_whole, wrong_argument


class Tablebase:
    """A folder of tables: the one given, else TB_TABLES, else the user's data folder.

    Threads may share one. It keeps no file open, and about `cache_bytes` of values at most.
    Methods raise `MissingTableError` or `DamagedTableError` rather than guess.
    """

    def __init__(self, folder: Folder | None = None, *, cache_bytes: int = 256 * 10**6) -> None:
        cache_bytes = as_whole(cache_bytes, "cache_bytes", 0)
        self._tables = Tables(find_folder(folder).absolute(), cache_bytes)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy has the same folder, and an empty cache."""
        return partial(type(self), cache_bytes=self._tables.cache_bytes), (self.folder,)

    @property
    def folder(self) -> Path:
        return self._tables.folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Tablebase({str(self.folder)!r})"

    def close(self) -> None:
        """Free the cache."""
        self._tables.clear()

    def materials(self) -> list[str]:
        """Name the built tables, smallest first. Each also serves its colour swap."""
        return [str(table) for table in built_tables(self.folder)]

    def probe(self, position: Position) -> int:
        """Return the distance to queen capture, in plies, for the side to move.

        Positive wins, negative loses, and 0 means that neither side can force a capture.

        >>> tables.probe(Position.from_fen("q3/1P2/4/1Q2 w"))
        1
        """
        return self._tables.probe(as_position(position))

    def probe_boards(self, boards: ArrayLike, turn: ArrayLike = WHITE) -> NDArray[np.int16]:
        """Probe an N × 16 `int8` array of boards, of any materials. See `Position.from_array`.

        `turn` is the side to move: one for all boards, or an array with one for each.

        >>> tables.probe_boards([Position.from_fen("q3/4/4/1Q2 w").array()])
        array([0], dtype=int16)
        """
        squares = _as_boards(boards)
        turns = as_sides(turn)
        if turns.shape not in {(), (len(squares),)}:
            raise InputError(f"expected one turn, or one for each of the {len(squares)} boards")
        return probe_array(self._tables, squares, turns)

    def ranked_moves(self, position: Position) -> list[RankedMove]:
        """List every legal move, best first: the quickest win, or the longest defence.

        >>> best = tables.ranked_moves(Position.from_fen("4/Q3/2R1/1q2 w"))[0]
        >>> best.san, best.dtq
        ('Rd2', 3)
        """
        spelled, probe = spelled_moves(as_position(position)), self.probe
        return ranked(spelled, {move: outcome_of(position, move, probe) for move in spelled})

    def main_line(self, position: Position) -> list[Move]:
        """Return best play down to the capture, or to a side with no move. A draw has none."""
        return main_line(
            position, self.probe(position), partial(move_keeping, distance_of=self.probe)
        )

    def analyse(
        self,
        position: Position,
        *,
        seconds: float = 2.0,
        jobs: int | None = None,
        stop: threading.Event | None = None,
    ) -> Analysis:
        """Give the result, the ranked moves and the main line of any position.

        Where tables are missing, search for up to `seconds`, or until `stop` is set. What that
        leaves open is None. The search uses all cores, or `jobs` of them.
        """
        if stop is not None and not hasattr(stop, "is_set"):
            raise wrong_argument("stop", "a threading.Event", stop)
        *_, analysis = analyse(as_position(position), oracle_for(self, seconds, jobs, stop))
        return analysis

    def distribution(self, material: str, turn: Side = WHITE) -> Distribution:
        """Return the histogram and the longest win of a material, with one side to move.

        >>> tables.distribution("QvQ").histogram
        {0: 88, 1: 152}
        """
        return distribution_of(self._tables, parse_material(material), as_side(turn))

    def positions(
        self, material: str, turn: Side = WHITE, *, batch_size: int = 2**16
    ) -> Iterator[tuple[NDArray[np.int8], NDArray[np.int16]]]:
        """Yield every position of a material once, as N × 16 boards with their N distances.

        >>> [(boards.shape, distances.shape) for boards, distances in tables.positions("QvQ")]
        [((240, 16), (240,))]
        """
        batch_size = as_whole(batch_size, "batch_size", 1)
        parsed, turn = parse_material(material), as_side(turn)
        self._tables.values(parsed, turn)  # This reports a missing table before the first batch.
        parts = (
            positions_in(self._tables, parsed, turn, run, ANY_DISTANCE) for run in runs_of(parsed)
        )
        return in_batches(parts, batch_size)


def oracle_for(
    tablebase: Tablebase, seconds: float, jobs: int | None = 1, stop: threading.Event | None = None
) -> Oracle:
    """Make the oracle of one call, over the tables that the folder holds now."""
    if not isinstance(tablebase, Tablebase):
        raise wrong_argument("tables", "a Tablebase", tablebase)
    tablebase._tables.list_folder()
    return Oracle(tablebase._tables, seconds, jobs, stop)


def _as_boards(boards: ArrayLike) -> NDArray[np.int8]:
    try:
        array = np.asarray(boards)
    except ValueError:
        raise InputError("expected N × 16 whole numbers, not rows of different lengths") from None
    if array.ndim != 2 or array.shape[1] != 16 or array.dtype.kind not in "iu":
        raise InputError(f"expected N × 16 whole numbers, not {array.dtype} of shape {array.shape}")
    if array.dtype != np.int8:  # Casting must not wrap a bad code into a valid one.
        array = np.where((array > 5) | (array < -5), 127, array)
    return np.ascontiguousarray(array, np.int8)
