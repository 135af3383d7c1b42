"""Make plane.svg, the diagrams of results.md, learning.png and explorer.png."""

import csv
import re
import runpy
import shutil
import subprocess
from pathlib import Path

from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

from tablebase import QUEEN, Position, Tablebase
from tablebase.game.board import PIECE_BY_SYMBOL, SQUARE_NAMES, WHITE
from tablebase.game.svg import board_svg

DOCS = Path(__file__).parent
PLACEMENT = {"b2": "P", "c3": "n"}
SHADES = {
    "impossible": "#ffffff",
    "won on ply 1: not stored": "#dfe3dc",
    "won later": "#2c7a52",
    "drawn": "#e0b341",
    "lost": "#b23f33",
}
CELL, LEFT, TOP = 20, 370, 56
DRAWN_START = "nbqr/1rpp/PPR1/RQBN w"


def label(x: float, y: float, text: object, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {style}>{text}</text>'


def cell(x: int, y: int, shade: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{CELL}" height="{CELL}" fill="{shade}" stroke="#bbb"/>'


def write_svg(name: str, width: int, height: int, parts: list[str]) -> None:
    (DOCS / name).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'font-family="sans-serif" font-size="11"><rect width="{width}" height="{height}" '
        f'fill="#fff"/>{"".join(parts)}</svg>\n'
    )


def plane_cell(tables: Tablebase, board: bytes, white: int, black: int) -> str:
    x, y = LEFT + CELL * black, TOP + CELL * white
    impossible, at_once, won, drawn, lost = SHADES.values()
    if white == black or board[white] or board[black]:
        return cell(x, y, impossible)
    codes = memoryview(board).cast("b").tolist()
    codes[white], codes[black] = QUEEN, -QUEEN
    dtq = tables.probe(Position.from_array(codes))
    shade = at_once if dtq == 1 else won if dtq > 0 else lost if dtq < 0 else drawn
    plies = abs(dtq) if abs(dtq) > 1 else ""
    return cell(x, y, shade) + label(x + 10, y + 14, plies, 'text-anchor="middle" fill="#fff"')


def draw_plane(tables: Tablebase) -> None:
    board = bytes(PIECE_BY_SYMBOL.get(PLACEMENT.get(name, ""), 0) for name in SQUARE_NAMES)
    parts = [f'<g transform="translate(16 {TOP + 20})">{board_svg(board, WHITE)}</g>']
    parts += [plane_cell(tables, board, *divmod(queens, 16)) for queens in range(256)]
    for square, name in enumerate(SQUARE_NAMES):
        parts.append(label(LEFT + CELL * square + 10, TOP - 6, name))
        parts.append(label(LEFT - 12, TOP + CELL * square + 14, name))
    for row, (meaning, shade) in enumerate(SHADES.items()):
        parts += [cell(710, TOP + 28 * row, shade), label(738, TOP + 28 * row + 14, meaning, "")]
    parts.append(label(710, TOP + 160, "Numbers are plies.", ""))
    heading = 'text-anchor="middle" font-size="14"'
    parts.append(label(154, TOP + 6, "A placement of QPvQN", heading))
    parts.append(label(LEFT + 160, TOP - 28, "Black queen", heading))
    parts.append(label(-TOP - 160, LEFT - 34, "White queen", f'{heading} transform="rotate(-90)"'))
    write_svg("plane.svg", 890, 395, parts)


def draw_boards(name: str, captions: dict[str, str]) -> None:
    """Draw a row of positions, which are given as the FENs that the captions belong to."""
    parts = []
    for column, (fen, caption) in enumerate(captions.items()):
        board = Position.from_fen(fen).svg()
        text = label(138, 302, caption, 'text-anchor="middle" font-size="17"')
        parts.append(f'<g transform="translate({8 + 292 * column} 8)">{board}{text}</g>')
    write_svg(name, 292 * len(captions), 324, parts)


def published(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DOCS.parent / "data" / name).read_text().splitlines()))


def draw_results() -> None:
    records = published("records.csv")
    exact, known = ([row for row in records if row["exact"] == word] for word in ("true", "false"))
    shown = *exact[-2:], max(known, key=lambda row: int(row["plies"]))
    draw_boards(
        "records.svg", {r["fen"]: f"{r['pieces']} pieces: {r['plies']} plies" for r in shown}
    )
    largest = published("zugzwangs.csv")[-1]
    captions = {
        largest["full_point_fen"]: "Whoever moves loses",
        largest["half_point_fen"]: "White loses, Black only draws",
        DRAWN_START: "A drawn start",
    }
    draw_boards("zugzwangs-and-start.svg", captions)


def plot_learning() -> None:
    scores = runpy.run_path(str(DOCS.parent / "examples" / "learn.py"))["main"]()
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for column, axes in enumerate(figure.subplots(1, 2, sharey=True)):
        for offset, colour, name in (-0.2, "#2c7a52", "network"), (0.2, "#a9b0a6", "random"):
            shares = [100 * each[column] for each in scores[name].values()]
            rows = [row + offset for row in range(len(shares))]
            axes.bar_label(axes.barh(rows, shares, 0.4, color=colour, label=name), fmt=" %.1f")
        axes.set_yticks(range(len(shares)), list(scores["network"]))
        axes.set(xlim=(0, 115), ylim=(len(shares) - 0.4, -0.6), xticks=[])
        axes.set_title(f"Moves that keep the {('result', 'distance')[column]}, in %")
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    figure.savefig(DOCS / "learning.png", dpi=110)


def screenshot_explorer() -> None:
    server = subprocess.Popen(["tb", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True)
    try:
        address = re.search(r"http://\S+", server.stdout.readline())[0]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
            )
            page = browser.new_page(viewport={"width": 1120, "height": 760})
            page.goto(f"{address}?fen=2Q1/1n2/RP2/3q_w", wait_until="networkidle")
            page.wait_for_selector("#bars button")
            page.screenshot(path=DOCS / "explorer.png", full_page=True)
    finally:
        server.terminate()


if __name__ == "__main__":
    draw_plane(Tablebase())
    draw_results()
    plot_learning()
    screenshot_explorer()
