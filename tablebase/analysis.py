"""A position's result, its moves in order of merit, and its main line."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from .advice import missing_tables, search_advice
from .errors import SearchLimitError
from .game.board import COLOUR_NAMES
from .game.dependencies import with_dependencies
from .game.distance import distance_before
from .game.line import main_line, outcome_of, tables_disagree
from .game.position import Move, Position, after_move, material_of_position
from .kernels._search import NO_PLY
from .search.deepening import LEAST_BEST_MOVE_SECONDS, LOSS, WIN, Deepening, Searcher
from .search.pool import SearchPool, settle
from .store.tables import Tables
from .system.progress import progress_bar
from .util.wording import counted

_ROOT_SHARE = 0.95  # The position gets this share of the time, and ranking its moves the rest.


def _category(dtq: int | None) -> str:
    return "unknown" if dtq is None else "win" if dtq > 0 else "loss" if dtq < 0 else "draw"


@dataclass(frozen=True)
class RankedMove:
    """A legal move and its outcome for the side that plays it, counting the move itself."""

    move: Move
    san: str
    dtq: int | None  #: None if a search did not settle it
    searched_plies: int | None = None  #: if unsettled, nothing is forced within this many plies

    @property
    def outcome(self) -> str:
        """Say what the move leads to, such as "wins in 5 plies"."""
        if self.dtq is None:
            return f"nothing forced within {counted(self.searched_plies or 0, 'ply', 'plies')}"
        if self.dtq == 0:
            return "draws"
        return f"{'wins' if self.dtq > 0 else 'loses'} in {counted(abs(self.dtq), 'ply', 'plies')}"


@dataclass(frozen=True)
class Analysis:
    """All that `Tablebase.analyse` finds out about a position."""

    position: Position
    dtq: int | None  #: as from `probe`, or None if the search did not settle it
    searched_plies: int | None  #: if unsettled, nothing is forced within this many plies
    source: Literal["table", "search"]
    moves: list[RankedMove]  #: best first
    main_line: list[Move]  #: empty unless the position is won or lost
    missing_tables: list[str]  #: the tables that would settle what the search did not
    advice: str | None = None  #: if something is unsettled, the cheapest remedy and its cost

    @property
    def verdict(self) -> str:
        """Say the result in plain words, such as "White captures the queen on ply 13"."""
        if self.position.is_game_over():
            winner, loser = (COLOUR_NAMES[self.position.turn == loses] for loses in (False, True))
            return f"The game is over: {loser}'s queen is gone, and {winner} has won"
        if self.dtq is None:
            return f"Nothing forced within {self.searched_plies} plies"
        if self.dtq == 0:
            return "Draw: neither side can force the capture of a queen"
        if not self.position.legal_moves:
            return f"{COLOUR_NAMES[self.position.turn]} has no legal move, and loses on ply 2"
        winner = COLOUR_NAMES[self.position.turn == (self.dtq > 0)]
        ending = "wins" if self.ends_with_no_legal_move else "captures the queen"
        return f"{winner} {ending} on ply {abs(self.dtq)}"

    @property
    def ends_with_no_legal_move(self) -> bool:
        """Does the main line stop two plies short, because the loser cannot move?"""
        return len(self.main_line) < abs(self.dtq or 0)

    def as_dict(self) -> dict[str, Any]:
        """Return what `tb probe --format json` prints."""
        line, position = [], self.position
        for move in self.main_line:
            line.append(_move_fields(position, move))
            position = after_move(position, move)
        is_over = self.position.is_game_over()
        return {
            "fen": self.position.fen(),
            "material": None if is_over else self.position.material,
            "category": "loss" if is_over else _category(self.dtq),
            "dtq": self.dtq,
            "searched_plies": self.searched_plies,
            "source": self.source,
            "verdict": self.verdict,
            "moves": [
                _move_fields(self.position, ranked.move)
                | {
                    "category": _category(ranked.dtq),
                    "dtq": ranked.dtq,
                    "searched_plies": ranked.searched_plies,
                    "outcome": ranked.outcome,
                }
                for ranked in self.moves
            ],
            "main_line": line,
            "ends_with_no_legal_move": self.ends_with_no_legal_move,
            "missing_tables": self.missing_tables,
        }


def _move_fields(position: Position, move: Move) -> dict[str, Any]:
    return {"uci": move.uci(), "san": position.san(move), "fen": after_move(position, move).fen()}


def ranked(moves: list[RankedMove]) -> list[RankedMove]:
    """Sort moves into quick wins, slow wins, draws, unsettled moves, slow and quick losses."""

    def merit(move: RankedMove) -> tuple[int, int]:
        order = ("win", "draw", "unknown", "loss").index(_category(move.dtq))
        return order, move.dtq or 0

    return sorted(moves, key=merit)


def analyse(
    position: Position, tables: Tables, seconds: float, jobs: int, stop: threading.Event | None
) -> Iterator[Analysis]:
    """Yield the result as soon as it is settled, with no moves yet, and last the whole analysis."""
    if position.is_game_over():
        yield Analysis(position, None, None, "search", [], [], [])
        return
    deadline, spare_cores = time.monotonic() + seconds, threading.Semaphore(jobs - 1)
    searcher = Searcher(tables, stop)
    searcher.set_time_limit(_ROOT_SHARE * seconds)
    root = Deepening(searcher, position)
    dtq = tables.distance(position)
    source: Literal["table", "search"] = "search" if dtq is None else "table"
    if dtq is None:
        settle(searcher, [root], spare_cores)
        dtq = root.distance

    def result(dtq: int | None) -> Analysis:
        searcher.set_time_limit(max(seconds, LEAST_BEST_MOVE_SECONDS))
        try:
            line = main_line(position, dtq or 0, searcher.best_move)
        except TimeoutError:
            if not (stop and stop.is_set()):
                raise _main_line_error(position, tables, seconds) from None
            return Analysis(position, None, abs(dtq or 0) - 1, source, [], [], [])
        return Analysis(position, dtq, root.plies if dtq is None else None, source, [], line, [])

    analysis = result(dtq)
    if analysis.dtq is not None:
        yield analysis
    # Proving a loss has settled every move, so ranking them keeps the main line's time limit.
    if (dtq or 0) >= 0:
        searcher.set_time_limit(max(0, deadline - time.monotonic()))
    moves = _rank_moves(searcher, analysis, spare_cores)
    unsettled = [after_move(position, move.move) for move in moves if move.dtq is None]
    if dtq is None and not unsettled:
        analysis = result(moves[0].dtq)
    moves.sort(key=lambda move: move.move not in analysis.main_line[:1])
    analysis = replace(analysis, moves=moves)
    if unsettled:
        needed = {
            material_of_position(each).table()
            for each in (unsettled if source == "table" else [position])
        }
        absent = sorted(needed, key=str)
        advice = search_advice(tables.folder, absent, seconds)
        analysis = replace(analysis, missing_tables=list(map(str, absent)), advice=advice)
    yield analysis


def first_moves(
    positions: Sequence[Position], tables: Tables, seconds: float, jobs: int, progress: bool
) -> list[tuple[int | None, Move | None, str]]:
    """Give each position's distance, the first move of its main line, and the source.

    No other move is ranked. Positions without a table are searched for `seconds` each.
    """
    pool = SearchPool(tables, jobs, None)
    results: list[tuple[int | None, Move | None, str]] = [(None, None, "search")] * len(positions)

    def record(searcher: Searcher, number: int, dtq: int | None, source: str) -> None:
        position = positions[number]
        searcher.set_time_limit(max(seconds, LEAST_BEST_MOVE_SECONDS))
        try:
            move = searcher.best_move(position, dtq) if dtq else None
        except TimeoutError:
            raise _main_line_error(position, tables, seconds) from None
        if dtq and not move and position.legal_moves:
            raise tables_disagree(position)
        results[number] = dtq, move, source

    def search(number: int) -> None:
        searcher = pool.searcher()
        searcher.set_time_limit(seconds)
        deepening = Deepening(searcher, positions[number])
        settle(searcher, [deepening], pool.spare_cores)
        record(searcher, number, deepening.distance, "search")

    searcher, without_table = pool.searcher(), []
    with progress_bar("Probing", len(positions), progress) as advance:
        for number, position in enumerate(positions):
            if position.is_game_over():
                continue
            if (dtq := tables.distance(position)) is None:
                without_table.append(number)
            else:
                record(searcher, number, dtq, "table")
                advance(1)
        pool.run(search, without_table, advance)
    return results


def _main_line_error(position: Position, tables: Tables, seconds: float) -> Exception:
    """Make the error for a main line that leaves the tables and was not found in time."""
    material = material_of_position(position)
    if tables.has(material):
        absent = [table for table in with_dependencies([material]) if not tables.has(table)]
        return missing_tables(tables.folder, absent)
    advice = search_advice(tables.folder, [material], max(seconds, LEAST_BEST_MOVE_SECONDS))
    return SearchLimitError(f"the main line of {position.fen()} was not found in time. {advice}")


def _rank_moves(
    searcher: Searcher, result: Analysis, spare_cores: threading.Semaphore
) -> list[RankedMove]:
    position = result.position
    distance_of = searcher.tables.distance
    outcomes = {move: outcome_of(position, move, distance_of) for move in position.legal_moves}
    outcomes |= dict.fromkeys(result.main_line[:1], result.dtq)
    replies = {
        move: Deepening(searcher, after_move(position, move))
        for move, outcome in outcomes.items()
        if outcome is None
    }
    settle(searcher, list(replies.values()), spare_cores)
    for move, reply in replies.items():
        if reply.distance is not None:
            outcomes[move] = distance_before(reply.distance)
    unsettled = [move for move, outcome in outcomes.items() if outcome is None]
    unsettled.sort(key=lambda move: _unsettled_order(replies[move]))
    return ranked(
        [RankedMove(m, position.san(m), dtq) for m, dtq in outcomes.items() if dtq is not None]
        + [RankedMove(m, position.san(m), None, replies[m].plies + 1) for m in unsettled]
    )


def _unsettled_order(reply: Deepening) -> tuple[int, bool, int]:
    """Order unsettled moves: proven wins first, proven losses last, the rest by depth searched."""
    return reply.latest[LOSS], reply.latest[WIN] != NO_PLY, -reply.earliest[WIN]
