"""Serve a folder, where every search but that of one FEN goes on until it is stopped."""

import sys
from functools import cache

from tablebase import Tablebase
from tablebase.explorer.server import serve

FOLDER, FEN = sys.argv[1:]


class EndlessSearches(Tablebase):
    def analyse(self, position, *, seconds, stop):
        if seconds and position.fen() == FEN:
            return settled(position)
        if seconds:
            stop.wait()
        return super().analyse(position, seconds=0)


@cache
def settled(position):
    tries = (Tablebase(FOLDER).analyse(position, seconds=2**doubling) for doubling in range(6))
    return next(analysis for analysis in tries if analysis.dtq is not None)


serve(EndlessSearches(FOLDER), "127.0.0.1", 0, 1, lambda address: print(address, flush=True))
