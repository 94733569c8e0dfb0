"""The built-in integrators follow OpenMM's own, given the same noise."""

import molecules
import numpy as np
import openmm as mm
import pytest
from computations import left_to_stock
from twins import Twins, kinetic_energy, langevin, motion, start, verlet

import fastnb

both = pytest.mark.parametrize("make", [langevin, verlet])


def worst_constraint(context):
    system, positions = context.getSystem(), motion(context)[0]
    rows = map(system.getConstraintParameters, range(system.getNumConstraints()))
    return max(abs(np.linalg.norm(positions[i] - positions[j]) / length._value - 1) for i, j, length in rows)


def brownian():
    integrator = mm.BrownianIntegrator(300, 500, 0.001)
    integrator.setRandomNumberSeed(7)
    return integrator


def test_brownian_steps_follow_stock(gpu):
    sample = molecules.with_sites(molecules.solution())
    twins = Twins(gpu, sample, brownian)
    twins.assert_follows(5)
    for context in twins:
        context.getIntegrator().setFriction(900)
        context.getIntegrator().setTemperature(100)
    twins.assert_follows(3)


@pytest.mark.parametrize("pinned", [range(648, 660), (648, 653), (0, 1, 2)])
def test_huge_masses_pin_their_atoms(device, pinned):
    sample = molecules.solution()
    for atom in pinned:
        sample.system.setParticleMass(atom, 1e15)
    context = start(device, sample, langevin())
    context.applyConstraints(1e-6)
    before, velocities = motion(context)
    velocities[list(pinned)] = 0  # OpenMM's own solver gives such a water NaN in single precision
    context.setVelocities(velocities)
    context.getIntegrator().step(10)
    assert fastnb.explain(context).integrator.engine == "fastnb"
    np.testing.assert_allclose(motion(context)[0][list(pinned)], before[list(pinned)], atol=1e-5)
    assert worst_constraint(context) < 1e-5


@both
def test_masses_that_return_with_the_state_preserved(gpu, make):
    """The checkpoint's masses hold, so those atoms stay frozen."""
    sample, frozen = molecules.solution(), [0, 1, 2, *range(648, 660)]
    masses = [sample.system.getParticleMass(atom) for atom in frozen]
    for atom in frozen:
        sample.system.setParticleMass(atom, 0)
    context = start(gpu, sample, make())
    for atom, mass in zip(frozen, masses, strict=True):
        sample.system.setParticleMass(atom, mass)
    context.reinitialize(preserveState=True)
    context.getIntegrator().step(3)
    positions, velocities = motion(context)
    assert fastnb.explain(context).integrator.engine == "fastnb"
    assert np.isfinite(velocities).all()
    np.testing.assert_allclose(positions[frozen], sample.positions[frozen], atol=1e-6)


def test_a_system_without_pair_forces_is_one_launch_too(gpu):
    sample = molecules.with_restraints(molecules.solution())
    sample.system.removeForce(0)
    Twins(gpu, sample, langevin).assert_follows()


@both
def test_a_trajectory_follows_stock(device, make):
    twins = Twins(device, molecules.solution(), make)
    twins.assert_follows()
    assert {force.engine for force in fastnb.explain(twins.own).forces} == {"fastnb"}
    assert worst_constraint(twins.own) < (3e-6 if device.precision == "single" else 1e-9)


@both
def test_changed_settings_apply_at_once(gpu, make):
    twins = Twins(gpu, molecules.solution(), make)
    twins.assert_follows(3)
    velocities = 0.5 * motion(twins.stock)[1] + 0.3
    for context in twins:
        context.getIntegrator().setStepSize(0.001)
        context.setVelocities(velocities)
        context.setStepCount(0)
    twins.assert_follows(4)
    if make is langevin:
        for context in twins:
            context.getIntegrator().setTemperature(900)
            context.getIntegrator().setFriction(60)
        twins.assert_follows(4)
    for context in twins:
        context.getState(forces=True, groups=0)
        context.setVelocitiesToTemperature(200, 5)
    twins.assert_follows(3)
    checkpoint = twins.stock.createCheckpoint()
    for context in twins:
        context.getIntegrator().step(2)
        context.loadCheckpoint(checkpoint)
    twins.assert_follows(3)


@pytest.mark.parametrize("periodic", [False, True])
def test_terms_in_openmms_bonded_kernel_join_the_step(gpu, periodic):
    twins = Twins(gpu, molecules.with_restraints(molecules.solution(), periodic), langevin)
    twins.assert_follows(4)
    for context in twins:
        context.setParameter("spring", 5000)
    twins.assert_follows(4)


@both
def test_average_sites_are_placed_and_pass_their_forces_on(gpu, make):
    Twins(gpu, molecules.with_restraints(molecules.with_sites(molecules.solution())), make).assert_follows()


