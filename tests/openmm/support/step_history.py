"""What a script may do between steps, as the rules of a state machine. Whatever came before, steps without
noise must go as those of stock's Reference platform do from the same State."""

import math
from collections.abc import Callable

import molecules
import numpy as np
import openmm as mm
import pytest
from harness import REFERENCE, Target
from history import between
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from oracle import box_of, plain
from systems import EDGE, nonbonded, seeded_barostat
from twins import motion, start

import fastnb

PLAIN_WATERS = slice(3 * 160, 3 * 216)  # molecules that may trade places
GROUPS = st.sampled_from([-1, -1, 0b001, 0b011, 0b101, 0b110])
REORDER_STEP = 49750  # from which OpenMM may reorder the atoms, if it has not for 250 steps


class StepHistory(RuleBasedStateMachine):
    def __init__(self, target: Target, make: Callable[[], mm.Integrator]) -> None:
        super().__init__()
        self.target, self.make = target, make
        self.checkpoints: list[bytes] = []

    @initialize(periodic=st.booleans())
    def start(self, periodic: bool) -> None:
        sample = molecules.solution()
        # Unlike a GPU, the Reference platform places a CustomIntegrator's sites only at the end of a step.
        self.is_custom = isinstance(self.make(), mm.CustomIntegrator)
        if not self.is_custom:
            molecules.with_sites(sample)
        molecules.with_restraints(sample, periodic)
        sample.force.setPMEParameters(3.285, 20, 20, 20)
        self.system, self.barostat = sample.system, seeded_barostat(1, 0)
        self.system.addForce(self.barostat)
        molecules.force_of(self.system, mm.HarmonicAngleForce).setForceGroup(1)
        molecules.force_of(self.system, mm.CustomExternalForce).setForceGroup(2)
        self.is_massive = [self.system.getParticleMass(i)._value > 0 for i in range(len(sample.positions))]
        self.stock = REFERENCE.context(self.system, self.make())
        self.context = start(self.target, sample, self.make())
        self.integrator = self.context.getIntegrator()
        for context in (self.context, self.stock):
            context.getIntegrator().setConstraintTolerance(1e-8)
            context.getIntegrator().setStepSize(0.001)

    def _copy_state(self) -> None:
        self.stock.setState(self.context.getState(positions=True, velocities=True, parameters=True))

    def teardown(self) -> None:
        if hasattr(self, "context"):
            self.step(2)

    @rule(steps=st.sampled_from([1, 1, 2, 5]))
    def step(self, steps: int) -> None:
        self._copy_state()
        self._step_both(steps)
        self._compare()

    @rule(steps=st.sampled_from([2, 4, 7]), change=st.integers(0, 5), scale=between(0.5, 1.2))
    def change_after_queued_steps(self, steps: int, change: int, scale: float) -> None:
        """Nothing is read in between, which would empty the queue."""
        self._copy_state()
        self._step_both(steps)
        if change == 4:
            for context in (self.context, self.stock):
                context.setParameter("spring", 4000 * scale)
        elif change == 5:
            self.set_the_integrator(0.0005, -1)
        else:
            self.update(change, scale)
        self._step_both(2)
        self._compare()

    def _step_both(self, steps: int) -> None:
        for context in (self.context, self.stock):
            context.getIntegrator().step(steps)

    def _compare(self) -> None:
        assert fastnb.explain(self.context).integrator.engine == "fastnb"
        for actual, expected, tolerance in zip(
            motion(self.context), motion(self.stock), (5e-6, 1e-3), strict=True
        ):
            np.testing.assert_allclose(actual[self.is_massive], expected[self.is_massive], atol=tolerance)

    # Queries, which must be right and leave no trace.

    @rule(forces=st.booleans(), energy=st.booleans(), groups=GROUPS)
    def query(self, forces: bool, energy: bool, groups: int) -> None:
        self._copy_state()
        actual, expected = (
            context.getState(forces=forces, energy=energy, groups=groups)
            for context in (self.context, self.stock)
        )
        if energy:
            assert plain(actual.getPotentialEnergy()) == pytest.approx(
                plain(expected.getPotentialEnergy()), rel=1e-5, abs=0.1
            )
            assert plain(actual.getKineticEnergy()) == pytest.approx(
                plain(expected.getKineticEnergy()), rel=1e-4
            )
        if forces:
            np.testing.assert_allclose(
                plain(actual.getForces(True)), plain(expected.getForces(True)), atol=0.5
            )

    @rule()
    def ask_for_state_energies(self) -> None:
        fastnb.state_energies(self.context, [{"spring": 0}, {"spring": 100}])

    @rule()
    def ask_for_the_pressure(self) -> None:
        self.barostat.computeCurrentPressure(self.context)

    # Settings and parameters.

    @rule(size=st.sampled_from([0.0005, 0.001]), groups=GROUPS)
    def set_the_integrator(self, size: float, groups: int) -> None:
        for context in (self.context, self.stock):
            context.getIntegrator().setStepSize(size)
            if not self.is_custom:  # which keeps those of its first use
                context.getIntegrator().setIntegrationForceGroups(groups | 1)  # or the waters would clash

    @rule(spring=between(0, 5000))
    def set_a_parameter(self, spring: float) -> None:
        self.context.setParameter("spring", spring)

    @rule(kind=st.integers(0, 3), scale=between(0.5, 1.2))
    def update(self, kind: int, scale: float) -> None:
        if kind == 0:
            force = molecules.force_of(self.system, mm.HarmonicBondForce)
            force.setBondParameters(2, *force.getBondParameters(2)[:2], 0.15, 1e5 * scale)
        elif kind == 1:
            force = molecules.force_of(self.system, mm.PeriodicTorsionForce)
            force.setTorsionParameters(9, *force.getTorsionParameters(9)[:4], 3, scale, 40 * scale)
        elif kind == 2:
            force = molecules.force_of(self.system, mm.CustomExternalForce)
            force.setParticleParameters(1, 31, [scale, 1, 0.5])
        else:  # this water can no longer trade places in OpenMM's order
            force = nonbonded(self.system)
            force.setParticleParameters(600, -0.834 * scale, 0.315, 0.636)
        for context in (self.context, self.stock):
            force.updateParametersInContext(context)

    # The State.

    @rule(shift=st.integers(1, 55), cells=st.integers(-1, 1))
    def trade_places(self, shift: int, cells: int) -> None:
        positions = motion(self.context)[0]
        moved = np.roll(positions[PLAIN_WATERS], 3 * shift, axis=0)
        positions[PLAIN_WATERS] = moved + cells * box_of(self.context)[0]
        self.context.setPositions(positions)

    @rule(seed=st.integers(1, 3), drift=between(0, 1))
    def set_velocities(self, seed: int, drift: float) -> None:
        self.context.setVelocitiesToTemperature(300, seed)
        if drift:
            self.context.setVelocities(motion(self.context)[1] + drift)

    @rule()
    def apply_constraints(self) -> None:
        self.context.applyConstraints(1e-8)
        self.context.applyVelocityConstraints(1e-8)

    @rule(steps=st.integers(1, 3))
    def run_under_the_barostat(self, steps: int) -> None:
        self.barostat.setFrequency(1)
        self.integrator.step(steps)
        self.barostat.setFrequency(0)

    @rule(calls=st.sampled_from([248, 249, 251]))
    def come_to_a_reorder(self, calls: int) -> None:
        """Each setPositions counts as a step."""
        positions = self.context.getState(positions=True).getPositions(True)
        self.context.setStepCount(REORDER_STEP)
        for _ in range(calls):
            self.context.setPositions(positions)

    @rule()
    def save_a_checkpoint(self) -> None:
        self.checkpoints.append(self.context.createCheckpoint())

    @precondition(lambda self: self.checkpoints)
    @rule(number=st.integers(0, 9))
    def load_a_checkpoint(self, number: int) -> None:
        self.context.loadCheckpoint(self.checkpoints[number % len(self.checkpoints)])

    @rule()
    def reinitialize(self) -> None:
        self.context.reinitialize(preserveState=True)

    # Steps that fail, and the return from them.

    @rule(cause=st.sampled_from(["box", "velocity", "parameter"]))
    def fail(self, cause: str) -> None:
        before = self.context.getState(positions=True, velocities=True, parameters=True)
        groups = self.integrator.getIntegrationForceGroups()
        self.integrator.setIntegrationForceGroups(-1)
        if cause == "box":
            self.context.setPeriodicBoxVectors(*np.diag([1.5, EDGE, EDGE]).tolist())
            self.context.setPositions(before.getPositions())
        elif cause == "velocity":
            self.context.setVelocities(np.full((len(self.is_massive), 3), math.nan))
        else:
            self.context.setParameter("spring", 1e300)
        with pytest.raises(mm.OpenMMException, match=r"NaN|less than twice"):
            self.integrator.step(300)
        self.integrator.setIntegrationForceGroups(groups)
        self.context.setState(before)
