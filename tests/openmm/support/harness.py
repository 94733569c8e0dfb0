"""Runs a System on this engine, and compares it with an oracle."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import openmm as mm
import oracle
import pytest
from oracle import Result, evaluate
from systems import Array, Sample, nonbonded

import fastnb
from fastnb import FastNonbondedForce as Fast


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

    @cached_property
    def available(self) -> bool:
        plugin = Path(fastnb.__file__).parent / "plugins" / f"libfastnb_{self.platform.lower()}_plugin.so"
        try:
            return plugin.exists() and len(mm.Platform.getPlatform(self.platform).getDevices()) > 0
        except mm.OpenMMException:
            return False

    def context(
        self, system: mm.System, integrator: mm.Integrator | None = None, **properties: str
    ) -> mm.Context:
        properties |= {"Precision": self.precision} if self.precision else {}
        integrator = integrator or mm.VerletIntegrator(0.001)
        return mm.Context(system, integrator, mm.Platform.getPlatform(self.platform), properties)


TARGETS = [
    Target("Reference"),
    Target("CPU"),
    *(Target(name, precision) for name in ("OpenCL", "CUDA") for precision in ("single", "mixed", "double")),
]


def rms(vectors: Array) -> float:
    return float(np.sqrt((vectors**2).sum(axis=1).mean()))


def assert_close(actual: Result, expected: Result, tolerance: float) -> None:
    """Relative to the RMS force. One atom may be ten times as far off as the mean."""
    scale = max(rms(expected.forces), oracle.COULOMB)  # rounding remains where the forces cancel
    error = actual.forces - expected.forces
    assert rms(error) <= tolerance * scale, f"RMS force error {rms(error):.3g} of {scale:.3g}"
    worst = int(np.abs(error).max(axis=1).argmax())
    assert np.abs(error[worst]).max() <= 10 * tolerance * scale, f"atom {worst} is off by {error[worst]}"
    # The total may be a small difference of large terms, which are about this size.
    energy_scale = max(abs(expected.energy), 0.01 * scale * len(error), 1.0)
    assert abs(actual.energy - expected.energy) <= tolerance * energy_scale, (
        f"energy {actual.energy}, not {expected.energy}"
    )


def integrator_keeping_forces() -> mm.CustomIntegrator:
    """Velocity Verlet, whose step starts with the forces that the last one left."""
    integrator = mm.CustomIntegrator(0.001)
    integrator.addComputePerDof("v", "v + 0.5*dt*f/m")
    integrator.addComputePerDof("x", "x + dt*v")
    integrator.addComputePerDof("v", "v + 0.5*dt*f/m")
    return integrator


class Run:
    """An accelerated copy of a sample in a Context. Every result is checked to come from the right engine."""

    def __init__(
        self,
        target: Target,
        sample: Sample,
        integrator: mm.Integrator | None = None,
        mesh: int = Fast.BSpline,
        **properties: str,
    ) -> None:
        self.target = target
        self.system = mm.XmlSerializer.clone(sample.system)
        fastnb.accelerate(self.system)
        for force in filter(Fast.isinstance, self.system.getForces()):
            Fast.cast(force).setMeshMethod(mesh)
        self.engine = "openmm" if target.platform == "CPU" and mesh != Fast.Prolate else "fastnb"
        self.context = target.context(self.system, integrator, **properties)
        self.context.setPositions(sample.positions)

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

    def assert_matches_stock(self, groups: int = -1) -> None:
        assert_close(self.evaluate(groups), oracle.stock(self.context, groups), self.target.tolerance)

    def assert_matches_brute_force(self) -> None:
        assert_close(self.evaluate(), oracle.brute_force(self.context), self.target.tolerance)
