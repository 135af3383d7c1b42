"""A position's result, its moves in order of merit, and its main line."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from .game.board import COLOUR_NAMES
from .game.distance import distance_before
from .game.line import main_line
from .game.position import Move, Position, after_move, material_in
from .search.deepening import Deepening, Searcher
from .search.known_tables import KnownTables
from .wording import counted

_ROOT_SHARE = 0.95  # of the time; its moves are ranked in what is left
_LINE_SECONDS = 10.0  # a line that has been proven is quick to retrace, so this is a safety net


def _category(dtq: int | None) -> str:
    return "unknown" if dtq is None else "win" if dtq > 0 else "loss" if dtq < 0 else "draw"


@dataclass(frozen=True)
class RankedMove:
    """A legal move and its outcome for the side that plays it, counting the move itself."""

    move: Move
    san: str
    dtq: int | None  #: None if a search did not settle it
    searched_plies: int | None = None  #: then: nothing is forced within this many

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
    searched_plies: int | None  #: then: nothing is forced within this many
    source: Literal["table", "search"]
    moves: list[RankedMove]  #: best first
    main_line: list[Move]  #: empty unless the position is won or lost
    missing_tables: list[str]  #: would settle what the search did not

    @property
    def verdict(self) -> str:
        """Say the result in plain words, such as "White captures the queen on ply 13"."""
        if self.dtq is None:
            return f"Nothing forced within {self.searched_plies} plies"
        if self.dtq == 0:
            return "Draw: neither side can force the capture of a queen"
        if not self.moves:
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
        return {
            "fen": self.position.fen(),
            "material": self.position.material,
            "category": _category(self.dtq),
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
    """Quick wins, slow wins, draws, unsettled moves, slow losses, quick losses."""

    def merit(move: RankedMove) -> tuple[int, int]:
        order = ("win", "draw", "unknown", "loss").index(_category(move.dtq))
        return order, move.dtq or 0

    return sorted(moves, key=merit)


def analyse(
    position: Position, known: KnownTables, seconds: float, stop: threading.Event | None
) -> Analysis:
    """Raise TimeoutError if tables are missing along a main line and no search can bridge them."""
    material, began = material_in(position), time.monotonic()
    searcher = Searcher(known, stop)
    searcher.allow(_ROOT_SHARE * seconds)
    root = Deepening(searcher, position)
    root.distance = known.distance(position)
    in_table = root.distance is not None
    _deepen_in_turn([root])

    searcher.allow(max(seconds, _LINE_SECONDS))
    line = main_line(position, root.distance or 0, searcher.best_move)
    if (root.distance or 0) >= 0:  # every move of a lost position has been settled once already
        searcher.allow(max(0, began + seconds - time.monotonic()))
    moves = _rank_moves(searcher, position, dict.fromkeys(line[:1], root.distance))

    unsettled = [after_move(position, move.move) for move in moves if move.dtq is None]
    if root.distance is None and not unsettled:
        root.distance = moves[0].dtq
        searcher.allow(max(seconds, _LINE_SECONDS))
        line = main_line(position, root.distance or 0, searcher.best_move)
    needed = map(material_in, unsettled) if in_table else [material] if unsettled else []
    moves.sort(key=lambda move: move.move not in line[:1])
    return Analysis(
        position=position,
        dtq=root.distance,
        searched_plies=root.plies if root.distance is None else None,
        source="table" if in_table else "search",
        moves=moves,
        main_line=line,
        missing_tables=sorted({str(material.table()) for material in needed}),
    )


def _deepen_in_turn(deepenings: list[Deepening]) -> None:
    with suppress(TimeoutError):
        while deepenings := [deepening for deepening in deepenings if deepening.is_open]:
            for deepening in deepenings:
                deepening.deepen()


def _rank_moves(
    searcher: Searcher, position: Position, settled: dict[Move, int | None]
) -> list[RankedMove]:
    outcomes = {
        move: settled.get(move, searcher.known.outcome(position, move))
        for move in position.legal_moves
    }
    deepenings = {
        move: Deepening(searcher, after_move(position, move))
        for move, outcome in outcomes.items()
        if outcome is None
    }
    _deepen_in_turn(list(deepenings.values()))
    moves = []
    for move, outcome in outcomes.items():
        searched = None
        if deepening := deepenings.get(move):
            if deepening.distance is None:
                searched = deepening.plies + 1
            else:
                outcome = distance_before(deepening.distance)
        moves.append(RankedMove(move, position.san(move), outcome, searched))
    return ranked(moves)
