"""The class `Tablebase`, through which programs, the commands and the explorer get their answers.

NumPy is imported only by the methods that need it, so that a query starts without it.
"""

import threading
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from .engine.analysing import analyse
from .engine.analysis import Analysis
from .engine.engine import Engine
from .engine.limit import Limit
from .engine.oracle import outcome_of
from .engine.query import Answer, refusing_unknown
from .engine.ranking import RankedMove, ranked
from .engine.results import Detail, Result, known
from .errors import MissingTableError
from .forecast.advice import remedies, with_remedy
from .game.board import WHITE
from .game.distance import DISTANCES
from .game.material import parse_material
from .game.position import Move, Position, as_position, spelled_moves
from .game.sides import Side, as_side
from .reading.games import as_games
from .store.cache import TableCache
from .store.folder import Folder, built_tables, find_folder
from .store.tables import FolderLister
from .system.machine import as_jobs
from .util.arguments import as_seconds, as_whole, wrong_argument

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from .store.distribution import Distribution


class Tablebase:
    """A folder of tables: the one given, else TB_TABLES, else the user's data folder.

    Threads may share one. It keeps no file open, and about `cache_bytes` of values at most. By
    default that is 2 GB, but beyond 256 MB the cache stops growing while memory is short. `jobs`
    is the default number of cores for all that it does; None is all. Methods raise
    `MissingTableError` or `DamagedTableError` rather than guess.
    """

    def __init__(
        self,
        folder: Folder | None = None,
        *,
        cache_bytes: int | None = None,
        jobs: int | None = None,
    ) -> None:
        cache_bytes = None if cache_bytes is None else as_whole(cache_bytes, "cache_bytes", 0)
        self._jobs = None if jobs is None else as_jobs(jobs)
        self._cache = TableCache(find_folder(folder).absolute(), cache_bytes)
        self._lister = FolderLister(self._cache)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy has the same folder and settings, and an empty cache."""
        make = partial(type(self), cache_bytes=self._cache.given_bytes, jobs=self._jobs)
        return make, (self.folder,)

    @property
    def folder(self) -> Path:
        return self._cache.folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Tablebase({str(self.folder)!r})"

    def close(self) -> None:
        """Empty the cache, and return its memory to the system. It can be used again."""
        self._cache.clear()

    def materials(self) -> list[str]:
        """Name the built tables, smallest first. Each also serves its colour swap."""
        return [str(table) for table in built_tables(self.folder)]

    def probe(self, position: Position) -> int:
        """Return the distance to queen capture, in plies, for the side to move.

        Positive wins, negative loses, and 0 means that neither side can force a capture.

        >>> tables.probe(Position.from_fen("q3/1P2/4/1Q2 w"))
        1
        """
        try:
            return self._cache.probe(as_position(position))
        except MissingTableError as error:
            raise with_remedy(error) from None

    def probe_boards(
        self, boards: "ArrayLike", turn: "ArrayLike" = WHITE, *, seconds: float | None = None
    ) -> "NDArray[np.int16]":
        """Probe an N × 16 `int8` array of boards, of any materials. See `Position.from_array`.

        `turn` is the side to move: one for all boards, or an array with one for each. With
        `seconds`, each board whose table is not built is searched for that long. If any stays
        open, `SearchLimitError` is raised, and holds the other results.

        >>> tables.probe_boards([Position.from_fen("q3/4/4/1Q2 w").array()])
        array([0], dtype=int16)
        """
        from .engine.arrays import pack, probe_array

        return probe_array(pack(boards, turn), engine_of(self), _limit_of(seconds))

    def probe_moves(
        self, boards: "ArrayLike", turn: "ArrayLike" = WHITE, *, seconds: float | None = None
    ) -> "NDArray[np.int16]":
        """Give each of the 260 `MOVES` of each board its `dtq` as in `ranked_moves`, or `ILLEGAL`.

        A best move is one that equals the board's own distance. The arguments are those of
        `probe_boards`, and `seconds` is for each move that needs a search.
        """
        from .engine.arrays import pack, probe_array

        packed = pack(boards, turn, may_be_over=True)
        return probe_array(packed, engine_of(self), _limit_of(seconds), of_moves=True)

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
        return engine_of(self, 1).oracle().main_line(position, self.probe(position), None)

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
        leaves open is None. A known result is worth waiting for its moves: a main line that leaves
        the tables, or a move that keeps a draw, may take up to 10 s more, as may ranking the
        moves of a loss. If `seconds` is longer, that is the bound.
        """
        if stop is not None and not hasattr(stop, "is_set"):
            raise wrong_argument("stop", "a threading.Event", stop)
        limit = Limit(as_seconds(seconds), stop=stop)
        *_, analysis = analyse(as_position(position), engine_of(self, jobs).oracle(), limit)
        return analysis

    @remedies()
    def distribution(self, material: str, turn: Side = WHITE) -> "Distribution":
        """Return the histogram and the longest win of a material, with one side to move.

        >>> tables.distribution("QvQ").histogram
        {0: 88, 1: 152}
        """
        from .store.distribution import distribution_of

        return distribution_of(self._cache, parse_material(material), as_side(turn))

    @remedies()
    def positions(
        self, material: str, turn: Side = WHITE, *, batch_size: int = 2**16
    ) -> "Iterator[tuple[NDArray[np.int8], NDArray[np.int16]]]":
        """Yield every position of a material once, as N × 16 boards with their N distances.

        >>> [(boards.shape, distances.shape) for boards, distances in tables.positions("QvQ")]
        [((240, 16), (240,))]
        """
        import numpy as np

        from .store.matches import Matches

        size = as_whole(batch_size, "batch_size", 1)
        parsed = parse_material(material)
        turn = as_side(turn)
        self._cache.values(parsed, turn)  # This reports a missing table before the first batch.
        matches, total = Matches(self._cache, parsed, turn, DISTANCES), parsed.positions()
        starts = range(0, total, size)
        return (matches.read(np.arange(n, min(n + size, total), dtype=np.int64)) for n in starts)


def engine_of(tablebase: Tablebase, jobs: int | None = None) -> Engine:
    """Give the package's own code the engine, over the tables that the folder holds now."""
    if not isinstance(tablebase, Tablebase):
        raise wrong_argument("tables", "a Tablebase", tablebase)
    return Engine(tablebase._lister.tables(), tablebase._jobs if jobs is None else as_jobs(jobs))


def _limit_of(seconds: float | None) -> Limit | None:
    return None if seconds is None else Limit(as_seconds(seconds))


def answer_games(
    games: Iterable[tuple[Position, int | None]],
    *,
    tables: Tablebase | None = None,
    seconds: float = 10.0,
    explain: bool = False,
    jobs: int | None = None,
) -> list[Answer]:
    """Answer games as `tb query` does. Each is a position with White to move, and its m or None.

    Without `tables`, it opens the usual folder anew. A game that is still open after `seconds` of
    search raises `SearchLimitError`.
    """

    def answer_of(result: Result) -> Answer:
        dtq = known(result.dtq) if explain else None
        return Answer(result.wins is True, dtq, result.move, result.source)

    packed, limit = as_games(games, any_m=True), Limit(as_seconds(seconds))
    engine = engine_of(Tablebase() if tables is None else tables, jobs)
    detail = Detail.WINNING_MOVE if explain else Detail.VERDICT
    check = refusing_unknown(packed, engine, limit)
    return list(engine.answer(packed, limit, packed.m_values, detail, check=check).map(answer_of))
