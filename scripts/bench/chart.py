"""The picture of a run: the time of a query, on maps of one cost and on terrain."""

from pathlib import Path

from .harness import Results
from .report import figure, times

LABELS = {
    "cells": 'find, method="cells"',
    "auto": "find",
    "prepared": "find, after prepare()",
    "prepared batch": "find_many, after prepare()",
    "hierarchy": "find, with the hierarchy",
}
OURS, PEER = "#0072b2", "#8c8c8c"


def draw_chart(results: Results, file: Path) -> None:
    """Draw the chart, with a panel for each kind of map. A panel's first contender is the peer."""
    from matplotlib.figure import Figure

    heights = [len(row) for row in results.values()]
    picture = Figure(figsize=(8, 1.4 + 0.36 * sum(heights)), dpi=120, layout="constrained")
    panels = picture.subplots(len(results), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, row) in zip(panels, results.items(), strict=True):
        names, (peer, *ours) = [LABELS.get(name, name) for name in row], row.values()
        bars = axes.barh(names, [peer, *ours], color=[PEER] + [OURS] * len(ours), log=True)
        labels = [f"{figure(peer)} µs", *(f"{figure(value)} µs, {times(peer / value)}" for value in ours)]
        axes.bar_label(bars, labels, padding=3, fontsize=9)
        axes.set_title(title, loc="left", fontsize=11)
        axes.invert_yaxis()
        axes.margins(x=0.2)
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlim(left=1)
    panels[-1].xaxis.set_major_formatter("{x:,g}")
    panels[-1].set_xlabel("Microseconds a query, from Python, path included (geometric means; log scale)")
    picture.savefig(file, format="png")
