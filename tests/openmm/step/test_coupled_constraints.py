"""Constraints of any shape and virtual sites of any kind. FASTNB_TEST_HISTORIES=N draws N random Systems."""

import molecules
import numpy as np
import openmm as mm
import pytest
import tangles
from computations import DRIFT, KICK, custom
from harness import REFERENCE
from history import LONG
from twins import FUSED, Twins, langevin, motion, start, verlet

import fastnb

seeds = pytest.mark.parametrize("seed", range(max(LONG, 1)))


def half_step():
    """It has several calls for constraints in one kernel, and ends with those of the velocities."""
    return custom(
        "addUpdateContextState", "x2 = x2 + gaussian/9", "v = v + x2/m", *KICK, *DRIFT, per_dof=("x1", "x2")
    )


def masses_of(system):
    return np.array([system.getParticleMass(atom)._value for atom in range(system.getNumParticles())])


def worst_errors(context):
    """Of the positions and of the velocities, as OpenMM compares them with the tolerance."""
    system, (positions, velocities) = context.getSystem(), motion(context)
    rows = [system.getConstraintParameters(index) for index in range(system.getNumConstraints())]
    first, second = np.array([row[:2] for row in rows]).T
    bonds, masses = positions[first] - positions[second], masses_of(system)
    lengths, reduced_masses = np.linalg.norm(bonds, axis=1), 1 / (1 / masses[first] + 1 / masses[second])
    rates = np.sum(bonds * (velocities[first] - velocities[second]), axis=1) / lengths**2
    return np.abs(lengths / [row[2]._value for row in rows] - 1).max(), np.abs(reduced_masses * rates).max()


def assert_fused(context):
    verdict = fastnb.explain(context).integrator
    assert verdict.engine == "fastnb", verdict
    assert FUSED in verdict.reason


@seeds
def test_langevin_steps_follow_stock(device, seed):
    twins = Twins(device, tangles.tangle(seed), langevin)
    twins.assert_follows()
    assert worst_errors(twins.own)[0] < (3e-5 if device.precision == "single" else 1e-8)


@seeds
@pytest.mark.parametrize("make", [verlet, half_step])
def test_other_integrators_follow_stock(gpu, seed, make):
    Twins(gpu, tangles.tangle(seed), make).assert_follows(8)


@seeds
def test_steps_follow_the_reference_platform_in_a_box_that_changes(gpu, seed):
    sample = tangles.tangle(seed, pulls_images=True)
    own, reference = start(gpu, sample, verlet()), start(REFERENCE, sample, verlet())
    own.setVelocities(motion(reference)[1])
    for scale in (1, 1.05):
        for context in (own, reference):
            context.setPeriodicBoxVectors(*(scale * 5 * tangles.TRICLINIC * [1, scale, 1]).tolist())
            context.computeVirtualSites()
            context.getIntegrator().step(6)
    assert_fused(own)
    moving = masses_of(sample.system) > 0
    np.testing.assert_allclose(motion(own)[0], motion(reference)[0], atol=2e-6, rtol=0)
    np.testing.assert_allclose(motion(own)[1][moving], motion(reference)[1][moving], atol=1e-4, rtol=0)


@seeds
@pytest.mark.parametrize("tolerance", [1e-3, 1e-5, 1e-8])
def test_the_tolerance_is_met(gpu, seed, tolerance):
    context = start(gpu, tangles.tangle(seed), half_step())
    context.getIntegrator().setConstraintTolerance(tolerance)
    for _ in range(10):
        context.getIntegrator().step(2)
        assert max(worst_errors(context)) < tolerance
    assert_fused(context)


def test_constraints_add_no_momentum_to_fastnbs_own_noise(gpu):
    """They would if the solver drew other numbers than the update does."""
    sample = tangles.tangle(0)
    context, masses = start(gpu, sample, langevin()), masses_of(sample.system)
    free = tangles.tangle(0)
    while free.system.getNumConstraints() > 0:
        free.system.removeConstraint(0)
    contexts = (context, start(gpu, free, langevin()))
    for _ in range(3):
        contexts[1].setState(context.getState(positions=True, velocities=True))
        for each in contexts:
            each.getIntegrator().step(1)
        np.testing.assert_allclose(*(masses @ motion(each)[1] for each in contexts), atol=1e-4, rtol=0)
    assert_fused(context)


def test_constraints_that_cannot_be_met_give_nan(gpu):
    sample = tangles.tangle(0)
    context = start(gpu, sample, verlet())
    velocities = motion(context)[1]
    velocities[1] = 1e4  # so far across its bonds that no push along them brings it back
    context.setVelocities(velocities)
    context.getIntegrator().step(1)
    assert np.isnan(motion(context)[0][:4]).all()


def test_a_chain_that_is_straighter_than_its_halos_allow_gives_nan(gpu):
    sample = tangles.tangle(0)
    context = start(gpu, sample, langevin())
    system, masses, positions = sample.system, masses_of(sample.system), motion(context)[0]
    chain = max(context.getMolecules(), key=len)
    for index in range(system.getNumConstraints()):
        *atoms, length = system.getConstraintParameters(index)
        parent, child = sorted(atoms)
        if parent in chain:
            direction = [1, 0, 0] if masses[child] == 12 else [0, child % 2, 1 - child % 2]
            positions[child] = positions[parent] + length._value * np.array(direction)
    context.setPositions(positions)
    context.getIntegrator().setIntegrationForceGroups(0)
    context.getIntegrator().step(1)
    assert np.isnan(motion(context)[0]).any()


def constrain(sample, pairs):
    for first, second in pairs:
        length = np.linalg.norm(sample.positions[first] - sample.positions[second])
        sample.system.addConstraint(first, second, length)
    return sample


def test_all_bonds_of_a_solution_follow_stock(gpu):
    sample = molecules.with_sites(molecules.solution(), out_of_plane=True)
    bonds = molecules.force_of(sample.system, mm.HarmonicBondForce)
    constrain(sample, [bonds.getBondParameters(index)[:2] for index in range(bonds.getNumBonds())])
    twins = Twins(gpu, molecules.with_restraints(sample), langevin)
    twins.assert_follows(20)
    assert worst_errors(twins.own)[0] < 1e-8


def test_redundant_constraints_are_left_to_openmm(gpu):
    """The first carbon's three hydrogens and its neighbour make a rigid body with one to spare."""
    atoms = [648, 649, 653, 654, 655]
    pairs = [(648, 649), *((i, j) for i in atoms[1:] for j in atoms[1:] if i < j)]
    context = start(gpu, constrain(molecules.solution(), pairs), verlet())
    verdict = fastnb.explain(context).integrator
    assert verdict.engine == "openmm"
    assert "redundant" in verdict.reason
