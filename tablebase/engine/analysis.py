"""A position's result, its moves in order of merit, and its main line."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..builder.advice import search_advice
from ..errors import SearchLimitError
from ..game.board import COLOUR_NAMES
from ..game.position import Move, Position, after_move, material_of_position, spelled_moves
from ..util.wording import counted
from .answers import Unknown
from .limit import Limit
from .oracle import Oracle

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


def analyse(position: Position, oracle: Oracle, limit: Limit) -> Iterator[Analysis]:
    """Yield the result as soon as it is settled, with no moves yet, and last the whole analysis."""
    if position.is_game_over():
        yield Analysis(position, None, None, "search", [], [], [])
        return
    # The lookups between two searches must not evict what the first has loaded.
    with nullcontext() if oracle.source(position) == "table" else oracle.tables.searching():
        yield from _analyse(position, oracle, limit.started())


def _analyse(position: Position, oracle: Oracle, limit: Limit) -> Iterator[Analysis]:
    distance = oracle.distance(position, limit.started(_ROOT_SHARE))
    analysis = _with_main_line(position, distance, oracle, limit)
    if analysis.dtq is not None:
        yield analysis
    outcomes = oracle.outcomes(position, distance, next(iter(analysis.main_line), None), limit)
    moves = ranked(spelled_moves(position), outcomes)
    unsettled = [after_move(position, move.move) for move in moves if move.dtq is None]
    if isinstance(distance, Unknown) and not unsettled:
        analysis = _with_main_line(position, outcomes[moves[0].move], oracle, limit)
    moves.sort(key=lambda move: move.move not in analysis.main_line[:1])
    analysis = replace(analysis, moves=moves)
    if unsettled:
        needed = unsettled if analysis.source == "table" else [position]
        absent = sorted({material_of_position(each).table() for each in needed}, key=str)
        advice = search_advice(oracle.tables.folder, absent, limit.seconds)
        analysis = replace(analysis, missing_tables=list(map(str, absent)), advice=advice)
    yield analysis


def _with_main_line(
    position: Position, distance: int | Unknown, oracle: Oracle, limit: Limit
) -> Analysis:
    source = oracle.source(position)
    if isinstance(distance, Unknown):
        return Analysis(position, None, distance.plies, source, [], [], [])
    try:
        line = oracle.main_line(position, distance, limit)
    except SearchLimitError:
        if not limit.is_stopped:
            raise
        return Analysis(position, None, abs(distance) - 1, source, [], [], [])
    return Analysis(position, distance, None, source, [], line, [])
