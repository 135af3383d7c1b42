"""The graph of materials: which ones a capture or a promotion leads to."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from .board import BLACK, WHITE
from .material import Material, in_order, listing_order


class MoveKind(NamedTuple):
    """A kind of move, and the material after it. `captured` and `promotion` may be empty."""

    mover: bool
    captured: str
    promotion: str
    child: Material


@cache
def _after_captures(army: str) -> dict[str, str]:
    return {letter: army.replace(letter, "", 1) for letter in ["", *army[1:]]}


@cache
def _after_promotions(army: str) -> dict[str, str]:
    letters = "RBN" if "P" in army else ""
    return {"": army} | {letter: in_order(army.replace("P", letter, 1)) for letter in letters}


@lru_cache(1024)
def move_kinds(material: Material) -> tuple[MoveKind, ...]:
    """List every kind of move, including the kind that neither captures nor promotes."""
    return tuple(
        MoveKind(
            mover, captured, promotion, Material(own, other) if mover else Material(other, own)
        )
        for mover, armies in ((WHITE, material), (BLACK, material.swapped()))
        for promotion, own in _after_promotions(armies[0]).items()
        for captured, other in _after_captures(armies[1]).items()
    )


@lru_cache(1024)
def dependencies(table: Material) -> frozenset[Material]:
    """Return the other tables that one move leads to."""
    return frozenset(move.child.table() for move in move_kinds(table)) - {table}


def with_dependencies(materials: Iterable[Material]) -> list[Material]:
    """List the materials' tables and all that they lead to, each after those that it needs."""
    found = newest = {material.table() for material in materials}
    while newest:
        newest = {needed for table in newest for needed in dependencies(table)} - found
        found = found | newest
    return sorted(found, key=solving_order)


def solving_order(table: Material) -> tuple[object, ...]:
    return table.pieces, table.pawns, listing_order(table)
