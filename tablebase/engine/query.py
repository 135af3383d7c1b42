"""Answer games, and word the errors of those that cannot be answered."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ..errors import MissingTableError, SearchLimitError
from ..forecast.advice import missing_tables, search_advice
from ..game.distance import ANY_M
from ..game.position import Move
from ..reading.games import Games
from .engine import Engine
from .limit import Limit
from .results import Result, Unknown


class Answer(NamedTuple):
    """Does White, moving first, capture the queen within the game's m plies?"""

    yes: bool
    dtq: int | None  #: with `explain`, unless the search ended before it was settled
    move: Move | None  #: with `explain`, a winning move: a fastest one if `dtq` is known
    source: Literal["table", "search"]

    def __bool__(self) -> bool:
        return self.yes


def require_tables(games: Games, engine: Engine) -> None:
    """Raise an error that names the first game whose table is not built, if there is one."""
    firsts = (group[0] for group in games.sorted()[1])
    if rows := [row for row in firsts if not engine.tables.has(games.material(row))]:
        missing = missing_tables(engine.tables.folder, [games.material(min(rows))])
        raise MissingTableError(f"game {min(rows) + 1}: {missing}")


def refusing_unknown(games: Games, engine: Engine, limit: Limit) -> Callable[[int, Result], None]:
    """Make the `check` that ends `Engine.answer` at a game whose time runs out."""

    def check(row: int, result: Result) -> None:
        if isinstance(result.wins, Unknown):
            asked = "it" if games.m_values[row] >= ANY_M else f"m = {games.m_values[row]}"
            advice = search_advice(engine.tables.folder, [games.material(row)], limit.seconds)
            raise SearchLimitError(
                f"game {row + 1}: a search of up to {limit.seconds:g} s did not settle {asked} "
                f"(nothing forced within {result.wins.plies} plies). {advice}"
            )

    return check
