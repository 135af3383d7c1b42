"""The workers of this machine."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue

from ..forecast.workload import Layout
from ..game.material import Material
from .allocation import Allocation, Grant
from .process import WorkerProcess
from .scheduler import Job, Report, Workers
from .worker import Settings, Worker

_POLL_SECONDS = 0.2  # On Windows, Ctrl-C cannot end a wait that has no time limit.


@contextmanager
def local_workers(job: Job, jobs: int, memory: int) -> Iterator[Workers]:
    """Start the workers that fit. Leaving the block stops them all, and waits for them."""
    layout = job.workload.layout(jobs, memory)
    source = _LocalWorkers(Allocation(job.workload, layout))
    settings = Settings(job.work, job.folder.absolute(), layout.cache_bytes, layout.is_tight)
    with ExitStack() as waits, ExitStack() as stops:
        for _ in range(layout.workers):
            worker = source.add_worker(settings, layout)
            waits.callback(worker.wait)
            stops.callback(worker.stop)
        yield source


class _LocalWorkers:
    def __init__(self, allocation: Allocation) -> None:
        self._allocation = allocation
        self._workers: list[Worker | WorkerProcess] = []
        self._given: dict[Material, Grant] = {}
        self._inbox: SimpleQueue[Report | BaseException] = SimpleQueue()

    def add_worker(self, settings: Settings, layout: Layout) -> Worker | WorkerProcess:
        worker: Worker | WorkerProcess | None = None
        if layout.are_processes:
            with suppress(OSError):  # Where no process can be started, threads do the work.
                worker = WorkerProcess(settings, self._inbox.put)
        self._workers.append(worker or Worker(settings, self._inbox.put))
        return self._workers[-1]

    def start(self, table: Material) -> bool:
        return self._allocation.start(table)

    def reports(self, waiting: list[Material]) -> Iterator[Report]:
        """Go on until a table ends, since no other can start before that."""
        self._allocation.share_spare_cores()
        for grant in self._allocation.grants.values():
            if grant != self._given.get(grant.table):
                self._given[grant.table] = grant
                self._workers[grant.worker].give(grant)
        deadline = time.monotonic() + _POLL_SECONDS
        with suppress(Empty):
            while (seconds := deadline - time.monotonic()) > 0:
                report = self._inbox.get(timeout=seconds)
                if isinstance(report, BaseException):
                    raise report
                yield report
                if report.share == 1:
                    self._allocation.finish(report.table)
                    return
