"""What a user can do about a missing table or a search that ran out, and what that costs."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..errors import MissingTableError
from ..game.dependencies import dependencies, solving_order, with_dependencies
from ..game.material import QUICK_PIECES, Material, tables_up_to
from ..store.folder import build_command, not_built
from ..system.machine import core_count, default_memory
from ..util.wording import format_duration, format_size

_HELPFUL_PIECES = (QUICK_PIECES, 7)  # These settle most draws, and build in about a minute.
_MORE_TIME_FACTOR = 10
_LONGEST_BUILD_SECONDS = 600  # If a build would take longer, a longer search is advised.


class _BuildEstimate(NamedTuple):
    seconds: float
    disk: int
    fits: bool

    def __str__(self) -> str:
        return f"about {format_duration(max(0.1, self.seconds))}, {format_size(self.disk)}"


def missing_tables(
    folder: Path, materials: Iterable[Material], could_search: bool = False
) -> MissingTableError:
    return with_remedy(not_built(folder, materials), could_search)


def with_remedy(error: MissingTableError, could_search: bool = False) -> MissingTableError:
    """Add to the store's error the build that would mend it, and what that costs.

    `could_search` says that the failed call would have searched if it had been given `seconds`.
    """
    folder, tables = error.folder, tuple(error.materials)
    if not tables:
        return error
    build = _build_of(folder, tables)
    if build.fits:
        verb = "Or run" if could_search else "Run"
        remedy = f"{verb} {build_command(folder, *tables)} ({build})."
    else:
        remedy = f"This machine has no room for that build ({format_size(build.disk)} or more)."
    if could_search:
        remedy = f"Give `seconds=` to search instead. {remedy}"
    elif not build.fits:
        remedy += " `tb probe`, `tb query` and `Tablebase.analyse` can search instead."
    return MissingTableError(f"{error} {remedy}")


@contextmanager
def remedies() -> Iterator[None]:
    """Give the remedy for any table that the store misses within this block or function."""
    try:
        yield
    except MissingTableError as error:
        raise with_remedy(error) from None


def search_advice(
    folder: Path, materials: Iterable[Material], seconds: float, option: str = "--seconds "
) -> str:
    """Say in one sentence how to settle these materials' positions, the cheapest way first."""
    tables = tuple(dict.fromkeys(material.table() for material in materials))
    longer = _MORE_TIME_FACTOR * max(1, seconds)
    ways = [(longer, f"allow more time, such as `{option}{longer:g}`")]
    smaller = _smaller_tables(folder, tables)
    own = _build_of(folder, tables, smaller[0] if smaller else _LONGEST_BUILD_SECONDS)
    if own.fits:
        ways.append((own.seconds, f"run {build_command(folder, *tables)} ({own})"))
    elif smaller:
        ways.append(smaller)
    sentence = ", or ".join(remedy for _, remedy in sorted(ways))
    return f"{sentence[0].upper()}{sentence[1:]}."


def _smaller_tables(folder: Path, tables: tuple[Material, ...]) -> tuple[float, str] | None:
    for pieces in _HELPFUL_PIECES:
        build = _estimate(folder, _all_tables(pieces))
        if build.disk and build.fits and pieces < max(table.pieces for table in tables):
            command = build_command(folder, "--pieces", pieces)
            return build.seconds, f"give the search more tables with {command} ({build})"
    return None


def _build_of(
    folder: Path, tables: tuple[Material, ...], seconds: float = math.inf
) -> _BuildEstimate:
    """Estimate building the tables and all that they lead to.

    Listing all of those can be slow, so stop as soon as the nearest ones do not fit.
    """
    build = _estimate(folder, tables, seconds)
    if build.fits:
        build = _estimate(folder, set(tables).union(*map(dependencies, tables)), seconds)
    return _estimate(folder, _with_dependencies(tables), seconds) if build.fits else build


_all_tables = lru_cache(tables_up_to)
_with_dependencies = lru_cache(with_dependencies)


def _estimate(
    folder: Path, tables: Iterable[Material], most_seconds: float = math.inf
) -> _BuildEstimate:
    """Add up the costs of those tables that the folder lacks."""
    from .plan import Plan  # Only a failure needs this.

    plan, memory = Plan.of(folder, sorted(tables, key=solving_order)), default_memory()
    if not plan.costs:
        return _BuildEstimate(0, 0, fits=True)
    if plan.obstacle(memory):
        return _BuildEstimate(math.inf, plan.disk, fits=False)
    seconds = plan.seconds(core_count(), memory)
    return _BuildEstimate(seconds, plan.disk, fits=seconds <= most_seconds)
