"""Run one task for each table on a Dask cluster whose workers share the folder.

This needs the extra `cluster`. A table is submitted once all that it waits for is done, and only to
the workers that can hold it. A worker that joins later and is too small hands the table back.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from distributed import KilledWorker

from .. import _VERSION
from ..errors import BuildError
from ..game.material import Material
from ..store.folder import table_path
from ..system.files import partial_path
from .cluster_connection import connected
from .cluster_worker import (
    Marker,
    TooSmallError,
    Work,
    build_if_missing,
    can_hold,
    least_limit,
    run_on_worker,
)
from .plan import Plan

_SECONDS_BETWEEN_POLLS = 0.5
_LARGER_WORKER_SECONDS = 60
_ASK_VERSION = resolve_name, "tablebase:_VERSION"
_LOG = logging.getLogger("tablebase")

Results = Iterator[tuple[Material, BaseException | None]]


class Job(NamedTuple):
    """What a cluster is to do with some of a folder's tables."""

    work: Work
    folder: Path
    waits_for: dict[Material, set[Material]]
    priority: dict[Material, float]
    writes: bool


def build_on_cluster(plan: Plan, scheduler: object, advance: Callable[[float], object]) -> None:
    job = Job(build_if_missing, plan.folder, plan.waits_for, plan.priority(), writes=True)
    with run_on_cluster(job, scheduler, partial(advance, 0)) as results:
        for table, error in results:
            if error:
                raise error
            advance(plan.costs[table].seconds)


@contextmanager
def run_on_cluster(job: Job, scheduler: object, tick: Callable[[], object]) -> Iterator[Results]:
    """Give each table as it finishes, with the error that its work raised, if any.

    `tick` is called about twice a second. Leaving the block stops the tasks that are left.
    """
    with (
        connected(scheduler) as client,
        _marker_for(job) as marker,
        closing(_Tasks(client, marker, job)) as tasks,
    ):
        yield _results(job, _Workers(client, marker.path, job.writes), tasks, tick)


def _results(job: Job, workers: "_Workers", tasks: "_Tasks", tick: Callable[[], object]) -> Results:
    graph = TopologicalSorter(job.waits_for)
    graph.prepare()
    ready: list[Material] = []
    while graph.is_active():
        tick()
        workers.poll()
        ready += [*graph.get_ready(), *tasks.follow(workers)]
        ready = [table for table in ready if not tasks.submit(table, workers)]
        workers.wait_for_larger(ready, is_idle=not tasks.running)
        for table, error in tasks.finished(workers):
            if isinstance(error, TooSmallError):
                ready.append(table)
            else:
                yield table, error
                graph.done(table)


@contextmanager
def _marker_for(job: Job) -> Iterator[Marker]:
    """A build makes a file of its own as the marker. A job that only reads takes a table."""
    folder = job.folder.absolute()
    if not job.writes:
        yield Marker.of(table_path(folder, next(iter(job.waits_for))))
        return
    path = partial_path(folder, "cluster")
    path.touch()
    try:
        yield Marker.of(path)
    finally:
        path.unlink(missing_ok=True)


def _require_our_version(who: str, release: object) -> None:
    if release != _VERSION:
        other = release if isinstance(release, str) else "of an earlier version"
        has = "lacks queen-tablebase"
        if not isinstance(release, ImportError):
            has = f"runs queen-tablebase {other}"
        raise BuildError(f"{who} {has}; install {_VERSION} there, and start it again")


def _limit_for(table: Material) -> str:
    return f"{least_limit(table) // 10**6}MB"


