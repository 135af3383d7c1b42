"""Cut each step of the solver into tasks, which any number of threads take in turn."""

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import add_atomically, ceil_div
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.solver_structs import (
    COLLECT,
    CONVERT,
    DECIDE,
    DESCRIBE,
    MEASURE,
    SEGMENT,
    Scratch,
    Slice,
    Step,
)

if not cython.compiled:
    from .file_order import collect_values, convert_planes, measure_planes, plan_outputs
    from .histogram import count_values
    from .induction import decide_tile
    from .plane_info import describe_tile
    from .progress import COLLECT_SHARE, CONVERT_SHARE, ply_share, report_progress

# Adjacent tiles write to the same cache lines of the frontier, so a task is a run of tiles.
MOST_TASKS = declare(uint64_t, 256)


@cfunc
@nogil
@exceptval(-1)
def run_step(slice: pointer[Slice], scratch: pointer[Scratch], step: Step) -> cython.int:
    """Run all the tasks of a step, on several threads if the slice is shared."""
    half = slice.half
    if step == DESCRIBE:
        slices: uint64_t = slice.size // slice.numbering.per_slice
        half.planes, half.values_used = slices * half.rows_per_slice * half.columns, 0
    elif step == COLLECT:
        plan_outputs(slice)
    slice.step, slice.next_task = step, 0
    if step in (DESCRIBE, DECIDE):
        slice.tasks = min(MOST_TASKS, ceil_div(half.planes, half.tile_planes))
    else:
        slice.tasks = ceil_div(slice.size, SEGMENT)
    return slice.share_step(slice.solver, scratch) if slice.solver else take_tasks(slice, scratch)


@cfunc
@nogil
@exceptval(-1)
def take_tasks(slice: pointer[Slice], scratch: pointer[Scratch]) -> cython.int:
    while True:
        task = add_atomically(address(slice.next_task), 1)
        if task >= slice.tasks:
            return 0
        if slice.step in (DESCRIBE, DECIDE):
            _do_tiles(slice, scratch, task)
        else:
            _do_segment(slice, scratch, task)


@cfunc
@nogil
@exceptval(-1)
def _do_tiles(slice: pointer[Slice], scratch: pointer[Scratch], task: uint64_t) -> cython.int:
    tiles = ceil_div(slice.half.planes, slice.half.tile_planes)
    work: cython.double = ply_share(slice) * slice.size / tiles if slice.step == DECIDE else 0
    for tile in range(tiles * task // slice.tasks, tiles * (task + 1) // slice.tasks):
        if slice.step == DECIDE:
            decide_tile(slice, scratch, tile)
        else:
            describe_tile(slice, slice.half, tile)
        report_progress(slice, work)
    return 0


@cfunc
@nogil
@exceptval(-1)
def _do_segment(slice: pointer[Slice], scratch: pointer[Scratch], segment: uint64_t) -> cython.int:
    first: uint64_t = slice.first + segment * SEGMENT
    count: uint64_t = min(SEGMENT, slice.size - segment * SEGMENT)
    if slice.step == MEASURE:
        measure_planes(slice, first, count)
        return report_progress(slice, 0)
    if slice.step == CONVERT:
        convert_planes(slice, first, count)
        return report_progress(slice, 0 if slice.is_later_pass else CONVERT_SHARE * count)
    for colour in range(2):
        values = slice.outputs[colour].values + slice.outputs[colour].segment_starts[segment]
        collect_values(slice, colour, first, count, values)
        count_values(slice, colour, first, count, values, scratch.counts[colour])
    return report_progress(slice, COLLECT_SHARE * count)
