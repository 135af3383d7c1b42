"""The solver as Python sees it: it checks the arguments, owns the memory and enlists threads."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cython
from cython import address, cast, cclass, cfunc, exceptval, final, nogil, pointer, sizeof, with_gil
from cython.cimports.bits import BLACK, WHITE, add_atomically, ceil_div
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memcmp
from cython.cimports.solver_structs import (
    COLLECT,
    CONVERT,
    MEASURE,
    SEGMENT,
    TILE,
    Scratch,
    Slice,
    SliceHalf,
)
from cython.cimports.structs import MOST_QUIET

if not cython.compiled:
    from ..table.links import TableLinks
    from ..table.listing import board_at
    from .buffers import (
        Worker,
        allocate_half,
        allocate_numbering,
        allocate_players,
        new_buffer,
        set_width,
    )
    from .histogram import first_with_distance, total_of
    from .moves import link_columns
    from .numbering import choose_rows, colours_solved
    from .progress import Monitor
    from .solve import solve_slice
    from .tasks import run_step, take_tasks


@cfunc
@with_gil
@exceptval(-1)
def _share_step(owner: cython.p_void, scratch: pointer[Scratch]) -> cython.int:
    """Run the current step on the thread pool, and tell `scratch` the last ply that has work."""
    solver = cast(Solver, owner)
    if solver.slice.step == COLLECT:  # frees the sets before the outputs take their memory
        solver.induction_buffers.clear()
    solver.share(solver.work, solver.slice.tasks)
    if solver.slice.step == CONVERT:
        solver.convert_in_later_passes()
    worker: Worker
    for worker in solver.idle:
        scratch.last_ply = max(scratch.last_ply, worker.scratch.last_ply)
        worker.scratch.last_ply = 0
    return 0


@final
@cclass
class Solver:
    """Solves the `count` placements from `first`: whole slices, none of which leads to another.

    Each of `passes` links some conversions to their child tables, and is released before the next
    is taken. There may be several only with `share(work, tasks)`, which runs `work()` on up to
    `tasks` threads and waits for them. `pack` trades time for memory: see sets.py.
    """

    slice: Slice
    halves: SliceHalf[2]
    count: uint64_t
    totals: uint64_t[2]  # the number of quiet positions, by side to move
    links: TableLinks
    passes: Iterator[TableLinks]
    monitor: Monitor
    share: Any
    pack: cython.bint
    idle: list[Worker]
    buffers: list[object]
    induction_buffers: list[object]

    def __cinit__(
        self,
        passes: Iterable[TableLinks],
        first: uint64_t,
        count: uint64_t,
        monitor: Monitor,
        share: Callable[[Callable[[], None], int], None] | None = None,
        pack: cython.bint = False,
    ) -> None:
        self.passes = iter(passes)
        links: TableLinks = next(self.passes)
        numbering = address(links.index.numbering)
        size = numbering.per_slice
        if first % size or count % size or not first < first + count <= numbering.placements:
            raise IndexError("no such slices")
        if count != size if share else not links.is_whole:
            raise ValueError("`share` needs a single slice, and several passes need `share`")
        self.links, self.count, self.monitor, self.share, self.pack = (
            links,
            count,
            monitor,
            share,
            pack,
        )
        self.idle, self.buffers, self.induction_buffers = [], [], []
        slice = address(self.slice)
        slice.numbering, slice.links = numbering, address(links.links)
        slice.progress, slice.batch_first = address(monitor.progress), first
        if share is not None:
            slice.solver, slice.share_step = cast(cython.p_void, self), _share_step
        armies_differ = memcmp(numbering.counts, numbering.counts + 4, 4 * sizeof(cython.int))
        self.halves[BLACK].colour = BLACK
        slice.halves[WHITE] = self.halves
        slice.halves[BLACK] = self.halves + (
            BLACK if armies_differ or numbering.has_pawns else WHITE
        )

    def work(self) -> None:
        """Take tasks of the current step until none is left."""
        worker: Worker = self.idle.pop() if self.idle else self._new_worker()
        try:
            with nogil:
                take_tasks(address(self.slice), address(worker.scratch))
        except BaseException:
            add_atomically(address(self.slice.next_task), self.slice.tasks)  # stops the others
            raise
        finally:
            self.idle.append(worker)

    def solve(self) -> list[tuple[object, object, object, bytes]]:
        """Return the values, plane sizes, histogram and a longest win for White, then Black."""
        if self.slice.size:
            raise ValueError("a solver runs only once")
        try:
            return self._solve()
        finally:
            self.idle, self.buffers, self.induction_buffers = [], [], []

    @cfunc
    def _solve(self) -> list[tuple[object, object, object, bytes]]:
        slice = address(self.slice)
        for colour in range(colours_solved(slice)):
            allocate_numbering(slice.halves[colour], slice.numbering, self.buffers)
        worker = self._new_worker()
        scratch = address(worker.scratch)
        sizes = self._measure(scratch)
        # Tiny slices are solved several at a time, which spreads the fixed cost of each ply.
        per_slice = slice.numbering.per_slice
        at_once: uint64_t = min(self.count, per_slice * max(1, TILE // per_slice))
        values = self._allocate(sizes, at_once)
        with nogil:
            for number in range(ceil_div(self.count, at_once)):
                slice.first = slice.batch_first + number * at_once
                slice.size = min(at_once, self.count - number * at_once)
                solve_slice(slice, scratch)
        return [(values[c], sizes[c], *self._summarise(c, [worker, *self.idle])) for c in range(2)]

    @cfunc
    def convert_in_later_passes(self) -> cython.void:
        slice = address(self.slice)
        self.links.release()
        links: TableLinks
        for links in self.passes:
            if memcmp(links.index.numbering.counts, slice.numbering.counts, 8 * sizeof(cython.int)):
                raise ValueError("the passes are for different materials")
            slice.links, slice.is_later_pass = address(links.links), True
            slice.next_task = 0
            self.share(self.work, slice.tasks)
            links.release()

    @cfunc
    def _new_worker(self) -> Worker:
        return Worker(max(self.halves[WHITE].tile_planes, self.halves[BLACK].tile_planes))

    @cfunc
    def _measure(self, scratch: pointer[Scratch]) -> list[object]:
        """Number the planes, and return an array of their sizes for each side to move."""
        slice = address(self.slice)
        sizes: list[object] = []
        for colour in range(2):
            output = slice.outputs + colour
            output.plane_sizes = cast(pointer[uint8_t], new_buffer(sizes, self.count))
        slice.first, slice.size = slice.batch_first, self.count
        with nogil:
            for colour in range(colours_solved(slice)):
                choose_rows(slice.halves[colour], slice.numbering)
                link_columns(slice.halves[colour], slice.numbering)
            run_step(slice, scratch, MEASURE)
            for colour in range(2):
                self.totals[colour] = total_of(slice.outputs[colour].plane_sizes, self.count)
        return sizes

    @cfunc
    def _allocate(self, sizes: list[Any], at_once: uint64_t) -> list[object]:
        """Allocate the rest. Return the output arrays, which take no memory until written."""
        slice = address(self.slice)
        values: list[object] = []
        for colour in range(2):
            output, total = slice.outputs + colour, self.totals[colour]
            output.values = cast(pointer[uint8_t], new_buffer(values, total))
            segments = ceil_div(at_once, SEGMENT)
            output.segment_starts = cast(pointer[uint64_t], new_buffer(self.buffers, 8 * segments))
            if slice.halves[colour].colour == colour:
                most: uint64_t = min(total, at_once * MOST_QUIET)
                slices = at_once // slice.numbering.per_slice
                allocate_half(slice.halves[colour], slices, most, self.pack, self.buffers)
        fullest = max([half.max() for half in sizes]) if self.pack else MOST_QUIET
        allocate_players(slice, set_width(fullest, self.pack), self.induction_buffers)
        return values

    @cfunc
    def _summarise(self, colour: cython.int, workers: list[Worker]) -> tuple[object, bytes]:
        """Return the histogram by plies, and the board of the first longest win."""
        import numpy as np

        histogram = np.zeros(256, np.uint64)
        counts: uint64_t[::1] = histogram
        worker: Worker
        for worker in workers:
            for number in range(1024):
                counts[number % 256] += worker.scratch.counts[colour][number]
        longest: cython.int = 255
        while longest > 1 and not counts[longest]:
            longest -= 2
        found = first_with_distance(address(self.slice), colour, longest, self.count)
        return histogram, board_at(self.links.index, found // 256, found % 256)
