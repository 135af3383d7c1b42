"""Check one table against the tables that it leads to.

If every value follows from its children's, all are right: wins and losses by induction on the
distance, and the rest because neither side can leave them for anything better.
"""

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from ..errors import InputError, TablebaseError
from ..forecast.advice import remedies
from ..game.board import BLACK, WHITE
from ..game.distance import distance_in
from ..game.fen import format_fen
from ..game.material import Material
from ..game.position import Position, material_of_position
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of, side_of
from ..store.cache import TableCache
from ..store.reader import TableFile
from ..store.table_links import link_tables
from ..workers.thread_pool import ThreadPool

_MOST_PLACEMENTS = 2**12  # in one task, which then takes milliseconds
_LOADED_PER_PLACEMENT = 2**13  # a generous average of the bytes that a task loads
_SAMPLES = 8
_SAMPLE_PLACEMENTS = 4

Task = Callable[[], None]


class CheckError(Exception):
    """A table did not pass."""


class WrongTableError(CheckError):
    """A table whose checksums hold says something that cannot be true."""


def prove(table: Material, cache: TableCache, pool: ThreadPool, monitor: kernels.Monitor) -> None:
    _TableCheck(table, cache, pool, monitor, quick=False).run()


def sample(table: Material, cache: TableCache, pool: ThreadPool, monitor: kernels.Monitor) -> None:
    _TableCheck(table, cache, pool, monitor, quick=True).run()


def unchecked(table: Material, cause: object) -> str:
    """A table's own damage is reported in place of this, so its checksums have passed."""
    return f"{table} could not be checked, though its own checksums are right: {cause}"


class _TableCheck:
    """The check of one table, which the pool's threads share."""

    def __init__(
        self,
        table: Material,
        cache: TableCache,
        pool: ThreadPool,
        monitor: kernels.Monitor,
        quick: bool,
    ) -> None:
        self.table = table
        self._cache, self._pool, self._monitor, self._quick = cache, pool, monitor, quick
        self._damage: CheckError | None = None
        self._error: CheckError | None = None
        self._counted = {WHITE: Counter[int](), BLACK: Counter[int]()}
        self._lock = threading.Lock()

    def run(self) -> None:
        self._pool.run_all(self._tasks())
        self._attempt(self._check_summary)
        if error := self._damage or self._error:
            raise error

    def _tasks(self) -> Iterator[Task]:
        yield self._check_file
        placements = range(index_of(self.table).placements)
        if self._quick:
            starts = random.Random(str(self.table)).choices(placements, k=_SAMPLES)
            samples = [placements[start : start + _SAMPLE_PLACEMENTS] for start in starts]
            yield partial(self._attempt, partial(self._check_values, (WHITE, BLACK), samples))
            return
        # One side to move at a time needs half as many of the children's values in memory.
        for turn in (WHITE, BLACK):
            left = placements
            while left:
                fitting = self._cache.limit // (self._pool.jobs * _LOADED_PER_PLACEMENT)
                run = left[: max(1, min(_MOST_PLACEMENTS, fitting))]
                left = left[len(run) :]
                yield partial(self._attempt, partial(self._check_values, (turn,), [run]))

    def _check_file(self) -> None:
        try:
            TableFile(self._cache.folder, self.table).check(self._monitor.raise_if_stopped)
        except TablebaseError as error:
            self._damage = CheckError(str(error))

    def _attempt(self, check: Task) -> None:
        self._monitor.raise_if_stopped()
        try:
            if not (self._damage or self._error):
                with remedies():
                    check()
        except (WrongTableError, InputError) as error:
            self._error = WrongTableError(str(error))
        except TablebaseError as error:
            self._error = CheckError(unchecked(self.table, error))

    def _check_values(self, turns: tuple[bool, ...], runs: list[range]) -> None:
        links = link_tables(self.table, self._cache, self._cache.halves(self.table))
        for turn, run in product(turns, runs):
            counts, fault = kernels.audit_placements(links, side_of(turn), run.start, len(run))
            if fault:
                board, stored, derived = fault
                raise WrongTableError(
                    f"it holds {distance_in(stored)} for {format_fen(board, turn)}, "
                    f"whose moves give {distance_in(derived)}"
                )
            self._monitor.advance(len(run) / 2)
            with self._lock:
                self._counted[turn].update(_histogram(counts))

    def _check_summary(self) -> None:
        histograms, longest_wins = self._cache.summary(self.table)
        for turn, counts, fen in zip((WHITE, BLACK), histograms, longest_wins, strict=True):
            stored = _histogram(counts)
            is_recounted = self._quick or stored == self._counted[turn]
            if sum(counts) != self.table.positions() or not is_recounted:
                raise WrongTableError("its histogram does not match its values")
            position, longest = Position.from_fen(fen), max(map(distance_in, stored))
            is_ours = (material_of_position(position), position.turn) == (self.table, turn)
            if not is_ours or self._cache.probe(position) != longest:
                raise WrongTableError(f"{fen} is not its longest win")


def _histogram(counts: list[int]) -> dict[int, int]:
    return {plies: count for plies, count in enumerate(counts) if count}
