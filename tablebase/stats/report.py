"""The rows of a report, which the text and the plot both show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..game.board import BLACK, COLOUR_NAMES, WHITE
from ..game.material import Material, listing_order, reachable_armies
from .estimate import Estimate, combined, exactly
from .exact import MaterialStats, is_complete, materials_with

Group = int | str  # A number of pieces, a material's name, or ALL.
ALL = "all"


@dataclass(frozen=True)
class Report:
    title: str
    rows: dict[str, Estimate]
    total: Estimate | None  #: All rows together, or None if that would add nothing.
    by_material: bool
    nontrivial: bool

    @property
    def rows_and_total(self) -> dict[str, Estimate]:
        return self.rows | {ALL: self.total} if self.total else self.rows

    @property
    def exact(self) -> bool:
        return all(row.exact for row in self.rows.values())


def grouped(materials: Iterable[Material], by: str) -> dict[Group, list[Material]]:
    """Group materials by "pieces" or by "material"."""
    if by == "material":
        return {str(material): [material] for material in materials}
    groups: dict[Group, list[Material]] = defaultdict(list)
    for material in sorted(materials, key=listing_order):
        groups[material.pieces].append(material)
    return dict(groups)


def report_of(
    groups: dict[Group, Estimate], materials: Sequence[Material], by: str, nontrivial: bool
) -> Report:
    """Give each group of the materials a row, with White to move."""
    rows = {_label(members, by): groups[group] for group, members in grouped(materials, by).items()}
    subject = str(materials[0]) if len(materials) == 1 else f"{len(materials):,} materials"
    if len(materials) == len(list(reachable_armies())) ** 2:
        subject = "the whole game"
    total = combined(list(rows.values())) if len(rows) > 1 else None
    title = _title(f"{subject}, White to move", nontrivial)
    return Report(title, rows, total, by == "material", nontrivial)


def _label(materials: list[Material], by: str) -> str:
    """Call a row by its number of pieces only if it covers all such materials."""
    pieces = materials[0].pieces
    if by == "pieces" and is_complete(materials):
        return f"{pieces} pieces"
    if len(materials) == 1:
        return str(materials[0])
    return f"{len(materials):,} of {materials_with(pieces):,} materials with {pieces} pieces"


def exact_report(
    stats: MaterialStats, materials: Sequence[Material], by: str, nontrivial: bool
) -> Report:
    """Report on built materials. A single one gets a row for each side to move."""
    if len(materials) == 1:
        sides = {
            f"{COLOUR_NAMES[turn]} to move": exactly(stats.distribution(materials[0], turn))
            for turn in (WHITE, BLACK)
        }
        return Report(_title(str(materials[0]), nontrivial), sides, None, False, nontrivial)
    groups = {
        group: combined([exactly(stats.white_to_move[member]) for member in members])
        for group, members in grouped(materials, by).items()
    }
    return report_of(groups, materials, by, nontrivial)


def _title(subject: str, nontrivial: bool) -> str:
    return f"Win lengths in {subject}" + (", without the wins on ply 1" if nontrivial else "")
