"""A position's result, its moves in order of merit, and its main line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..errors import SearchLimitError
from ..game.board import COLOUR_NAMES
from ..game.dependencies import with_dependencies
from ..game.position import Move, Position, after_move, material_of_position, spelled_moves
from ..kernels.packed import PackedBoards
from ..util.wording import counted
from .advice import missing_tables, search_advice
from .oracle import Detail, Oracle, Result, Source, Unknown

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


def ranked(spelled: dict[Move, str], outcomes: Mapping[Move, int | Unknown]) -> list[RankedMove]:
    """Sort moves into quick wins, slow wins, draws, unsettled moves, slow and quick losses."""

    def merit(move: RankedMove) -> tuple[int, int]:
        order = ("win", "draw", "unknown", "loss").index(_category(move.dtq))
        return order, move.dtq or 0

    moves = [
        RankedMove(move, spelled[move], None, outcome.plies)
        if isinstance(outcome, Unknown)
        else RankedMove(move, spelled[move], outcome)
        for move, outcome in outcomes.items()
    ]
    return sorted(moves, key=merit)


def analyse(position: Position, oracle: Oracle) -> Iterator[Analysis]:
    """Yield the result as soon as it is settled, with no moves yet, and last the whole analysis."""
    if position.is_game_over():
        yield Analysis(position, None, None, "search", [], [], [])
        return
    distance = oracle.distance(position, share=_ROOT_SHARE)
    analysis = _with_main_line(position, distance, oracle)
    if analysis.dtq is not None:
        yield analysis
    outcomes = oracle.outcomes(position, analysis.dtq, next(iter(analysis.main_line), None))
    moves = ranked(spelled_moves(position), outcomes)
    unsettled = [after_move(position, move.move) for move in moves if move.dtq is None]
    if isinstance(distance, Unknown) and not unsettled:
        analysis = _with_main_line(position, outcomes[moves[0].move], oracle)
    moves.sort(key=lambda move: move.move not in analysis.main_line[:1])
    analysis = replace(analysis, moves=moves)
    if unsettled:
        needed = unsettled if analysis.source == "table" else [position]
        absent = sorted({material_of_position(each).table() for each in needed}, key=str)
        advice = search_advice(oracle.tables.folder, absent, oracle.seconds)
        analysis = replace(analysis, missing_tables=list(map(str, absent)), advice=advice)
    yield analysis


def _with_main_line(position: Position, distance: int | Unknown, oracle: Oracle) -> Analysis:
    source: Source = "table" if oracle.tables.has(material_of_position(position)) else "search"
    if isinstance(distance, Unknown):
        return Analysis(position, None, distance.plies, source, [], [], [])
    line = oracle.main_line(position, distance)
    if not isinstance(line, Unknown):
        return Analysis(position, distance, None, source, [], line, [])
    if not oracle.is_stopped:
        raise _main_line_error(position, oracle)
    return Analysis(position, None, line.plies, source, [], [], [])


def first_moves(positions: Sequence[Position], oracle: Oracle, progress: bool) -> list[Result]:
    """Give each position's distance and the first move of its main line. No other is ranked."""
    boards, is_over = PackedBoards(), list(map(Position.is_game_over, positions))
    for position, over in zip(positions, is_over, strict=True):
        if not over:
            boards.add(position)

    def check(row: int, result: Result) -> None:
        if result.dtq and not result.move and boards.position(row).legal_moves:
            raise _main_line_error(boards.position(row), oracle)

    results = iter(oracle.results(boards, None, Detail.BEST_MOVE, progress=progress, check=check))
    return [Result(False, None, None, "search") if over else next(results) for over in is_over]


def _main_line_error(position: Position, oracle: Oracle) -> Exception:
    """Make the error for a main line that leaves the tables and was not found in time."""
    material, tables = material_of_position(position), oracle.tables
    if tables.has(material):
        absent = [table for table in with_dependencies([material]) if not tables.has(table)]
        return missing_tables(tables.folder, absent)
    advice = search_advice(tables.folder, [material], oracle.best_move_seconds)
    return SearchLimitError(f"the main line of {position.fen()} was not found in time. {advice}")
