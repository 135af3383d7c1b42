"""A worker in a process of its own. Pickled messages pass through its standard input and output.

`multiprocessing` would run the caller's script again or fork its threads, and it refuses to start
processes from a pool's worker.
"""

import os
import pickle
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from typing import IO, NoReturn

from ..errors import BuildError, TablebaseError
from ..system.memory import (
    address_limit,
    keep_no_large_buffers,
    prepare_for_address_limit,
    require_headroom,
    use_one_heap,
)
from ..system.processes import describe_exit, start_python, take_standard_streams
from .allocation import Grant
from .scheduler import Report
from .worker import Settings, Worker

_GREETING = b"queen-tablebase worker\n"  # Python's start-up files may print something before it.
_SECONDS_TO_CLEAN_UP = 2

Send = Callable[[Report | BaseException], object]


class WorkerProcess:
    """The scheduler's end of a worker. `send` gets its reports, and an error if it ends."""

    def __init__(self, settings: Settings, send: Send) -> None:
        require_headroom()
        self._process, self._input, self._output = start_python(f"{__name__}:serve")
        self._reader = threading.Thread(target=self._read, args=[send], daemon=True)
        try:
            self._reader.start()
        except BaseException:
            self.wait()
            raise
        self._write(settings)

    def give(self, grant: Grant) -> None:
        self._write(grant)

    def stop(self) -> None:
        self._write(None)  # A process that the caller has forked may keep the pipe open.
        with suppress(OSError):
            self._input.close()

    def wait(self) -> None:
        if self._reader.is_alive():
            self._reader.join(_SECONDS_TO_CLEAN_UP + 1)
        self._process.kill()
        self._process.wait()

    def _write(self, message: object) -> None:
        with suppress(OSError):  # The reader reports that the process has ended.
            _write_message(self._input, message)

    def _read(self, send: Send) -> None:
        try:
            with self._output, suppress(EOFError, pickle.UnpicklingError):
                any(line.endswith(_GREETING) for line in self._output)
                while True:
                    send(pickle.load(self._output))
            send(_error_for_exit(self._process.wait()))
        except Exception as error:
            send(error)


def _error_for_exit(status: int) -> Exception:
    if address_limit() and status > 0:  # A library that cannot get memory may just exit.
        return MemoryError()
    return BuildError(
        f"a worker process ended with {describe_exit(status)}. If the system ran out of memory, "
        "lower --memory. Finished tables are kept."
    )


def _write_message(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> NoReturn:
    """Be a worker until told to stop, or until the scheduler's process has gone."""
    grants, reports = take_standard_streams()
    threading.excepthook = lambda _: os._exit(1)  # Otherwise a report might never come.

    def send(message: Report | BaseException) -> None:
        if isinstance(message, Report) and message.error:
            message = message._replace(error=_for_sending(message.error))
        with suppress(OSError):
            _write_message(reports, message)

    try:
        reports.write(_GREETING)
        with suppress(EOFError):
            _work(grants, send)
    except Exception as error:
        send(_for_sending(error))
    finally:
        os._exit(0)


def _work(grants: IO[bytes], send: Callable[[Report], None]) -> None:
    settings: Settings = pickle.load(grants)
    prepare_for_address_limit()
    use_one_heap()  # Otherwise each table's threads could leave a full cache's memory unused.
    if settings.is_tight:
        keep_no_large_buffers()
    resolve_name(settings.work)  # The imports are done while the first tables are waited for.
    worker = Worker(settings, send)
    try:
        while grant := pickle.load(grants):
            worker.give(grant)
    finally:
        worker.stop()
        worker.wait(_SECONDS_TO_CLEAN_UP)


def _for_sending(error: BaseException) -> BaseException:
    if isinstance(error, MemoryError):
        return MemoryError()  # To receive NumPy's own kind, the scheduler would import NumPy.
    if not isinstance(error, TablebaseError):
        error.add_note("In a worker process:\n" + "".join(traceback.format_exception(error)))
    return error
