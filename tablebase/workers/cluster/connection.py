"""Reach a Dask scheduler, or say why not."""

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, Security

from ...errors import BuildError, InputError

_SECONDS_BETWEEN_TRIES = 0.1
_LOG = logging.getLogger("tablebase")
_TLS_SETTINGS = ", ".join(
    f"DASK_DISTRIBUTED__COMM__TLS__{name}" for name in ("CA_FILE", "CLIENT__CERT", "CLIENT__KEY")
)


@contextmanager
def connected(scheduler: object) -> Iterator[Any]:
    """Yield a client for an address or a scheduler file. One that the caller gave stays open."""
    if isinstance(scheduler, Client):
        if scheduler.status != "running":
            raise BuildError(f"the Dask client is {scheduler.status}, not running")
        yield scheduler
        return
    if not isinstance(scheduler, str | os.PathLike):
        raise InputError(
            "scheduler is an address, a scheduler file or a distributed.Client, "
            f"not {type(scheduler).__name__}"
        )
    with _without_dask_log(), _client_for(_address_in(os.fspath(scheduler))) as client:
        yield client


def _address_in(scheduler: str) -> str:
    if ":" in os.path.splitdrive(scheduler)[1] and not Path(scheduler).is_file():
        return scheduler
    _wait_for(Path(scheduler))
    try:
        return str(json.loads(Path(scheduler).read_bytes())["address"])
    except OSError as error:
        cause = error.strerror
    except (ValueError, KeyError, TypeError):
        cause = "it holds no address"
    raise InputError(
        f"cannot read the scheduler file {scheduler}: {cause}. Give the file that "
        "the scheduler writes for its --scheduler-file, or an address such as tls://head:8786."
    )


def _wait_for(file: Path) -> None:
    """A job script starts the scheduler and the build together, so the file may come late."""

    def is_to_come() -> bool:
        try:
            return not file.exists() or (file.is_file() and not file.stat().st_size)
        except OSError:  # Reading the file reports the cause.
            return False

    seconds = _connect_seconds()
    deadline = time.monotonic() + seconds
    if is_to_come():
        _LOG.warning("Waiting up to %g s for the scheduler file %s.", seconds, file)
    while is_to_come() and time.monotonic() < deadline:
        time.sleep(_SECONDS_BETWEEN_TRIES)


def _connect_seconds() -> float:
    return float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))


def _client_for(address: str) -> Any:
    security = _security_for(address)
    try:
        return Client(address, timeout=_connect_seconds(), security=security, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        cause = error.__cause__ or error
        advice = f"Check {_TLS_SETTINGS}, or start" if address.startswith("tls:") else "Start"
        raise BuildError(
            f"no Dask scheduler answers at {address} ({cause}). {advice} one as in docs/cluster.md."
        ) from None


def _security_for(address: str) -> Any:
    security = Security()
    try:
        context = security.get_connection_args("client")["ssl_context"]
    except OSError as error:
        raise BuildError(
            f"cannot load the TLS certificates ({error.strerror or error}). Check {_TLS_SETTINGS}."
        ) from None
    if address.startswith(("tls:", "wss:")) and not context:
        raise BuildError(f"{address} needs TLS certificates. Name their files in {_TLS_SETTINGS}.")
    return security


@contextmanager
def _without_dask_log() -> Iterator[None]:
    """Silence Dask's log, which repeats our one-line errors as whole tracebacks."""
    with ExitStack() as silenced:
        for handler in logging.getLogger("distributed").handlers:  # all its loggers share these
            silenced.callback(handler.setLevel, handler.level)
            handler.setLevel(logging.CRITICAL + 1)
        yield
