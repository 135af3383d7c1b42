"""Link a material's moves to the tables that they lead to."""

import cython
from cython import address, cclass, cfunc, final
from cython.cimports.bits import PAWN
from cython.cimports.libc.string import memset
from cython.cimports.structs import NOTHING, Link, Links

if not cython.compiled:
    from .index import Index
    from .values import TableHalf


@final
@cclass
class TableLinks:
    """The tables that a material's moves lead to. The constructor checks each of them.

    `links` maps the mover's side, the captured kind and the promoted kind to the values after
    such a move, and to whether their colours are swapped. None leaves such moves out.
    """

    links: Links
    index: Index
    in_use: list[TableHalf]
    is_whole: cython.bint

    def __cinit__(
        self, index: Index, links: dict[tuple[int, int, int], tuple[TableHalf, bool] | None]
    ) -> None:
        self.index = index
        self.in_use, self.is_whole = [], True
        for mover in range(2):
            for captured in range(NOTHING + 1):
                for promoted in (0, 1, 2, NOTHING):
                    counts = _counts_after(index.numbering.counts, mover, captured, promoted)
                    if min(counts) < 0:
                        continue
                    given = links[mover, captured, promoted]
                    if given is None:
                        self.is_whole = False
                    else:
                        values, swapped = given
                        link = self._link(values, swapped, 1 - mover, counts)
                        self.links.to[mover][captured][promoted] = link

    def release(self) -> None:
        """Drop the tables, which frees those that nothing else refers to."""
        memset(address(self.links), 0, cython.sizeof(Links))
        self.in_use, self.is_whole = [], False

    @cfunc
    def _link(
        self, values: TableHalf, swapped: cython.bint, side: cython.int, counts: list[int]
    ) -> Link:
        if values is None or values.reader.side != side ^ swapped:
            raise ValueError("a link leads to the wrong side to move")
        for piece in range(8):
            if values.reader.numbering.counts[piece ^ 4 * swapped] != counts[piece]:
                raise ValueError("a link leads to the wrong material")
        self.in_use.append(values)
        return Link(address(values.reader), swapped)


def _counts_after(counts: list[int], mover: int, captured: int, promoted: int) -> list[int]:
    if captured != NOTHING:
        counts[4 * (1 - mover) + captured] -= 1
    if promoted != NOTHING:
        counts[4 * mover + PAWN] -= 1
        counts[4 * mover + promoted] += 1
    return counts
