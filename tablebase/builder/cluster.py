"""Run a plan on a Dask cluster whose workers share the folder. This needs the extra `cluster`."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, as_completed
from distributed.comm import CommClosedError

from ..errors import BuildError
from ..game.material import Material
from ..store.atomic_file import partial_path
from ..store.cache import TableCache
from ..store.costs import BASE_MEMORY
from ..store.folder import table_path
from ..wording import format_size
from .plan import Plan
from .table import build_table

_PACKAGE = "queen-tablebase"
_CACHE_BYTES = 128 * 2**20
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 30


def build_on_cluster(plan: Plan, address: str, advance: Callable[[float], object]) -> None:
    with (
        _without_client_log(),
        _connected(address) as client,
        _token_in(plan.folder.absolute()) as token,
    ):
        _check_workers(client, plan, token)
        urgency, release = plan.urgency(), version(_PACKAGE)
        tasks: dict[Material, Any] = {}
        for table in plan.costs:
            tasks[table] = client.submit(
                _build_on_worker,
                str(table),
                token,
                release,
                [tasks[needed] for needed in plan.waits_for[table]],
                key=f"{table}-{token.name.split('.')[2]}",
                priority=round(1000 * urgency[table]),
            )
        tables = {task.key: table for table, task in tasks.items()}
        for task in as_completed(tasks.values(), loop=client.loop):
            # Not `result()`, which would call on a worker that may have died since.
            if task.cancelled():
                raise _lost(address)
            if task.status == "error":
                raise _failure(task.exception(), tables[task.key])
            advance(plan.costs[tables[task.key]].seconds)


def _lost(address: str) -> BuildError:
    return BuildError(f"lost the scheduler at {address}; run the build again")


def _failure(error: BaseException, table: Material) -> BaseException:
    if isinstance(error, KilledWorker):
        return BuildError(f"each worker that tried {table}, or a table that it needs, has died")
    return error


def _build_on_worker(name: str, token: Path, release: str, _dependencies: list[None]) -> None:
    folder, table = token.parent, Material(*name.split("v"))
    # A worker may have joined since the checks at the start.
    if version(_PACKAGE) != release or not token.exists():
        raise BuildError(f"a worker that joined late runs another version, or cannot see {folder}")
    # Dask runs a finished task again when the worker that held its result dies.
    if not table_path(folder, table).exists():
        build_table(table, TableCache(folder, _CACHE_BYTES), bytearray(1))


@contextmanager
def _without_client_log() -> Iterator[None]:
    """Dask logs whole tracebacks for what our errors say in one line."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BuildError(
            f"no Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    with client:
        try:
            _wait_for_a_worker(client, address)
            yield client
        except CommClosedError:
            raise _lost(address) from None


def _wait_for_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        raise BuildError(f"the scheduler has no workers. Run `dask worker {address}`.") from None


@contextmanager
def _token_in(folder: Path) -> Iterator[Path]:
    """A file by which a worker shows that it sees this very folder, not one of the same name."""
    token = partial_path(folder, "cluster")
    token.touch()
    try:
        yield token
    finally:
        token.unlink(missing_ok=True)


def _check_workers(client: Any, plan: Plan, token: Path) -> None:
    """Ask with the standard library alone, which also a worker without this package has."""
    releases = client.run(version, _PACKAGE, on_error="return")
    sees = client.run(os.path.exists, str(token), on_error="return")
    writes = client.run(os.access, str(token.parent), os.W_OK, on_error="return")
    need = plan.costs[plan.largest].memory + _CACHE_BYTES
    for worker, facts in client.scheduler_info(n_workers=-1)["workers"].items():
        release = releases.get(worker, version(_PACKAGE))
        if release != version(_PACKAGE):
            has = f"runs {_PACKAGE} {release}" if isinstance(release, str) else f"lacks {_PACKAGE}"
            raise BuildError(f"the worker {worker} {has}; install {version(_PACKAGE)} there")
        if sees.get(worker, True) is not True or writes.get(worker, True) is not True:
            raise BuildError(
                f"the worker {worker} cannot see or write to {token.parent}; every worker needs "
                "that folder under the same path"
            )
        at_most = BASE_MEMORY + facts["nthreads"] * need
        if facts["memory_limit"] and at_most > facts["memory_limit"]:
            raise BuildError(
                f"the worker {worker} may use {format_size(facts['memory_limit'])}, but its "
                f"threads may need {format_size(at_most)} for tables like {plan.largest}; give "
                "it fewer --nthreads or a higher --memory-limit"
            )
