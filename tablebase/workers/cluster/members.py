"""Follow which workers a cluster has, and check that each can do the work."""

import logging
import os
import time
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ...errors import BuildError
from ...game.material import Material
from ...version import __version__
from .worker import can_hold, least_limit

_SECONDS_BETWEEN_POLLS = 0.5
_LARGER_WORKER_SECONDS = 60
_ASK_VERSION = resolve_name, "tablebase:__version__"
_LOG = logging.getLogger("tablebase")


def _require_our_version(who: str, release: object) -> None:
    if release != __version__:
        other = release if isinstance(release, str) else "of an earlier version"
        has = "lacks queen-tablebase"
        if not isinstance(release, ImportError):
            has = f"runs queen-tablebase {other}"
        raise BuildError(f"{who} {has}; install {__version__} there, and start it again")


def limit_for(table: Material) -> str:
    return f"{least_limit(table) // 10**6}MB"


class Members:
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
            f"{table} needs a worker with a --memory-limit of {limit_for(table)}, "
            f"since Dask pauses one at 80% of that, but the largest has {largest // 10**6} MB"
        )
        if self._too_small_since is None:
            self._too_small_since = time.monotonic()
            _LOG.warning("%s. Waiting %g s for one.", lack, _LARGER_WORKER_SECONDS)
        if time.monotonic() > self._too_small_since + _LARGER_WORKER_SECONDS:
            raise BuildError(f"{lack}. None came in {_LARGER_WORKER_SECONDS:g} s.")
