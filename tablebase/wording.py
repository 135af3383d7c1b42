"""Sizes and durations, as people write and read them."""

import re

from .errors import InputError
from .text import quoted

_PREFIXES = "KMGTP"


def parse_size(text: str) -> int:
    """Read `8G`, `512MiB`, `1.5 GB` or a number of bytes. Only `GB` and its kin are decimal."""
    match = re.fullmatch(r"\s*([0-9]{1,20}(?:\.[0-9]+)?)\s*(?:([KMGTP])(I?B?)|B?)\s*", text.upper())
    if not match:
        raise InputError(f"{quoted(text)} is no size; write it like 8G or 512M")
    number, prefix, ending = match.groups()
    base = 1000 if ending == "B" else 1024
    unit: int = base ** (_PREFIXES.index(prefix) + 1 if prefix else 0)
    return round(float(number) * unit)


def format_size(size: float) -> str:
    if size < 1000:
        return f"{size:.0f} B"
    for prefix in "kMGTP":
        size /= 1000
        if size < 999.5 or prefix == "P":
            break
    return f"{size:.1f} {prefix}B" if size < 99.95 else f"{size:.0f} {prefix}B"


def format_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.1f} s"
