"""Let a signal that would kill the process stop it as cleanly as Ctrl-C does."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def signals_as_interrupts(*names: str) -> Iterator[None]:
    """Raise KeyboardInterrupt at these signals. After the block, end the process by the signal.

    A signal that this system lacks, or that is already ignored or handled, is left alone.
    """
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        # `timeout` sends its signal twice, and the second must not cut the cleaning up short.
        is_cleaning_up = bool(received) and sys.exception() is not None
        received.append(number)
        if not is_cleaning_up:
            raise KeyboardInterrupt

    fatal = [
        number
        for number in signal.Signals
        if number.name in names
        and signal.getsignal(number) == signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]
    try:
        for number in fatal:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            with suppress(OSError):
                sys.stdout.flush()
            signal.raise_signal(received[0])
            sys.exit(128 + received[0])  # A container's first process outlives its own signal.
