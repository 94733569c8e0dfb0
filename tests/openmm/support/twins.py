"""A Context with fastnb's whole step beside one with OpenMM's. Both have fastnb's pair forces, so that only
rounding tells their trajectories apart."""

from collections.abc import Callable, Iterator

import numpy as np
import openmm as mm
import pytest
from harness import Target
from oracle import box_of, plain
from systems import Sample, seeded_langevin

import fastnb

FUSED = "in one launch with the forces"


def langevin(seed: int = 7) -> mm.Integrator:
    return seeded_langevin(300, 5, 0.002, seed)


def verlet() -> mm.Integrator:
    return mm.VerletIntegrator(0.002)


def start(
    target: Target, sample: Sample, integrator: mm.Integrator, whole_step: bool = True, **properties: str
) -> mm.Context:
    fastnb.enable(always=True, whole_step=whole_step)
    # Stock's solvers stop at the tolerance, and ours goes far beyond it.
    integrator.setConstraintTolerance(1e-6 if target.precision == "single" else 1e-8)
    context = target.context(sample.system, integrator, **properties)
    context.setPositions(sample.positions)
    context.computeVirtualSites()
    context.setVelocitiesToTemperature(300, 1)
    return context


def motion(context: mm.Context) -> tuple[np.ndarray, np.ndarray]:
    state = context.getState(positions=True, velocities=True)
    return plain(state.getPositions(asNumpy=True)), plain(state.getVelocities(asNumpy=True))


def kinetic_energy(context: mm.Context) -> float:
    return float(plain(context.getState(energy=True).getKineticEnergy()))


def assert_same_state(target: Target, actual: mm.Context, expected: mm.Context, slack: float = 1) -> None:
    """A wrong term in a step of 2 fs would move an atom by 1e-4 nm or more."""
    scale = slack * (30 if target.precision == "single" else 1)
    (positions, velocities), (stock_positions, stock_velocities) = motion(actual), motion(expected)
    np.testing.assert_allclose(box_of(actual), box_of(expected), atol=1e-9)
    np.testing.assert_allclose(positions, stock_positions, atol=1e-5 * scale, rtol=0)
    np.testing.assert_allclose(velocities, stock_velocities, atol=2e-3 * scale, rtol=0)
    assert kinetic_energy(actual) == pytest.approx(kinetic_energy(expected), rel=2e-5 * scale)
    assert (actual.getTime(), actual.getStepCount()) == (expected.getTime(), expected.getStepCount())


class Twins:
    def __init__(
        self, target: Target, sample: Sample, make: Callable[[], mm.Integrator], **properties: str
    ) -> None:
        self.target = target
        self.stock = start(target, sample, make(), whole_step=False, **properties)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("FASTNB_WHOLE_STEP", "stock-noise")
            self.own = start(target, sample, make(), **properties)
        assert fastnb.explain(self.stock).integrator.engine == "openmm"

    def __iter__(self) -> Iterator[mm.Context]:
        return iter((self.own, self.stock))

    @property
    def verdict(self):
        return fastnb.explain(self.own).integrator

    def assert_follows(self, steps: int = 12, reason: str = FUSED, engine: str = "fastnb") -> None:
        assert self.verdict.engine == engine, self.verdict
        assert reason in self.verdict.reason
        for context in self:
            context.getIntegrator().step(steps)
        assert_same_state(self.target, self.own, self.stock)
