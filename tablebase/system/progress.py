"""Show the progress of a long job on stderr: as a bar on a terminal, and else as lines of a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from ..util.wording import format_duration

_BAR_DELAY_SECONDS = 0.5  # A shorter job shows no bar.
_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"
_FIRST_LINE_SECONDS = 30
_MOST_SECONDS_BETWEEN_LINES = 600


@contextmanager
def progress_bar(
    label: str, work: float, wanted: bool, details: Callable[[], str] | None = None
) -> Iterator[Callable[[float], object]]:
    """Yield a function by which any thread reports an amount of the work as done.

    Only a report shows anything, so a job with long steps also reports 0 while it waits.
    `details` gives the end of each line of a log.
    """
    if not (wanted and sys.stderr):
        yield lambda _: None
        return
    with closing(_Progress(label, work, details)) as progress:
        yield progress.advance


def log(line: str) -> None:
    """Write a line to stderr. A log that cannot be written must not end hours of work."""
    if sys.stderr:
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)


class _Progress:
    def __init__(self, label: str, work: float, details: Callable[[], str] | None) -> None:
        self._label, self._work, self._details = label, work, details
        self._began = time.time()
        self._done = 0.0
        self._is_terminal = sys.stderr.isatty()
        self._due = _BAR_DELAY_SECONDS if self._is_terminal else _FIRST_LINE_SECONDS
        self._bar: Any = None
        self._is_closed = False
        self._lock = threading.Lock()

    def advance(self, amount: float) -> None:
        with self._lock:
            self._done = min(self._done + amount, self._work)  # Rounding may exceed the total.
            elapsed = time.time() - self._began
            if self._is_closed or elapsed < self._due:
                return
            if self._is_terminal:
                self._update_bar()
            else:
                log(self._line(elapsed))
                self._due = elapsed + min(elapsed, _MOST_SECONDS_BETWEEN_LINES)

    def _line(self, elapsed: float) -> str:
        share = self._done / self._work if self._work else 0
        left = f"about {format_duration(elapsed / share - elapsed)}" if share else "an unknown time"
        line = f"{self._label}: {share:.1%} done in {format_duration(elapsed)}, {left} left"
        return f"{line}; {self._details()}" if self._details else line

    def _update_bar(self) -> None:
        if self._bar is None:
            # tqdm's own `delay` would import it at once, which takes a third of a short command.
            from tqdm import tqdm

            style: dict[str, Any] = {"bar_format": _LAYOUT, "smoothing": 0, "leave": False}
            self._bar = tqdm(None, self._label, self._work, initial=self._done, miniters=0, **style)
        self._bar.update(self._done - self._bar.n)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._bar is not None:
                self._bar.close()
