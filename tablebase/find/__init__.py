"""Find random positions with a given distance: in the tables, or by searching random boards."""

from collections.abc import Iterable, Iterator

from ..game.board import WHITE
from ..game.choice import Choice
from ..game.position import Position
from ..game.sides import Side
from ..store.listing import Batch, in_batches
from ..tablebase import Tablebase, oracle_for
from ..util.arguments import as_whole
from .finder import Finder
from .sampling import EMPTY_BATCH, random_position
from .selection import Selection

__all__ = ["find_positions", "random_position", "sample_boards"]


def find_positions(
    tables: Tablebase,
    material: str | Iterable[str],
    dtq: int | range | None,
    *,
    pieces: int | None = None,
    problem: int | None = None,
    turn: Side = WHITE,
    unique: bool = False,
    puzzle: bool = False,
    strict: bool = False,
    distinct: bool = False,
    longest: bool = False,
    seed: int | None = None,
    seconds: float = 10.0,
) -> Iterator[tuple[Position, int]]:
    """Yield different positions in random order, each with its distance.

    The positions have the distance `dtq`, or any distance if that is None. Their material is one
    of those named, or any of up to `pieces` pieces. The other options narrow the choice:

    - `problem` keeps the materials that may start a game of part 1 or 2.
    - `unique` keeps positions with a single best move.
    - `puzzle` keeps sound puzzles, and `strict` keeps only strict ones. See docs/finding.md.
    - `distinct` skips mirror images and rotations of earlier positions. `strict` implies it.
    - `longest` keeps wins, and yields the longest first.

    With all the tables it needs, it yields every such position. Where a table is missing it
    searches, and ends without an error once `seconds` have passed.

    >>> position, dtq = next(find_positions(tables, "QRvQN", range(5, 10), seed=1))
    >>> tables.probe(position) == dtq
    True
    """
    oracle = oracle_for(tables, seconds)
    materials = Choice(material, pieces, problem).starting_materials()
    finder = Finder(
        Selection(oracle.tables, materials, dtq, turn, seed),
        oracle,
        unique=unique,
        puzzle=puzzle,
        strict=strict,
        distinct=distinct,
        longest=longest,
    )
    return finder.positions()


def sample_boards(
    tables: Tablebase,
    count: int,
    material: str | Iterable[str] = (),
    *,
    pieces: int | None = None,
    dtq: int | range | None = None,
    turn: Side = WHITE,
    seed: int | None = None,
) -> Batch:
    """Return the first `count` positions of `find_positions`, or all of them if there are fewer.

    The result is two arrays: N × 16 boards, and their N distances.

    >>> boards, distances = sample_boards(tables, 1000, pieces=4, seed=1)
    >>> boards.shape, distances.shape
    ((1000, 16), (1000,))
    """
    materials = Choice(material, pieces).starting_materials()
    selection = Selection(oracle_for(tables, seconds=0).tables, materials, dtq, turn, seed)
    return next(in_batches(selection.batches(), as_whole(count, "count", 1)), EMPTY_BATCH)
