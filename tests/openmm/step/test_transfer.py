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

SIDE_BY_SIDE, SHARING, IN_TURN = "states run side by side", "share their pairs", "states run in turn"
MOVED = range(450, 453)  # one water
SHIFT = mm.Vec3(0.05, 0.03, 0)


def softplus():
    """Over the energies of these tests its slopes vary, and are far from 0 and 1."""
    return mm.ATMForce(0.2, 0.7, 0.05, 10, 0, 200, 20, 0.0625, 1)


def transferred(force, method=None):
    """The pair forces and the angles are in the ATMForce, and the other terms beside it."""
    sample = molecules.solution()
    if method is not None:
        sample.force.setNonbondedMethod(method)
    for index in reversed(range(sample.system.getNumForces())):
        if isinstance(inner := sample.system.getForce(index), mm.NonbondedForce | mm.HarmonicAngleForce):
            force.addForce(mm.XmlSerializer.clone(inner))
            sample.system.removeForce(index)
    for index in range(sample.system.getNumParticles()):
        force.addParticle(SHIFT if index in MOVED else mm.Vec3(0, 0, 0))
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
    assert SHARING in reason(twins.own)
    force.setParticleParameters(MOVED[0], SHIFT * 1.2, SHIFT * 0.1)
    force.setParticleParameters(3, SHIFT * 0.2, SHIFT * 0)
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


def assert_forces_match_reference(target, sample, after=lambda context: None):
    own, reference = (start(each, sample, verlet()) for each in (target, REFERENCE))
    for context in (own, reference):
        after(context)
    expected = oracle.evaluate(reference)
    for _ in range(2):  # the first evaluation is not one step
        assert_close(replace(expected, forces=forces_alone(own)), expected, 10 * target.tolerance)
    return own


@pytest.mark.parametrize(
    "method", [mm.NonbondedForce.LJPME, mm.NonbondedForce.CutoffPeriodic, mm.NonbondedForce.CutoffNonPeriodic]
)
def test_displaced_atoms_that_meet_one_another_share_under_each_method(gpu, method):
    """Some are bonded to atoms that stay. The weights do not add up to one."""
    force = mm.ATMForce("0.3*u0 + 0.9*u1 + sin((u1 - u0)/50)")
    sample = transferred(force, method=method)
    for index in range(8):
        force.setParticleParameters(index, SHIFT * 0.1, SHIFT * (-0.1 if index % 2 else 0))
    own = assert_forces_match_reference(gpu, sample)
    assert (SHARING if method != mm.NonbondedForce.CutoffNonPeriodic else SIDE_BY_SIDE) in reason(own)


def test_a_displacement_between_two_particles_pulls_on_those(gpu):
    force = softplus()
    sample = transferred(force)
    distances = np.linalg.norm(sample.positions - sample.positions[0], axis=1)
    near, next_near = (int(index) for index in np.argsort(distances)[1:3])
    for index in MOVED:
        force.setParticleTransformation(index, mm.ParticleOffsetDisplacement(near, 0, next_near, 0))
    assert SHARING in reason(assert_forces_match_reference(gpu, sample))


def test_many_displaced_atoms_share_nothing(gpu):
    force = softplus()
    sample = transferred(force)

    def displace_all(context):
        forces_alone(context)
        for index in range(force.getNumParticles()):
            force.setParticleParameters(index, SHIFT * (1.5 if index in MOVED else 1), SHIFT * 0)
        force.updateParametersInContext(context)

    assert reason(assert_forces_match_reference(gpu, sample, displace_all)).endswith(SIDE_BY_SIDE)


def test_a_change_counts_only_after_its_update(gpu):
    force = softplus()
    context = start(gpu, transferred(force), verlet())
    expected = forces_alone(context)
    for index in MOVED:
        force.setParticleParameters(index, SHIFT * 0, SHIFT * 0)
    np.testing.assert_allclose(forces_alone(context), expected, atol=0.05)


@pytest.mark.parametrize("unused", [0, 1])
def test_an_unused_state_may_be_infinite(gpu, unused):
    """At an end of the path a displaced molecule may lie on another."""
    positions = molecules.solution().positions
    force = mm.ATMForce("(1 - w)*u0 + w*u1")
    force.addGlobalParameter("w", 1 - unused)
    sample, shifts = transferred(force), [SHIFT * 0, SHIFT * 0]
    shifts[1 - unused] = mm.Vec3(*(positions[0] - positions[MOVED[0]]))
    for index in MOVED:
        force.setParticleParameters(index, *shifts)
    twins = Twins(gpu, sample, verlet)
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
