"""How long a search may take."""

import math
import threading
import time
from typing import NamedTuple


class Limit(NamedTuple):
    """A search ends after `seconds`, at the `deadline` or once `stop` is set, whichever is first.

    No limit applies to the first six plies, which take microseconds.
    """

    seconds: float = math.inf  #: for each board
    deadline: float = math.inf  #: for all boards, as a reading of `time.monotonic`
    stop: threading.Event | None = None

    def started(self, share: float = 1) -> "Limit":
        """Return the limit of work that begins now, and has that share of the seconds in all."""
        return self._replace(deadline=min(self.deadline, time.monotonic() + share * self.seconds))

    @property
    def is_stopped(self) -> bool:
        return bool(self.stop and self.stop.is_set())

    @property
    def is_up(self) -> bool:
        return time.monotonic() >= self.deadline or self.is_stopped


NO_TIME = Limit(0)
