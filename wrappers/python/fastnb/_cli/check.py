"""The `check` command."""

from collections.abc import Sequence

import openmm

from .._enable import disable
from .accuracy import Result, converged, is_thin, oracle_for, result_in, rms, still_context
from .enabled import Decision, enabled, enabled_context, runs_engine
from .errors import one_line
from .meshes import with_explicit_meshes
from .platforms import (
    REFERENCE,
    SUPPORTED,
    Target,
    device_names,
    loaded_platforms,
    plugin_failure,
    require_usable,
    why_unusable,
)
from .samples import Sample, load_samples, nonbonded_forces
from .verdict import MISSED_PAIRS, inaccuracy, inequality, rounding_between


class Comparison:
    """One sample, ready to be evaluated on any platform."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.explicit = with_explicit_meshes(sample)  # on these, fastnb computes stock's very sum
        self.truth = converged(sample, sample.configuration)
        self.decisions: dict[str, Decision] = {}  # by platform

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

    def passes_on(self, target: Target) -> bool:
        """Prints a row of the table."""
        system, box = self.sample.system, self.sample.configuration.box
        try:
            default, bspline, decision = self._evaluate_enabled(target)
            stock, stock_bspline, oracle = self._evaluate_stock(target)
        except openmm.OpenMMException as error:
            print(f"  {target.platform:10}  FAULT: {one_line(error)}", flush=True)
            return False
        self.decisions[target.platform] = decision
        allowed = MISSED_PAIRS if is_thin(system, box) else rounding_between(target, oracle)
        fault = inequality(bspline, stock_bspline, allowed) or inaccuracy(
            default, stock, self.truth, rounding_between(target, oracle_for(REFERENCE, system, box))
        )
        verdict = "ok, with always=True" if decision.always else "ok"
        if not runs_engine(decision.always or decision.enable):
            verdict = "ok, on OpenMM's own kernel"
            if target.platform != "CPU" and list(nonbonded_forces(system.getForces())):
                fault = "fastnb's engine did not run"
        print(
            f"  {target.platform:10}{rms(bspline.forces - stock_bspline.forces):18.1e}"
            f"{rms(stock.forces - self.truth.forces):14.3f}{rms(default.forces - self.truth.forces):14.3f}"
            f"  {f'FAULT: {fault}' if fault else verdict}",
            flush=True,
        )
        return not fault


def _list_platforms(wanted: Sequence[str]) -> tuple[list[str], bool]:
    """Returns those of `wanted` that can run, and whether none of them is broken."""
    ready, sound = [], True
    print(f"Platforms of OpenMM {openmm.__version__}")
    for platform in loaded_platforms():
        if reason := why_unusable(platform):
            status = f"skipped: {reason}"
        elif failure := plugin_failure(platform):
            status = f"FAULT: {failure}"
            sound &= platform not in wanted
        else:
            status = ", ".join(["ready", *filter(None, device_names(platform))])
            ready.append(platform)
        print(f"  {platform:10}  {status}")
    failures = openmm.Platform.getPluginLoadFailures()
    for platform in SUPPORTED:
        if platform not in loaded_platforms():
            failed = any(f"OpenMM{platform}" in failure for failure in failures)
            reason = "did not load" if failed else "is not installed"
            print(f"  {platform:10}  skipped: OpenMM's plugin {reason}")
    if failures:
        print("\nOpenMM's plugins that did not load", *map(one_line, failures), sep="\n  ")
    return [platform for platform in ready if platform in wanted], sound


def check(systems: Sequence[str], platform: str | None, precision: str) -> int:
    disable()  # FASTNB_ENABLE would make fastnb its own oracle
    if platform is not None:
        require_usable(platform)
    comparisons = [Comparison(sample) for sample in load_samples(systems)]
    platforms, passed = _list_platforms([platform] if platform else loaded_platforms())
    for comparison in comparisons:
        sample = comparison.sample
        print(f"\n{sample.name}, {sample.system.getNumParticles()} particles: RMS forces in kJ/mol/nm")
        print(f"{'':12}{'B-spline - stock':>18}{'stock error':>14}{'fastnb error':>14}", flush=True)
        for name in platforms:
            passed &= comparison.passes_on(Target(name, precision))
        for name, decision in comparison.decisions.items():
            print(f"\n{sample.name} on {name}. {decision}")
    print("\nPassed" if passed else "\nFAILED")
    return 0 if passed else 1
