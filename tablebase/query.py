"""Answer games: by lookup where the table exists, else by exact search.

NumPy and h5py are loaded only once a table is needed.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from .errors import MissingTableError, SearchLimitError
from .game.board import WHITE
from .game.distance import distance_in
from .game.material import QUICK_PIECES
from .game.position import Move, Position, board_of, material_in
from .kernels._search import short_distances
from .reading.game_file import Games
from .search.deepening import SHORT_PLIES, Deepening, Searcher
from .search.known_tables import KnownTables
from .store.advice import missing_tables
from .store.folder import Folder, build_command, find_folder

if TYPE_CHECKING:
    from .probe import Tablebase


class Answer(NamedTuple):
    """Does White, moving first, capture the queen within the game's m plies?"""

    yes: bool
    dtq: int | None  #: with `explain`, unless a search to depth m did not settle it
    move: Move | None  #: with `explain`, a fastest win
    source: Literal["table", "search"]


_shared_answer = cache(Answer)  # millions of games have a few dozen answers between them


def _last_odd(plies: int) -> int:
    return plies if plies % 2 else plies - 1


def quick_materials(games: Games) -> list[str]:
    """Name the games' tables that take only seconds to build."""
    return sorted({str(m.table()) for m in set(games.materials) if m.pieces <= QUICK_PIECES})


def answer_games(
    games: Iterable[tuple[Position, int]],
    *,
    folder: Folder | None = None,
    seconds: float = 10.0,
    explain: bool = False,
) -> list[Answer]:
    """Answer games, each a position with White to move and its m, as `tb query` does."""
    packed = Games()
    for position, limit in games:
        packed.boards += board_of(position)
        packed.limits.append(limit)
        packed.materials.append(material_in(position))
    return answers_to(packed, find_folder(folder), seconds=seconds, explain=explain)


def answers_to(
    games: Games,
    folder: Path,
    *,
    seconds: float = 10.0,
    explain: bool = False,
    tables_only: bool = False,
) -> list[Answer]:
    """Answer all the games, or raise. With `explain`, also seek distances and winning moves."""

    @cache
    def tables() -> "Tablebase":
        from .probe import Tablebase

        return Tablebase(folder, cache_bytes=64 * 10**6)

    known = KnownTables(folder, lambda position: tables().probe(position))
    in_table = {material: known.has(material) for material in set(games.materials)}
    looked_up, short, deep = array("q"), array("q"), array("q")
    for number, (material, limit) in enumerate(zip(games.materials, games.limits, strict=True)):
        if in_table[material]:
            looked_up.append(number)
        elif tables_only:
            raise MissingTableError(f"game {number + 1}: {missing_tables(folder, [material])}")
        else:
            (short if limit <= SHORT_PLIES else deep).append(number)

    answers = [Answer(False, None, None, "search")] * len(games)
    searcher = Searcher(known)

    def record(numbers: Sequence[int], distances: Iterable[int | None], source: str) -> None:
        for number, dtq in zip(numbers, distances, strict=True):
            move = None
            if explain and dtq and dtq > 0:
                move = _winning_move(searcher, games, number, dtq, folder, seconds)
            yes = 0 < (dtq or 0) <= games.limits[number]
            answers[number] = _shared_answer(yes, dtq if explain else None, move, source)

    if looked_up:
        record(looked_up, _look_up(tables(), games, looked_up), "table")
    record(short, _search_short(games, short, explain), "search")
    for number in deep:
        answers[number] = _search_deep(known, games, number, folder, seconds, explain)
    return answers


def _look_up(tables: "Tablebase", games: Games, numbers: Sequence[int]) -> list[int]:
    import numpy as np

    boards = np.frombuffer(games.boards, np.int8).reshape(-1, 16)
    distances: list[int] = tables.probe_boards(boards[np.asarray(numbers)]).tolist()
    return distances


def _depth(limit: int, explain: bool) -> int:
    """White wins only on odd plies, so a last even one matters only for the distance."""
    return limit if explain else _last_odd(limit)


def _search_short(games: Games, numbers: Sequence[int], explain: bool) -> Iterator[int | None]:
    boards, limits = bytearray(), bytearray()
    for number in numbers:
        boards += games.board(number)
        limits.append(_depth(games.limits[number], explain))
    return (distance_in(plies) or None for plies in short_distances(boards, limits))


def _search_deep(
    known: KnownTables, games: Games, number: int, folder: Path, seconds: float, explain: bool
) -> Answer:
    position, limit = Position(games.board(number), WHITE), games.limits[number]
    # A table may show a win within m, though maybe not the quickest.
    wins = [m for m in position.legal_moves if 0 < (known.outcome(position, m) or 0) <= limit]
    if wins and not explain:
        return Answer(True, None, None, "search")
    searcher = Searcher(known)
    searcher.allow(seconds)
    deepening = Deepening(searcher, position)
    with suppress(TimeoutError):
        while deepening.is_open and deepening.plies < _depth(limit, explain):
            if deepening.cannot_win and not explain:
                break
            deepening.deepen()
    if (dtq := deepening.distance) is not None:
        move = None
        if explain and dtq > 0:
            move = _winning_move(searcher, games, number, dtq, folder, seconds)
        return Answer(0 < dtq <= limit, dtq if explain else None, move, "search")
    if wins or deepening.cannot_win or deepening.plies >= _last_odd(limit):
        return Answer(bool(wins), None, wins[-1] if wins else None, "search")
    what = f"m = {limit} (nothing forced within {deepening.plies} plies)"
    raise _out_of_time(position, number, what, folder, seconds)


def _winning_move(
    searcher: Searcher, games: Games, number: int, dtq: int, folder: Path, seconds: float
) -> Move | None:
    position = Position(games.board(number), WHITE)
    searcher.allow(seconds)
    try:
        return searcher.best_move(position, dtq)
    except TimeoutError:
        raise _out_of_time(position, number, "its winning move", folder, seconds) from None


def _out_of_time(
    position: Position, number: int, what: str, folder: Path, seconds: float
) -> SearchLimitError:
    return SearchLimitError(
        f"game {number + 1}: a search of up to {seconds:g} s did not settle {what}. "
        f"Raise --seconds, or run {build_command(folder, material_in(position).table())} "
        "for the table that answers it."
    )
