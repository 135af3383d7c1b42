"""Find positions with a given distance: in a table, or else by sampling and searching."""

import random
import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from .errors import InputError
from .game.board import PIECE_BY_SYMBOL, WHITE, misplaced_pawn
from .game.distance import distance_after
from .game.material import QUICK_PIECES, Material, parse_material
from .game.position import Position, after_move, takes_queen
from .probe import Tablebase
from .search.deepening import Deepening, Searcher
from .search.known_tables import KnownTables
from .store.advice import missing_tables
from .store.cache import TableCache
from .store.listing import Batch, join_batches, positions_in, runs_of

_RUNS_TO_MIX = 48  # so that neighbours in the list do not share most of their pieces
_ENOUGH_TO_MIX = 200_000
_SCAN_CACHE_BYTES = 32 * 10**6  # a cache of its own, so that a scan evicts nothing that probes use


def find_positions(
    tables: Tablebase,
    material: str,
    dtq: int | range,
    *,
    turn: bool = WHITE,
    unique: bool = False,
    seed: int | None = None,
    seconds: float = 10.0,
) -> Iterator[tuple[Position, int]]:
    """Yield different positions with that distance, and the distance, in random order.

    With `unique`, only those with a single best move. A built table gives every such position.
    A larger material without a table is sampled and searched until `seconds` are up.

    >>> position, dtq = next(find_positions(tables, "QRvQN", range(5, 10), seed=1))
    >>> tables.probe(position) == dtq
    True
    """
    parsed = parse_material(material)
    wanted = range(dtq, dtq + 1) if isinstance(dtq, int) else dtq
    possible = [d for d in range(-254, 255) if d in wanted and (d == 0 or (d > 0) == bool(d % 2))]
    if not possible:
        raise InputError("wins have an odd distance up to 253, and losses an even one below 0")
    known = KnownTables(tables.folder, tables.probe)
    if known.has(parsed):
        histogram = tables.distribution(material, turn).histogram
        present = [distance for distance in possible if distance in histogram]
        return _from_table(tables, parsed, turn, present, unique, random.Random(seed))
    if parsed.pieces <= QUICK_PIECES or 0 in possible:
        raise missing_tables(tables.folder, [parsed])
    searcher = Searcher(known)
    searcher.allow(seconds)
    return _by_sampling(searcher, parsed, turn, possible, unique, random.Random(seed), seconds)


def _from_table(
    tables: Tablebase,
    material: Material,
    turn: bool,
    wanted: list[int],
    unique: bool,
    rng: random.Random,
) -> Iterator[tuple[Position, int]]:
    runs = runs_of(material) if wanted else []
    rng.shuffle(runs)
    cache = TableCache(tables.folder, _SCAN_CACHE_BYTES)
    while runs:
        found: list[Batch] = []
        size = 0
        while runs and len(found) < _RUNS_TO_MIX and size < _ENOUGH_TO_MIX:
            span = range(wanted[0], wanted[-1] + 1)
            batch = positions_in(cache, material, turn, runs.pop(), span)
            if len(batch[1]):
                found.append(batch)
                size += len(batch[1])
        if not found:
            return
        boards, distances = join_batches(found)
        for row in np.random.default_rng(rng.getrandbits(64)).permutation(size):
            position, distance = Position(boards[row].tobytes(), turn), int(distances[row])
            if distance in wanted and (not unique or _best_in_tables(tables, position) == 1):
                yield position, distance


def _best_in_tables(tables: Tablebase, position: Position) -> int:
    outcomes = [move.dtq for move in tables.ranked_moves(position)]
    return outcomes.count(outcomes[0]) if outcomes else 0


def random_position(material: Material, turn: bool, rng: random.Random) -> Position:
    """Draw one of the material's positions, each as likely as any other."""
    pieces = [PIECE_BY_SYMBOL[symbol] for symbol in material.white + material.black.lower()]
    squares = pieces + [0] * (16 - len(pieces))
    while True:
        rng.shuffle(squares)
        if not any(
            misplaced_pawn(squares[square], square) for square in (0, 1, 2, 3, 12, 13, 14, 15)
        ):
            return Position(bytes(squares), turn)


def _by_sampling(
    searcher: Searcher,
    material: Material,
    turn: bool,
    wanted: list[int],
    unique: bool,
    rng: random.Random,
    seconds: float,
) -> Iterator[tuple[Position, int]]:
    deadline, depth = time.monotonic() + seconds, max(map(abs, wanted))
    seen = set()
    with suppress(TimeoutError):
        while time.monotonic() < deadline:
            position = random_position(material, turn, rng)
            distance = _distance_within(searcher, position, depth)
            if distance in wanted and position not in seen:
                seen.add(position)
                if not unique or _best_by_search(searcher, position, distance) == 1:
                    yield position, distance


def _distance_within(searcher: Searcher, position: Position, plies: int) -> int:
    deepening = Deepening(searcher, position)
    while deepening.is_open and deepening.plies < plies:
        deepening.deepen()
    return deepening.distance or 0


def _best_by_search(searcher: Searcher, position: Position, distance: int) -> int:
    if distance == 1:
        return sum(takes_queen(position, move) for move in position.legal_moves)
    after = distance_after(distance)
    return sum(
        _distance_within(searcher, after_move(position, move), abs(after)) == after
        for move in position.legal_moves
    )
