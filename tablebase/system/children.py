"""Run someone else's program within limits, and leave nothing of it running."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Literal, NamedTuple

import psutil

from ..errors import InputError

MOST_OUTPUT = 64 * 2**20
_SECONDS_BETWEEN_LOOKS = 0.005

Limit = Literal["time", "output"]


class ChildResult(NamedTuple):
    stdout: bytes
    stderr: bytes
    status: int
    exceeded: Limit | None  #: the limit at which it was stopped

    @property
    def ending(self) -> str:
        """Say how it ended, as in "exit status 3" or "signal 11 (Segmentation fault)"."""
        if self.status < 0:
            return f"signal {-self.status} ({signal.strsignal(-self.status)})"
        # Windows reports a crash as a status that is known by its hexadecimal digits.
        return f"exit status {self.status:{'#x' if self.status >= 2**31 else 'd'}}"


def run_child(command: Sequence[str], stdin: bytes, seconds: float) -> ChildResult:
    """Run a command without a shell. When this returns or raises, all that it started has ended."""
    # Files, not pipes: a pipe fills up, and stays open for as long as any descendant holds it.
    with TemporaryFile() as source, TemporaryFile() as stdout, TemporaryFile() as stderr:
        source.write(stdin)
        source.seek(0)
        try:
            with _contained(command, source, stdout, stderr) as child:
                exceeded = _watch(child, time.monotonic() + seconds, [stdout, stderr])
        except OSError as error:
            raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
        return ChildResult(_written_to(stdout), _written_to(stderr), child.returncode, exceeded)


def _watch(
    child: subprocess.Popen[bytes], deadline: float, outputs: list[IO[bytes]]
) -> Limit | None:
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_SECONDS_BETWEEN_LOOKS)
        if any(os.fstat(file.fileno()).st_size > MOST_OUTPUT for file in outputs):
            return "output"
        if child.returncode is not None:
            return None
        if time.monotonic() > deadline:
            return "time"


def _written_to(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read(MOST_OUTPUT)


if sys.platform == "win32":
    from .windows import SUSPENDED, job

    @contextmanager
    def _contained(
        command: Sequence[str], stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes]
    ) -> Iterator[subprocess.Popen[bytes]]:
        # It waits until it is in the job, so that its own children are born there.
        flags = SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        with subprocess.Popen(
            command, stdin=stdin, stdout=stdout, stderr=stderr, creationflags=flags
        ) as child:
            try:
                with job(child.pid):
                    psutil.Process(child.pid).resume()
                    yield child
            finally:
                child.kill()

else:

    @contextmanager
    def _contained(
        command: Sequence[str], stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes]
    ) -> Iterator[subprocess.Popen[bytes]]:
        with (
            _signals_as_exits(),
            subprocess.Popen(
                command, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
            ) as child,
        ):
            try:
                yield child
            finally:
                if child.returncode is None:
                    _kill_descendants(child.pid)
                with suppress(ProcessLookupError, PermissionError):  # macOS's word for zombies
                    os.killpg(child.pid, signal.SIGKILL)

    def _kill_descendants(pid: int) -> None:
        """Reach also those that have left the process group, as `timeout` does."""
        with suppress(psutil.Error):
            for descendant in psutil.Process(pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()

    @contextmanager
    def _signals_as_exits() -> Iterator[None]:
        """These signals would end us with no clearing up, and do not reach the child's session."""
        fatal = [
            number
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
            if signal.getsignal(number) == signal.SIG_DFL
            and threading.current_thread() is threading.main_thread()
        ]
        for number in fatal:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
        try:
            yield
        finally:
            for number in fatal:
                signal.signal(number, signal.SIG_DFL)
