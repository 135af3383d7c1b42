import threading

import click

from .shared import seconds_option, tables_option


@click.command("serve", short_help="Explore the tables in a browser.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8044,
    show_default=True,
    metavar="N",
    help="0 picks a free one.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--open", "open_page", is_flag=True, help="Open the page in your browser.")
@seconds_option(1, "Time to search where tables are missing.")
@tables_option
def command(port: int, host: str, open_page: bool, seconds: float, tables: str | None) -> None:
    """Serve an analysis board, the tables' statistics and their JSON routes.

    Only this machine can reach the page, unless --host says otherwise.
    """
    from tablebase.explorer.server import serve
    from tablebase.tablebase import Tablebase

    def announce(url: str) -> None:
        click.echo(f"Serving {tablebase.folder} at {url} (Ctrl-C stops)")
        if open_page:
            # With some browsers, `launch` blocks until they close, so it gets its own thread.
            threading.Thread(target=click.launch, args=[url], daemon=True).start()

    with Tablebase(tables) as tablebase:
        serve(tablebase, host, port, seconds, announce)
