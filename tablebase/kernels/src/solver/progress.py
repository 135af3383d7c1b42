"""How other threads follow a solver's work, and stop it."""

import cython
from cython import address, cclass, cfunc, declare, exceptval, final, nogil, pointer
from cython.cimports.bits import add_atomically, flag_is_set, raise_flag, read_atomically
from cython.cimports.libc.math import pow
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.solver_structs import ProgressState, Slice

if not cython.compiled:
    from .numbering import colours_solved

# Roughly how much of the time each step takes, in per cent.
CONVERT_SHARE = declare(cython.double, 25)
DECIDE_SHARE = declare(cython.double, 65)
COLLECT_SHARE = declare(cython.double, 10)


class StoppedError(Exception):
    """The work was stopped through its `Monitor`."""


@final
@cclass
class Monitor:
    progress: ProgressState

    def stop(self) -> None:
        raise_flag(address(self.progress.stop))

    def raise_if_stopped(self) -> None:
        if flag_is_set(address(self.progress.stop)):
            raise StoppedError

    def advance(self, placements: cython.double) -> None:
        """Count work that is not the solver's."""
        add_atomically(address(self.progress.work_done), cython.cast(uint64_t, 100 * placements))

    @property
    def placements_done(self) -> float:
        """An estimate that includes partly solved placements, and ends below the true total."""
        return read_atomically(address(self.progress.work_done)) / 100.0


@cfunc
@nogil
@exceptval(-1)
def report_progress(slice: pointer[Slice], work: cython.double) -> cython.int:
    """Add to the work done, and raise StoppedError if another thread has asked for a stop."""
    if work >= 1:
        add_atomically(address(slice.progress.work_done), cython.cast(uint64_t, work))
    if flag_is_set(address(slice.progress.stop)):
        raise StoppedError
    return 0


@cfunc
@nogil
@exceptval(check=False)
def ply_share(slice: pointer[Slice]) -> cython.double:
    """Estimate that each ply takes a tenth of the time left in one colour's induction."""
    return DECIDE_SHARE / colours_solved(slice) * 0.1 * pow(0.9, slice.ply - 2)
