"""Search many positions in parallel, and let idle cores help with the hard ones."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from ..game.position import Position
from ..store.tables import Tables
from ..system.threads import in_thread, run_tasks
from .deepening import TRANSPOSITION_BITS, Deepening, Searcher

_HARD_NODES = 20_000  # A search with fewer nodes is over before a helper thread could start.
_LEAST_TRANSPOSITION_BITS = 21

Wanted = Callable[[Deepening], bool]


class SearchPool:
    """The cores of one call, which search `at_once` positions at a time.

    A core that has no position of its own is spare, and helps with a hard one.
    """

    def __init__(self, jobs: int, at_once: int = 1) -> None:
        self.spare_cores = threading.Semaphore(jobs - at_once)
        self._at_once = at_once
        self._failed = threading.Event()

    def searcher(self, tables: Tables | None, no_move_loses: bool = True) -> Searcher:
        """Make one position's search. The more there are at once, the less memory each gets."""
        halvings = ((self._at_once - 1) // 2).bit_length()
        bits = max(_LEAST_TRANSPOSITION_BITS, TRANSPOSITION_BITS - halvings)
        return Searcher(tables, self._failed, transposition_bits=bits, no_move_loses=no_move_loses)

    def run(self, task: Callable[[int], None], rows: list[int], tick: Callable[[], object]) -> None:
        """Call `task` with each row. The first failure, or Ctrl-C, stops all the threads."""
        when_idle = self.spare_cores.release
        run_tasks(task, rows, self._at_once, self._failed.set, when_idle=when_idle, tick=tick)


def settle_one(
    searcher: Searcher, position: Position, spare_cores: threading.Semaphore, wanted: Wanted
) -> Deepening:
    """Do as `settle` does for one position, but without its overhead while the search is easy."""
    deepening, hard = Deepening(searcher, position), searcher.search.nodes + _HARD_NODES
    with suppress(TimeoutError):
        while deepening.is_open and wanted(deepening):
            if searcher.search.nodes > hard:
                settle(searcher, [deepening], spare_cores, wanted)
                break
            deepening.deepen()
    return deepening


def settle(
    searcher: Searcher,
    deepenings: Sequence[Deepening],
    spare_cores: threading.Semaphore,
    wanted: Wanted = lambda _: True,
) -> None:
    """Deepen the positions that are open and `wanted`, until there are none or the time is up.

    Once the search proves hard, each spare core runs a helper thread on the same positions. The
    threads divide the work through the transposition table that they share.
    """
    hard = searcher.search.nodes + _HARD_NODES
    errors: list[BaseException] = []
    with suppress(TimeoutError), ExitStack() as helpers:
        for deepening in _shallowest_first(deepenings, wanted):
            while searcher.search.nodes > hard and spare_cores.acquire(blocking=False):
                helpers.callback(spare_cores.release)
                helper = searcher.helper()
                copies = [each.copy_for(helper) for each in deepenings if each.is_open]
                work = partial(settle, helper, copies, threading.Semaphore(0), wanted)
                helpers.enter_context(in_thread(work, helper.search.halt, errors))
            deepening.deepen()
    if errors:  # A helper may have met a damaged table.
        raise errors[0]
    for deepening in deepenings:
        deepening.read_bounds()


def _shallowest_first(deepenings: Sequence[Deepening], wanted: Wanted) -> Iterator[Deepening]:
    """Yield the shallowest open position each time, so that all get equally deep."""
    while deepenings := [each for each in deepenings if each.is_open and wanted(each)]:
        yield min(deepenings, key=lambda deepening: deepening.plies)
