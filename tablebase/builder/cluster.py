"""Run a plan on a Dask cluster whose workers share the folder. This needs the extra `cluster`.

A table is submitted once all that it needs is built, for the workers that can hold it. Workers
come and go, so one that finds itself too small hands the table back.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import KilledWorker

from ..errors import BuildError
from ..game.material import Material
from ..store.atomic_file import partial_path
from ..wording import format_size
from .cluster_connection import connected
from .cluster_worker import PACKAGE, TooSmallError, build_on_worker, can_hold, least_limit
from .plan import Plan

_SECONDS_BETWEEN_POLLS = 0.5
_LARGER_WORKER_SECONDS = 60
_LOG = logging.getLogger("tablebase")


def build_on_cluster(plan: Plan, scheduler: object, advance: Callable[[float], object]) -> None:
    with connected(scheduler) as client, _token_in(plan.folder.absolute()) as token:
        workers, tasks = _Workers(client, token), _Tasks(client, token, plan)
        graph = TopologicalSorter(plan.waits_for)
        graph.prepare()
        ready: list[Material] = []
        try:
            while graph.is_active():
                workers.poll()
                ready += graph.get_ready()
                ready = [table for table in ready if not tasks.submit(table, workers)]
                workers.wait_for_larger(ready, is_idle=not tasks.running)
                for table, is_built in tasks.finished(workers):
                    if is_built:
                        graph.done(table)
                        advance(plan.costs[table].seconds)
                    else:
                        ready.append(table)
        finally:
            tasks.running.clear()  # Dask drops a task that nobody holds


@contextmanager
def _token_in(folder: Path) -> Iterator[Path]:
    """A file by which a worker knows that it sees this very folder, and that the build goes on."""
    token = partial_path(folder, "cluster")
    token.touch()
    try:
        yield token
    finally:
        token.unlink(missing_ok=True)


class _Workers:
    """Who is in the cluster now."""

    def __init__(self, client: Any, token: Path) -> None:
        self._client, self._token = client, token
        self._address = client.scheduler.address
        self.limits: dict[str, int | None] = {}
        self._polled = float("-inf")
        self._had_some = True
        self._too_small_since: float | None = None

    def lost(self) -> BuildError:
        return BuildError(f"lost the scheduler at {self._address}; run the build again")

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
            _LOG.warning(
                "The scheduler has no workers; waiting for some. `dask worker %s` starts one.",
                self._address,
            )
        self._had_some = bool(found)

    def _check(self, workers: list[str]) -> None:
        """Ask with the standard library alone, which also a worker without this package has."""

        def ask(*call: object) -> dict[str, object]:
            answers = self._client.run(*call, workers=workers, on_error="return") if workers else {}
            # One that has left is not asked again: each try waits for Dask's whole time-out.
            workers[:] = [w for w, answer in answers.items() if not isinstance(answer, OSError)]
            return {worker: answers[worker] for worker in workers}

        folder, ours = self._token.parent, version(PACKAGE)
        for worker, release in ask(version, PACKAGE).items():
            if release != ours:
                has = (
                    f"runs {PACKAGE} {release}" if isinstance(release, str) else f"lacks {PACKAGE}"
                )
                raise BuildError(f"the worker {worker} {has}; install {ours} there")
        for call in ((os.path.exists, str(self._token)), (os.access, str(folder), os.W_OK)):
            for worker, answer in ask(*call).items():
                if answer is not True:
                    raise BuildError(
                        f"the worker {worker} cannot see or write to {folder}; every worker needs "
                        "that folder under the same path"
                    )

    def that_hold(self, table: Material) -> list[str]:
        return [worker for worker, limit in self.limits.items() if can_hold(limit, table)]

    def wait_for_larger(self, too_large: list[Material], is_idle: bool) -> None:
        """Fail once nothing but such tables has been left for a while."""
        if not (too_large and is_idle):
            if self.limits:  # an adaptive cluster may shrink to nothing, and come back as small
                self._too_small_since = None
            return
        table = min(too_large, key=least_limit)
        largest = max(limit or 0 for limit in self.limits.values())
        lack = (
            f"{table} needs a worker with a --memory-limit of {format_size(least_limit(table))}, "
            f"since Dask pauses one at 80% of that, but the largest has {format_size(largest)}"
        )
        if self._too_small_since is None:
            self._too_small_since = time.monotonic()
            _LOG.warning("%s. Waiting %g s for one.", lack, _LARGER_WORKER_SECONDS)
        if time.monotonic() > self._too_small_since + _LARGER_WORKER_SECONDS:
            raise BuildError(f"{lack}. None came in {_LARGER_WORKER_SECONDS:g} s.")


class _Tasks:
    """The tables that have been submitted."""

    def __init__(self, client: Any, token: Path, plan: Plan) -> None:
        self._client, self._token = client, token
        self._urgency, self._release = plan.urgency(), version(PACKAGE)
        self.running: dict[Any, Material] = {}
        self._done: SimpleQueue[Any] = SimpleQueue()

    def submit(self, table: Material, workers: _Workers) -> bool:
        """Submit it unless all workers are too small. With none, it is what makes them come."""
        able = workers.that_hold(table)
        if workers.limits and not able:
            return False
        only = {"workers": able, "allow_other_workers": True}
        task = self._client.submit(
            build_on_worker,
            str(table),
            self._token,
            self._release,
            key=f"tablebase-{table}-{os.urandom(8).hex()}",
            priority=round(1000 * self._urgency[table]),
            **(only if len(able) < len(workers.limits) else {}),
        )
        self.running[task] = table
        task.add_done_callback(self._done.put)
        return True

    def finished(self, workers: _Workers) -> Iterator[tuple[Material, bool]]:
        """Wait a moment for a task, and yield its table and whether that was built."""
        try:
            task = self._done.get(timeout=_SECONDS_BETWEEN_POLLS)
        except Empty:
            return
        table = self.running.pop(task)
        if task.cancelled():
            raise workers.lost()
        # Not `result()`, which would call on a worker that may have died since.
        error = task.exception() if task.status == "error" else None
        if error or not workers.limits:
            workers.poll(at_once=True)  # it may have met a worker that we do not know yet
        if isinstance(error, KilledWorker):
            raise BuildError(
                f"each worker that tried {table} has died, perhaps for lack of memory: it needs a "
                f"--memory-limit of {format_size(least_limit(table))}, and that much free"
            )
        if error and not isinstance(error, TooSmallError):
            raise error
        yield table, not error
