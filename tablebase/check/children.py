"""Run a solution as a judge does: within limits, and leaving nothing of it running."""

import io
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Literal, NamedTuple

import psutil

from ..errors import InputError
from ..system.signals import signals_as_interrupts
from .start_errors import script_error, start_error

MAX_OUTPUT_BYTES = 64 * 2**20
OUTPUT_VARIABLE = "OUTPUT_PATH"  # HackerRank's templates write to the file that this names

_STDERR_BYTES_KEPT = 64 * 2**10
_POLL_SECONDS = 0.005
_PIPE_READ_BYTES = 64 * 2**10
_PIPE_WAIT_SECONDS = 2.0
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


def run_child(command: Sequence[str], stdin: bytes, seconds: float) -> ChildResult:
    """Run a command without a shell, and then end every process that it started.

    Its output is what it wrote to the file in OUTPUT_PATH or, if that is empty, to stdout.
    """
    with signals_as_interrupts("SIGTERM", "SIGHUP", "SIGQUIT"), ExitStack() as files:
        source, output_file = _temporary_files(stdin, files)
        env = os.environ | {OUTPUT_VARIABLE: str(output_file)}
        try:
            # Standard output is a pipe, since `echo YES > /dev/stdout` would empty a file.
            with (
                _pipe(dropped=slice(MAX_OUTPUT_BYTES + 1, None)) as (out, stdout),
                _pipe(dropped=slice(-_STDERR_BYTES_KEPT)) as (err, stderr),
                _process_tree(command, stdin=source, stdout=out, stderr=err, env=env) as child,
            ):
                started = time.monotonic()
                exceeded = _wait_within_limits(child, started + seconds, stdout, output_file)
                elapsed = time.monotonic() - started
        except OSError as error:
            raise InputError(start_error(command, error)) from None
        used_file = _size_of(output_file) > 0
        with output_file.open("rb") if used_file else io.BytesIO(stdout) as file:
            output = file.read(MAX_OUTPUT_BYTES)
    could_not_start = child.returncode in _BAD_SCRIPT_STATUSES and not output
    if could_not_start and (message := script_error(command[0])):
        raise InputError(message)
    return ChildResult(output, used_file, bytes(stderr), child.returncode, elapsed, exceeded)


def _temporary_files(stdin: bytes, files: ExitStack) -> tuple[IO[bytes], Path]:
    """Make the file of standard input, which a solution may seek in, and an empty output file."""
    path = "a temporary file"
    try:
        folder = files.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        source, output_file = Path(folder, "input.txt"), Path(folder, "output.txt")
        path = str(source)
        source.write_bytes(stdin)
        output_file.touch()
        return files.enter_context(source.open("rb")), output_file
    except OSError as error:
        raise InputError(f"cannot write the solution's input to {path}: {error.strerror}") from None


def _wait_within_limits(
    child: subprocess.Popen[bytes], deadline: float, stdout: bytearray, output_file: Path
) -> Limit | None:
    """Wait until the child ends, or return the limit that it has passed."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_SECONDS)
        if max(len(stdout), _size_of(output_file)) > MAX_OUTPUT_BYTES:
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
def _pipe(dropped: slice) -> Iterator[tuple[int, bytearray]]:
    """Yield a pipe to write to, and a buffer of what is written, less the part that is dropped."""
    read_end, write_end = os.pipe()
    kept = bytearray()

    def drain() -> None:
        while data := os.read(read_end, _PIPE_READ_BYTES):
            kept.extend(data)
            del kept[dropped]
        os.close(read_end)

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    try:
        yield write_end, kept
    finally:
        os.close(write_end)
        # A process that could not be ended may hold the pipe open for ever.
        reader.join(_PIPE_WAIT_SECONDS)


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
