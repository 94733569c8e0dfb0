"""Times common jobs on stock OpenMM and under fastnb.enable(), and measures the errors of both.

`measure` saves the figures as JSON, and `show` needs only that file. Both print the table and draw the plot.
Each job has a process of its own. They set up side by side, and are then timed one at a time.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import openmm as mm
from jobs import JOBS, KELVIN

import fastnb
from fastnb._cli.accuracy import finite_result_in, rms
from fastnb._cli.enabled import enabled
from fastnb._cli.meshes import with_converged_sums
from fastnb._cli.platforms import Target
from fastnb._cli.samples import Configuration, Sample, configuration_of, plain
from fastnb._cli.timing import TimedRun

ENGINES = ("stock", "fastnb")
ROUNDS, MINIMIZER_ITERATIONS, WARM_UP_STEPS = 3, 50, 500
Row = dict[str, Any]


class Race:
    """One job on both engines, from the same relaxed start."""

    def __init__(self, name: str, target: Target) -> None:
        fastnb.disable()  # whatever FASTNB_ENABLE says
        job = JOBS[name]()
        box = np.array([plain(vector) for vector in job.system.getDefaultPeriodicBoxVectors()])
        stock = target.context(job.system, mm.XmlSerializer.clone(job.integrator))
        Configuration(job.positions, box, {}).apply_to(stock)
        mm.LocalEnergyMinimizer.minimize(stock, maxIterations=MINIMIZER_ITERATIONS)
        start = configuration_of(stock.getState(positions=True))
        # Stock takes replicas in turn in one Context, so a step of each costs what a step of that does.
        self.engines = {"stock": ([stock], stock.getIntegrator().step)}
        with enabled(always=False):
            if job.replicas > 1:
                platform = mm.Platform.getPlatform(target.platform)
                fast = fastnb.Replicas(job.system, job.integrator, job.replicas, platform, target.properties)
                self.engines["fastnb"] = (fast, fast.step)
            else:
                self.engines["fastnb"] = ([target.context(job.system, job.integrator)], job.integrator.step)
        for contexts, step in self.engines.values():
            for seed, context in enumerate(contexts, 1):
                start.apply_to(context)
                context.setVelocitiesToTemperature(KELVIN, seed)
            step(WARM_UP_STEPS)
            for context in contexts:
                context.getState(energy=True)  # leaves the device idle
        self.target, self.sample = target, Sample(name, job.system, start)
        self.runs: dict[str, TimedRun] = {}

    def time(self, seconds: float) -> None:
        for engine, (contexts, step) in self.engines.items():
            self.runs[engine] = TimedRun(self.sample, contexts, step, seconds / ROUNDS)
        for run in ROUNDS * list(self.runs.values()):
            run.time_round()

    def row(self) -> Row:
        """The errors are against stock in double precision, with converged Ewald sums."""
        system, fast = self.sample.system, self.runs["fastnb"]
        exact = Target(self.target.platform, "double").context(
            with_converged_sums(self.sample, fast.configuration().box), mm.VerletIntegrator(0.001)
        )
        title, settings = (JOBS[self.sample.name].__doc__ or "").split(": ")
        row = {
            "job": self.sample.name,
            "title": title,
            "settings": settings,
            "particles": system.getNumParticles(),
            "step_fs": 1000 * fast.step_ps,
            "device": exact.getPlatform().getPropertyValue(exact, "DeviceName"),
            "explanation": str(fastnb.explain(fast.context)),
        }
        for engine, run in self.runs.items():
            result = finite_result_in(run.context, self.sample)
            run.configuration().apply_to(exact)
            truth = finite_result_in(exact, self.sample)
            row[engine] = {
                "us_per_step": [each / len(run.contexts) for each in run.us_per_step],
                "steps_per_round": run.steps,
                "force_error": rms(result.forces - truth.forces),
                "energy_error": abs(result.energy / truth.energy - 1),
            }
        return row


race: Race  # of a worker


def set_up(name: str, target: Target) -> None:
    global race
    race = Race(name, target)


def time_race(seconds: float) -> None:
    race.time(seconds)


def row_of_race() -> Row:
    return race.row()


def measure_together(names: list[str], target: Target, seconds: float) -> list[Row]:
    """A job that fails is reported and left out."""
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        workers = {name: stack.enter_context(ProcessPoolExecutor(1, spawn)) for name in names}

        def phase(title: str, start: Callable[[str], Future[Any]], in_turn: bool = False) -> list[Any]:
            begin, results = time.perf_counter(), []
            calls: Iterable[tuple[str, Future[Any]]] = ((name, start(name)) for name in list(workers))
            for name, call in calls if in_turn else list(calls):
                if error := call.exception():
                    print(f"{name} failed: {error!r}", file=sys.stderr)
                    workers.pop(name).shutdown()
                else:
                    results.append(call.result())
            print(f"{title}: {time.perf_counter() - begin:.0f} s", file=sys.stderr)
            return results

        phase("set-up", lambda name: workers[name].submit(set_up, name, target))
        phase("timing", lambda name: workers[name].submit(time_race, seconds), in_turn=True)
        rows = phase("errors", lambda name: workers[name].submit(row_of_race))
        for worker in workers.values():
            worker.shutdown(wait=False)  # so that they end side by side
        return rows


def measure(options: argparse.Namespace) -> dict[str, Any]:
    target, rows = Target(options.platform, options.precision), []
    names = list(dict.fromkeys(options.jobs))
    for first in range(0, len(names), options.at_once):
        rows += measure_together(names[first : first + options.at_once], target, options.seconds)
    return {
        "fastnb": fastnb.__version__,
        "openmm": mm.__version__,
        "platform": target.platform,
        "precision": target.precision,
        "failed": [name for name in names if name not in {row["job"] for row in rows}],
        "rows": rows,
    }


def microseconds(row: Row, engine: str) -> float:
    return float(statistics.mean(row[engine]["us_per_step"]))


def ratio(row: Row) -> float:
    return microseconds(row, "stock") / microseconds(row, "fastnb")


def caption(figures: dict[str, Any]) -> str:
    return "OpenMM {openmm}, {platform}, {precision} precision, {rows[0][device]}".format(**figures)


def print_table(heads: list[str], lines: list[list[str]]) -> None:
    print("\n| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    for cells in lines:
        print("| " + " | ".join(cells) + " |")


def print_tables(figures: dict[str, Any], rows: list[Row]) -> None:
    print(f"fastnb {figures['fastnb']}, {caption(figures)}")
    errors = ["RMS force error, kJ/mol/nm", "relative energy error"]
    print_table(
        ["job", "stock, µs", "fastnb, µs", "ratio", "fastnb, ns/day", *errors],
        [
            [
                row["title"],
                *(f"{microseconds(row, engine):.1f}" for engine in ENGINES),
                f"**{ratio(row):.2f}**",
                f"{86400 * row['step_fs'] / microseconds(row, 'fastnb'):,.0f}",
                ", ".join(f"{row[engine]['force_error']:#.2g}" for engine in ENGINES),
                ", ".join(f"{row[engine]['energy_error']:.1e}".replace("e-0", "e-") for engine in ENGINES),
            ]
            for row in rows
        ],
    )
    print_table(
        ["job", "particles", "step, fs", "settings"],
        [[row["title"], f"{row['particles']:,}", f"{row['step_fs']:g}", row["settings"]] for row in rows],
    )


def draw(figures: dict[str, Any], rows: list[Row], path: Path) -> None:
    import matplotlib  # the workers don't need it
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fastnb"})
    figure = Figure(figsize=(7.5, 1 + 0.27 * len(rows)), layout="constrained")
    axes = figure.subplots()
    labels = [f"{row['title']} ({row['particles']:,})" for row in rows]
    axes.bar_label(axes.barh(labels, list(map(ratio, rows)), color="#2a6fb0"), fmt="%.1f×", padding=3)
    axes.axvline(1, color="black", linewidth=0.8, linestyle=":")
    axes.invert_yaxis()
    axes.margins(x=0.08, y=0.02)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_ylabel("job (particles)")
    axes.set_xlabel(f"speed with fastnb, over stock OpenMM's\n{caption(figures)}", fontsize="small")
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("measure", "show"))
    parser.add_argument("figures", type=Path, help="the JSON file")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="a .svg, .png or .pdf file to draw")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS), help="default: all")
    parser.add_argument("--platform", choices=("CUDA", "OpenCL"), default="CUDA")
    parser.add_argument("--precision", choices=("single", "mixed", "double"), default="mixed")
    parser.add_argument("--seconds", type=float, default=0.75, help="to time each engine on each job")
    cores = len(os.sched_getaffinity(0))
    parser.add_argument("--at-once", type=int, default=cores, help="jobs in the GPU's memory; default: cores")
    options = parser.parse_args()
    if not (options.seconds > 0 and options.at_once > 0):
        parser.error("--seconds and --at-once must be positive")
    for path in filter(None, (options.figures, options.plot)):
        if not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    if options.command == "show" and not options.figures.is_file():
        parser.error(f"there is no file {options.figures}")
    return options


def main() -> int:
    options = parse_options()
    if options.command == "measure":
        options.figures.write_text(json.dumps(measure(options), indent=1) + "\n")
    figures = json.loads(options.figures.read_text())
    rows = sorted((row for row in figures["rows"] if row["job"] in options.jobs), key=ratio, reverse=True)
    if rows:
        print_tables(figures, rows)
        if options.plot:
            draw(figures, rows, options.plot)
    if figures["failed"]:
        print("\nThese jobs failed:", *figures["failed"])
    return int(bool(figures["failed"]))


if __name__ == "__main__":
    sys.exit(main())
