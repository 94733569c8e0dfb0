"""Runs a System on this engine, and compares it with an oracle."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import openmm as mm
import oracle
import pytest
from oracle import Result, evaluate
from splits import Splits
from systems import Array, Sample, nonbonded

import fastnb
from fastnb import FastNonbondedForce as Fast
from fastnb._build import plugin_path
from fastnb._cli.platforms import why_unusable


@dataclass(frozen=True)
class Target:
    platform: str
    precision: str | None = None

    @property
    def name(self) -> str:
        return f"{self.platform}-{self.precision}" if self.precision else self.platform

    @property
    def is_gpu(self) -> bool:
        return self.precision is not None

    @property
    def tolerance(self) -> float:
        return 1e-6 if self.platform == "Reference" or self.precision == "double" else 1e-4

    @property
    def properties(self) -> dict[str, str]:
        return {"Precision": self.precision} if self.precision else {}

    @cached_property
    def available(self) -> bool:
        return plugin_path(self.platform).exists() and not why_unusable(self.platform)

    def context(
        self, system: mm.System, integrator: mm.Integrator | None = None, **properties: str
    ) -> mm.Context:
        properties |= self.properties
        integrator = integrator or mm.VerletIntegrator(0.001)
        return mm.Context(system, integrator, mm.Platform.getPlatform(self.platform), properties)


REFERENCE = Target("Reference")
TARGETS = [
    REFERENCE,
    Target("CPU"),
    *(Target(name, precision) for name in ("OpenCL", "CUDA") for precision in ("single", "mixed", "double")),
]


def rms(vectors: Array) -> float:
    return float(np.sqrt((vectors**2).sum(axis=1).mean()))


def _scales(result: Result) -> tuple[float, float]:
    """Of the forces, and of the energy, whose total may be a small difference of large terms."""
    force = max(rms(result.forces), oracle.COULOMB)  # rounding remains where the forces cancel
    return force, max(abs(result.energy), 0.01 * force * len(result.forces), 1.0)


def assert_close(actual: Result, expected: Result, tolerance: float) -> None:
    """Relative to the RMS force. One atom may be ten times as far off as the mean."""
    scale, energy_scale = _scales(expected)
    error = actual.forces - expected.forces
    assert rms(error) <= tolerance * scale, f"RMS force error {rms(error):.3g} of {scale:.3g}"
    worst = int(np.abs(error).max(axis=1).argmax())
    assert np.abs(error[worst]).max() <= 10 * tolerance * scale, f"atom {worst} is off by {error[worst]}"
    assert abs(actual.energy - expected.energy) <= tolerance * energy_scale, (
        f"energy {actual.energy}, not {expected.energy}"
    )


def assert_as_accurate(actual: Result, stock: Result, truth: Result, tolerance: float) -> None:
    """`actual` is about as near to the converged sum as stock is, but for rounding."""
    scale, energy_scale = _scales(truth)
    error, allowed = (rms(result.forces - truth.forces) for result in (actual, stock))
    assert error <= 1.2 * allowed + tolerance * scale, f"RMS force error {error:.3g}; stock's {allowed:.3g}"
    # Stock's energy error is one number, which may be near zero by chance.
    error, allowed = (abs(result.energy - truth.energy) for result in (actual, stock))
    assert error <= 1.5 * allowed + 2e-4 * energy_scale, f"energy error {error:.3g}; stock's {allowed:.3g}"


def assert_matches(
    context: mm.Context, actual: Result, stock: Result, tolerance: float, groups: int = -1
) -> None:
    """`actual` is the Context's, on any mesh, and `stock` an oracle's on the one that stock would take."""
    splits = Splits(context)
    if splits.meshes:
        assert_as_accurate(actual, stock, splits.converged(stock, groups), tolerance)
    assert_close(actual, splits.as_in_leader(stock, {}, groups), tolerance)


def integrator_keeping_forces() -> mm.CustomIntegrator:
    """Velocity Verlet, whose step starts with the forces that the last one left."""
    integrator = mm.CustomIntegrator(0.001)
    integrator.addComputePerDof("v", "v + 0.5*dt*f/m")
    integrator.addComputePerDof("x", "x + dt*v")
    integrator.addComputePerDof("v", "v + 0.5*dt*f/m")
    return integrator


@contextmanager
def enabled(absorb: bool = True) -> Iterator[None]:
    """Only for the Contexts that are made or reinitialized meanwhile, since the others are oracles."""
    fastnb.enable(always=True, absorb=absorb)
    try:
        yield
    finally:
        fastnb.disable()


class Run:
    """A copy of a sample in a Context under enable(). Every result is checked to come from the right engine.

    The copy is accelerated instead where only a FastNonbondedForce reaches this engine's code: for a chosen
    mesh method, and on the CPU platform.
    """

    accelerates = False

    def __init__(
        self,
        target: Target,
        sample: Sample,
        integrator: mm.Integrator | None = None,
        mesh: int = Fast.Auto,
        absorb: bool = True,
        **properties: str,
    ) -> None:
        self.target, self.absorb = target, absorb
        self.system = mm.XmlSerializer.clone(sample.system)
        self.accelerates |= mesh != Fast.Auto or target.platform == "CPU"
        if self.accelerates:
            fastnb.accelerate(self.system)
            for force in filter(Fast.isinstance, self.system.getForces()):
                Fast.cast(force).setMeshMethod(mesh)
        self.engine = "openmm" if target.platform == "CPU" and mesh != Fast.Prolate else "fastnb"
        self.context = self.new_context(integrator, **properties)
        self.context.setPositions(sample.positions)

    def _on_this_engine(self) -> AbstractContextManager[None]:
        return nullcontext() if self.accelerates else enabled(self.absorb)

    def new_context(self, integrator: mm.Integrator | None = None, **properties: str) -> mm.Context:
        with self._on_this_engine():
            return self.target.context(self.system, integrator, **properties)

    def reinitialize(self) -> None:
        with self._on_this_engine():
            self.context.reinitialize(preserveState=True)

    @property
    def force(self) -> mm.NonbondedForce:
        return nonbonded(self.system)

    @property
    def description(self) -> fastnb.Description:
        return fastnb.describe(self.context)[0]

    @property
    def positions(self) -> Array:
        return oracle.positions_of(self.context)

    def step(self, steps: int) -> None:
        self.context.getIntegrator().step(steps)

    def minimize(self, iterations: int) -> None:
        platform = self.context.getPlatform()
        if self.target.platform == "OpenCL" and "Portable" in platform.getPropertyValue(
            self.context, "OpenCLPlatformName"
        ):
            pytest.skip(
                "PoCL miscompiles a kernel of OpenMM's minimizer, which crashes with stock forces too"
            )
        mm.LocalEnergyMinimizer.minimize(self.context, maxIterations=iterations)

    def evaluate(self, groups: int = -1) -> Result:
        result = evaluate(self.context, groups)
        records = fastnb.describe(self.context)
        assert {record.engine for record in records} == {self.engine}
        if self.engine == "fastnb" and groups == -1:
            assert all(record.evaluations > 0 for record in records)
        return result

    def assert_matches(self, stock: Result, groups: int = -1) -> None:
        assert_matches(self.context, self.evaluate(groups), stock, self.target.tolerance, groups)

    def assert_matches_stock(self, groups: int = -1) -> None:
        actual = self.evaluate(groups)  # until then, the CPU platform does not know its mesh
        assert_matches(
            self.context, actual, oracle.stock(self.context, groups), self.target.tolerance, groups
        )

    def assert_matches_brute_force(self) -> None:
        actual = self.evaluate()
        assert_matches(self.context, actual, oracle.brute_force(self.context), self.target.tolerance)


class AcceleratedRun(Run):
    """For the methods and the checks that only a FastNonbondedForce has."""

    accelerates = True


def skip_before_openmm_8_6(reason: str) -> None:
    if mm.__version__.startswith(("8.4", "8.5")):
        pytest.skip(f"before OpenMM 8.6, {reason}")
