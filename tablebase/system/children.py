"""Run a solution as a judge does: within limits, and leaving nothing of it running."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, Literal, NamedTuple

import psutil

from ..errors import InputError
from .signals import signals_as_interrupts
from .start_errors import script_error, start_error

MAX_OUTPUT_BYTES = 64 * 2**20
OUTPUT_VARIABLE = "OUTPUT_PATH"  # HackerRank's templates write to the file that this names

_STDERR_BYTES_KEPT = 64 * 2**10
_POLL_SECONDS = 0.005
_STDERR_WAIT_SECONDS = 2.0
# The exit statuses with which an interpreter rejects an option, and `env` a program's name.
_BAD_SCRIPT_STATUSES = (2, 127)

Limit = Literal["time", "output"]


class ChildResult(NamedTuple):
    output: bytes
    used_output_file: bool  #: whether `output` is from the file in OUTPUT_PATH, not from stdout
    stderr: bytes  #: only its end
    status: int
    seconds: float
    exceeded: Limit | None  #: the limit at which it was stopped

    @property
    def ending(self) -> str:
        """Say how it ended, as in "exit status 3" or "signal 11 (Segmentation fault)"."""
        if self.status < 0:
            return f"signal {-self.status} ({signal.strsignal(-self.status)})"
        # Windows reports a crash as a status that is known by its hexadecimal digits.
        return f"exit status {self.status:{'#x' if self.status >= 2**31 else 'd'}}"


def run_child(command: Sequence[str], stdin: bytes, seconds: float) -> ChildResult:
    """Run a command without a shell, and then end every process that it started.

    Its output is what it wrote to the file in OUTPUT_PATH or, if that is empty, to stdout.
    """
    # Input and output are files, so that the program never has to wait for this process.
    with (
        signals_as_interrupts("SIGTERM", "SIGHUP", "SIGQUIT"),
        TemporaryFile() as source,
        TemporaryFile() as stdout,
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        source.write(stdin)
        source.seek(0)
        output_file = Path(folder, "output.txt")
        output_file.touch()
        env = os.environ | {OUTPUT_VARIABLE: str(output_file)}
        try:
            with (
                _pipe_keeping_end() as (pipe, stderr),
                _process_tree(command, stdin=source, stdout=stdout, stderr=pipe, env=env) as child,
            ):
                started = time.monotonic()
                exceeded = _wait_within_limits(child, started + seconds, stdout, output_file)
                elapsed = time.monotonic() - started
        except OSError as error:
            raise InputError(start_error(command, error)) from None
        used_file = _size_of(output_file) > 0
        stdout.seek(0)
        with output_file.open("rb") if used_file else stdout as file:
            output = file.read(MAX_OUTPUT_BYTES)
    could_not_start = child.returncode in _BAD_SCRIPT_STATUSES and not output
    if could_not_start and (message := script_error(command[0])):
        raise InputError(message)
    return ChildResult(output, used_file, bytes(stderr), child.returncode, elapsed, exceeded)


def _wait_within_limits(
    child: subprocess.Popen[bytes], deadline: float, stdout: IO[bytes], output_file: Path
) -> Limit | None:
    """Wait until the child ends, or return the limit that it has passed."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_SECONDS)
        if max(os.fstat(stdout.fileno()).st_size, _size_of(output_file)) > MAX_OUTPUT_BYTES:
            return "output"
        if child.returncode is not None:
            return None
        if time.monotonic() > deadline:
            return "time"


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:  # the program may delete its file, or replace it
        return 0


@contextmanager
def _pipe_keeping_end() -> Iterator[tuple[int, bytearray]]:
    """Yield a pipe to write to, and a buffer that holds the last bytes written after the block.

    Unlike a file, the pipe takes no room however much is written.
    """
    read_end, write_end = os.pipe()
    kept = bytearray()

    def drain() -> None:
        while data := os.read(read_end, _STDERR_BYTES_KEPT):
            kept[:] = (kept + data)[-_STDERR_BYTES_KEPT:]
        os.close(read_end)

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    try:
        yield write_end, kept
    finally:
        os.close(write_end)
        # A process that could not be ended may hold the pipe open for ever.
        reader.join(_STDERR_WAIT_SECONDS)


if sys.platform == "win32":
    from .windows import CREATE_SUSPENDED, job

    @contextmanager
    def _process_tree(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Start a process. Leaving the block ends it and its descendants."""
        # It is suspended until it has joined the job, so that its children join the job too.
        flags = CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        with subprocess.Popen(command, creationflags=flags, **options) as child:
            try:
                with job(child.pid):
                    psutil.Process(child.pid).resume()
                    yield child
            finally:
                child.kill()

else:
    from .orphans import ending_orphans

    @contextmanager
    def _process_tree(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Start a process. Leaving the block ends it and its descendants."""
        with (
            ending_orphans(),
            subprocess.Popen(command, start_new_session=True, **options) as child,
        ):
            try:
                yield child
            finally:
                if child.returncode is None:
                    _kill_descendants(child.pid)
                # macOS raises PermissionError if only zombies are left in the group.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)

    def _kill_descendants(pid: int) -> None:
        """Kill even those that have left the process group, as the `timeout` command does."""
        with suppress(psutil.Error):
            for descendant in psutil.Process(pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
