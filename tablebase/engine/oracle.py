"""Questions about single positions: look each up, or else search it."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from ..errors import DamagedTableError, MissingTableError, SearchLimitError, TablebaseError
from ..forecast.advice import missing_tables, search_advice
from ..game.dependencies import with_dependencies
from ..game.distance import ANY_M, distance_after, distance_before
from ..game.position import Move, Position, after_move, material_of_position, takes_queen
from ..store.tables import Tables
from .deepening import Deepening, Searcher
from .limit import Limit
from .pool import SearchPool, settle, settle_one
from .results import Detail, Result, Source, Unknown

# The moves of a known result are nearly always found at once, and are worth waiting for if not.
_LEAST_BEST_MOVE_SECONDS = 10.0

Other = TypeVar("Other")


def outcome_of(
    position: Position, move: Move, distance_of: Callable[[Position], int | Other]
) -> int | Other:
    """Return the mover's distance if it plays this move, or whatever else `distance_of` gives."""
    if takes_queen(position, move):
        return 1
    distance = distance_of(after_move(position, move))
    return distance_before(distance) if isinstance(distance, int) else distance


class Oracle:
    """Answers one thread's questions. Its transposition table makes related ones quicker."""

    def __init__(self, tables: Tables, pool: SearchPool) -> None:
        self.tables, self._pool = tables, pool

    @cached_property
    def _searcher(self) -> Searcher:
        return self._pool.searcher(self.tables)

    @property
    def nodes(self) -> int:
        return self._searcher.search.nodes

    def source(self, position: Position) -> Source:
        return "table" if self.tables.has(material_of_position(position)) else "search"

    def distance(self, position: Position, limit: Limit, plies: int = ANY_M) -> int | Unknown:
        """Find the distance. A search goes no deeper than it must to cover that many plies."""
        if (distance := self.tables.distance(position)) is not None:
            return distance
        searched = self._search(position, limit, lambda each: each.plies < plies)
        return Unknown(searched.plies) if searched.distance is None else searched.distance

    def result(self, position: Position, limit: Limit, m: int, detail: Detail) -> Result:
        """Does the side to move win within m plies? A search looks no further than it must."""
        if (distance := self.tables.distance(position)) is not None:
            return self._known_result(position, distance, limit, m, detail)
        if detail is Detail.VERDICT and self._win_by_tables(position, m):
            return Result(True, Unknown(0), None, "search")
        plies = math.inf if m >= ANY_M else m

        def wanted(each: Deepening) -> bool:
            return each.wins_within(plies) is None if detail is Detail.VERDICT else each.plies < m

        searched = self._search(position, limit, wanted)
        # A search may happen to see beyond m. Leave that out, so that results are repeatable.
        if searched.distance is not None and abs(searched.distance) <= m:
            return self._known_result(position, searched.distance, limit, m, detail)
        unknown = Unknown(min(searched.plies, m))
        if detail is Detail.WINNING_MOVE and (move := self._win_by_tables(position, m)):
            return Result(True, unknown, move, "search")
        wins = searched.wins_within(plies)
        return Result(unknown if wins is None else wins, unknown, None, "search")

    def outcomes(
        self, position: Position, distance: int | Unknown, best: Move | None, limit: Limit
    ) -> dict[Move, int | Unknown]:
        """Find the mover's distance after each move, given what is known of the position.

        The moves are searched equally deep. Unsettled ones come last, the most promising first.
        """
        stored = {m: outcome_of(position, m, self.tables.distance) for m in position.legal_moves}
        found: dict[Move, int | Unknown | None] = {**stored, **({best: distance} if best else {})}
        # Proving a loss has settled every move, as it has the main line.
        is_lost = isinstance(distance, int) and distance < 0
        self._searcher.start(_best_move_limit(limit) if is_lost else limit)
        replies = {
            move: Deepening(self._searcher, after_move(position, move))
            for move, outcome in found.items()
            if outcome is None
        }
        for reply in replies.values() if distance == 0 else ():
            reply.rule_out_loss()  # No move wins a drawn position.
        settle(self._searcher, list(replies.values()), self._pool.spare_cores)
        if distance == 0 and 0 not in found.values() and self.source(position) == "search":
            self._settle_a_drawing_move(list(replies.values()), limit)
        for move, reply in sorted(replies.items(), key=lambda entry: entry[1].sort_key):
            if reply.distance is None:
                del found[move]
                found[move] = Unknown(reply.plies + 1)
            else:
                found[move] = distance_before(reply.distance)
        return {move: outcome for move, outcome in found.items() if outcome is not None}

    def _settle_a_drawing_move(self, replies: list[Deepening], limit: Limit) -> None:
        """A proof of a draw holds such a move, but the transposition table may have dropped it."""

        def is_wanted(_: Deepening) -> bool:
            return all(reply.distance != 0 for reply in replies)

        self._searcher.start(_best_move_limit(limit))
        settle(self._searcher, replies, self._pool.spare_cores, is_wanted)

    def main_line(
        self, position: Position, distance: int, limit: Limit | None, plies: int = ANY_M
    ) -> list[Move]:
        """Play best moves until a queen is captured, a side cannot move, or `plies` are played.

        A draw has no line. With no `limit`, only read tables. Raise if a move is not found in time.
        """
        line: list[Move] = []
        self._searcher.start(_best_move_limit(limit or Limit()))
        while distance and len(line) < plies and position.legal_moves:
            try:
                move = self._searcher.best_move(position, distance, may_search=bool(limit))
            except TimeoutError:
                raise self._line_error(position, limit) from None
            if not move:
                raise self._line_error(position, limit) if not limit else _disagreement(position)
            line.append(move)
            position, distance = after_move(position, move), distance_after(distance)
        return line

    def _line_error(self, position: Position, limit: Limit | None) -> TablebaseError:
        """Make the error for a main line that leaves the tables."""
        material, folder = material_of_position(position), self.tables.folder
        if limit and (limit.is_stopped or not self.tables.has(material)):
            advice = search_advice(folder, [material], _best_move_limit(limit).seconds)
            fault = f"the main line of {position.fen()} was not found in time"
            return SearchLimitError(f"{fault}. {advice}")
        absent = [table for table in with_dependencies([material]) if not self.tables.has(table)]
        return missing_tables(folder, absent) if absent else _disagreement(position)

    def _known_result(
        self, position: Position, distance: int, limit: Limit, m: int, detail: Detail
    ) -> Result:
        line = []
        if detail is Detail.BEST_MOVE:
            line = self.main_line(position, distance, limit, 1)
        elif detail is Detail.WINNING_MOVE and distance > 0:
            with suppress(SearchLimitError, MissingTableError):  # The answer stands without it.
                line = self.main_line(position, distance, limit, 1)
        return Result(0 < distance <= m, distance, next(iter(line), None), self.source(position))

    def _win_by_tables(self, position: Position, m: int) -> Move | None:
        """Find a move that the tables show to win within m plies, though maybe not soonest."""
        if material_of_position(position).pieces > self.tables.most_pieces + 1:
            return None
        outcomes = {
            move: outcome_of(position, move, self.tables.distance) for move in position.legal_moves
        }
        return next((move for move in reversed(outcomes) if 0 < (outcomes[move] or 0) <= m), None)

    def _search(
        self, position: Position, limit: Limit, wanted: Callable[[Deepening], bool]
    ) -> Deepening:
        self._searcher.start(limit)
        return settle_one(self._searcher, position, self._pool.spare_cores, wanted)


def _best_move_limit(limit: Limit) -> Limit:
    return Limit(max(limit.seconds, _LEAST_BEST_MOVE_SECONDS), stop=limit.stop)


def _disagreement(position: Position) -> DamagedTableError:
    return DamagedTableError(f"the tables disagree about {position.fen()}. Run `tb verify`.")
