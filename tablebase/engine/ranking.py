"""A position's legal moves, in order of merit."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..game.position import Move
from ..util.wording import counted
from .results import Unknown


def category_of(dtq: int | None) -> str:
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


def ranked(spelled: dict[Move, str], outcomes: Mapping[Move, int | Unknown]) -> list[RankedMove]:
    """Sort moves into quick wins, slow wins, draws, unsettled moves, slow and quick losses."""

    def merit(move: RankedMove) -> tuple[int, int]:
        order = ("win", "draw", "unknown", "loss").index(category_of(move.dtq))
        return order, move.dtq or 0

    moves = [
        RankedMove(move, spelled[move], None, outcome.plies)
        if isinstance(outcome, Unknown)
        else RankedMove(move, spelled[move], outcome)
        for move, outcome in outcomes.items()
    ]
    return sorted(moves, key=merit)
