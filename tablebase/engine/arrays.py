"""The engine for NumPy's arrays: the distances of many boards, and of all their moves."""

from __future__ import annotations  # `help` would spell out `ArrayLike`, in 500 characters.

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError, SearchLimitError
from ..forecast.advice import search_advice
from ..game.board import WHITE
from ..game.distance import UNSETTLED
from ..game.moves import ILLEGAL, MOVES
from ..game.position import code_of_move
from ..game.sides import as_sides
from ..kernels._search import MoveArrays, short_distances
from ..kernels.dispatch import kernels
from ..kernels.packed import PackedBoards
from ..system.machine import as_jobs
from ..system.threads import run_tasks
from ..util.ranges import ceil_div, split
from .engine import Engine
from .limit import Limit

_BOARDS_AT_ONCE = 2**13
_LEAST_PORTION = 2**16
_MOST_PORTIONS = 4
_CODES = np.array(list(map(code_of_move, MOVES)), np.uint16)
_NUMBERS = np.zeros(2**11, np.int16)  # by code
_NUMBERS[_CODES] = range(len(MOVES))

#: For each index of `MOVES`, the index of the same move on the board that `mirror_boards` gives.
MIRRORED_MOVES = _NUMBERS[_CODES ^ (16 * 12 + 12)].astype(np.intp)  # 12 flips a square's rank.
MIRRORED_MOVES.flags.writeable = False


def legal_move_mask(boards: ArrayLike, turn: ArrayLike = WHITE) -> NDArray[np.bool_]:
    """Say for each of N × 16 boards which of the 260 `MOVES` are legal. A finished game has none.

    >>> int(legal_move_mask([Position.from_fen("q3/1P2/4/1Q2 w").array()]).sum())
    13
    """
    packed = pack(boards, turn, may_be_over=True)
    mask = np.zeros((len(packed), len(MOVES)), np.bool_)
    _moves_of(packed).mark_legal(mask.view(np.uint8))
    return mask


def play_moves(boards: ArrayLike, moves: ArrayLike, turn: ArrayLike = WHITE) -> NDArray[np.int8]:
    """Return the N × 16 boards after one move each, which is given as its index in `MOVES`.

    The other side is then to move. An illegal move raises `InputError`.
    """
    packed, chosen = pack(boards, turn, may_be_over=True), _whole_numbers(moves, ())
    if len(chosen) != len(packed):
        raise InputError(f"expected one move for each of {len(packed)} boards, not {len(chosen)}")
    if len(strays := np.flatnonzero((chosen < 0) | (chosen >= len(MOVES)))):
        raise InputError(f"row {strays[0]}: {chosen[strays[0]]} is not an index of MOVES, 0 to 259")
    after = np.empty((len(packed), 16), np.int8)
    if (row := _moves_of(packed).play(_CODES[chosen.astype(np.intp)], after)) is None:
        return after
    move = f"move {chosen[row]:.0f} ({MOVES[int(chosen[row])]})"
    raise InputError(f"row {row}: {move} is not legal in {packed.position(row).fen()}")


def mirror_boards(boards: ArrayLike) -> NDArray[np.int8]:
    """Exchange the colours of N × 16 boards and flip their ranks, as `Position.mirror` does.

    With the other side to move, each is the same position. `MIRRORED_MOVES` maps the moves.
    """
    squares = np.frombuffer(pack(boards, WHITE, may_be_over=True).squares, np.int8)
    return np.negative(squares.reshape(-1, 4, 4)[:, ::-1]).reshape(-1, 16)


def board_keys(boards: ArrayLike, turn: ArrayLike = WHITE) -> NDArray[np.uint64]:
    """Give each of N × 16 boards a number by which to split data, or to find repeats.

    Two keys are equal exactly if the positions are the same but for a mirror image, a rotation
    where there are no pawns, or `Position.mirror`. The bits are mixed, so `keys % 10 == 0` is a
    fair tenth. A position has the same key in every release.
    """
    packed = pack(boards, turn, may_be_over=True)
    return np.frombuffer(kernels.position_keys(packed.squares, packed.turns), np.uint64)


def plies_within(boards: NDArray[np.int8], limit: int) -> NDArray[np.uint8]:
    """Search a few plies with White to move, and no tables. 0 means that no capture is forced."""
    return np.frombuffer(short_distances(boards.tobytes(), bytes([limit]) * len(boards)), np.uint8)


def probe_array(
    boards: PackedBoards, engine: Engine, limit: Limit | None, of_moves: bool = False
) -> NDArray[np.int16]:
    """Give the distance of each board, or of each of its moves. Raise if any stays open."""
    distances = (_outcomes_of if of_moves else _distances_of)(boards, engine, limit)
    if limit and distances.min(initial=0) == UNSETTLED:
        rows = np.flatnonzero(distances.reshape(len(boards), -1).min(axis=1) == UNSETTLED).tolist()
        remark = f"{len(rows):,} of {len(boards):,} rows are open, from row {rows[0]} on"
        error = open_board(boards, rows[0], engine, limit, remark)
        error.unsettled, error.distances = rows, distances
        raise error
    return distances


