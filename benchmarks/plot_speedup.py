"""Draws docs/speedup.svg from the table of real jobs in docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    row = r"^\| ([^|]+) \| [\d.]+ \| [\d.]+ \| \*\*([\d.]+)\*\*"
    rows = re.findall(row, (DOCS / "benchmarks.md").read_text("utf-8").split("###")[0], re.MULTILINE)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fastnb"})
    figure, axes = plt.subplots(figsize=(7, 2.8), layout="constrained")
    bars = axes.barh([job for job, _ in rows], [float(ratio) for _, ratio in rows], color="#2a6fb0")
    axes.bar_label(bars, fmt="%.2f×", padding=3)
    axes.axvline(1, color="black", linewidth=0.8, linestyle=":")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("speed after fastnb.enable(), over stock OpenMM 8.6.1 on one H100")
    figure.savefig(DOCS / "speedup.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
