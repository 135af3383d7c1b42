"""Link a table's moves to the tables that they lead to."""

from collections.abc import Container

from ..game.dependencies import MoveKind, move_kinds
from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of, kind_number, side_of
from .cache import TableCache


def link_tables(
    table: Material,
    cache: TableCache,
    own: list[kernels.TableHalf],
    only: Container[MoveKind] | None = None,
) -> kernels.TableLinks:
    """Link every kind of move, or `only` some. Those that stay in the table lead to `own`."""

    def link(move: MoveKind) -> tuple[kernels.TableHalf, bool] | None:
        if only is not None and move not in only:
            return None
        if move.child == table:
            return own[side_of(not move.mover)], False
        return cache.values(move.child, not move.mover)

    links = {
        (side_of(move.mover), kind_number(move.captured), kind_number(move.promotion)): link(move)
        for move in move_kinds(table)
    }
    return kernels.TableLinks(index_of(table), links)
