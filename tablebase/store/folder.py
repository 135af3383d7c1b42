"""Where tables are kept and which ones are there. Nothing here opens a table."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import InputError, MissingTableError, TablebaseError
from ..game.material import Material, listing_order, parse_material
from ..util.arguments import as_path
from ..util.wording import command_line

Folder = str | os.PathLike[str]
SUFFIX = ".h5"
_FILE_NAME = re.compile(r"(Q[RBNP]*vQ[RBNP]*)\.h5")


def find_folder(folder: Folder | None) -> Path:
    """Take the folder given, else TB_TABLES, else the platform's folder for user data."""
    given = None if folder is None else as_path(folder)
    chosen = given or os.environ.get("TB_TABLES") or _user_data_folder()
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", chosen):
        raise InputError(
            f"{chosen} is an address, but tables are kept in a folder. "
            "Mount it, and give the folder's path."
        )
    path = Path(os.path.expanduser(chosen))  # noqa: PTH111 (Path's raises for an unknown user)
    if chosen.startswith("~") and path.parts[0] == "~":
        raise InputError(f"cannot find {chosen}: this user has no home directory")
    if os.path.isfile(path):  # noqa: PTH113 (Path's raises for a closed folder)
        raise InputError(f"{path} is a file, but tables are kept in a folder")
    return path


def _user_data_folder() -> str:
    """A user with no home directory, as in many containers, gets the system's data folder."""
    from platformdirs import PlatformDirs

    folders = PlatformDirs("queen-tablebase", appauthor=False)
    with suppress(RuntimeError):  # Older versions of platformdirs leave the `~` in instead.
        if not folders.user_data_dir.startswith("~"):
            return folders.user_data_dir
    return folders.site_data_dir


def table_path(folder: Path, material: Material) -> Path:
    return folder / f"{material.table()}{SUFFIX}"


def path_to_write(folder: Path, material: Material) -> Path:
    """Follow a table's link, unless it leads to another table, which writing would destroy."""
    path = table_path(folder, material)
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    return path if _FILE_NAME.fullmatch(target.name) and target.name != path.name else target


def broken_link(path: Path) -> str | None:
    """Say so if the path, or a folder above it, is a link to something that is not there."""
    for link in (path, *path.parents):
        try:
            link.stat()
        except FileNotFoundError:
            if link.is_symlink():
                return (
                    f"{link} is a link to {os.path.realpath(link)}, which is not there. "
                    "Mount its disk, or delete the link."
                )
        except OSError:  # Reading it will report the cause.
            break
        else:
            break
    return None


def refuse_broken_links(folder: Path, tables: Iterable[Material] = ()) -> None:
    """Raise `MissingTableError` if the folder, or one of these tables, is a broken link."""
    links = table_names(folder, with_broken_links=True) - table_names(folder)
    for path in (folder, *(table_path(folder, table) for table in tables if str(table) in links)):
        if fault := broken_link(path):
            raise MissingTableError(fault)


def table_names(folder: Path, *, with_broken_links: bool = False) -> set[str]:
    """List the materials that files are named after. A folder that does not exist has none."""
    try:
        with os.scandir(folder) as entries:
            files = (e for e in entries if _is_file(e) or (with_broken_links and e.is_symlink()))
            matches = (_FILE_NAME.fullmatch(file.name) for file in files)
            return {match[1] for match in matches if match}
    except FileNotFoundError:
        return set()
    except OSError as error:
        raise TablebaseError(f"cannot read the folder {folder}: {error.strerror}") from None


def _is_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file()
    except OSError:  # A link may loop. Count it, so that reading the table reports the cause.
        return True


def built_tables(folder: Path, *, with_broken_links: bool = False) -> list[Material]:
    """List the folder's tables, smallest first."""
    names = table_names(folder, with_broken_links=with_broken_links)
    return sorted(_tables_named(names), key=listing_order)


def _tables_named(names: set[str]) -> Iterator[Material]:
    for name in names:
        try:
            table = parse_material(name).table()
        except InputError:  # The name is no material of this game.
            continue
        if str(table) == name:
            yield table


def empty_folder_warning(folder: Folder | None) -> str | None:
    """Word a warning if the named folder has no tables, since its name may be mistyped."""
    if not (folder or os.environ.get("TB_TABLES")):
        return None
    path = find_folder(folder)
    if next(_tables_named(table_names(path)), None) is not None:
        return None
    absence = "is behind a broken link" if broken_link(path) else "does not exist"
    fault = "holds no tables" if path.exists() else absence
    return f"the folder {path}{'' if folder else ' (from TB_TABLES)'} {fault}"


def build_command(folder: Path, *arguments: object) -> str:
    """Write the `tb build` command for a folder, in backquotes."""
    words = ["tb", "build", *map(str, arguments)]
    usual = os.environ.get("TB_TABLES") or _user_data_folder()
    if folder.absolute() != Path(usual).absolute():
        words += ["--tables", str(folder)]
    return f"`{command_line(words)}`"


def not_built(folder: Path, materials: Iterable[Material]) -> MissingTableError:
    """Make the error for tables that are not there. `forecast.advice` adds the remedy."""
    tables = tuple(dict.fromkeys(material.table() for material in materials))
    if fault := next(filter(None, (broken_link(table_path(folder, t)) for t in tables)), None):
        return MissingTableError(fault)
    noun = "table" if len(tables) == 1 else "tables"
    error = MissingTableError(f"{folder} has no {noun} {', '.join(map(str, tables))}.")
    error.folder, error.materials = folder, tables
    return error
