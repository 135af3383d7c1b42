"""Prepare the process for a command, and turn a failure into a message and an exit status."""

import atexit
import errno
import gc
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise, takewhile
from typing import Any, NoReturn

import click

from tablebase.errors import InputError, TablebaseError
from tablebase.system.memory import address_limit, prepare_for_address_limit
from tablebase.system.signals import signals_as_interrupts, unless_blocked

from .streams import drop_output, is_closed_pipe, prepare_streams

_EXTRAS = {
    "matplotlib": "plot",
    "dask": "cluster",
    "distributed": "cluster",
    "flask": "web",
    "waitress": "web",
}
_OPTIONS_THAT_SAVE_MEMORY = ("--jobs", "--memory")
_WRITE_ERRORS = (errno.EBADF, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ENOSPC)
_SIGNS_OF_NO_MEMORY = ("failed to map segment", "cannot allocate memory", "can't start new thread")


def _fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)


def _is_building(ctx: click.Context) -> bool:
    return ctx.invoked_subcommand == "build" or bool(ctx.meta.get("building"))


def _out_of_memory(ctx: click.Context) -> str:
    """Word the error for the running command, naming only options that it has."""
    command = ctx.meta.get("command")  # absent if there was no room to load it
    options = {name for parameter in command.params for name in parameter.opts} if command else ()
    to_lower = " or ".join(name for name in _OPTIONS_THAT_SAVE_MEMORY if name in options)
    advice = "Raise the limit that `ulimit -v` sets" if address_limit() else "Free some"
    advice += f", or lower {to_lower}." if to_lower else "."
    return f"out of memory. {advice}" + (" Finished tables are kept." if _is_building(ctx) else "")


class GuardedGroup(click.Group):
    """A group that prepares the process, and ends it cleanly when a command fails."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        _prepare_process()
        with signals_as_interrupts("SIGINT", "SIGTERM", "SIGHUP"):
            return super().main(*args, **kwargs)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, ctx.meta["command"], rest = super().resolve_command(ctx, args)
        return name, ctx.meta["command"], rest

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _failures_reported(ctx):  # --help loads every command
            _refuse_empty_arguments(args)
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_reported(ctx):
            super().invoke(ctx)
            sys.stdout.flush()


def _refuse_empty_arguments(args: list[str]) -> None:
    """An empty argument is usually a mistyped variable, and must not stand for the default."""
    for before, word in pairwise(["tb", *takewhile("--".__ne__, args)]):
        if re.fullmatch(r"(--[a-z-]+=)?\s*", word):
            raise InputError(f"the argument after {word.strip() or before} is empty")


@contextmanager
def _failures_reported(ctx: click.Context) -> Iterator[None]:
    """Turn every failure that a user can cause into one line and an exit status."""
    try:
        yield
    except TablebaseError as error:
        with suppress(OSError):
            sys.stdout.flush()  # What was printed comes before the error.
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        go_on = " Finished tables are kept: run the same command again to go on."
        message = "\nStopped." + (go_on if _is_building(ctx) else "")
        unless_blocked(lambda: click.echo(message, err=True))
        sys.exit(130)
    except MemoryError:
        _fail(_out_of_memory(ctx))
    except OSError as error:
        if is_closed_pipe(error):
            drop_output()
            sys.exit(141)
        if error.errno == errno.ENOMEM:
            _fail(_out_of_memory(ctx))
        name, cause = error.filename, error.strerror or str(error)
        if not name and error.errno in _WRITE_ERRORS:  # Every other file that is written is named.
            drop_output()
            name = "standard output"
        _fail(f"{name}: {cause}" if name else cause)
    except (ImportError, RuntimeError) as error:
        if extra := _EXTRAS.get(str(getattr(error, "name", "")).partition(".")[0]):
            _fail(f"this needs the extra `{extra}`: in a clone, run `pip install -e '.[{extra}]'`")
        causes = f"{error} {error.__context__}".lower()  # NumPy wraps a failed import
        if any(sign in causes for sign in _SIGNS_OF_NO_MEMORY):
            _fail(_out_of_memory(ctx))
        raise


def _prepare_process() -> None:
    """This runs before a command's module is loaded, since that may import NumPy."""
    prepare_streams()
    # No command needs fast linear algebra, and starting its threads takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    prepare_for_address_limit()
    # Commands make many objects but few cycles, so collect garbage rarely, and never at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
