"""Look a position up, or else search it. Every command that may lack a table asks through here."""

import math
import operator
import threading
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple, NoReturn

from ..game.distance import ANY_M, distance_before
from ..game.line import main_line, outcome_of, tables_disagree
from ..game.position import Move, Position, after_move, material_of_position
from ..kernels._search import Batch
from ..kernels.packed import Group, PackedBoards
from ..store.tables import Tables
from ..system.machine import as_jobs, default_memory
from ..system.progress import progress_bar
from ..util.arguments import as_seconds
from ..util.ranges import split
from .deepening import Deepening, Searcher, move_of
from .pool import SearchPool, settle, settle_one

# The moves of a known result are nearly always found at once, and are worth waiting for if not.
_LEAST_BEST_MOVE_SECONDS = 10.0
_ROWS_AT_ONCE = 2**11  # Between these, Ctrl-C is noticed and progress is shown.
_SEARCH_CACHE_BYTES = 1400 * 10**6  # Hard positions return to most of the seven-piece tables.

Source = Literal["table", "search"]


@dataclass(frozen=True)
class Unknown:
    """What a search did not settle. Nothing is forced within `plies`."""

    plies: int
    timed_out: bool = True  #: False if the search went as deep as it was asked to

    def __bool__(self) -> NoReturn:
        raise TypeError("an unknown result is neither true nor false")


class Detail(Enum):
    """How much to find out about a position. Each level includes those before it."""

    ANSWER = auto()  #: whether the side to move wins within m plies
    DISTANCE = auto()
    WINNING_MOVE = auto()
    BEST_MOVE = auto()  #: a longest defence, too


class Result(NamedTuple):
    wins: bool | Unknown  #: within m plies
    dtq: int | None  #: None if it is not asked for, or if a search did not find it within m plies
    move: Move | None
    source: Source


