"""Answer games: by lookup where the table exists, else by exact search."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import InputError, MissingTableError, SearchLimitError
from ..game.board import WHITE
from ..game.distance import ANY_M
from ..game.material import QUICK_PIECES
from ..game.position import Move, Position, as_position, board_of, material_of_position
from ..kernels._search import FEWEST_PIECES_WITH_NO_MOVE, SHORT_PLIES
from ..reading.game_file import Games
from ..store.folder import Folder, find_folder
from ..store.tables import Tables
from ..util.arguments import as_whole, wrong_argument
from .advice import missing_tables, search_advice
from .oracle import Detail, Oracle, Result, Unknown, search_cache_bytes

_LOOKUP_CACHE_BYTES = 64 * 10**6


class Answer(NamedTuple):
    """Does White, moving first, capture the queen within the game's m plies?"""

    yes: bool
    dtq: int | None  #: with `explain`, unless the search ended before it was settled
    move: Move | None  #: with `explain`, a winning move: a fastest one if `dtq` is known
    source: Literal["table", "search"]


_shared_answer = cache(Answer._make)  # Millions of games share a few different answers.


def quick_materials(games: Games) -> list[str]:
    """Name the games' tables that take only seconds to build."""
    tables = {group.material.table() for group in games.groups}
    return sorted(str(table) for table in tables if table.pieces <= QUICK_PIECES)


def answer_games(
    games: Iterable[tuple[Position, int | None]],
    *,
    folder: Folder | None = None,
    seconds: float = 10.0,
    explain: bool = False,
    jobs: int | None = None,
) -> list[Answer]:
    """Answer games as `tb query` does. Each is a position with White to move, and its m or None.

    A game that is still open after `seconds` of search raises `SearchLimitError`.
    """
    packed = Games()
    if isinstance(games, str) or not isinstance(games, Iterable):
        raise wrong_argument("games", "pairs of a Position and its m", games)
    for number, game in enumerate(games, 1):
        if not isinstance(game, tuple | list) or len(game) != 2:
            raise wrong_argument(f"game {number}", "a pair of a Position and its m", game)
        position, limit = as_position(game[0]), game[1]
        if position.turn != WHITE:
            raise InputError(f"game {number}: White moves first; pass `position.mirror()`")
        limit = ANY_M if limit is None else min(as_whole(limit, "m", 1), ANY_M)
        material_of_position(position)  # This refuses a finished game.
        packed.extend(board_of(position), [limit])
    oracle = Oracle(tables_for(packed, find_folder(folder), explain), seconds, jobs)
    return list(map(_shared_answer, answers_to(packed, oracle, explain=explain)))


def tables_for(games: Games, folder: Path, explain: bool) -> Tables:
    """Give the tables a cache that suits the games.

    Lookups visit one table after another, but best moves and deep searches return to many.
    """
    tables = Tables(folder, _LOOKUP_CACHE_BYTES)
    searched = (group.rows for group in games.groups if not tables.has(group.material))
    is_deep = max(games.limits, default=0) > SHORT_PLIES and any(
        max(map(games.limits.__getitem__, rows)) > SHORT_PLIES for rows in searched
    )
    if tables.largest_table_pieces and (explain or is_deep):
        tables.cache_bytes = search_cache_bytes()
    return tables


def require_tables(games: Games, tables: Tables) -> None:
    """Raise an error that names the first game whose table is not built, if there is one."""
    if rows := [group.rows[0] for group in games.groups if not tables.has(group.material)]:
        missing = missing_tables(tables.folder, [games.material(min(rows))])
        raise MissingTableError(f"game {min(rows) + 1}: {missing}")


def answers_to(
    games: Games, oracle: Oracle, *, explain: bool, keep_going: bool = False, progress: bool = False
) -> list[Result]:
    """Answer the games. With `explain`, also seek their distances and winning moves.

    A game whose time runs out raises `SearchLimitError`, or with `keep_going` stays unknown.
    """

    def check(row: int, result: Result) -> None:
        if isinstance(result.wins, Unknown) and not keep_going:
            raise unsettled_game(games, row, result.wins, oracle)

    detail = Detail.WINNING_MOVE if explain else Detail.ANSWER
    return oracle.results(games, games.limits, detail, progress=progress, check=check)


def unsettled_game(games: Games, row: int, unknown: Unknown, oracle: Oracle) -> SearchLimitError:
    asked = "it" if games.limits[row] >= ANY_M else f"m = {games.limits[row]}"
    advice = search_advice(oracle.tables.folder, [games.material(row)], oracle.seconds)
    return SearchLimitError(
        f"game {row + 1}: a search of up to {oracle.seconds:g} s did not settle {asked} "
        f"(nothing forced within {unknown.plies} plies). {advice}"
    )


def rests_on_no_move(games: Games, row: int, result: Result, oracle: Oracle) -> bool | None:
    """Would an explained win or loss fail if a side with no legal move did not lose?

    Return None if the oracle's time runs out first.
    """
    wins = result.wins is True
    if result.dtq == 1 or not (wins or (result.dtq or 0) < 0):
        return False
    material = games.material(row)
    if len(material.black if wins else material.white) < FEWEST_PIECES_WITH_NO_MOVE:
        return False
    plies = games.limits[row] if wins else -(result.dtq or 0)
    distance = oracle.distance_if_no_move_draws(games.position(row), plies)
    if isinstance(distance, Unknown):
        return None if distance.timed_out else True
    return not distance or (distance > 0) != wins
