"""OpenMM's own kernels, in a Context whose step is partly fastnb's, find what they expect."""

import molecules
import numpy as np
import openmm as mm
import oracle
import pytest
from computations import custom, left_to_stock
from systems import seeded_barostat
from twins import FUSED, Twins, assert_same_state, kinetic_energy, langevin, motion, start, verlet

import fastnb

MIXED = "OpenMM runs another part of the CompoundIntegrator"


def compound(*parts):
    whole = mm.CompoundIntegrator()
    for part in parts:
        part.setConstraintTolerance(1e-8)
        whole.addIntegrator(part)
    return whole


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (left_to_stock, MIXED),
        (langevin, FUSED),
        (lambda: custom("addUpdateContextState", "v = v/2"), FUSED),
    ],
    ids=["stock", "built in", "without forces"],
)
def test_a_part_of_a_compound_is_stepped_by_itself(gpu, other, reason):
    twins = Twins(gpu, molecules.solution(), lambda: compound(verlet(), other()))
    twins.assert_follows(3, reason)
    forces = []
    for context in twins:
        context.getIntegrator().getIntegrator(1).step(4)
        forces.append(context.getState(forces=True).getForces(asNumpy=True)._value)
    np.testing.assert_allclose(*forces, atol=1)
    np.testing.assert_allclose(*(motion(context)[1] for context in twins), atol=2e-3)


def test_stocks_custom_integrator_follows_our_steps(gpu):
    twins = Twins(
        gpu, molecules.with_restraints(molecules.solution()), lambda: compound(left_to_stock(), verlet())
    )
    for current, steps in ((0, 2), (1, 5), (0, 1)):
        for context in twins:
            context.getIntegrator().setCurrentIntegrator(current)
            context.getIntegrator().step(steps)
        assert twins.verdict.engine == ("openmm", "fastnb")[current]
    assert_same_state(gpu, *twins)


def test_a_rejected_trial_that_brings_on_a_reorder(gpu):
    """The trial unwraps the molecules that the first reorder wrapped, just when the second is due."""
    sample = molecules.solution(mm.NonbondedForce.CutoffPeriodic)
    sample.positions += [sample.system.getDefaultPeriodicBoxVectors()[0][0]._value, 0, 0]
    barostat = seeded_barostat(1, 251)
    barostat.setDefaultTemperature(1e-6)
    sample.system.addForce(barostat)
    contexts = []
    for whole_step in (False, True):
        integrator = left_to_stock()
        integrator.setKineticEnergyExpression("m*v1*v1/2; v1 = v + dt*f/m/2")  # so that it keeps its forces
        fastnb.enable(whole_step=whole_step)
        contexts.append(gpu.context(sample.system, integrator))
    without_trial, own = contexts
    own.setPositions(sample.positions)
    own.getIntegrator().step(250)
    without_trial.loadCheckpoint(own.createCheckpoint())
    for context in contexts:
        context.getIntegrator().step(1)
    assert fastnb.explain(own).forces[-1].engine == "fastnb"
    assert_same_state(gpu, own, without_trial)


def test_a_checkpoint_replaces_the_buffer_of_random_numbers(gpu):
    """Stock draws the numbers of all five computations at once, so that its buffer grows."""
    stock, own = (
        start(gpu, molecules.solution(), custom(*5 * ["v = v + 0.01*gaussian"]), whole_step)
        for whole_step in (False, True)
    )
    for context in (stock, own):
        context.getIntegrator().step(1)
    own.loadCheckpoint(stock.createCheckpoint())
    assert kinetic_energy(own) == pytest.approx(kinetic_energy(stock))
    before = motion(own)[1]
    own.getIntegrator().step(1)
    assert fastnb.explain(own).integrator.engine == "fastnb"
    assert (motion(own)[1] - before).std() == pytest.approx(0.01 * 5**0.5, rel=0.1)


def test_periodic_restraints_follow_a_box_that_changes_between_steps(gpu):
    sample = molecules.with_restraints(molecules.solution(), periodic=True)
    restraints = molecules.force_of(sample.system, mm.CustomExternalForce)
    width = sample.system.getDefaultPeriodicBoxVectors()[0][0]._value
    restraints.setParticleParameters(0, 0, sample.positions[0] + [3 * width, 0, 0])
    twins = Twins(gpu, sample, verlet)
    for scale in (1, 1.03):
        for context in twins:
            context.setPeriodicBoxVectors(*(scale * oracle.box_of(context)).tolist())
        twins.assert_follows(6)
        own, stock = (oracle.evaluate(context).energy for context in twins)
        assert own == pytest.approx(stock, abs=0.5)