def search_cache_bytes() -> int:
    """Choose the cache of a command that searches deeply."""
    return min(_SEARCH_CACHE_BYTES, default_memory() // 2)


class Oracle:
    """Answers the questions of one call or command, on `jobs` cores, until `stop` is set.

    All its questions about single positions share `seconds`, which start at the first search. Each
    position of a batch has that time to itself. The first six plies take no time to speak of, and
    are always searched.
    """

    def __init__(
        self,
        tables: Tables,
        seconds: float,
        jobs: int | None = 1,
        stop: threading.Event | None = None,
    ) -> None:
        self.tables, self.seconds = tables, as_seconds(seconds)
        self.best_move_seconds = max(self.seconds, _LEAST_BEST_MOVE_SECONDS)
        self._jobs, self._stop = as_jobs(jobs), stop
        self._pool = SearchPool(self._jobs, stop)
        self._began: float | None = None
        self._searcher: Searcher | None = None

    def afresh(self, seconds: float | None = None) -> "Oracle":
        """Make a copy whose time has not started, and which remembers no search."""
        seconds = self.seconds if seconds is None else seconds
        return Oracle(self.tables, seconds, self._jobs, self._stop)

    def without(self, names: set[str]) -> "Oracle":
        """Make a copy that treats these tables as not built."""
        return Oracle(self.tables.leaving_out(names), self.seconds, self._jobs, self._stop)

    @property
    def is_stopped(self) -> bool:
        return bool(self._stop and self._stop.is_set())

    @property
    def has_time(self) -> bool:
        """Asking starts the time, as a search does."""
        return self._deadline() > time.monotonic() and not self.is_stopped

    def distance(
        self, position: Position, plies: float = math.inf, share: float = 1
    ) -> int | Unknown:
        """Find the distance. A search goes `plies` deep, and until that share of the time is up."""
        if (distance := self.tables.distance(position)) is not None:
            return distance
        return self._search_for_distance(
            self._searcher_until(self._deadline(share)), position, plies
        )

    def distance_if_no_move_draws(self, position: Position, plies: float) -> int | Unknown:
        """Search the variant in which a side with no legal move draws, with time of its own."""
        searcher = self._pool.searcher(self.tables, no_move_loses=False)
        searcher.set_deadline(time.monotonic() + self.seconds)
        return self._search_for_distance(searcher, position, plies)

    def outcomes(
        self, position: Position, distance: int | None, best: Move | None
    ) -> dict[Move, int | Unknown]:
        """Find the mover's distance after each move, given what is known of the position.

        The moves are searched equally deep. Unsettled ones come last, the most promising first.
        """
        moves = position.legal_moves
        found = {move: outcome_of(position, move, self.tables.distance) for move in moves}
        if best:
            found[best] = distance
        if (distance or 0) < 0:  # Proving a loss has settled every move, as it has the main line.
            searcher = self._best_move_searcher()
        else:
            searcher = self._searcher_until(self._deadline())
        replies = {
            m: Deepening(searcher, after_move(position, m)) for m in moves if found[m] is None
        }
        settle(searcher, list(replies.values()), self._pool.spare_cores)
        for move, reply in replies.items():
            found[move] = None if reply.distance is None else distance_before(reply.distance)
        unsettled = sorted(
            (m for m in moves if found[m] is None), key=lambda m: replies[m].sort_key
        )
        return {move: outcome for move, outcome in found.items() if outcome is not None} | {
            move: Unknown(replies[move].plies + 1) for move in unsettled
        }

    def best_move(self, position: Position, distance: int) -> Move | Unknown | None:
        """Find the first move of the main line, if there is one."""
        try:
            move = self._best_move_searcher().best_move(position, distance) if distance else None
        except TimeoutError:
            return Unknown(abs(distance) - 1)
        if distance and not move and position.legal_moves:
            raise tables_disagree(position)
        return move

    def main_line(self, position: Position, distance: int) -> list[Move] | Unknown:
        try:
            return main_line(position, distance, self._best_move_searcher().best_move)
        except TimeoutError:
            return Unknown(abs(distance) - 1)

    def result(self, position: Position, m: int = ANY_M, detail: Detail = Detail.ANSWER) -> Result:
        """Does the side to move win within m plies? A search looks no further than it must."""
        if (distance := self.tables.distance(position)) is not None:
            return self._known_result(position, distance, m, detail, "table")
        if detail is Detail.ANSWER and self._win_by_tables(position, m):
            return Result(True, None, None, "search")
        plies = math.inf if m >= ANY_M else m

        def wanted(each: Deepening) -> bool:
            return each.wins_within(plies) is None if detail is Detail.ANSWER else each.plies < m

        searcher = self._searcher_until(self._deadline())
        searched = settle_one(searcher, position, self._pool.spare_cores, wanted)
        # A search may happen to see beyond m. Leave that out, so that results are repeatable.
        if searched.distance is not None and abs(searched.distance) <= m:
            return self._known_result(position, searched.distance, m, detail, "search")
        if detail is Detail.WINNING_MOVE and (move := self._win_by_tables(position, m)):
            return Result(True, None, move, "search")
        wins = searched.wins_within(plies)
        return Result(Unknown(searched.plies) if wins is None else wins, None, None, "search")

    def results(
        self,
        boards: PackedBoards,
        limits: "array[int] | None",
        detail: Detail,
        *,
        progress: bool = False,
        check: Callable[[int, Result], object] = lambda _row, _result: None,
    ) -> list[Result]:
        """Give every board its `result`, with its limit as m.

        Compiled code answers most. Each of the others is searched on a thread, and then passed to
        `check` with its row, which may end the whole batch by raising.
        """
        limits = array("q", [ANY_M]) * len(boards) if limits is None else limits
        with progress_bar("Answering", len(boards), progress) as advance:
            results, hard_rows = self._quick_results(boards, limits, detail, advance)
        pool = SearchPool(self._jobs, self._stop, at_once=self._jobs)
        by_thread: dict[int, Oracle] = defaultdict(self.afresh)

        def search(row: int) -> None:
            # The boards of a sample are many and mostly easy, so each thread keeps its search.
            is_sample = detail is Detail.DISTANCE
            oracle = by_thread[threading.get_ident()] if is_sample else self.afresh()
            oracle._pool, oracle._began = pool, None
            results[row] = oracle.result(boards.position(row), limits[row], detail)
            check(row, results[row])

        with progress_bar("Searching", len(hard_rows), progress) as advance:
            pool.run(search, sorted(hard_rows), advance)
        return results

    def _quick_results(
        self,
        boards: PackedBoards,
        limits: "array[int]",
        detail: Detail,
        advance: Callable[[float], object],
    ) -> tuple[list[Result], list[int]]:
        """Use the tables and a short search. Return the results, and the rows that need more."""
        distances, moves = array("h", [1]) * len(boards), array("H", [0]) * len(boards)
        is_searched, hard_rows = bytearray(len(boards)), []
        batch = Batch(boards.squares, boards.turns, limits, distances, is_searched, moves)
        for material, turn, all_rows in boards.groups:
            for rows in split(all_rows, _ROWS_AT_ONCE):
                if self.tables.has(material):
                    self.tables.probe_group(boards, Group(material, turn, rows), distances)
                else:
                    hard_rows += batch.search(rows, wins_only=detail is Detail.ANSWER)
                if detail in (Detail.WINNING_MOVE, Detail.BEST_MOVE):
                    search = self._best_move_searcher().search_for_depth(0)
                    hard_rows += batch.find_moves(rows, search, detail is Detail.WINNING_MOVE)
                advance(len(rows))

        @cache  # Millions of boards share a few thousand different results.
        def result_of(distance: int, is_within_m: bool, move: int, was_searched: int) -> Result:
            is_shown = detail is not Detail.ANSWER and (distance or not was_searched)
            wins, dtq = distance > 0 and is_within_m, distance if is_shown else None
            return Result(wins, dtq, move_of(move), "search" if was_searched else "table")

        found = map(result_of, distances, map(operator.le, distances, limits), moves, is_searched)
        return _listed(found), hard_rows

    def _known_result(
        self, position: Position, distance: int, m: int, detail: Detail, source: Source
    ) -> Result:
        wants_move = detail is Detail.BEST_MOVE or (detail is Detail.WINNING_MOVE and distance > 0)
        move = self.best_move(position, distance) if wants_move else None
        dtq = None if detail is Detail.ANSWER else distance
        return Result(0 < distance <= m, dtq, None if isinstance(move, Unknown) else move, source)

    def _win_by_tables(self, position: Position, m: int) -> Move | None:
        """Find a move that the tables show to win within m plies, though maybe not soonest."""
        if material_of_position(position).pieces > self.tables.largest_table_pieces + 1:
            return None
        outcomes = {
            move: outcome_of(position, move, self.tables.distance) for move in position.legal_moves
        }
        return next((move for move in reversed(outcomes) if 0 < (outcomes[move] or 0) <= m), None)

    def _search_for_distance(
        self, searcher: Searcher, position: Position, plies: float
    ) -> int | Unknown:
        cores = self._pool.spare_cores
        searched = settle_one(searcher, position, cores, lambda each: each.plies < plies)
        if searched.distance is not None:
            return searched.distance
        return Unknown(searched.plies, timed_out=searched.is_open and searched.plies < plies)

    def _deadline(self, share: float = 1) -> float:
        self._began = self._began or time.monotonic()
        return self._began + share * self.seconds

    def _searcher_until(self, deadline: float) -> Searcher:
        self._searcher = self._searcher or self._pool.searcher(self.tables)
        self._searcher.set_deadline(deadline)
        return self._searcher

    def _best_move_searcher(self) -> Searcher:
        return self._searcher_until(time.monotonic() + self.best_move_seconds)


def _listed(results: Iterator[Result]) -> list[Result]:
    """Make the list in parts, since Ctrl-C cannot interrupt one call of `list`."""
    listed: list[Result] = []
    while part := list(islice(results, _ROWS_AT_ONCE)):
        listed += part
    return listed
