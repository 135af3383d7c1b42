"""Answer games: by lookup where the table exists, else by exact search."""

import math
import threading
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from .advice import missing_tables, search_advice
from .errors import InputError, MissingTableError, SearchLimitError
from .folder import Folder, find_folder
from .game.board import WHITE
from .game.distance import distance_in
from .game.line import outcome_of, tables_disagree
from .game.material import QUICK_PIECES, Material
from .game.position import Move, Position, as_position, board_of, material_of_position
from .kernels._search import FEWEST_PIECES_WITH_NO_MOVE, short_distances
from .reading.game_file import ANY_M, Games
from .search.deepening import (
    LEAST_BEST_MOVE_SECONDS,
    SHORT_PLIES,
    Deepening,
    Searcher,
    search_cache_bytes,
)
from .search.pool import SearchPool, settle
from .store.tables import Tables
from .system.machine import as_jobs
from .system.progress import progress_bar
from .util.arguments import as_seconds, as_whole, wrong_argument

_GAMES_AT_ONCE = 2**12
_LOOKUP_CACHE_BYTES = 64 * 10**6


class Answer(NamedTuple):
    """Does White, moving first, capture the queen within the game's m plies?"""

    yes: bool
    dtq: int | None  #: with `explain`, unless the search ended before it was settled
    move: Move | None  #: with `explain`, a winning move: a fastest one if `dtq` is known
    source: Literal["table", "search"]


_shared_answer = cache(Answer)  # Millions of games share a few dozen different answers.


def quick_materials(games: Games) -> list[str]:
    """Name the games' tables that take only seconds to build."""
    return sorted({str(m.table()) for m in set(games.materials) if m.pieces <= QUICK_PIECES})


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
        packed.boards += board_of(position)
        packed.limits.append(ANY_M if limit is None else min(as_whole(limit, "m", 1), ANY_M))
        packed.materials.append(material_of_position(position))
    tables = tables_for(packed, find_folder(folder), explain)
    return answers_to(packed, tables, seconds=as_seconds(seconds), explain=explain, jobs=jobs)


def tables_for(games: Games, folder: Path, explain: bool) -> Tables:
    """Give the tables a cache that suits the games.

    Lookups visit one table after another, but best moves and deep searches return to many.
    """
    tables = Tables(folder, _LOOKUP_CACHE_BYTES)
    limits = zip(games.materials, games.limits, strict=True)
    deep = (material for material, limit in limits if limit > SHORT_PLIES)
    if tables.largest_table_pieces and (explain or not all(map(tables.has, deep))):
        tables.cache_bytes = search_cache_bytes()
    return tables


def answers_to(
    games: Games,
    tables: Tables,
    *,
    seconds: float = 10.0,
    explain: bool = False,
    tables_only: bool = False,
    jobs: int | None = None,
    stop: threading.Event | None = None,
    progress: bool = False,
    on_unknown: Callable[[int], object] | None = None,
) -> list[Answer]:
    """Answer all the games, or raise. With `explain`, also seek distances and winning moves.

    With `on_unknown`, a game whose time runs out is no error. The function is called with the
    game's index, and the list holds a placeholder NO for it.
    """
    pool = SearchPool(tables, as_jobs(jobs), stop)
    looked_up, searched = _by_source(games, tables, tables_only)
    answers = [Answer(False, None, None, "search")] * len(games)
    searcher, deep = pool.searcher(), array("q")

    def record(number: int, dtq: int, source: str) -> None:
        move = None
        if explain and dtq > 0:
            searcher.set_time_limit(max(seconds, LEAST_BEST_MOVE_SECONDS))
            move = _winning_move(searcher, games.position(number), dtq)
        yes = 0 < dtq <= games.limits[number]
        is_known = explain and (dtq or source == "table")
        answers[number] = _shared_answer(yes, dtq if is_known else None, move, source)

    def search_deep(number: int) -> None:
        try:
            answers[number] = _search_deep(
                pool, games.position(number), games.limits[number], seconds, explain
            )
        except SearchLimitError as error:
            if not on_unknown:
                advice = search_advice(tables.folder, [games.materials[number]], seconds)
                raise SearchLimitError(f"game {number + 1}: {error}. {advice}") from None
            on_unknown(number)

    with progress_bar("Answering", len(games), progress) as advance:
        for number, dtq in _with_progress(_look_up(tables, games, looked_up), advance):
            record(number, dtq, "table")
        for number, dtq in _with_progress(_search_short(games, searched, explain), advance):
            if dtq or games.limits[number] <= SHORT_PLIES:
                record(number, dtq, "search")
            else:
                deep.append(number)
    with progress_bar("Searching", len(deep), progress) as advance:
        pool.run(search_deep, deep, advance)
    return answers


