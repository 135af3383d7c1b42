"""Answer a file of games: by lookup where the table exists, else by exact search.

NumPy and h5py are loaded only once a table is needed.
"""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .errors import MissingTableError, SearchLimitError
from .game.board import WHITE
from .game.distance import distance_in
from .game.material import QUICK_PIECES
from .game.position import Move, Position
from .kernels._search import short_distances
from .reading.game_file import Games
from .search.deepening import SHORT_PLIES, Deepening, Searcher
from .search.known_tables import KnownTables
from .store.advice import missing_tables
from .store.folder import build_command

if TYPE_CHECKING:
    from .probe import Tablebase

_UNSETTLED = -(2**15)


class Explanation(NamedTuple):
    game: int  # from 1
    yes: bool
    dtq: int | None
    move: Move | None
    source: str


def _last_odd(plies: int) -> int:
    return plies if plies % 2 else plies - 1


def quick_materials(games: Games) -> list[str]:
    """Name the games' tables that take only seconds to build."""
    return sorted({str(m.table()) for m in set(games.materials) if m.pieces <= QUICK_PIECES})


class Query:
    """Answers all the games at once, or raises. With `explain`, searches also seek distances."""

    def __init__(
        self, games: Games, folder: Path, *, seconds: float, tables_only: bool, explain: bool
    ) -> None:
        self._games, self._folder = games, folder
        self._seconds, self._explain = seconds, explain
        self._known = KnownTables(folder, lambda position: self._tables.probe(position))
        self._distances = array("h", [_UNSETTLED]) * len(games)
        self._slow_wins: set[int] = set()  # a table shows a win within m, maybe not the quickest
        self._moves: dict[int, Move | None] = {}

        self._in_table = {material: self._known.has(material) for material in set(games.materials)}
        looked_up, short, deep = array("q"), array("q"), array("q")
        for number, (material, limit) in enumerate(zip(games.materials, games.limits, strict=True)):
            if self._in_table[material]:
                looked_up.append(number)
            elif tables_only:
                raise MissingTableError(f"game {number + 1}: {missing_tables(folder, [material])}")
            else:
                (short if limit <= SHORT_PLIES else deep).append(number)
        if looked_up:
            self._look_up(looked_up)
        self._search_short(short)
        for number in deep:
            self._search_deep(number)

    @cached_property
    def _tables(self) -> "Tablebase":
        from .probe import Tablebase

        return Tablebase(self._folder, cache_bytes=64 * 10**6)

    def answers(self) -> Iterator[bool]:
        for number, (dtq, limit) in enumerate(
            zip(self._distances, self._games.limits, strict=True)
        ):
            yield 0 < dtq <= limit or number in self._slow_wins

    def explanations(self) -> Iterator[Explanation]:
        searcher = Searcher(self._known)
        for number, yes in enumerate(self.answers()):
            dtq, move = self._distances[number], self._moves.get(number)
            if dtq > 0 and move is None:
                move = self._winning_move(searcher, number)
            source = "table" if self._in_table[self._games.materials[number]] else "search"
            yield Explanation(number + 1, yes, None if dtq == _UNSETTLED else dtq, move, source)

    def _position(self, number: int) -> Position:
        return Position(self._games.board(number), WHITE)

    def _winning_move(self, searcher: Searcher, number: int) -> Move | None:
        position = self._position(number)
        searcher.allow(self._seconds)
        try:
            return searcher.best_move(position, self._distances[number])
        except TimeoutError:
            raise self._out_of_time(number, "its winning move") from None

    def _look_up(self, numbers: Sequence[int]) -> None:
        import numpy as np

        boards = np.frombuffer(self._games.boards, np.int8).reshape(-1, 16)
        rows = np.asarray(numbers)
        np.frombuffer(self._distances, np.int16)[rows] = self._tables.probe_boards(boards[rows])

    def _search_short(self, numbers: Sequence[int]) -> None:
        boards, limits = bytearray(), bytearray()
        for number in numbers:
            boards += self._games.board(number)
            limits.append(self._depth(number))
        for number, plies in zip(numbers, short_distances(boards, limits), strict=True):
            if plies:
                self._distances[number] = distance_in(plies)

    def _depth(self, number: int) -> int:
        """White wins only on odd plies, so a last even one matters only for the distance."""
        limit = self._games.limits[number]
        return limit if self._explain else _last_odd(limit)

    def _search_deep(self, number: int) -> None:
        position, limit = self._position(number), self._games.limits[number]
        for move in position.legal_moves:
            if 0 < (self._known.outcome(position, move) or 0) <= limit:
                self._slow_wins.add(number)
                self._moves[number] = move
        if number in self._slow_wins and not self._explain:
            return
        searcher = Searcher(self._known)
        searcher.allow(self._seconds)
        deepening = Deepening(searcher, position)
        with suppress(TimeoutError):
            while deepening.is_open and deepening.plies < self._depth(number):
                if deepening.cannot_win and not self._explain:
                    break
                deepening.deepen()
        if deepening.distance is not None:
            self._distances[number] = deepening.distance
            if self._explain and deepening.distance > 0:
                self._moves[number] = self._winning_move(searcher, number)
        elif not (
            number in self._slow_wins or deepening.cannot_win or deepening.plies >= _last_odd(limit)
        ):
            what = f"m = {limit} (nothing forced within {deepening.plies} plies)"
            raise self._out_of_time(number, what)

    def _out_of_time(self, number: int, what: str) -> SearchLimitError:
        table = self._games.materials[number].table()
        return SearchLimitError(
            f"game {number + 1}: a search of up to {self._seconds:g} s did not settle {what}. "
            f"Raise --seconds, or run {build_command(self._folder, table)} "
            "for the table that answers it."
        )
