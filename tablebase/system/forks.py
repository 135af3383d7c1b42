"""Thread locks that are safe across a fork.

A fork copies a lock that is held, but not the thread that would release it.
"""

import os
import sys
import threading
from weakref import WeakSet

_LOCKS: "WeakSet[threading.Lock]" = WeakSet()


def fork_safe_lock() -> threading.Lock:
    """Make a lock that is released in a forked child.

    A fork can happen while the lock is held, so the data that it guards must be valid even then.
    """
    lock = threading.Lock()
    _LOCKS.add(lock)
    return lock


def _release_all() -> None:
    for lock in _LOCKS:
        # `release` fails on a lock that a thread had taken just before it got the GIL back. The
        # standard library resets its own locks with this method.
        lock._at_fork_reinit()  # type: ignore[attr-defined]


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_release_all)
