"""Find random positions with a given distance: in the tables, or by searching random boards."""

from collections.abc import Collection, Iterable, Iterator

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
    dtq: int | Collection[int] | None,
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

    `dtq` is their distance, a collection of distances such as a range or a set, or None for any.
    Their material is one of those named, or any of up to `pieces` pieces. The other options narrow
    the choice:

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
    dtq: int | Collection[int] | None = None,
    turn: Side = WHITE,
    seed: int | None = None,
    uniform: bool = False,
) -> Batch:
    """Return `count` different positions, or all that match if there are fewer.

    The result is two arrays: N × 16 boards, and their N distances. `dtq` is a distance, a
    collection of distances such as a range or a set, or None for any.

    With `uniform`, any set of matching positions is as likely as any other. Use it for statistics
    and training. Without it, they are the first positions of `find_positions`. Those are clustered,
    however many they are, if one material is named with `dtq`, or if more than 1% of the matches
    are asked for: they then come from a few parts of a table, and share the squares of some pieces.

    >>> all_but_ply_1 = set(range(-254, 254)) - {1}
    >>> boards, distances = sample_boards(tables, 1000, pieces=4, dtq=all_but_ply_1, uniform=True)
    >>> boards.shape, distances.shape, 1 in distances
    ((1000, 16), (1000,), False)
    """
    materials = Choice(material, pieces).starting_materials()
    selection = Selection(oracle_for(tables, seconds=0).tables, materials, dtq, turn, seed)
    count = as_whole(count, "count", 1)
    if uniform:
        return selection.uniform_sample(count)
    return next(in_batches(selection.batches(), count), EMPTY_BATCH)
