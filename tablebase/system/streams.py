"""The standard streams, and the words of a shell."""

import errno
import io
import os
import shlex
import sys


def prepare_streams() -> None:
    """Make the standard streams safe to use, whatever this process was given."""
    # In this order each takes its own number, which a table's file would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if sys.platform == "win32":  # so that files hold the same bytes as elsewhere
                stream.reconfigure(encoding="utf-8", newline="\n")
            if stream.errors == "strict":
                stream.reconfigure(errors="backslashreplace")


def is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def drop_output() -> None:
    """Give up on stdout. Python would try again to flush it at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def command_line(words: list[str]) -> str:
    """Quote the words for the user's shell."""
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)
