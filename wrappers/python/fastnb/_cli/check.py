"""The `check` command."""

from collections.abc import Sequence

import openmm

from .._describe import describe
from .._enable import disable
from .accuracy import Result, accelerated, converged, oracle_for, result_in, rms, still_context
from .errors import one_line
from .meshes import with_explicit_meshes
from .platforms import (
    REFERENCE,
    SUPPORTED,
    Target,
    loaded_platforms,
    plugin_failure,
    require_usable,
    why_unusable,
)
from .samples import Sample, load_samples
from .verdict import inaccuracy, inequality, rounding_between


class Comparison:
    """One sample, ready to be evaluated on any platform."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.explicit = with_explicit_meshes(sample)  # on these, fastnb computes stock's very sum
        self.bspline = accelerated(self.explicit, sample.name)
        self.default = accelerated(sample.system, sample.name)
        self.truth = converged(sample, sample.configuration)

    def _evaluate(self, system: openmm.System, target: Target) -> tuple[Result, set[str]]:
        """The result, and the engines that gave it."""
        context = still_context(system, self.sample.configuration, target)
        return result_in(context), {record.engine for record in describe(context)}

    def passes_on(self, target: Target) -> bool:
        """Prints a row of the table."""
        system, box = self.sample.system, self.sample.configuration.box
        oracle = oracle_for(target, system, box)
        try:
            stock, _ = self._evaluate(system, oracle)
            stock_bspline, _ = self._evaluate(self.explicit, oracle)
            bspline, _ = self._evaluate(self.bspline, target)
            default, engines = self._evaluate(self.default, target)
        except openmm.OpenMMException as error:
            print(f"  {target.platform:10}  FAULT: {one_line(error)}", flush=True)
            return False
        fault = inequality(bspline, stock_bspline, rounding_between(target, oracle)) or inaccuracy(
            default, stock, self.truth, rounding_between(target, oracle_for(REFERENCE, system, box))
        )
        verdict = "ok"
        if "fastnb" not in engines:
            verdict = "ok, on OpenMM's own kernel"
            if target.platform != "CPU":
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
            devices = openmm.Platform.getPlatform(platform).getDevices()
            status = ", ".join(
                ["ready", *filter(None, (dict(device).get("DeviceName") for device in devices))]
            )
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
    print("\nPassed" if passed else "\nFAILED")
    return 0 if passed else 1
