import textwrap
from collections import Counter
from itertools import groupby

import click

from tablebase.errors import TablebaseError
from tablebase.game.material import Material, tables_up_to
from tablebase.game.problems import PROBLEM_NAMES, problem_tables
from tablebase.store.folder import (
    broken_link,
    build_command,
    built_tables,
    find_folder,
    refuse_broken_links,
    table_path,
)
from tablebase.store.reader import plainly_damaged
from tablebase.util.wording import counted, format_size

from .shared import print_columns, tables_option

_MOST_NAMED = 24


@click.command("list", short_help="Show which tables are built.")
@tables_option
def command(tables: str | None) -> None:
    """Show the folder, and the tables in it with their size, by piece count."""
    folder = find_folder(tables)
    print(f"Folder: {folder}")
    refuse_broken_links(folder)
    present = built_tables(folder)
    absent = set(built_tables(folder, with_broken_links=True)) - set(present)
    links = sorted(filter(None, (broken_link(table_path(folder, table)) for table in absent)))
    damaged = plainly_damaged(folder, present)
    sound = [table for table in present if table not in damaged]
    if sound:
        _print_tables({table: table_path(folder, table).stat().st_size for table in sound})
    elif not damaged and not links:
        print(f"No tables yet. Run {build_command(folder)}.")
    if faults := [*damaged.values(), *links]:
        print("", *faults, sep="\n")
        raise TablebaseError(f"{counted(len(faults), 'file')} could not be counted")


def _print_tables(sizes: dict[Material, int]) -> None:
    possible = Counter(table.pieces for table in tables_up_to(max(t.pieces for t in sizes)))
    groups = [(pieces, list(group)) for pieces, group in groupby(sizes, lambda table: table.pieces)]
    rows: list[list[object]] = [["Pieces", "Tables", "Positions", "Size"]]
    for pieces, group in [*groups, (0, list(sizes))]:
        rows.append(
            [
                pieces or "all",
                f"{len(group):,} of {possible[pieces]:,}" if pieces else len(group),
                sum(table.table_positions() for table in group),
                format_size(sum(sizes[table] for table in group)),
            ]
        )
    print()
    print_columns(rows, ">>>>")
    print()
    for problem, name in PROBLEM_NAMES.items():
        needed = problem_tables(problem)
        built = sum(table in sizes for table in needed)
        state = "complete, so every game is a lookup" if built == len(needed) else "incomplete"
        print(f"Problem {problem} ({name}): {built:,} of {len(needed):,} tables; {state}")
    for pieces, group in groups:
        if len(group) < possible[pieces]:
            names = " ".join(map(str, group[:_MOST_NAMED]))
            more = " ... (`tb stats --by material` names all)" if len(group) > _MOST_NAMED else ""
            print("\n" + textwrap.fill(f"Built with {pieces} pieces: {names}{more}", 80))
