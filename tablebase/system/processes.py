"""Start another Python that runs one of this package's functions, and talks through pipes."""

import errno
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

# The child imports this very copy of the package, and finds the libraries where we would.
_PROGRAM = """import pkgutil, sys
function, home, *paths = sys.argv[1:]
sys.path.insert(0, home)
import tablebase
sys.path[:] = paths
pkgutil.resolve_name(function)()"""
_HOME = str(Path(__file__).absolute().parents[2])


def start_python(function: str) -> tuple["subprocess.Popen[bytes]", IO[bytes], IO[bytes]]:
    """Run "module:function". Return the process, and the pipes to its input and from its output.

    The process takes no notice of Ctrl-C, so that the caller decides what that means.
    """
    # A program that embeds Python may give its own name, and must not be started again.
    if not Path(sys.executable or "").name.lower().startswith("python"):
        raise OSError(errno.ENOEXEC, "there is no Python to start")
    paths = [path for path in sys.path if path and isinstance(path, str)]
    with _interrupts_blocked():
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, function, _HOME, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # and so no console's Ctrl-C
        )
    assert process.stdin
    assert process.stdout
    return process, process.stdin, process.stdout


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A child inherits this. Unlike a process group of its own, it leaves Ctrl-Z working."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the two pipes from all other code.

    A stray print would spoil the messages. On Windows, loading a library can hang while a thread
    waits for standard input.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return pipes


def describe_exit(status: int) -> str:
    """Say how a process ended, as in "exit status 3" or "signal 11 (Segmentation fault)"."""
    if status < 0:
        return f"signal {-status} ({signal.strsignal(-status)})"
    # Windows reports a crash as a status that is known by its hexadecimal digits.
    return f"exit status {status:{'#x' if status >= 2**31 else 'd'}}"
