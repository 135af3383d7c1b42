"""Run the searches that requests need: only a few at once, and none for a client that has left."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from flask import request

from ..engine.analysing import analyse
from ..engine.analysis import Analysis
from ..engine.engine import Engine
from ..engine.limit import Limit
from ..engine.results import Detail, known
from ..game.position import Position
from ..kernels._search import SHORT_PLIES
from ..reading.games import Games
from ..tablebase import Tablebase, engine_of
from .damage import DamageLog
from .dealing import deal_puzzle

SEARCHES_AT_ONCE = 2
_POLL_SECONDS = 0.02
_SLOT_WAIT_SECONDS = 0.5  # long enough for a search whose client has just left to free its slot
_REPLY_SECONDS = 0.3  # after this long, a reply goes out with the answers that are ready


@contextmanager
def _stop_on_disconnect() -> Iterator[threading.Event]:
    """Give an event that is set as soon as this request's connection closes."""
    is_disconnected = request.environ.get("waitress.client_disconnected", lambda: False)
    stop = threading.Event()

    def poll() -> None:
        while not is_disconnected() and not stop.wait(_POLL_SECONDS):
            pass
        stop.set()

    threading.Thread(target=poll, daemon=True).start()
    try:
        yield stop
    finally:
        stop.set()


class Searches:
    """The searches of one server, each of which may take up to `seconds`.

    A question is first asked with no time for a search, so that a lookup needs no slot.
    """

    def __init__(self, tables: Tablebase, seconds: float) -> None:
        self._tables, self._seconds = tables, seconds
        self._slots = threading.Semaphore(SEARCHES_AT_ONCE)

    def analysis(self, position: Position, damage: DamageLog) -> tuple[Analysis, bool]:
        """Return the analysis, and whether it was cut short because every slot was taken."""
        with _stop_on_disconnect() as stop:
            return damage.run(partial(self._analysis, position, stop), engine_of(self._tables))

    def next_answers(self, games: Games, skip: int, damage: DamageLog) -> list[bool | None]:
        """Answer at least one game after the first `skip`, and more if they are quick.

        An answer is None if its search ran out of time.
        """
        answers: list[bool | None] = []
        deadline = time.monotonic() + _REPLY_SECONDS
        with _stop_on_disconnect() as stop:
            engine = engine_of(self._tables)
            for group in _groups(games, skip):
                answers += damage.run(partial(self._answers, group, stop), engine)
                if stop.is_set() or time.monotonic() > deadline:
                    break
        return answers

    def puzzle(self, plies: int, damage: DamageLog) -> Position | None:
        with _stop_on_disconnect() as stop, self._slot(stop) as has_slot:
            deal = partial(deal_puzzle, plies, stop=stop)
            return damage.run(deal, engine_of(self._tables, 1)) if has_slot else None

    @contextmanager
    def _slot(self, stop: threading.Event, seconds: float = math.inf) -> Iterator[bool]:
        """Hold a slot. Give False if none is free in that time, or before the client has left."""
        patience = Limit(seconds, stop=stop).started()
        while not self._slots.acquire(timeout=_POLL_SECONDS):
            if patience.is_up:
                yield False
                return
        try:
            yield True
        finally:
            self._slots.release()

    def _analysis(
        self, position: Position, stop: threading.Event, engine: Engine
    ) -> tuple[Analysis, bool]:
        *_, analysis = analyse(position, engine.oracle(), Limit(0, stop=stop))
        if not analysis.missing_tables:
            return analysis, False
        with self._slot(stop, _SLOT_WAIT_SECONDS) as has_slot:
            if has_slot:
                *_, analysis = analyse(position, engine.oracle(), Limit(self._seconds, stop=stop))
            return analysis, not has_slot

    def _answers(self, games: Games, stop: threading.Event, engine: Engine) -> list[bool | None]:
        answer = partial(engine.answer, games, m=games.m_values, detail=Detail.VERDICT)
        if (results := answer(Limit(0, stop=stop))).open_rows():
            with self._slot(stop) as has_slot:
                results = answer(Limit(self._seconds, stop=stop)) if has_slot else results
        return list(results.map(lambda result: known(result.wins)))


def _groups(games: Games, start: int) -> Iterator[Games]:
    """Group the games with a small m, which never run out of time. Each other game goes alone."""
    while start < len(games):
        deep = (n for n in range(start, len(games)) if games.m_values[n] > SHORT_PLIES)
        end = max(start + 1, next(deep, len(games)))
        yield games.between(start, end)
        start = end
