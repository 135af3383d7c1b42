"""Windows refuses to rename or open a file while, say, a virus scanner is looking at it."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_PAUSES = (0.01, 0.03, 0.1, 0.3, 1) if sys.platform == "win32" else ()


def when_not_in_use(action: Callable[[], Result]) -> Result:
    for seconds in _PAUSES:
        try:
            return action()
        except PermissionError:
            time.sleep(seconds)
    return action()
