"""The one function that a worker runs, on this machine or on Dask."""

from collections.abc import Callable
from pkgutil import resolve_name

from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from ..store.cache import TableCache
from ..system.threads import in_thread
from .thread_pool import ThreadPool

_POLL_SECONDS = 0.25
_MOST_UNFINISHED = 0.999

Work = Callable[[Material, TableCache, ThreadPool, kernels.Monitor], None]


def run_task(
    work: str, table: Material, cache: TableCache, pool: ThreadPool, go_on: Callable[[float], bool]
) -> None:
    """Do the named `Work` on a table. Often tell `go_on` the share done, and stop if it says no."""
    monitor = kernels.Monitor()
    errors: list[BaseException] = []

    def run() -> None:
        function: Work = resolve_name(work)
        function(table, cache, pool, monitor)

    with in_thread(run, monitor.stop, errors) as is_done:
        while not is_done.wait(_POLL_SECONDS):
            share = monitor.placements_done / index_of(table).placements
            if not go_on(min(share, _MOST_UNFINISHED)):
                break
    if errors:
        raise errors[0]
