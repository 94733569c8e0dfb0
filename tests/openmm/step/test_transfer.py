"""An ATMForce whose two states run side by side follows OpenMM's, which waits for each."""

from dataclasses import replace

import molecules
import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, assert_close
from systems import seeded_barostat
from twins import Twins, langevin, motion, start, verlet

import fastnb

SIDE_BY_SIDE, IN_TURN = "states run side by side", "states run in turn"
MOVED = range(450, 453)  # one water
SHIFT = mm.Vec3(0.05, 0.03, 0)


def softplus():
    """Over the energies of these tests its slopes vary, and are far from 0 and 1."""
    return mm.ATMForce(0.2, 0.7, 0.05, 10, 0, 200, 20, 0.0625, 1)


def transferred(force, shift=SHIFT):
    """The pair forces and the angles are in the ATMForce, and the other terms beside it."""
    sample = molecules.solution()
    for index in reversed(range(sample.system.getNumForces())):
        if isinstance(inner := sample.system.getForce(index), mm.NonbondedForce | mm.HarmonicAngleForce):
            force.addForce(mm.XmlSerializer.clone(inner))
            sample.system.removeForce(index)
    for index in range(sample.system.getNumParticles()):
        force.addParticle(shift if index in MOVED else mm.Vec3(0, 0, 0))
    sample.system.addForce(force)
    return sample


def reason(context):
    return next(force.reason for force in fastnb.explain(context).forces if force.name == "ATMForce")


def forces_alone(context, groups=-1):
    return oracle.plain(context.getState(forces=True, groups=groups).getForces(asNumpy=True))


def test_steps_follow_stock_through_changes(gpu):
    force = softplus()
    twins = Twins(gpu, transferred(force), langevin)
    twins.assert_follows(8, "")
    assert SIDE_BY_SIDE in reason(twins.own)
    force.setParticleParameters(MOVED[0], SHIFT * 1.2, SHIFT * 0.1)
    for context in twins:
        context.setParameter(force.Lambda1(), 0.5)
        context.setParameter(force.Direction(), -1)
        force.updateParametersInContext(context)
    twins.assert_follows(8, "")
    own, stock = ([oracle.plain(each) for each in force.getPerturbationEnergy(c)] for c in twins)
    np.testing.assert_allclose(own, stock, atol=0.5 if gpu.precision == "single" else 0.05)


def test_forces_match_the_reference_platform_as_atoms_jump(gpu):
    force = softplus()
    force.setForceGroup(3)
    sample = transferred(force)
    own, reference = (start(target, sample, verlet()) for target in (gpu, REFERENCE))
    for jump in (0, 0.01, 0.7):
        positions = sample.positions + jump
        for context in (own, reference):
            context.setPositions(positions)
        for groups in (-1, 1 << 3, 1):
            expected = oracle.evaluate(reference, groups)
            assert_close(replace(expected, forces=forces_alone(own, groups)), expected, 10 * gpu.tolerance)
    assert SIDE_BY_SIDE in reason(own)


def test_the_lists_stay_exact_under_a_barostat(gpu):
    """The forces with an energy come from OpenMM's way, and here from a Context with new lists."""
    sample = transferred(softplus())
    sample.system.addForce(seeded_barostat(1, 5))
    context, fresh = (start(gpu, sample, langevin()) for _ in range(2))
    volume = context.getState().getPeriodicBoxVolume()
    context.getIntegrator().step(280)
    assert context.getState().getPeriodicBoxVolume() != volume
    fresh.setState(context.getState(positions=True))
    expected = oracle.evaluate(fresh)
    assert_close(replace(expected, forces=forces_alone(context)), expected, 10 * gpu.tolerance)


def test_an_unused_state_may_be_infinite(gpu):
    """At an end of the path a displaced molecule may lie on another."""
    positions = molecules.solution().positions
    force = mm.ATMForce("(1 - w)*u0 + w*u1")
    force.addGlobalParameter("w", 0)
    twins = Twins(gpu, transferred(force, mm.Vec3(*(positions[0] - positions[MOVED[0]]))), verlet)
    twins.assert_follows(3, "")
    assert SIDE_BY_SIDE in reason(twins.own)
    assert np.isfinite(motion(twins.own)[0]).all()


def test_a_run_that_blows_up_has_no_energy_until_it_is_set_again(gpu):
    context = start(gpu, transferred(softplus()), verlet())
    state, expected = context.getState(positions=True, velocities=True), forces_alone(context)
    context.setVelocities(np.where(np.arange(len(expected))[:, None] == 5, np.nan, motion(context)[1]))
    context.getIntegrator().step(20)
    assert np.isnan(oracle.evaluate(context).energy)
    context.setState(state)
    np.testing.assert_allclose(forces_alone(context), expected, atol=0.05)


@pytest.mark.parametrize("has_derivative", [False, True])
def test_a_derivative_needs_the_energies_on_the_host(gpu, has_derivative):
    force = mm.ATMForce("u0 + w^2*step(u1 - u0)*(u1 - u0)")
    force.addGlobalParameter("w", 0.5)
    if has_derivative:
        force.addEnergyParameterDerivative("w")
    twins = Twins(gpu, transferred(force), verlet)
    twins.assert_follows(4, "")
    assert (IN_TURN if has_derivative else SIDE_BY_SIDE) in reason(twins.own)
