"""The `check` command."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import openmm

from .._enable import disable
from .._library import VERSION
from .accuracy import Result, converged, is_thin, oracle_for, result_in, rms, still_context
from .enabled import Decision, enabled, enabled_context, runs_engine
from .errors import one_line
from .leftovers import leftovers
from .meshes import with_explicit_meshes
from .platforms import (
    REFERENCE,
    SUPPORTED,
    Target,
    default_platform,
    device_names,
    loaded_platforms,
    plugin_failure,
    require_usable,
    why_unusable,
)
from .samples import Sample, load_samples, nonbonded_forces
from .verdict import MISSED_PAIRS, inaccuracy, inequality, rounding_between


@dataclass(frozen=True)
class Outcome:
    """A row of the table. It has only a fault if nothing could be evaluated."""

    fault: str | None
    figures: str = ""
    decision: Decision | None = None

    def __str__(self) -> str:
        if self.fault or not self.decision:
            return f"{self.figures}  FAULT: {self.fault}"
        if self.decision.always:
            return f"{self.figures}  ok, with always=True"
        return f"{self.figures}  ok" + (
            "" if runs_engine(self.decision.enable) else ", on OpenMM's own kernel"
        )


class Comparison:
    """One sample, ready to be evaluated on any platform."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.explicit = with_explicit_meshes(sample)  # on these, fastnb computes stock's very sum
        self.truth = converged(sample, sample.configuration)

    def _context(self, system: openmm.System, target: Target) -> openmm.Context:
        return still_context(system, self.sample.configuration, target)

    def _evaluate_enabled(self, target: Target) -> tuple[Result, Result, Decision]:
        """With the System's own meshes, and with the explicit ones."""
        context, decision = enabled_context(lambda: self._context(self.sample.system, target))
        default = result_in(context)
        del context
        with enabled(always=decision.always is not None):
            return default, result_in(self._context(self.explicit, target)), decision

    def _evaluate_stock(self, target: Target) -> tuple[Result, Result, Target]:
        """The same two, and the platform that gave them."""
        system, box = self.sample.system, self.sample.configuration.box
        oracle = oracle_for(target, system, box)
        try:
            default = result_in(self._context(system, oracle))
        except openmm.OpenMMException:  # fastnb takes some Systems that only stock's Reference platform does
            oracle = oracle_for(REFERENCE, system, box)
            default = result_in(self._context(system, oracle))
        return default, result_in(self._context(self.explicit, oracle)), oracle

    def outcome_on(self, target: Target) -> Outcome:
        if failure := plugin_failure(target.platform):
            return Outcome(failure)
        system, box = self.sample.system, self.sample.configuration.box
        try:
            default, bspline, decision = self._evaluate_enabled(target)
            stock, stock_bspline, oracle = self._evaluate_stock(target)
        except openmm.OpenMMException as error:
            return Outcome(one_line(error))
        allowed = MISSED_PAIRS if is_thin(system, box) else rounding_between(target, oracle)
        fault = inequality(bspline, stock_bspline, allowed) or inaccuracy(
            default, stock, self.truth, rounding_between(target, oracle_for(REFERENCE, system, box))
        )
        has_nonbonded = any(True for _ in nonbonded_forces(system.getForces()))
        if has_nonbonded and target.platform != "CPU" and not runs_engine(decision.always or decision.enable):
            fault = "fastnb's engine did not run"
        figures = (
            f"{rms(bspline.forces - stock_bspline.forces):18.1e}"
            f"{rms(stock.forces - self.truth.forces):14.3f}{rms(default.forces - self.truth.forces):14.3f}"
        )
        return Outcome(fault, figures, decision)


def _why_skipped(platform: str) -> str | None:
    if platform in loaded_platforms():
        return why_unusable(platform)
    failed = any(f"OpenMM{platform}" in failure for failure in openmm.Platform.getPluginLoadFailures())
    return "OpenMM's plugin " + ("did not load" if failed else "is not installed")


def _print_platforms() -> None:
    print(f"\nPlatforms of OpenMM {openmm.__version__}")
    for platform in dict.fromkeys([*loaded_platforms(), *SUPPORTED]):
        if reason := _why_skipped(platform):
            status = f"skipped: {reason}"
        elif failure := plugin_failure(platform):
            status = f"FAULT: {failure}"
        else:
            status = ", ".join(["ready", *filter(None, device_names(platform))])
        print(f"  {platform:10}  {status}")
    if failures := openmm.Platform.getPluginLoadFailures():
        print("\nOpenMM's plugins that did not load", *map(one_line, failures), sep="\n  ")


def _verdict(platform: str, outcomes: Sequence[Outcome]) -> str:
    """Of one platform, on which the user's jobs will run."""
    if fault := next(filter(None, (outcome.fault for outcome in outcomes)), None):
        return f"FAILED on {platform}: {fault}"
    decisions = [outcome.decision for outcome in outcomes if outcome.decision]
    if any(runs_engine(decision.enable) for decision in decisions):
        return f"Passed on {platform}: fastnb runs here, and its forces are as accurate as stock OpenMM's"
    return f"Passed on {platform}, but fastnb expects no gain here, and leaves the pair forces to OpenMM"


def _description(target: Target) -> str:
    words = [f"fastnb {VERSION}", f"OpenMM {openmm.__version__}"]
    if target.is_gpu:
        words += [f"{target.precision} precision", *dict.fromkeys(device_names(target.platform))]
    return ", ".join(words)


def _print_table(sample: Sample, outcomes: dict[str, Outcome]) -> None:
    print(f"\n{sample.name}, {sample.system.getNumParticles()} particles: RMS forces in kJ/mol/nm")
    print(f"{'':12}{'B-spline - stock':>18}{'stock error':>14}{'fastnb error':>14}")
    for platform, outcome in outcomes.items():
        print(f"  {platform:10}{outcome}")


def check(systems: Sequence[str], platform: str | None, precision: str, is_verbose: bool) -> int:
    disable()  # FASTNB_ENABLE would make fastnb its own oracle
    chosen = default_platform() if platform is None else platform
    require_usable(chosen)
    others = [name for name in loaded_platforms() if name != chosen and not why_unusable(name)]
    platforms = [chosen, *reversed(others)] if is_verbose and platform is None else [chosen]
    samples = load_samples(systems)
    if sys.stderr.isatty():
        print("Checking. The first run compiles kernels, which can take a minute.", file=sys.stderr)
    tables = [
        {name: comparison.outcome_on(Target(name, precision)) for name in platforms}
        for comparison in map(Comparison, samples)
    ]

    print(_verdict(chosen, [table[chosen] for table in tables]))
    failed = [name for name in platforms if any(table[name].fault for table in tables)]
    for name in failed:
        if name != chosen:
            print(_verdict(name, [table[name] for table in tables]))
    print(_description(Target(chosen, precision)))
    if is_verbose:
        _print_platforms()
    elif platform is None:
        for name in SUPPORTED[SUPPORTED.index(chosen) + 1 :]:
            if reason := _why_skipped(name):
                print(f"{name} is not available: {reason}")
    for sample, table in zip(samples, tables, strict=True):
        _print_table(sample, table)
        for name, outcome in table.items():
            if outcome.decision and is_verbose:
                print(f"\n{sample.name} on {name}. {outcome.decision}")
            elif outcome.decision:
                print(*leftovers([outcome.decision.enable]), sep="\n")
    if not is_verbose:
        print("\nAdd --verbose to list the platforms, and the reason for each force.")
    return int(bool(failed))
