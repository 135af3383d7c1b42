"""Find random positions with a given distance: in the tables, or by searching random boards."""

from __future__ import annotations  # `help` would spell out the types of the arrays.

from collections.abc import Collection, Iterable, Iterator

from ..engine.limit import Limit
from ..errors import InputError
from ..forecast.advice import missing_tables
from ..game.board import WHITE
from ..game.choice import Choice
from ..game.material import MAX_PIECES, Material
from ..game.position import Position
from ..game.sides import Side, as_side
from ..kernels.random_boards import as_seed
from ..store.matches import LabelledBoards
from ..tablebase import Tablebase, engine_of
from ..util.arguments import as_seconds, as_whole, is_collection, wrong_argument
from ..util.ranges import ceil_div
from .finder import Finder
from .sampling import Selection, as_distances, first_matches


def find_positions(
    tables: Tablebase,
    material: str | Iterable[str],
    dtq: int | Collection[int] | None,
    *,
    pieces: int | Collection[int] | None = None,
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
    Their material is one of those named, or any of up to `pieces` pieces. `pieces` may also be a
    collection of the exact sizes. The other options narrow the choice:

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
    materials = _materials_of(material, pieces, problem)
    finder = Finder(
        Selection(materials, as_distances(dtq), as_side(turn), as_seed(seed)),
        engine_of(tables),
        Limit(as_seconds(seconds)),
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
    pieces: int | Collection[int] | None = None,
    dtq: int | Collection[int] | None = None,
    turn: Side = WHITE,
    seed: int | None = None,
    uniform: bool = True,
    distinct: bool = False,
    seconds: float | None = None,
) -> LabelledBoards:
    """Return `count` different positions, or all that match if there are fewer.

    The result is two arrays: N × 16 boards, and their N distances. `dtq` is a distance, a
    collection of distances such as a range or a set, or None for any. A larger `count` continues
    the same list.

    The materials are those named, in that colour order alone, and all of up to `pieces` pieces. A
    collection gives the exact sizes, so `pieces=[6]` is all of six pieces. Do not take the names
    from `Tablebase.materials` for that: they give White the larger army, and so far too few losses.

    - With `uniform`, any set of matches is as likely as any other. Without it, each material gets
      an equal share, as far as its matches last.
    - With `distinct`, no board is a mirror image or a rotation of another.
    - With `seconds`, materials that are not built are searched, for that long a board. If a board
      stays open, or that time passes without a new match, `SearchLimitError` is raised. Its
      `boards` and `distances` hold the sample so far.

    >>> boards, distances = sample_boards(tables, 1000, pieces=4, dtq=range(3, 255))
    >>> boards.shape, distances.shape, 1 in distances
    ((1000, 16), (1000,), False)
    """
    engine, count = engine_of(tables), as_whole(count, "count", 1)
    limit = None if seconds is None else Limit(as_seconds(seconds))
    materials = _materials_of(material, pieces, None)
    if not limit and (absent := [each for each in materials if not engine.tables.has(each)]):
        raise missing_tables(tables.folder, absent, could_search=True)
    selection = Selection(materials, as_distances(dtq), as_side(turn), as_seed(seed))
    groups = [materials] if uniform else [[each] for each in materials]
    share = ceil_div(count, len(groups))
    streams = [
        selection._replace(materials=each).draw(engine, limit, distinct, share) for each in groups
    ]
    return first_matches(streams, count, selection.seed)


def _materials_of(
    names: str | Iterable[str], pieces: int | Collection[int] | None, problem: int | None
) -> list[Material]:
    if not is_collection(pieces):
        most = None if pieces is None else as_whole(pieces, "pieces")
        return Choice(names, most, problem).starting_materials()
    sizes = {as_whole(size, "pieces") for size in pieces}
    if not sizes or not sizes <= set(range(2, MAX_PIECES + 1)):
        raise wrong_argument("pieces", f"one or more sizes from 2 to {MAX_PIECES}", pieces)
    choice = Choice(names, max(sizes), problem)
    materials = choice.starting_materials()
    if chosen := [each for each in materials if each.pieces in sizes or each in choice.named]:
        return chosen
    raise InputError(f"no game of problem {problem} starts with {min(sizes)} pieces or more")