@both
def test_massless_particles_stay(gpu, make):
    sample = molecules.solution()
    for atom in range(3):
        sample.system.setParticleMass(atom, 0)
    twins = Twins(gpu, sample, make)
    before = motion(twins.own)[0][:3]
    twins.assert_follows()
    assert np.array_equal(motion(twins.own)[0][:3], before)


@pytest.mark.parametrize("groups", [{0}, {1}, {0, 2}])
def test_only_the_integrated_groups_act(gpu, groups):
    sample = molecules.with_restraints(molecules.solution())
    molecules.force_of(sample.system, mm.HarmonicBondForce).setForceGroup(1)
    molecules.force_of(sample.system, mm.CustomExternalForce).setForceGroup(2)
    twins = Twins(gpu, sample, langevin)
    twins.assert_follows(3)
    for context in twins:
        context.getIntegrator().setIntegrationForceGroups(groups)
    twins.assert_follows(5)


def test_a_force_with_kernels_of_its_own_runs_before_the_move(gpu):
    sample = molecules.solution()
    force = mm.CustomCentroidBondForce(2, "pull * distance(g1, g2)")
    force.addBond([force.addGroup([0, 1, 2]), force.addGroup([3, 4, 5])])
    force.addGlobalParameter("pull", 2000)
    force.addEnergyParameterDerivative("pull")  # which leaves it to OpenMM
    sample.system.addForce(force)
    Twins(gpu, sample, langevin).assert_follows(reason="CustomCentroidBondForce launches work of its own")


def test_a_compound_integrator_switches_between_ours_and_openmms(gpu):
    def make():
        compound = mm.CompoundIntegrator()
        for integrator in (langevin(), left_to_stock(), verlet(), brownian()):
            integrator.setConstraintTolerance(1e-8)
            compound.addIntegrator(integrator)
        return compound

    twins = Twins(gpu, molecules.solution(), make)
    for index, engine in ((0, "fastnb"), (2, "fastnb"), (3, "fastnb"), (0, "fastnb"), (1, "openmm")):
        for context in twins:
            context.getIntegrator().setCurrentIntegrator(index)
        twins.assert_follows(3, "", engine)


def test_unequal_leaves_and_a_scalene_triangle_meet_their_lengths(gpu):
    sample = molecules.solution()
    for index in (0, 1, 648, 649):
        first, second, length = sample.system.getConstraintParameters(index)
        sample.system.setConstraintParameters(index, first, second, length * (1.02 + 0.03 * (index % 2)))
    sample.system.setParticleMass(653, 3.5)
    context = start(gpu, sample, langevin())
    context.getIntegrator().step(5)
    assert fastnb.explain(context).integrator.engine == "fastnb"
    assert worst_constraint(context) < 1e-9


def test_centres_with_many_leaves_follow_stock(device):
    twins = Twins(device, molecules.with_large_stars(molecules.solution()), langevin)
    twins.assert_follows()
    assert worst_constraint(twins.own) < (3e-6 if device.precision == "single" else 1e-9)


def test_centres_with_many_leaves_beside_sites(gpu):
    sample = molecules.with_large_stars(molecules.solution())
    Twins(gpu, molecules.with_restraints(molecules.with_sites(sample)), verlet).assert_follows()


def test_the_centre_of_mass_comes_to_rest(gpu):
    sample = molecules.solution(mm.NonbondedForce.CutoffPeriodic)
    context = start(gpu, sample, verlet())
    masses = np.array([sample.system.getParticleMass(atom)._value for atom in range(len(sample.positions))])
    for _ in range(3):
        context.setVelocities(motion(context)[1] + [1, -2, 3])
        before = kinetic_energy(context)
        assert kinetic_energy(context) == pytest.approx(before, rel=1e-6)
        context.getIntegrator().step(1)
        assert np.abs(masses @ motion(context)[1] / masses.sum()).max() < 1e-7


@both
def test_nan_is_reported(gpu, make):
    context = start(gpu, molecules.solution(), make())
    context.getIntegrator().step(2)
    velocities = motion(context)[1]
    velocities[5] = np.nan
    context.setVelocities(velocities)
    with pytest.raises(mm.OpenMMException, match="NaN"):
        context.getIntegrator().step(300)


def test_deterministic_forces_repeat_to_the_bit(cuda):
    runs = [start(cuda, molecules.solution(), langevin(), DeterministicForces="true") for _ in range(2)]
    for context in runs:
        context.getIntegrator().step(300)
        assert fastnb.explain(context).integrator.engine == "fastnb"
    assert np.array_equal(motion(runs[0]), motion(runs[1]))
