"""Count a thread's nodes, and poll Python, which may stop the search or release its tables."""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.bits import flag_is_set
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.string import memset
from cython.cimports.search_structs import LINK_SLOTS, NODES_PER_CHARGE, Context, TableLink

if not cython.compiled:
    from .transposition_table import grow_if_full

NODES_PER_POLL = declare(cython.int, 1 << 15)  # a few milliseconds


@cclass
class SearchThread:
    """The base of `Search`: the Python objects that compiled code calls or keeps alive."""

    context: Context
    open_table: object
    linked: list[object]  # the tables that `context.links` point into
    check = declare(object, visibility="public")

    def release_tables(self) -> None:
        """Let go of the tables' values. They are asked for again when they are needed."""
        if self.context.link_count:
            memset(self.context.links, 0, LINK_SLOTS * cython.sizeof(TableLink))
            self.context.link_count = 0
            self.linked.clear()


@cfunc
@cython.with_gil
@exceptval(-1)
def _poll(context: pointer[Context]) -> cython.int:
    context.until_poll = NODES_PER_POLL
    PyErr_CheckSignals()
    if flag_is_set(address(context.halted)):
        raise TimeoutError
    if context.owner:
        thread = cast(SearchThread, context.owner)
        if thread.check is not None and thread.check():
            thread.release_tables()
    return 0


@cfunc
@nogil
@exceptval(-1)
def charge_nodes(context: pointer[Context], nodes: cython.int) -> cython.int:
    """Count work towards the next poll, and poll if it is due or the search has been halted."""
    context.until_poll -= nodes
    if context.until_poll < 0 or flag_is_set(address(context.halted)):
        _poll(context)
    return 0


@cfunc
@inline
@nogil
@exceptval(-1)
def count_node(context: pointer[Context]) -> cython.int:
    context.nodes += 1
    if context.nodes % NODES_PER_CHARGE == 0:
        if context.tt:
            grow_if_full(context)
        charge_nodes(context, NODES_PER_CHARGE)
    return 0
