"""Run one task for each table on a Dask cluster whose workers share the folder.

This needs the extra `cluster`. A table is submitted once all that it waits for is done, and only to
the workers that can hold it. A worker that joins later and is too small hands the table back.
"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from distributed import KilledWorker

from ...errors import BuildError
from ...game.material import Material
from ...store.folder import table_path
from ...system.files import partial_path
from ...version import __version__
from ..scheduler import HandedBackError, Job, Report, Workers
from .connection import connected
from .members import Members, limit_for
from .worker import Marker, run_on_worker

_WAIT_SECONDS = 0.5


@contextmanager
def cluster_workers(job: Job, scheduler: object) -> Iterator[Workers]:
    """Connect to the cluster. Leaving the block stops the tasks that are left."""
    with (
        connected(scheduler) as client,
        _marker_for(job) as marker,
        closing(_Tasks(client, marker, job)) as tasks,
    ):
        yield tasks


@contextmanager
def _marker_for(job: Job) -> Iterator[Marker]:
    """A build makes a file of its own as the marker. A job that only reads takes a table."""
    folder = job.folder.absolute()
    if not job.writes:
        yield Marker.of(table_path(folder, next(iter(job.workload.costs))))
        return
    path = partial_path(folder, "cluster")
    path.touch()
    try:
        yield Marker.of(path)
    finally:
        path.unlink(missing_ok=True)


class _Tasks:
    """The tables that have been submitted. Each worker starts its own as they fit."""

    def __init__(self, client: Any, marker: Marker, job: Job) -> None:
        self._client, self._marker, self._job = client, marker, job
        self._members = Members(client, marker.path, job.writes)
        self._members.poll()
        self._running: dict[Any, Material] = {}
        self._allowed: dict[Any, list[str]] = {}  # for the tasks that only some workers may take
        self._done: SimpleQueue[Any] = SimpleQueue()

    def start(self, table: Material) -> bool:
        """Submit the table, unless all workers are too small.

        With no workers it is submitted too, since that makes an adaptive cluster start some.
        """
        able = self._members.that_hold(table)
        if self._members.limits and not able:
            return False
        # The restriction is strict. With `allow_other_workers`, an idle small worker could steal
        # the task again each time that it had handed it back.
        is_restricted = len(able) < len(self._members.limits)
        task = self._client.submit(
            run_on_worker,
            self._job.work,
            self._job.writes,
            str(table),
            self._marker,
            __version__,
            key=f"tablebase-{table}-{os.urandom(8).hex()}",
            priority=round(1000 * self._job.workload.priority[table]),
            workers=able if is_restricted else None,
        )
        self._running[task] = table
        if is_restricted:
            self._allowed[task] = able
        task.add_done_callback(self._done.put)
        return True

    def reports(self, waiting: list[Material]) -> list[Report]:
        self._members.wait_for_larger(waiting, is_idle=not self._running)
        finished = self._finished()
        self._members.poll()
        return [*finished, *self._follow_members()]

    def close(self) -> None:
        for task in self._running:
            task.release()

    def _follow_members(self) -> Iterator[Report]:
        """Open restricted tasks to new large workers, and withdraw those whose workers are gone."""
        for task, allowed in list(self._allowed.items()):
            able = self._members.that_hold(self._running[task])
            if not set(allowed) & set(able):
                del self._allowed[task]
                task.release()
                yield Report(self._running.pop(task), error=HandedBackError())
            elif set(able) - set(allowed):
                self._allowed[task] = able
                with suppress(OSError):  # the next poll reports a lost scheduler
                    update = self._client.scheduler.set_restrictions
                    self._client.sync(update, worker={task.key: able})

    def _finished(self) -> list[Report]:
        """Wait a moment for a task to end."""
        try:
            task = self._done.get(timeout=_WAIT_SECONDS)
        except Empty:
            return []
        if task not in self._running:  # it was withdrawn
            return []
        table = self._running.pop(task)
        self._allowed.pop(task, None)
        if task.cancelled():
            raise self._members.lost()
        # `result()` would fetch from a worker that may have died since.
        error = task.exception() if task.status == "error" else None
        if error or not self._members.limits:
            self._members.poll(at_once=True)  # the task may have run on a worker not yet checked
        if isinstance(error, KilledWorker):
            raise BuildError(
                f"each worker that tried {table} has died, perhaps for lack of memory: it needs a "
                f"--memory-limit of {limit_for(table)}, and that much free"
            )
        return [Report(table, error=error)]
