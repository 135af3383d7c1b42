"""What a user can do about a missing table."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import MissingTableError
from ..game.material import Material
from .folder import build_command


def missing_tables(folder: Path, materials: Iterable[Material]) -> MissingTableError:
    names = list(dict.fromkeys(str(material.table()) for material in materials))
    noun = "table" if len(names) == 1 else "tables"
    return MissingTableError(
        f"{folder} has no {noun} {', '.join(names)}. Run {build_command(folder, *names)}."
    )
