"""Set up the standard streams, and write to them."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from itertools import islice

_LINES_AT_ONCE = 4096


def prepare_streams() -> None:
    """Make the standard streams safe to use, whatever this process was given."""
    # Reopen closed streams in this order, so that each gets its usual file descriptor. Otherwise a
    # table's file could get that descriptor, and our output would be written into the table.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if sys.platform == "win32":  # so that files hold the same bytes as elsewhere
                stream.reconfigure(encoding="utf-8", newline="\n")
            if stream.errors == "strict":
                stream.reconfigure(errors="backslashreplace")


def write_lines(lines: Iterator[str]) -> None:
    """Write many lines at once. Under PYTHONUNBUFFERED, each write is a system call."""
    while text := "".join(islice(lines, _LINES_AT_ONCE)):
        sys.stdout.write(text)


def is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def drop_output() -> None:
    """Discard further output. Otherwise Python would flush stdout at exit, and fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
