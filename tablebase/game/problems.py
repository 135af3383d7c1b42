"""The two published problems: part I has no pawns, and part II is the whole game."""

from collections.abc import Iterable, Sequence
from functools import cache

from ..errors import InputError
from .board import BLACK, COLOUR_NAMES, WHITE
from .material import MAX_PIECES, Material, tables_up_to

PROBLEM_NAMES = {1: "part I", 2: "part II"}
PROBLEM_GAMES = range(1, 1001)  # how many a file may hold
PROBLEM_M_VALUES = range(1, 7)  # the values of m


def broken_constraint(problem: int, material: Material) -> str | None:
    """Say why the problem does not allow a game to start with this material, or return None."""
    most = {"pawns": 0 if problem == 1 else 2, "rooks": 2, "minor pieces": 2}
    for colour, army in zip((WHITE, BLACK), material, strict=True):
        counts = army.count("P"), army.count("R"), army.count("B") + army.count("N")
        for (kind, limit), count in zip(most.items(), counts, strict=True):
            if count > limit:
                allowed = f"at most {limit}" if limit else "no"
                return (
                    f"{PROBLEM_NAMES[problem]} gives a side {allowed} {kind}, "
                    f"but {COLOUR_NAMES[colour]} has {count}"
                )
    return None


def check_constraints(
    problem: int, materials: Iterable[Material], m_values: Sequence[int], source: str
) -> None:
    """Refuse a game file, given as each game's material and m, that the problem does not allow."""
    part = PROBLEM_NAMES[problem]
    if len(m_values) not in PROBLEM_GAMES:
        allowed = f"{PROBLEM_GAMES[0]} to {PROBLEM_GAMES[-1]:,}"
        raise InputError(f"{source}: {part} has {allowed} games in a file, not {len(m_values):,}")
    for number, (material, m) in enumerate(zip(materials, m_values, strict=True), 1):
        broken = broken_constraint(problem, material)
        if not broken and m not in PROBLEM_M_VALUES:
            broken = f"{part} has an m of {PROBLEM_M_VALUES[0]} to {PROBLEM_M_VALUES[-1]}, not {m}"
        if broken:
            raise InputError(f"{source}, game {number}: {broken}")


@cache
def problem_tables(problem: int, pieces: int = MAX_PIECES) -> list[Material]:
    """List the tables of up to that many pieces that the problem's games can reach."""
    # Without pawns nothing is promoted, so a game never leaves the starting limits.
    return [t for t in tables_up_to(pieces) if problem == 2 or not broken_constraint(problem, t)]
