"""Answer many boards in one call. `engine_of` hands out an engine."""

import threading
from array import array
from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import NamedTuple

from ..forecast.advice import missing_tables, remedies
from ..game.distance import ANY_M
from ..game.material import MAX_PIECES
from ..kernels._search import QuickAnswerer
from ..kernels.dispatch import kernels
from ..kernels.packed import PackedBoards
from ..store.tables import Tables
from ..system.machine import as_jobs
from ..system.progress import progress_bar
from ..system.threads import run_tasks
from ..util.ranges import split
from .deepening import Searcher
from .limit import NO_TIME, Limit
from .oracle import Oracle
from .pool import SearchPool
from .results import Detail, Result, Results

_ROWS_AT_ONCE = 2**11  # Between these, evicted tables are freed and Ctrl-C is noticed.
_ROWS_FOR_THREADS = 2**15  # Fewer are answered before threads would pay.
_LARGE_SHARE = 0.25  # of the cache, for the values of one side to move
_SHORT_TRANSPOSITION_BITS = 12
# A thread keeps its transposition table from board to board, until it has searched so many nodes.
_NODES_TO_FORGET = 20_000


class Engine(NamedTuple):
    """A folder's tables, and the cores that may search where they are missing. None is all."""

    tables: Tables
    jobs: int | None

    def without(self, names: set[str]) -> "Engine":
        """Return an engine that treats these tables as not built."""
        return Engine(self.tables.without(names), self.jobs)

    def oracle(self) -> Oracle:
        """Make an oracle, for some related questions about single positions."""
        return Oracle(self.tables, SearchPool(as_jobs(self.jobs)))

    @remedies()
    def answer(
        self,
        boards: PackedBoards,
        limit: Limit | None,
        m: "array[int] | int" = ANY_M,
        detail: Detail = Detail.DISTANCE,
        *,
        progress: bool = False,
        check: Callable[[int, Result], object] | None = None,
    ) -> Results:
        """Look each board up, or else search it up to its m. With no `limit`, only read tables.

        Compiled code answers most boards. Each of the others is searched on a thread, and then
        passed to `check` with its row, which may end the whole call by raising.
        """
        m_values = array("q", [m]) if isinstance(m, int) else m
        results = Results(len(boards))
        # No distance reaches 255, so for the compiled code that stands for any larger m.
        in_bytes = m_values if m_values.itemsize == 1 else bytes(map(min, m_values, repeat(255)))
        quick = QuickAnswerer(boards.squares, boards.turns, in_bytes, results.columns, detail)
        rows, groups = boards.sorted(self.tables.most_pieces if limit else MAX_PIECES)
        for group in groups:
            material = boards.material(group[0])
            if self.tables.has(material):
                quick.mark_as_built(group)
                if len(group) > _ROWS_AT_ONCE:
                    self._sort_if_table_is_large(boards, group)
            elif not limit:
                raise missing_tables(self.tables.folder, [material], could_search=True)
        with progress_bar("Answering", len(rows), progress) as advance:
            self._answer_easy_rows(quick, rows, advance)
        if not (hard_rows := results.open_rows()):
            return results

        jobs, local = as_jobs(self.jobs), threading.local()
        pool = SearchPool(jobs, at_once=jobs)

        def search(row: int) -> None:
            if not hasattr(local, "oracle") or local.oracle.nodes > _NODES_TO_FORGET:
                local.oracle = Oracle(self.tables, pool)
            question = boards.position(row), limit or NO_TIME, m_values[row % len(m_values)], detail
            results[row] = result = local.oracle.result(*question)
            if check:
                check(row, result)
            advance(1)

        with progress_bar("Searching", len(hard_rows), progress) as advance:
            pool.run(search, hard_rows, partial(advance, 0))
        return results

    def _sort_if_table_is_large(self, boards: PackedBoards, group: memoryview) -> None:
        """Put a material's rows in the order of its file, if the cache might not keep all of it."""
        cache, first = self.tables.cache, group[0]
        values, swapped = cache.values(boards.material(first), bool(boards.turns[first]))
        if values.size > _LARGE_SHARE * cache.limit:
            kernels.sort_by_placement(values, swapped, boards.squares, group)

    def _answer_easy_rows(
        self, quick: QuickAnswerer, rows: memoryview, advance: Callable[[float], object]
    ) -> None:
        def answer(part: memoryview) -> None:
            searcher = Searcher(self.tables, transposition_bits=_SHORT_TRANSPOSITION_BITS)
            quick.answer(part, searcher.search_for_depth(0))
            advance(len(part))

        parts = split(rows, _ROWS_AT_ONCE)
        if len(rows) >= _ROWS_FOR_THREADS and (jobs := as_jobs(self.jobs)) > 1:
            run_tasks(answer, parts, jobs, tick=partial(advance, 0))
        else:
            for part in parts:
                answer(part)
