"""The `bench` command."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import openmm
from tqdm import tqdm

from .._enable import disable
from .._library import VERSION
from .errors import UsageError
from .files import read_xml
from .platforms import Target, default_platform, plugin_failure, require_usable
from .samples import load_samples, plain
from .timing import Measurement, default_integrator, measure, tick_count


def _require_writable(path: Path) -> None:
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"cannot write {path}")


def _read_integrator(path: Path) -> openmm.Integrator:
    integrator = read_xml(path, "Integrator")
    step = float(plain(integrator.getStepSize()))
    if not (0 < step < math.inf or hasattr(integrator, "getErrorTolerance")):  # which chooses its own
        raise UsageError(f"{path} has a step size of {step} ps")
    return integrator


def _print_replicas(measurement: Measurement) -> None:
    print(f"\nReplicas of {measurement.name}. The ratio is that of their total ns/day to stock's.")
    print(f"{'count':>7}{'ns/day each':>13}{'total':>10}{'ratio':>8}{'force error':>13}")
    for row in measurement.replicas:
        print(
            f"{row.count:7}{row.each.ns_per_day:13.2f}{row.total_ns_per_day:10.2f}"
            f"{row.total_ns_per_day / measurement.stock.ns_per_day:8.2f}{row.each.force_error:13.3f}"
        )


def _print_table(measurements: Sequence[Measurement]) -> None:
    width = max(len(each.name) for each in measurements)
    print(f"{'':{width + 15}}{'ns/day':>20}{'':8}{'force error':>18}")
    print(f"{'':{width}}{'particles':>11}{'fs':>4}{'stock':>10}{'fastnb':>10}{'ratio':>8}", end="")
    print(f"{'stock':>9}{'fastnb':>9}")
    for each in measurements:
        print(
            f"{each.name:{width}}{each.particles:11}{each.step_fs:4.2g}"
            f"{each.stock.ns_per_day:10.2f}{each.fastnb.ns_per_day:10.2f}{each.ratio:8.2f}"
            f"{each.stock.force_error:9.3f}{each.fastnb.force_error:9.3f}"
            f"{'  with always=True' if each.explanation.always else ''}"
        )
    print("Force errors are RMS against a converged sum, in kJ/mol/nm.")
    for each in measurements:
        if each.replicas:
            _print_replicas(each)
        print(f"\n{each.name}. {each.explanation}", *each.forces, sep="\n")


def bench(
    systems: Sequence[str],
    platform: str | None,
    precision: str,
    integrator_file: Path | None,
    seconds: float,
    most_replicas: int,
    json_file: Path | None,
    plot_file: Path | None,
) -> int:
    disable()  # FASTNB_ENABLE would time fastnb against itself
    target = Target(default_platform() if platform is None else platform, precision)
    require_usable(target.platform)
    if failure := plugin_failure(target.platform):
        raise UsageError(failure)
    for path in filter(None, (json_file, plot_file)):
        _require_writable(path)
    if plot_file:
        if plot_file.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise UsageError(f"--plot needs a .png, .svg or .pdf file, not {plot_file}")
        try:
            from .plot import draw
        except ImportError as error:
            raise UsageError(f"--plot needs matplotlib (pip install matplotlib): {error}") from None

    integrator = _read_integrator(integrator_file) if integrator_file else None
    samples = load_samples(systems)
    measurements = []
    ticks = tick_count(most_replicas) * len(samples)
    with tqdm(total=ticks, disable=None, leave=False, bar_format="{l_bar}{bar}|") as progress:
        for sample in samples:
            progress.set_description(sample.name)
            chosen = integrator or default_integrator(sample)
            measurements.append(measure(sample, chosen, target, seconds, most_replicas, progress.update))

    title = f"{target.platform} platform"
    if target.is_gpu:
        title += f", {precision} precision, {measurements[0].device}"
    if integrator_file:
        title += f", {measurements[0].integrator}"
    print(title, end="\n\n")
    _print_table(measurements)
    if json_file:
        document = {
            "fastnb": VERSION,
            "openmm": openmm.__version__,
            "platform": target.platform,
            "precision": precision if target.is_gpu else None,
            "systems": [asdict(each) for each in measurements],
        }
        json_file.write_text(json.dumps(document, indent=2) + "\n")
    if plot_file:
        draw(measurements, title, plot_file)
    return 0
