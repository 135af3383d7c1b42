"""What is known of one board, and of many as columns."""

from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import compress
from typing import Literal, NamedTuple, NoReturn, TypeVar

from ..game.distance import UNSETTLED
from ..game.position import Move, code_of_move, move_of_code
from ..kernels._search import NO, OPEN, YES

Source = Literal["table", "search"]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Unknown:
    """What a search did not settle. Nothing is forced within `plies`."""

    plies: int

    def __bool__(self) -> NoReturn:
        raise TypeError("an unknown result is neither true nor false")


def known(value: Value | Unknown) -> Value | None:
    """The public classes, JSON and CSV show an unknown value as None."""
    return None if isinstance(value, Unknown) else value


class Detail(IntEnum):
    """How much to find out about a board. Each level includes those before it."""

    VERDICT = 0  #: whether the side to move wins within m plies
    DISTANCE = 1  #: which a search looks for only within m plies
    WINNING_MOVE = 2
    BEST_MOVE = 3  #: a longest defence, too


class Result(NamedTuple):
    wins: bool | Unknown  #: within m plies
    dtq: int | Unknown
    move: Move | None
    source: Source


class Results:
    """The results of many boards, as columns. The compiled `QuickAnswerer` fills in most rows."""

    def __init__(self, rows: int) -> None:
        self.verdicts = bytearray(rows)  #: NO, YES or OPEN
        self.distances = array("h", [0]) * rows  #: UNSETTLED where a search did not settle it
        self.moves = array("H", [0]) * rows
        self.is_from_table = bytearray(rows)
        self.depths = bytearray(rows)  #: where the distance is unknown, the plies searched
        self.columns = self.verdicts, self.distances, self.moves, self.is_from_table, self.depths

    def __getitem__(self, row: int) -> Result:
        return _result_of(*(column[row] for column in self.columns))

    def __setitem__(self, row: int, result: Result) -> None:
        wins, dtq, move, source = result
        self.verdicts[row] = OPEN if isinstance(wins, Unknown) else YES if wins else NO
        self.distances[row] = UNSETTLED if isinstance(dtq, Unknown) else dtq
        self.depths[row] = dtq.plies if isinstance(dtq, Unknown) else 0
        self.moves[row], self.is_from_table[row] = code_of_move(move), source == "table"

    def map(self, function: Callable[[Result], Value]) -> Iterator[Value]:
        """Apply a function to each row. Millions share a few results, so it is called seldom."""
        return map(cache(lambda *fields: function(_result_of(*fields))), *self.columns)

    def unsettled_rows(self) -> list[int]:
        """List the rows that were searched, but whose distance is unknown."""
        return list(compress(range(len(self.depths)), self.depths))

    def open_rows(self) -> list[int]:
        """List the rows whose verdict is unknown."""
        rows, row = [], -1
        while (row := self.verdicts.find(OPEN, row + 1)) >= 0:
            rows.append(row)
        return rows


def _result_of(verdict: int, distance: int, move: int, is_from_table: int, depth: int) -> Result:
    return Result(
        Unknown(depth) if verdict == OPEN else verdict == YES,
        Unknown(depth) if distance == UNSETTLED else distance,
        move_of_code(move),
        "table" if is_from_table else "search",
    )