def _distances_of(boards: PackedBoards, engine: Engine, limit: Limit | None) -> NDArray[np.int16]:
    return np.frombuffer(engine.answer(boards, limit).distances, np.int16)


def _outcomes_of(boards: PackedBoards, engine: Engine, limit: Limit | None) -> NDArray[np.int16]:
    """Give each move its distance for the side that plays it, counting the move."""
    outcomes, moves = np.full((len(boards), len(MOVES)), ILLEGAL, np.int16), _moves_of(boards)

    def fill_in(rows: memoryview, jobs: int | None = 1) -> None:
        squares, turns, places = _expanded(moves, rows, outcomes, jobs)
        children = PackedBoards(squares.data, turns.data)
        after = _distances_of(children, engine._replace(jobs=jobs), limit)
        outcomes.put(places, np.where(after == UNSETTLED, after, -after - np.sign(after)))

    rows = boards.sorted()[0]  # Neighbours need the same tables.
    if not limit and len(rows) > _BOARDS_AT_ONCE:  # A search shares the cores out itself.
        rows = _run_while_tables_fit(fill_in, rows, engine)
    # Each portion goes through the tables once. A few take less memory than one would.
    for portion in split(rows, max(_LEAST_PORTION, ceil_div(len(rows), _MOST_PORTIONS))):
        fill_in(portion, engine.jobs)
    return outcomes


def _run_while_tables_fit(
    work: Callable[[memoryview], None], rows: memoryview, engine: Engine
) -> memoryview:
    """Give each core small parts of the rows, and return the rows that are left.

    That keeps all cores busy, but once the cache evicts, each part might read its tables again.
    """
    parts = iter(split(rows, _BOARDS_AT_ONCE))

    def next_part() -> memoryview | None:
        return None if engine.tables.cache.has_evicted else next(parts, None)

    run_tasks(work, iter(next_part, None), as_jobs(engine.jobs))
    return rows[len(rows) - sum(map(len, parts)) :]


def _expanded(
    moves: MoveArrays, rows: memoryview, outcomes: NDArray[np.int16], jobs: int | None
) -> list[NDArray[Any]]:
    """Do as `MoveArrays.expand` does, in parts, since it reserves room for every possible move."""
    if len(rows) <= _BOARDS_AT_ONCE:
        return [np.asarray(column) for column in moves.expand(rows, outcomes)]
    parts: list[list[NDArray[Any]]] = []

    def expand(part: memoryview) -> None:
        parts.append([np.array(column) for column in moves.expand(part, outcomes)])

    run_tasks(expand, split(rows, _BOARDS_AT_ONCE), as_jobs(jobs))
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def open_board(
    boards: PackedBoards, row: int, engine: Engine, limit: Limit, remark: str
) -> SearchLimitError:
    advice = search_advice(engine.tables.folder, [boards.material(row)], limit.seconds, "seconds=")
    fault = f"a search of {limit.seconds:g} s did not settle {boards.position(row).fen()}"
    return SearchLimitError(f"{fault}, and {remark}. {advice}")


def pack(boards: ArrayLike, turn: ArrayLike, *, may_be_over: bool = False) -> PackedBoards:
    """Check a caller's boards, and their side to move: one for all, or one for each."""
    array, turns = _whole_numbers(boards, (16,)), as_sides(turn)
    if turns.shape not in {(), (len(array),)}:
        raise InputError(f"expected one turn, or one for each of the {len(array)} boards")
    if array.dtype != np.int8:  # Casting must not wrap a bad code into a valid one.
        array = np.where((array > 5) | (array < -5), 127, array)
    packed = packed_array(array.astype(np.int8, copy=False), turns)
    packed.check(may_be_over)
    return packed


def packed_array(boards: NDArray[np.int8], turn: bool | NDArray[np.bool_]) -> PackedBoards:
    turns = np.full(len(boards), turn, np.uint8)
    return PackedBoards(np.ascontiguousarray(boards).reshape(-1).view(np.uint8).data, turns.data)


def _whole_numbers(values: ArrayLike, row_shape: tuple[int, ...]) -> NDArray[np.number]:
    expected = f"expected {' × '.join(['N', *map(str, row_shape)])} whole numbers"
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{expected}, not rows of different lengths") from None
    if array.shape == (0,):  # An empty list has neither the shape nor the type.
        return np.empty((0, *row_shape), np.int8)
    if not array.ndim or array.shape[1:] != row_shape or array.dtype.kind not in "iuf":
        raise InputError(f"{expected}, not {array.dtype} of shape {array.shape}")
    if array.dtype.kind == "f" and len(strays := np.argwhere(np.rint(array) != array)):
        raise InputError(f"row {strays[0][0]}: {expected}, not {array[tuple(strays[0])]}")
    return array


def _moves_of(boards: PackedBoards) -> MoveArrays:
    return MoveArrays(boards.squares, boards.turns, _NUMBERS)
