"""Draws the ratios that `bench.compare --json` saved as a bar chart."""

import argparse
import statistics
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.results import Case, Results, thread_count

_COLOURS = {"highest": "#1f5fa8", "high": "#7db4e6", "medium": "#e8a33d"}
_GROUP_HEIGHT = 0.8
# Hides the line at 1x where it would cross a number.
_LABEL_BACKGROUND = {"facecolor": "white", "edgecolor": "none", "pad": 0}


def _draw_panel(axes: Axes, cases: list[Case], precisions: list[str]) -> None:
    height = _GROUP_HEIGHT / len(precisions)
    for index, precision in enumerate(precisions):
        ratios = {row: r for row, case in enumerate(cases) if (r := case.ratio(precision))}
        # A mean over some of the networks would pass for the mean of all.
        if len(ratios) == len(cases):
            ratios[len(cases)] = statistics.geometric_mean(ratios.values())
        offset = (index + 0.5) * height - _GROUP_HEIGHT / 2
        rows = [row + offset for row in ratios]
        bars = axes.barh(
            rows, list(ratios.values()), height, color=_COLOURS[precision], label=precision
        )
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=7, bbox=_LABEL_BACKGROUND)
    axes.axvline(1, color="0.4", linewidth=0.8, linestyle="--", zorder=0)
    axes.set_yticks(range(len(cases) + 1), [*(case.model for case in cases), "geometric mean"])
    axes.get_yticklabels()[-1].set_fontweight("bold")
    axes.set_ylim(len(cases) + 0.6, -0.6)
    axes.margins(x=0.12)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.label_outer()


def _draw(results: Results) -> Figure:
    groups = results.by_threads()
    rows = 1 + max(map(len, groups.values()))
    size = (1.6 + 3 * len(groups), 1.1 + rows * (0.08 + 0.12 * len(results.precisions)))
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(1, len(groups), sharex=True, squeeze=False)[0]
    for axes, (threads, cases) in zip(panels, groups.items(), strict=True):
        _draw_panel(axes, cases, results.precisions)
        axes.set_title(thread_count(threads))
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper right", ncols=len(labels), frameon=False)
    figure.supxlabel(f"Fastest peer's time over swath's\n{results.cpu}", fontsize=9)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.chart", description=__doc__)
    parser.add_argument("results", type=Path, metavar="RESULTS.json")
    parser.add_argument("--out", type=Path, required=True, help="an .svg or .png file")
    arguments = parser.parse_args()
    try:
        results = Results.load(arguments.results)
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read results from {arguments.results}: {error}")
    if not any(case.ratio(p) for case in results.cases for p in results.precisions):
        parser.error(f"{arguments.results} has no ratios: time swath and a peer together")
    # Text as text keeps the file small; fixed ids and no date give the same bytes each time.
    with matplotlib.rc_context({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "swath"}):
        _draw(results).savefig(arguments.out, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
