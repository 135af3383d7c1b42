"""Serve a folder, where every search but that of one FEN goes on until it is stopped."""

import sys
import time
from functools import cache

from tablebase import Tablebase
from tablebase.engine.analysing import analyse
from tablebase.explorer import searches
from tablebase.explorer.server import serve

FOLDER, FEN = sys.argv[1:]


def endless_analysis(position, oracle, limit):
    if limit.seconds and position.fen() == FEN:
        return [settled(position)]
    while limit.seconds and not limit.is_stopped:
        time.sleep(0.005)
    return analyse(position, oracle, limit._replace(seconds=0))


@cache
def settled(position):
    tries = (Tablebase(FOLDER).analyse(position, seconds=2**doubling) for doubling in range(6))
    return next(analysis for analysis in tries if analysis.dtq is not None)


searches.analyse = endless_analysis
serve(Tablebase(FOLDER), "127.0.0.1", 0, 1, lambda address: print(address, flush=True))
