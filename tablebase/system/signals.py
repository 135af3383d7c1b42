"""Let a signal that would kill the process stop it cleanly, and then end the process by it."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_WRITE_SECONDS = 0.3
_REPEAT_SECONDS = 0.05


@contextmanager
def signals_as_interrupts(*names: str) -> Iterator[None]:
    """Raise KeyboardInterrupt at these signals. After the block, end the process by the signal.

    That is how a shell knows to stop its script. A signal that this system lacks, or that is
    already ignored or handled, is left alone.
    """
    received: list[int] = []
    is_in_block = True

    def interrupt(number: int, _frame: object) -> None:
        # A later signal must not cut the cleaning up short.
        is_cleaning_up = bool(received) and sys.exception() is not None
        if not received:
            received.append(number)
            with suppress(RuntimeError):  # There may be no memory left for a thread.
                _thread.start_new_thread(_repeat, (number,))  # `threading` takes locks.
        if is_in_block and not is_cleaning_up:
            raise KeyboardInterrupt

    defaults = {
        number: handler
        for number in signal.Signals
        if number.name in names
        and (handler := signal.getsignal(number)) in (signal.SIG_DFL, signal.default_int_handler)
        and threading.current_thread() is threading.main_thread()
    }
    try:
        for number in defaults:
            signal.signal(number, interrupt)
        yield
    finally:
        is_in_block = False
        if not received:
            for number, handler in defaults.items():
                signal.signal(number, handler)
        if received:  # It may also have come while the handlers were being restored.
            unless_blocked(sys.stdout.flush)
            if sys.platform != "win32":
                signal.signal(received[0], signal.SIG_DFL)
                signal.raise_signal(received[0])
            os._exit(128 + received[0])  # A container's first process outlives its own signal.


def _repeat(number: int) -> None:
    """Send the signal until the process ends. Imports and finalisers can swallow an interrupt."""
    while True:
        time.sleep(_REPEAT_SECONDS)
        if sys.platform == "win32":
            _thread.interrupt_main(signal.Signals(number))
        else:  # Unlike the above, this also ends a system call that is waiting.
            signal.pthread_kill(threading.main_thread().ident or 0, number)


def unless_blocked(write: Callable[[], object]) -> None:
    """Write some last output, but give up if nobody reads it."""

    def attempt() -> None:
        with suppress(OSError):
            write()

    thread = threading.Thread(target=attempt, daemon=True)
    with suppress(RuntimeError):  # There may be no memory left for a thread.
        thread.start()
        thread.join(_WRITE_SECONDS)