class _Workers:
    """The cluster's current workers, and their memory limits."""

    def __init__(self, client: Any, marker: Path, must_write: bool) -> None:
        self._client, self._marker, self._must_write = client, marker, must_write
        self._address = client.scheduler.address
        self.limits: dict[str, int | None] = {}
        self._polled = float("-inf")
        self._had_some = True
        self._too_small_since: float | None = None
        self._check_scheduler()

    def lost(self) -> BuildError:
        return BuildError(f"lost the scheduler at {self._address}; run the command again")

    def poll(self, at_once: bool = False) -> None:
        if not at_once and time.monotonic() < self._polled + _SECONDS_BETWEEN_POLLS:
            return
        if self._client.status != "running":
            raise self.lost()
        try:
            found = self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"]
            if new := list(found.keys() - self.limits.keys()):
                self._check(new)
        except OSError:
            raise self.lost() from None
        self.limits = {worker: facts["memory_limit"] for worker, facts in found.items()}
        self._polled = time.monotonic()
        if self._had_some and not found:
            _LOG.warning("The scheduler at %s has no workers; waiting for some.", self._address)
        self._had_some = bool(found)

    def _check_scheduler(self) -> None:
        """The scheduler unpickles each task, so it needs this package too."""
        try:
            release = self._client.run_on_scheduler(*_ASK_VERSION)
        except (ImportError, AttributeError) as error:
            release = error
        except OSError:
            raise self.lost() from None
        _require_our_version(f"the scheduler at {self._address}", release)

    def _check(self, workers: list[str]) -> None:
        """Check new workers, by standard functions only, since they may lack this package."""

        def ask(*call: object) -> dict[str, object]:
            answers = self._client.run(*call, workers=workers, on_error="return") if workers else {}
            # Do not ask a worker that has left again, since each try waits for a time-out.
            workers[:] = [w for w, answer in answers.items() if not isinstance(answer, OSError)]
            return {worker: answers[worker] for worker in workers}

        folder = self._marker.parent
        for worker, release in ask(*_ASK_VERSION).items():
            _require_our_version(f"the worker {worker}", release)
        mode, verb = (os.W_OK, "write to") if self._must_write else (os.R_OK, "read")
        for call in ((os.path.exists, str(self._marker)), (os.access, str(folder), mode)):
            for worker, answer in ask(*call).items():
                if answer is not True:
                    raise BuildError(
                        f"the worker {worker} cannot see or {verb} {folder}; every worker needs "
                        "that folder under the same path"
                    )

    def that_hold(self, table: Material) -> list[str]:
        return [worker for worker, limit in self.limits.items() if can_hold(limit, table)]

    def wait_for_larger(self, too_large: list[Material], is_idle: bool) -> None:
        """Fail if, for a while, the only tables left are too large for every worker."""
        if not (too_large and is_idle):
            if self.limits:  # an adaptive cluster's empty spells must not restart the wait
                self._too_small_since = None
            return
        table = min(too_large, key=least_limit)
        largest = max(limit or 0 for limit in self.limits.values())
        lack = (
            f"{table} needs a worker with a --memory-limit of {_limit_for(table)}, "
            f"since Dask pauses one at 80% of that, but the largest has {largest // 10**6} MB"
        )
        if self._too_small_since is None:
            self._too_small_since = time.monotonic()
            _LOG.warning("%s. Waiting %g s for one.", lack, _LARGER_WORKER_SECONDS)
        if time.monotonic() > self._too_small_since + _LARGER_WORKER_SECONDS:
            raise BuildError(f"{lack}. None came in {_LARGER_WORKER_SECONDS:g} s.")


class _Tasks:
    """The tables that have been submitted."""

    def __init__(self, client: Any, marker: Marker, job: Job) -> None:
        self._client, self._marker, self._job = client, marker, job
        self.running: dict[Any, Material] = {}
        self._allowed: dict[Any, list[str]] = {}  # for the tasks that only some workers may take
        self._done: SimpleQueue[Any] = SimpleQueue()

    def submit(self, table: Material, workers: _Workers) -> bool:
        """Submit the table, unless all workers are too small.

        With no workers it is submitted too, since that makes an adaptive cluster start some.
        """
        able = workers.that_hold(table)
        if workers.limits and not able:
            return False
        # The restriction is strict. With `allow_other_workers`, an idle small worker could steal
        # the task again each time that it had handed it back.
        is_restricted = len(able) < len(workers.limits)
        task = self._client.submit(
            run_on_worker,
            self._job.work,
            str(table),
            self._marker,
            _VERSION,
            key=f"tablebase-{table}-{os.urandom(8).hex()}",
            priority=round(1000 * self._job.priority[table]),
            workers=able if is_restricted else None,
        )
        self.running[task] = table
        if is_restricted:
            self._allowed[task] = able
        task.add_done_callback(self._done.put)
        return True

    def follow(self, workers: _Workers) -> Iterator[Material]:
        """Open restricted tasks to new large workers, and withdraw those whose workers are gone."""
        for task, allowed in list(self._allowed.items()):
            able = workers.that_hold(self.running[task])
            if not set(allowed) & set(able):
                del self._allowed[task]
                task.release()
                yield self.running.pop(task)
            elif set(able) - set(allowed):
                self._allowed[task] = able
                with suppress(OSError):  # the next poll reports a lost scheduler
                    update = self._client.scheduler.set_restrictions
                    self._client.sync(update, worker={task.key: able})

    def close(self) -> None:
        for task in self.running:
            task.release()

    def finished(self, workers: _Workers) -> Results:
        """Wait a moment for a task, and yield its table and its error."""
        try:
            task = self._done.get(timeout=_SECONDS_BETWEEN_POLLS)
        except Empty:
            return
        if task not in self.running:  # it was withdrawn
            return
        table = self.running.pop(task)
        self._allowed.pop(task, None)
        if task.cancelled():
            raise workers.lost()
        # `result()` would fetch from a worker that may have died since.
        error = task.exception() if task.status == "error" else None
        if error or not workers.limits:
            workers.poll(at_once=True)  # the task may have run on a worker not yet checked
        if isinstance(error, KilledWorker):
            raise BuildError(
                f"each worker that tried {table} has died, perhaps for lack of memory: it needs a "
                f"--memory-limit of {_limit_for(table)}, and that much free"
            )
        yield table, error
