"""Exact tablebases for 4×4 chess that is won by capturing the queen.

The names in `__all__`, and the module `tablebase.marbles`, are the public API. They load on first
use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .analysis import Analysis, RankedMove
    from .builder.run import BuildReport, build
    from .errors import (
        BuildError,
        DamagedTableError,
        InputError,
        MissingTableError,
        SearchLimitError,
        TablebaseError,
    )
    from .find import find_positions
    from .game.board import BISHOP, BLACK, KNIGHT, PAWN, QUEEN, ROOK, WHITE
    from .game.position import Move, Position
    from .probe import Tablebase
    from .stats import Distribution

__all__ = [
    "BISHOP", "BLACK", "KNIGHT", "PAWN", "QUEEN", "ROOK", "WHITE",
    "Analysis", "BuildError", "BuildReport", "DamagedTableError", "Distribution", "InputError",
    "MissingTableError", "Move", "Position", "RankedMove", "SearchLimitError", "Tablebase",
    "TablebaseError", "build", "find_positions",
]  # fmt: skip

# Lightest first: a name comes from the first of these that has it.
_HOMES = (
    "errors",
    "game.board",
    "game.position",
    "analysis",
    "stats",
    "probe",
    "find",
    "builder.run",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in __all__:
            for home in _HOMES:
                if name in (found := vars(import_module(f".{home}", __name__))):
                    globals()[name] = found[name]
                    return found[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
