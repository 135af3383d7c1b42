"""Exact tablebases for 4×4 chess that is won by capturing the queen.

The names in `__all__`, and the module `tablebase.marbles`, are the public API. Each name is
imported when it is first used, so that a command loads only the modules that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import __version__ as __version__

if TYPE_CHECKING:
    from .builder.run import BuildReport, build
    from .engine.analysis import Analysis
    from .engine.arrays import (
        MIRRORED_MOVES,
        board_keys,
        legal_move_mask,
        mirror_boards,
        play_moves,
    )
    from .engine.query import Answer
    from .engine.ranking import RankedMove
    from .errors import (
        BuildError,
        DamagedTableError,
        InputError,
        MissingTableError,
        SearchLimitError,
        TablebaseError,
    )
    from .find import find_positions, sample_boards
    from .game.board import BISHOP, BLACK, KNIGHT, PAWN, QUEEN, ROOK, WHITE
    from .game.distance import UNSETTLED
    from .game.moves import ILLEGAL, MOVES
    from .game.position import Move, Position
    from .reading.game_file import read_games
    from .reading.game_writer import write_games
    from .stats.estimate import Estimate
    from .stats.intervals import Interval
    from .stats.sampling import estimate_distributions
    from .store.distribution import Distribution
    from .tablebase import Tablebase, answer_games

__all__ = [
    "BISHOP", "BLACK", "ILLEGAL", "KNIGHT", "MIRRORED_MOVES", "MOVES", "PAWN", "QUEEN", "ROOK",
    "UNSETTLED", "WHITE", "Analysis", "Answer", "BuildError", "BuildReport", "DamagedTableError",
    "Distribution", "Estimate", "InputError", "Interval", "MissingTableError", "Move", "Position",
    "RankedMove", "SearchLimitError", "Tablebase", "TablebaseError", "answer_games", "board_keys",
    "build", "estimate_distributions", "find_positions", "legal_move_mask", "mirror_boards",
    "play_moves", "read_games", "sample_boards", "write_games",
]  # fmt: skip

_NAMES_BY_MODULE = {
    "engine.analysis": "Analysis",
    "engine.ranking": "RankedMove",
    "builder.run": "BuildReport build",
    "errors": "BuildError DamagedTableError InputError MissingTableError SearchLimitError "
    "TablebaseError",
    "find": "find_positions sample_boards",
    "game.board": "BISHOP BLACK KNIGHT PAWN QUEEN ROOK WHITE",
    "game.distance": "UNSETTLED",
    "game.moves": "ILLEGAL MOVES",
    "game.position": "Move Position",
    "engine.arrays": "MIRRORED_MOVES board_keys legal_move_mask mirror_boards play_moves",
    "engine.query": "Answer",
    "reading.game_file": "read_games",
    "reading.game_writer": "write_games",
    "stats.estimate": "Estimate",
    "stats.intervals": "Interval",
    "stats.sampling": "estimate_distributions",
    "store.distribution": "Distribution",
    "tablebase": "Tablebase answer_games",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
