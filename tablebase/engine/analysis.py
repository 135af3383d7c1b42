"""What is known of a position, in words and as JSON."""

from dataclasses import dataclass
from typing import Any, Literal

from ..game.board import COLOUR_NAMES
from ..game.position import Move, Position, after_move
from .ranking import RankedMove, category_of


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
            "category": "loss" if is_over else category_of(self.dtq),
            "dtq": self.dtq,
            "searched_plies": self.searched_plies,
            "source": self.source,
            "verdict": self.verdict,
            "moves": [
                _move_fields(self.position, ranked.move)
                | {
                    "category": category_of(ranked.dtq),
                    "dtq": ranked.dtq,
                    "searched_plies": ranked.searched_plies,
                    "outcome": ranked.outcome,
                }
                for ranked in self.moves
            ],
            "main_line": line,
            "ends_with_no_legal_move": self.ends_with_no_legal_move,
            "missing_tables": self.missing_tables,
            "advice": self.advice,
        }


def _move_fields(position: Position, move: Move) -> dict[str, Any]:
    return {"uci": move.uci(), "san": position.san(move), "fen": after_move(position, move).fen()}
