"""Draws the figures of `bench`. Importing this needs matplotlib."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from .timing import Measurement


def draw(measurements: Sequence[Measurement], title: str, path: Path) -> None:
    figure = Figure(figsize=(7, 1.6 + 0.8 * len(measurements)), dpi=150, layout="constrained")
    axes = figure.subplots()
    rows = range(len(measurements))
    stock = [each.stock.ns_per_day for each in measurements]
    fast = [each.fastnb.ns_per_day for each in measurements]
    axes.barh([row - 0.2 for row in rows], stock, height=0.4, color="0.7", label="stock OpenMM")
    bars = axes.barh([row + 0.2 for row in rows], fast, height=0.4, label="fastnb")
    labels = [f"{each.ratio:.2f}×" + ("\nalways" if each.explanation.always else "") for each in measurements]
    axes.bar_label(bars, labels, padding=3)
    axes.set_yticks(rows, [f"{each.name}\n{each.particles:,} particles" for each in measurements])
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlabel("ns/day")
    axes.set_title(title, fontsize="medium", wrap=True)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path)
