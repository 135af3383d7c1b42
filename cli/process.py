"""The process around a command: how it starts, and how a failure ends it."""

import atexit
import errno
import gc
import os
import sys
from typing import Any, NoReturn

import click

from tablebase.errors import InputError, TablebaseError
from tablebase.system.headroom import require_headroom
from tablebase.system.streams import drop_output, is_closed_pipe, prepare_streams

_EXTRAS = {
    "matplotlib": "plot",
    "dask": "cluster",
    "distributed": "cluster",
    "flask": "web",
    "waitress": "web",
}
_ROOM_FOR_LIBRARIES = 110 * 2**20  # NumPy and HDF5 end the process if they cannot start
_OUT_OF_MEMORY = "out of memory. Finished tables are kept; free some, or lower --jobs or --memory."
_SIGNS_OF_NO_MEMORY = ("failed to map segment", "cannot allocate memory", "can't start new thread")


def _fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)


class GuardedGroup(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        prepare_streams()
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn every failure that a user can cause into one line and an exit status."""
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except TablebaseError as error:
            _fail(str(error), 2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            go_on = " Finished tables are kept: run the same command again to go on."
            building = ctx.invoked_subcommand == "build" or ctx.meta.get("building")
            click.echo("\nStopped." + (go_on if building else ""), err=True)
            sys.exit(130)
        except MemoryError:
            _fail(_OUT_OF_MEMORY)
        except OSError as error:
            if is_closed_pipe(error):
                drop_output()
                sys.exit(141)
            if error.errno == errno.ENOSPC and not error.filename:
                drop_output()
            _fail(f"{error.filename or 'output'}: {error.strerror or error}")
        except (ImportError, RuntimeError) as error:
            if extra := _EXTRAS.get(str(getattr(error, "name", "")).partition(".")[0]):
                _fail(f"this needs the extra `{extra}`: in a clone, run `pip install '.[{extra}]'`")
            causes = f"{error} {error.__context__}".lower()  # NumPy wraps a failed import
            if any(sign in causes for sign in _SIGNS_OF_NO_MEMORY):
                _fail(_OUT_OF_MEMORY)
            raise


def prepare_process(command: str | None) -> None:
    if command not in {"query", "marbles"}:
        require_headroom(_ROOM_FOR_LIBRARIES)
    # NumPy's linear algebra is never used, but its threads would cost time and address space.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Commands make many objects and few cycles, so looking for those is mostly wasted time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
