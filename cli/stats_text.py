"""The text that `tb stats` prints."""

import math
from collections.abc import Callable, Iterable

from tablebase.game.board import BLACK
from tablebase.game.distance import LOSSES, WINS
from tablebase.game.material import parse_material
from tablebase.game.problems import PROBLEM_M_VALUES
from tablebase.stats.estimate import Estimate, exactly
from tablebase.stats.exact import MaterialStats
from tablebase.stats.intervals import Interval
from tablebase.stats.report import Report
from tablebase.util.wording import counted

from .shared import print_columns

_BAR_WIDTH = 36
_MOST_HISTOGRAMS = 8  # More materials than this share one histogram.


def print_report(report: Report, stats: MaterialStats | None, shares: bool) -> None:
    """Print a report. If it was read from `stats`, a table of materials has Black's results too."""
    rows = report.rows_and_total
    print(report.title + "\n")
    if not report.exact:
        _print_estimated_results(rows)
    elif stats and report.by_material:
        _print_both_sides(report.rows, stats)
    else:
        _print_rows(rows, ["Positions", "Wins", "", "Draws", "", "Losses", ""], _exact_results)

    print("\nShare of positions that are YES (won within m plies)")
    odd_m_values = PROBLEM_M_VALUES[::2]  # White captures only on odd plies.
    _print_rows(
        rows,
        [f"m = {m}, {m + 1}" for m in odd_m_values],
        lambda row: [_percent(row.yes_share(m)) for m in odd_m_values],
    )

    print(
        "\nLengths in plies" + ("" if report.exact else " (~ before a longest: the longest found)")
    )
    header = ["Wins: mean", "median", "longest", "Losses: mean", "median", "longest"]
    _print_rows(rows, header, _lengths)

    apart = len(report.rows) <= _MOST_HISTOGRAMS and report.by_material
    histograms = report.rows if apart or not report.total else {"White to move": report.total}
    for label, row in histograms.items():
        _print_histogram(f"Wins by length, {label}", row, WINS, shares)
        _print_histogram(f"Losses by length, {label}", row, LOSSES, shares)
    _print_longest_wins(report)


def _print_rows(
    rows: dict[str, Estimate], header: list[str], cells: Callable[[Estimate], Iterable[object]]
) -> None:
    lines = [[label, *cells(row)] for label, row in rows.items()]
    print_columns([["", *header], *lines], "<" + ">" * len(header))


def _exact_results(row: Estimate) -> list[object]:
    cells: list[object] = [row.positions]
    for distances in (WINS, [0], LOSSES):
        count = sum(row.counted.get(dtq, 0) for dtq in distances)
        cells += [count, f"{count / row.positions:.1%}"]
    return cells


def _print_both_sides(rows: dict[str, Estimate], stats: MaterialStats) -> None:
    results = ["draws", "losses", "longest"]
    lines: list[list[object]] = [
        ["Material", "Positions", "White: wins", *results, "Black: wins", *results]
    ]
    for name, white in rows.items():
        lines.append([name, white.positions])
        for side in (white, exactly(stats.distribution(parse_material(name), BLACK))):
            lines[-1] += [*_exact_results(side)[2::2], side.longest_win_plies or "-"]
    print_columns(lines, "<" + 9 * ">")
    print("Each side's results are with that side to move. The longest wins are in plies.")


def _print_estimated_results(rows: dict[str, Estimate]) -> None:
    _print_rows(
        rows,
        ["Positions", "Wins", "Draws", "Losses"],
        lambda row: [row.positions, *map(_percent, (row.wins, row.draws, row.losses))],
    )
    print("~ marks an estimate. Its 95% interval follows in brackets.")
    print("\nThe sample (wins on ply 1 are counted exactly, and need no search)")
    _print_rows(
        {label: row for label, row in rows.items() if not row.exact},
        ["Searched", "Unsettled", "Unsettled share"],
        lambda row: [
            sum(sample.size for sample in row.samples),
            sum(sample.unsettled for sample in row.samples),
            _percent(row.unsettled),
        ],
    )


def _lengths(row: Estimate) -> list[object]:
    mark = "" if row.exact else "~"
    cells: list[object] = []
    for mean, median, longest in (
        (row.mean_win, row.median_win, row.longest_win_plies),
        (row.mean_loss, row.median_loss, row.longest_loss_plies),
    ):
        if mean and median:
            cells += [_figure(mean, 2), _figure(median, 0, row.exact), f"{mark}{longest}"]
        else:
            cells += ["-"] * 3
    return cells


def _print_histogram(heading: str, row: Estimate, distances: range, shares: bool) -> None:
    histogram = row.histogram
    listed = [number for number, dtq in enumerate(distances) if dtq in histogram]
    if not listed:
        return
    print(f"\n{heading} (bars on a log scale)")
    scale = _BAR_WIDTH / math.log1p(max(histogram.values()).value * row.positions)
    as_counts = row.exact and not shares
    lines: list[list[object]] = [["Plies", "Positions" if as_counts else "Share", ""]]
    for dtq in distances[listed[0] : listed[-1] + 1]:
        share = row.share(dtq)
        bar = "#" * math.ceil(scale * math.log1p(share.value * row.positions) - 1e-9)
        lines.append([abs(dtq), row.counted.get(dtq, 0) if as_counts else _percent(share), bar])
    print_columns(lines, ">><")


def _print_longest_wins(report: Report) -> None:
    records = [
        [
            label,
            counted(row.longest_win_plies, "ply", "plies"),
            row.longest_win.material,
            row.longest_win.fen(),
            "" if row.exact else "(longest found)",
        ]
        for label, row in report.rows.items()
        if row.longest_win
    ]
    if records:
        print("\nLongest wins")
        print_columns(records, "<><<<")


def _percent(share: Interval) -> str:
    """Write a share with two decimals, or with as many as a small one needs to show two digits."""
    decimals = max(2, -1 - math.floor(math.log10(share.high))) if share.high else 2
    return _figure(Interval(*(100 * part for part in share)), decimals, unit="%")


def _figure(figure: Interval, decimals: int, exact: bool = True, unit: str = "") -> str:
    """Write a figure, and for an estimate its interval, rounded outwards."""
    value = f"{figure.value:.{decimals}f}{unit}"
    if exact and figure.low == figure.high:
        return value
    scale = 10**decimals
    low, high = math.floor(figure.low * scale) / scale, math.ceil(figure.high * scale) / scale
    return f"~{value} ({low:.{decimals}f}-{high:.{decimals}f})"
