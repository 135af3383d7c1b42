"""Answer many boards in one call. Only `Tablebase` makes an engine."""

import threading
from array import array
from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import NamedTuple

from ..builder.advice import remedies
from ..game.distance import ANY_M
from ..game.material import MAX_PIECES
from ..kernels._search import Batch
from ..kernels.packed import PackedBoards
from ..store.tables import Tables
from ..system.machine import as_jobs
from ..system.progress import progress_bar
from ..system.threads import run_tasks
from ..util.ranges import split
from .answers import Answers, Detail, Result
from .deepening import Searcher
from .limit import NO_TIME, Limit
from .oracle import Oracle
from .pool import SearchPool

_ROWS_AT_ONCE = 2**11  # Between these, evicted tables are freed and Ctrl-C is noticed.
_ROWS_FOR_THREADS = 2**15  # Fewer are answered before threads would pay.
_SHORT_TRANSPOSITION_BITS = 12
# A thread keeps its transposition table from board to board, until it has searched so many nodes.
_NODES_TO_FORGET = 20_000


class Engine(NamedTuple):
    """A folder's tables, and the cores that may search where they are missing. None is all."""

    tables: Tables
    jobs: int | None

    def without(self, names: set[str]) -> "Engine":
        """Return an engine that treats these tables as not built."""
        return Engine(self.tables.leaving_out(names), self.jobs)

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
    ) -> Answers:
        """Look each board up, or else search it up to its m. With no `limit`, only read tables.

        Compiled code answers most boards. Each of the others is searched on a thread, and then
        passed to `check` with its row, which may end the whole call by raising.
        """
        limits = array("q", [m]) if isinstance(m, int) else m
        answers = Answers(len(boards))
        # No distance reaches 255, so for the compiled code that stands for any larger m.
        in_bytes = limits if limits.itemsize == 1 else bytes(map(min, limits, repeat(255)))
        batch = Batch(boards.squares, boards.turns, in_bytes, answers.columns, detail)
        rows, groups = boards.sorted(self.tables.largest_table_pieces if limit else MAX_PIECES)
        for group in groups:
            material = boards.material(group[0])
            if not limit:
                self.tables.require(material)
            if self.tables.has(material):
                batch.mark_as_built(group)
        with progress_bar("Answering", len(rows), progress) as advance:
            self._answer_easy_rows(batch, rows, advance)
        if not (hard_rows := answers.open_rows()):
            return answers

        jobs, local = as_jobs(self.jobs), threading.local()
        pool = SearchPool(jobs, at_once=jobs)

        def search(row: int) -> None:
            if not hasattr(local, "oracle") or local.oracle.nodes > _NODES_TO_FORGET:
                local.oracle = Oracle(self.tables, pool)
            question = boards.position(row), limit or NO_TIME, limits[row % len(limits)], detail
            answers[row] = result = local.oracle.result(*question)
            if check:
                check(row, result)
            advance(1)

        bar = progress_bar("Searching", len(hard_rows), progress)
        with bar as advance, self.tables.searching():
            pool.run(search, hard_rows, partial(advance, 0))
        return answers

    def _answer_easy_rows(
        self, batch: Batch, rows: memoryview, advance: Callable[[float], object]
    ) -> None:
        def answer(part: memoryview) -> None:
            searcher = Searcher(self.tables, transposition_bits=_SHORT_TRANSPOSITION_BITS)
            batch.answer(part, searcher.search_for_depth(0))
            advance(len(part))

        parts = split(rows, _ROWS_AT_ONCE)
        if len(rows) >= _ROWS_FOR_THREADS and (jobs := as_jobs(self.jobs)) > 1:
            run_tasks(answer, parts, jobs, tick=partial(advance, 0))
        else:
            for part in parts:
                answer(part)