def rests_on_no_move(
    games: Games, number: int, answer: Answer, seconds: float, tables: Tables
) -> bool | None:
    """Would an explained win or loss fail if a side with no legal move did not lose?

    Return None if a search of `seconds` cannot tell.
    """
    material = games.materials[number]
    loser = material.black if answer.yes else material.white
    if (
        len(loser) < FEWEST_PIECES_WITH_NO_MOVE
        or answer.dtq == 1
        or not (answer.yes or (answer.dtq or 0) < 0)
    ):
        return False
    limit = games.limits[number] if answer.yes else -(answer.dtq or 0)
    searcher = Searcher(tables, no_move_loses=False)
    searcher.set_time_limit(seconds)
    with suppress(TimeoutError):
        distance = Deepening(searcher, games.position(number)).deepen_to(limit)
        return not distance or (distance > 0) != answer.yes
    return None


def _by_source(
    games: Games, tables: Tables, tables_only: bool
) -> tuple[dict[Material, "array[int]"], Sequence[int]]:
    """List the games that a table holds, by material, and the others."""
    searched = array("q")
    lists = {m: array("q") if tables.has(m) else searched for m in dict.fromkeys(games.materials)}
    for number, material in enumerate(games.materials):
        lists[material].append(number)
    if tables_only and searched:
        missing = missing_tables(tables.folder, [games.materials[searched[0]]])
        raise MissingTableError(f"game {searched[0] + 1}: {missing}")
    return {m: numbers for m, numbers in lists.items() if numbers is not searched}, searched


def _with_progress(
    results: Iterable[tuple[int, int]], advance: Callable[[float], object]
) -> Iterator[tuple[int, int]]:
    for done, result in enumerate(results, 1):
        yield result
        if done % _GAMES_AT_ONCE == 0:
            advance(_GAMES_AT_ONCE)


def _look_up(
    tables: Tables, games: Games, by_material: dict[Material, "array[int]"]
) -> Iterator[tuple[int, int]]:
    """Yield each game's number and distance, one material after another."""
    distances = array("h", [1]) * len(games)
    for material, numbers in by_material.items():
        boards = memoryview(games.boards).cast("b", (len(games), 16))
        tables.probe_rows(material, WHITE, boards, memoryview(numbers), memoryview(distances))
        for number in numbers:
            yield number, distances[number]


def _search_short(games: Games, numbers: Sequence[int], explain: bool) -> Iterator[tuple[int, int]]:
    """Yield each game's number and distance: 0 if nothing is forced within m and `SHORT_PLIES`."""
    for first in range(0, len(numbers), _GAMES_AT_ONCE):
        batch, boards, limits = numbers[first : first + _GAMES_AT_ONCE], bytearray(), bytearray()
        for number in batch:
            boards += games.board(number)
            limit = min(games.limits[number], SHORT_PLIES)
            # White wins only on odd plies, so an even last ply is searched only to find a loss.
            limits.append(limit if explain or limit % 2 else max(0, limit - 1))
        yield from zip(batch, map(distance_in, short_distances(boards, limits)), strict=True)


def _search_deep(
    pool: SearchPool, position: Position, limit: int, seconds: float, explain: bool
) -> Answer:
    searcher = pool.searcher()
    plies = math.inf if limit >= ANY_M else limit
    # A table may show a win within m, though maybe not the quickest.
    moves = position.legal_moves if searcher.is_near_tables(position) else []
    outcomes = {move: outcome_of(position, move, pool.tables.distance) for move in moves}
    wins = [move for move, outcome in outcomes.items() if 0 < (outcome or 0) <= limit]
    if wins and not explain:
        return Answer(True, None, None, "search")

    def wanted(deepening: Deepening) -> bool:
        return deepening.plies < limit if explain else deepening.wins_within(plies) is None

    searcher.set_time_limit(seconds)
    deepening = Deepening(searcher, position)
    settle(searcher, [deepening], pool.spare_cores, wanted)
    yes = bool(wins) or deepening.wins_within(plies)
    if yes is None:
        asked = "it" if limit >= ANY_M else f"m = {limit}"
        raise SearchLimitError(
            f"a search of up to {seconds:g} s did not settle {asked} "
            f"(nothing forced within {deepening.plies} plies)"
        )
    dtq = deepening.distance if explain else None
    # A search may happen to see beyond m. Leave that out, so that answers are repeatable.
    if dtq is None or abs(dtq) > limit:
        return Answer(yes, None, wins[-1] if wins else None, "search")
    searcher.set_time_limit(max(seconds, LEAST_BEST_MOVE_SECONDS))
    return Answer(yes, dtq, _winning_move(searcher, position, dtq) if dtq > 0 else None, "search")


def _winning_move(searcher: Searcher, position: Position, dtq: int) -> Move | None:
    """Return a fastest winning move, or None if the time runs out."""
    with suppress(TimeoutError):
        if move := searcher.best_move(position, dtq):
            return move
        raise tables_disagree(position)
    return None
