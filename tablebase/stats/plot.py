"""Draw a report as curves or as a heat map. This needs matplotlib, from the extra `plot`."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.typing import ColorType

from ..game.distance import LOSSES, WINS
from ..game.material import army_order, parse_material
from ..system.files import write_file
from .estimate import Estimate
from .report import ALL, Report

_MOST_CURVES = 10  # More materials than this get a heat map.
_MARKERS = "osD^vP<X>p"
_INCHES_PER_ARMY = 0.115  # The room that an army's name takes along an axis of the heat map.


def save_plot(report: Report, path: Path, shares: bool) -> None:
    """Save the report's figure, in the format that the path's suffix names."""
    # Publishers refuse matplotlib's default Type 3 fonts. Type 42 is TrueType.
    with rc_context({"pdf.fonttype": 42}), io.BytesIO() as picture:
        figure_of(report, shares).savefig(picture, format=path.suffix[1:].lower(), dpi=200)
        write_file(path, picture.getvalue())


def figure_of(report: Report, shares: bool) -> Figure:
    is_heat_map = report.by_material and len(report.rows) > _MOST_CURVES
    figure = _heat_maps(report) if is_heat_map else _curves(report, shares)
    figure.suptitle(report.title)
    return figure


def _curves(report: Report, shares: bool) -> Figure:
    figure = Figure(figsize=(10.0, 5.0), layout="constrained")
    wins, losses = figure.subplots(1, 2, sharex=True, sharey=True)
    rows = report.rows if report.by_material or report.exact else report.rows_and_total
    handles = []
    for number, (label, row) in enumerate(rows.items()):
        colour = "black" if label == ALL else _colour(report, number)
        style: dict[str, Any] = {
            "color": colour,
            "linestyle": "-" if row.exact else "--",
            "linewidth": 1.1,
            "marker": _MARKERS[number % len(_MARKERS)],
            "markersize": 3.2,
            "markeredgewidth": 0.7,
            "markerfacecolor": colour if row.exact else "white",
        }
        # A sample's longest win is far below the true one, so only exact rows give theirs.
        record = f" (longest win: {row.longest_win_plies or 'none'})" if row.exact else ""
        handles.append(Line2D([], [], label=label + record, **style))
        for axes, distances in ((wins, WINS), (losses, LOSSES)):
            _draw_curve(axes, row, distances, 1 if shares else row.positions, style)

    of_what = "the remaining positions" if report.nontrivial else "positions"
    wins.set(yscale="log", ylabel=f"Share of {of_what}" if shares else "Positions")
    for axes, title in ((wins, "Wins"), (losses, "Losses")):
        axes.set(title=title, xlabel="Plies to the capture of the queen")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        if not axes.lines:
            note = "None" if report.exact else "None found"
            axes.text(0.5, 0.5, note, ha="center", color="grey", transform=axes.transAxes)
    wins.set_xlim(0, max(wins.get_xlim()[1], 4))
    if not shares:
        wins.set_ylim(bottom=max(wins.get_ylim()[0], 0.7))
    key = None if report.exact else "Filled: exact\nOpen: estimated, with 95% intervals"
    figure.legend(
        handles=handles,
        loc="outside right center",
        title=key,
        alignment="left",
        frameon=False,
        fontsize="small",
        title_fontsize="small",
    )
    return figure


def _colour(report: Report, number: int) -> ColorType:
    """Give numbers of pieces a scale of colours, and other rows colours that differ clearly."""
    if report.by_material or len(report.rows) <= 2:
        return colormaps["tab10"](number)
    return colormaps["viridis"](0.9 - 0.85 * number / (len(report.rows) - 1))


def _draw_curve(
    axes: Axes, row: Estimate, distances: range, scale: int, style: dict[str, Any]
) -> None:
    """Draw the lengths that occur, since a log scale has no place for zero.

    An estimate is drawn only where a sample found that length. Elsewhere its value would show
    just the built tables, which may be a tiny part of the row.
    """
    found = {1, *(dtq for sample in row.samples for dtq in sample.histogram)}
    shown = {dtq for dtq, share in row.histogram.items() if share.value and dtq in distances}
    if not row.exact:
        shown &= found
    if not shown:
        return
    distances = distances[: max(map(distances.index, shown)) + 1]
    plies = np.abs(distances)
    gap = [np.nan] * 3
    value, low, high = scale * np.transpose(
        [row.share(d) if d in shown else gap for d in distances]
    )
    axes.plot(plies, value, **style)
    if not row.exact:
        axes.vlines(plies, low, high, color=style["color"], linewidth=0.8, alpha=0.45)


def _heat_maps(report: Report) -> Figure:
    rows = {parse_material(name): row for name, row in report.rows.items()}
    whites, blacks = (
        sorted(set(armies), key=army_order, reverse=True) for armies in zip(*rows, strict=True)
    )
    width, height = (max(3.0, _INCHES_PER_ARMY * len(armies)) for armies in (blacks, whites))
    figure = Figure(figsize=(2 * width + 3.4, height + 1.6), layout="constrained")
    won, length = np.full((2, len(whites), len(blacks)), np.nan)
    estimated = []
    for material, row in rows.items():
        y, x = whites.index(material.white), blacks.index(material.black)
        won[y, x] = row.wins.value
        length[y, x] = mean.value if (mean := row.mean_win) else np.nan
        if not row.exact:
            estimated.append((x, y))

    panels = [
        ("Share of positions that White wins", won, "viridis", PercentFormatter(1)),
        ("Mean length of White's wins, in plies", length, "plasma", None),
    ]
    for axes, (title, values, colours, ticks) in zip(figure.subplots(1, 2), panels, strict=True):
        image = axes.imshow(values, colours, origin="lower", aspect="auto", interpolation="none")
        figure.colorbar(image, format=ticks, aspect=30)
        axes.set(title=title, xlabel="Black's pieces", ylabel="White's pieces")
        axes.set_xticks(range(len(blacks)), blacks, rotation=90, fontsize=7)
        axes.set_yticks(range(len(whites)), whites, fontsize=7)
        if estimated:
            axes.scatter(*zip(*estimated, strict=True), 5, "white", edgecolors="black", lw=0.3)
    note = "A cell is blank if its material is not covered, or if it has no win to measure."
    if estimated:
        margin = max(max(v - low, high - v) for v, low, high in (r.wins for r in rows.values()))
        note += "\nA dot marks an estimate. "
        note += f"The 95% intervals of the shares reach up to {100 * margin:.1f} points either way."
    figure.supxlabel(note, fontsize="small")
    return figure
