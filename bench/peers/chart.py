"""The speed-up on each workload, as bars on a logarithmic axis."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .options import THREAD_COUNTS
from .race import Result
from .scores import score

COLOURS = ("#1f5fa8", "#f0a04b")
TICKS = [0.5, 1, 2, 3, 5, 10, 20, 50, 100]


def draw(results: Mapping[str, Result], path: Path) -> None:
    figure = Figure(figsize=(8, 1.2 + 0.2 * len(results)), layout="constrained")
    axes = figure.subplots()
    for offset, threads, colour in zip((-0.2, 0.2), THREAD_COUNTS, COLOURS, strict=True):
        lengths = [score(result, threads).speed_up - 1 for result in results.values()]
        rows = [row + offset for row in range(len(results))]
        label = f"{threads} thread{'s' if threads > 1 else ''}"
        axes.barh(rows, lengths, height=0.4, left=1, color=colour, label=label)

    axes.set_xscale("log")
    axes.set_xticks(TICKS, [f"{tick}" for tick in TICKS])
    axes.minorticks_off()
    axes.set_yticks(range(len(results)), list(results), fontsize=8)
    axes.set_ylim(len(results), -1)
    axes.axvline(1, color="black", linewidth=1)
    axes.grid(axis="x", alpha=0.3)
    axes.set_axisbelow(True)
    axes.set_title("pten's speed-up over the best peer")
    axes.legend(loc="lower right")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "pten"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
