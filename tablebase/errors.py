"""The package's exceptions. Each message says what went wrong, where, and what to do."""

from collections.abc import Sequence
from typing import Any


class TablebaseError(Exception):
    """The base of all errors that this package raises on purpose."""


class InputError(TablebaseError, ValueError):
    """A position, move, material, option or file breaks the rules or cannot be read."""


class MissingTableError(TablebaseError):
    """A table that the question needs has not been built."""

    folder: Any = None
    materials: Sequence[Any] = ()  #: the missing tables, until the message names a remedy


class DamagedTableError(TablebaseError):
    """A table file cannot be trusted, so nothing is answered from it."""

    table: str | None = None  #: the name of the table, if one file is at fault


class ForeignFileError(DamagedTableError):
    """A sound file holds other data, or a later release's table. Even a repair leaves it alone."""


class SearchLimitError(TablebaseError):
    """A search ran out of time before it had an exact answer."""

    unsettled: Sequence[int] = ()  #: from `probe_boards` and `probe_moves`: the rows left open
    #: From those, the array that they would have returned, with `UNSETTLED` where it is open.
    #: From `sample_boards`, the distances of `boards`.
    distances: Any = None
    boards: Any = None  #: from `sample_boards`: the fair sample that was drawn before the error


class BuildError(TablebaseError):
    """A build was refused or could not finish. Tables that were finished stay valid."""
