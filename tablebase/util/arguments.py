"""Check the public functions' arguments. Each check returns a plain value or raises an error."""

import operator
import os
from collections.abc import Collection
from numbers import Real
from typing import Any, SupportsIndex, TypeGuard

from ..errors import InputError


def wrong_argument(name: str, expected: str, value: object) -> InputError:
    shown = repr(value)
    return InputError(f"{name} must be {expected}, not {shown[:57] + '...' * (len(shown) > 57)}")


def unwrapped(value: Any) -> Any:
    """Turn a NumPy scalar into the corresponding Python value."""
    return value.item() if getattr(value, "shape", None) == () else value


def as_whole(value: object, name: str, least: int | None = None) -> int:
    """Read an int or a NumPy integer, or a float such as 8e9 that is whole."""
    value = unwrapped(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, SupportsIndex) and not hasattr(value, "__len__"):
        number = operator.index(value)
        if least is None or number >= least:
            return number
    expected = "a whole number" if least is None else f"a whole number from {least} up"
    raise wrong_argument(name, expected, value)


def is_collection(value: object) -> TypeGuard[Collection[Any]]:
    """Does this hold several values? Text does not, nor does an array without dimensions."""
    is_single = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Collection) and not is_single


def as_seconds(seconds: object) -> float:
    seconds = unwrapped(seconds)
    if isinstance(seconds, Real) and float(seconds) >= 0:
        return float(seconds)
    raise wrong_argument("seconds", "a number from 0 up", seconds)


def as_text(value: object, name: str, example: str) -> str:
    if isinstance(value, str):
        return value
    raise wrong_argument(name, f'text such as "{example}"', value)


def as_path(path: object, name: str = "folder") -> str:
    if isinstance(path, str | os.PathLike) and "\0" not in (text := os.fsdecode(path)):
        if not text:
            raise InputError(f"{name} is empty")
        return text
    raise wrong_argument(name, "a path, as text or a Path", path)
