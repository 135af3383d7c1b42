"""End the processes that a child has detached from itself, as `setsid` and daemons do."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

assert sys.platform != "win32"

_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def ending_orphans() -> Iterator[None]:
    """On Linux, end what is left of the children that this block starts in sessions of their own.

    While this process is a "subreaper", a descendant whose parent ends becomes its child, and so
    can still be found.
    """
    if sys.platform != "linux":
        yield
        return
    spared = set(psutil.Process().children())
    _set_subreaper(True)
    try:
        yield
    finally:
        # Killing an orphan makes orphans of its children, so repeat until there are none.
        while orphans := set(psutil.Process().children()) - spared:
            for orphan in orphans:
                with suppress(psutil.Error, ProcessLookupError):
                    if os.getsid(orphan.pid) != os.getsid(0):
                        orphan.kill()
                        orphan.wait()
            spared |= orphans
        _set_subreaper(False)


def _set_subreaper(is_on: bool) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(is_on))
