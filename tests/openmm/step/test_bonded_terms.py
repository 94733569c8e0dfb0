"""Bonds, angles and torsions against OpenMM's Reference platform."""

import molecules
import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, assert_close
from systems import CUTOFF, Sample
from twins import Twins, langevin

import fastnb

KINDS = (mm.HarmonicBondForce, mm.HarmonicAngleForce, mm.PeriodicTorsionForce)


def tangle(periodic=False):
    """Random terms on random atoms, two forces of each kind, each force in a group of its own."""
    random, system = np.random.default_rng(4), mm.System()
    for _ in range(60):
        system.addParticle(10)
    for group in (0, 1, 2, 3, 4, 31):
        force = KINDS[group % 3 if group < 31 else 2]()
        for _ in range(300):
            atoms = random.choice(8 if group == 31 else 60, 4, replace=False).tolist()
            if isinstance(force, mm.HarmonicBondForce):
                force.addBond(*atoms[:2], random.uniform(0, 1), random.uniform(0, 100))
            elif isinstance(force, mm.HarmonicAngleForce):
                force.addAngle(*atoms[:3], random.uniform(0, np.pi), random.uniform(0, 50))
            else:
                force.addTorsion(
                    *atoms, int(random.integers(1, 13)), random.uniform(-7, 7), random.uniform(-5, 5)
                )
        force.setForceGroup(group)
        force.setUsesPeriodicBoundaryConditions(periodic and group < 3)
        system.addForce(force)
    return Sample(system, random.uniform(0, 2, (60, 3)))


def own_context(target, sample):
    fastnb.enable(always=True)
    context = target.context(sample.system)
    context.setPositions(sample.positions)
    return context


def assert_matches_reference(target, context, groups=-1):
    fastnb.disable()
    reference = REFERENCE.context(context.getSystem())
    reference.setPeriodicBoxVectors(*oracle.box_of(context).tolist())
    reference.setPositions(oracle.positions_of(context))
    assert_close(oracle.evaluate(context, groups), oracle.evaluate(reference, groups), target.tolerance)


def test_each_group_matches(device):
    context = own_context(device, tangle())
    assert {force.engine for force in fastnb.explain(context).forces} == {"fastnb"}
    for groups in (-1, 1, 2, 4, 8 | 16, -(2**31)):
        assert_matches_reference(device, context, groups)
    assert oracle.evaluate(context, 1 << 9).energy == 0


def test_periodic_terms_follow_the_box(gpu):
    sample = tangle(periodic=True)
    sample.system.setDefaultPeriodicBoxVectors([2, 0, 0], [0.5, 1.8, 0], [-0.3, 0.4, 1.7])
    context = own_context(gpu, sample)
    assert {force.engine for force in fastnb.explain(context).forces} == {"fastnb"}
    assert_matches_reference(gpu, context)
    context.setPeriodicBoxVectors([1.5, 0, 0], [-0.2, 2.1, 0], [0.6, 0.1, 1.9])
    assert_matches_reference(gpu, context)


def chains(method):
    """Equal chains with the terms and exceptions of a force field. Each force has a group of its own."""
    random, system, pairs = np.random.default_rng(6), mm.System(), mm.NonbondedForce()
    bonds, angles, torsions = (kind() for kind in KINDS)
    pairs.setNonbondedMethod(method)
    pairs.setCutoffDistance(CUTOFF)
    pairs.setPMEParameters(3.3, 18, 18, 18)
    shape = np.array([[0.12 * i, 0.08 * (i % 2), 0.05 * (i // 2)] for i in range(6)])
    positions = np.vstack([shape + np.array(cell) * [1, 0.5, 0.5] for cell in np.ndindex(2, 4, 4)])
    for atom in range(len(positions)):
        system.addParticle(10)
        pairs.addParticle(0.3 * (-1) ** atom, 0.25, 0.3)
        if atom % 6 > 0:
            bonds.addBond(atom, atom - 1, 0.15, 2000)
        if atom % 6 > 1:
            angles.addAngle(atom - 2, atom - 1, atom, 2, 100)
        for periodicity in (1, 3) if atom % 6 > 2 else ():
            torsions.addTorsion(*range(atom - 3, atom + 1), periodicity, 0.5, 4)
    pairs.createExceptionsFromBonds(
        [bonds.getBondParameters(i)[:2] for i in range(bonds.getNumBonds())], 0.8, 0.5
    )
    for group, force in enumerate((bonds, angles, torsions, pairs)):
        force.setForceGroup(group)
        system.addForce(force)
    return Sample(system, positions + random.normal(0, 0.01, positions.shape))


@pytest.mark.parametrize("method", [mm.NonbondedForce.PME, mm.NonbondedForce.CutoffPeriodic])
def test_terms_and_exceptions_that_share_atoms_keep_their_groups_and_updates(gpu, method):
    context = own_context(gpu, chains(method))
    for groups in (-1, 8, 7, 1 | 8, 2 | 8, 4 | 8):
        assert_matches_reference(gpu, context, groups)
    bonds, _, torsions, pairs = context.getSystem().getForces()
    bonds.setBondParameters(0, 0, 1, 0.2, 9000)
    torsions.setTorsionParameters(9, *torsions.getTorsionParameters(9)[:4], 2, 1, 50)
    rows = map(pairs.getExceptionParameters, range(pairs.getNumExceptions()))
    index, row = next((index, row) for index, row in enumerate(rows) if row[4]._value > 0)
    pairs.setExceptionParameters(index, *row[:2], 2, 0.3, 1)
    for force in (bonds, torsions, pairs):
        force.updateParametersInContext(context)
    for groups in (-1, 7):
        assert_matches_reference(gpu, context, groups)


def test_exceptions_go_with_their_molecules_when_those_are_swapped(gpu):
    sample = chains(mm.NonbondedForce.CutoffPeriodic)
    context = own_context(gpu, sample)
    pairs = context.getSystem().getForce(3)
    for index in range(pairs.getNumExceptions()):
        first, second, _, sigma, epsilon = pairs.getExceptionParameters(index)
        if epsilon._value > 0:
            pairs.setExceptionParameters(index, first, second, index / 100, sigma, epsilon)
    pairs.updateParametersInContext(context)
    context.getIntegrator().step(1)  # OpenMM swaps molecules now
    assert_matches_reference(gpu, context)


def test_straight_angles_and_bonds_of_no_length_are_finite(gpu):
    system, bonds, angles = mm.System(), mm.HarmonicBondForce(), mm.HarmonicAngleForce()
    for _ in range(4):
        system.addParticle(10)
    bonds.addBond(0, 3, 0, 1000)
    angles.addAngle(0, 1, 2, np.pi, 500)
    system.addForce(bonds)
    system.addForce(angles)
    for height in (0, 1e-5):
        positions = np.array([[0, 0, 0], [0.125, 0, 0], [0.25, height, 0], [0, 0, 0]])
        result = oracle.evaluate(own_context(gpu, Sample(system, positions)))
        assert result.forces[2, 1] == pytest.approx(-500 * height / 0.125**2, rel=0.01)
        assert result.energy == pytest.approx(250 * (height / 0.125) ** 2, rel=0.02, abs=1e-10)


@pytest.mark.parametrize(
    "positions",
    [
        [[-0.04, 0.1, 0], [0, 0, 0], [0.125, 0, 0], [0.25, 0, 0]],
        [[-0.125, 0, 0], [0, 0, 0], [0.125, 0, 0], [0.25, 0.1, 0]],
        [[-0.04, 0.1, 0], [0, 0, 0], [0, 0, 0], [0.25, 0, 0.1]],
        np.zeros((4, 3)),
    ],
)
def test_a_torsion_without_an_angle_has_the_energy_of_a_right_one(gpu, positions):
    system, torsions = mm.System(), mm.PeriodicTorsionForce()
    for _ in range(4):
        system.addParticle(10)
    torsions.addTorsion(0, 1, 2, 3, 3, 0.4, 7)
    system.addForce(torsions)
    result = oracle.evaluate(own_context(gpu, Sample(system, np.array(positions))))
    assert result.energy == pytest.approx(7 * (1 + np.cos(3 * np.pi / 2 - 0.4)), rel=1e-5)
    assert not result.forces.any()


def test_an_angle_with_an_arm_of_no_length_counts_as_straight(gpu):
    system, angles = mm.System(), mm.HarmonicAngleForce()
    for _ in range(3):
        system.addParticle(10)
    angles.addAngle(0, 1, 2, 2, 500)
    angles.addAngle(2, 1, 0, 2, 500)
    system.addForce(angles)
    result = oracle.evaluate(
        own_context(gpu, Sample(system, np.array([[0, 0, 0], [0, 0, 0], [-0.1, -0.1, -0.1]])))
    )
    assert result.energy == pytest.approx(500 * (np.pi - 2) ** 2, rel=1e-5)
    assert not result.forces.any()


def test_updates_reach_the_device_before_and_after_the_first_evaluation(gpu):
    context = own_context(gpu, tangle())
    bonds, angles, *_, torsions = context.getSystem().getForces()
    for index in (0, 299, 17):
        bonds.setBondParameters(index, *bonds.getBondParameters(index)[:2], 3, 2000)
        angles.setAngleParameters(index, *angles.getAngleParameters(index)[:3], 0.1, 3000)
        torsions.setTorsionParameters(index, *torsions.getTorsionParameters(index)[:4], 5, 1, 400)
        for force in (bonds, angles, torsions):
            force.updateParametersInContext(context)
        assert_matches_reference(gpu, context)


def test_an_update_of_atoms_or_of_the_count_is_refused_and_changes_nothing(gpu):
    context = own_context(gpu, tangle())
    bonds, before = context.getSystem().getForce(0), oracle.evaluate(context)
    bonds.setBondParameters(0, *bonds.getBondParameters(0)[:2], 3, 2000)
    bonds.setBondParameters(1, 58, 59, 3, 2000)
    with pytest.raises(mm.OpenMMException, match="the particles of bond 1 have changed"):
        bonds.updateParametersInContext(context)
    bonds.addBond(0, 1, 1, 1)
    with pytest.raises(mm.OpenMMException, match="The number of bonds has changed"):
        bonds.updateParametersInContext(context)
    assert_close(oracle.evaluate(context), before, 1e-6)


def test_an_update_may_name_a_term_backwards(gpu):
    context = own_context(gpu, tangle())
    bonds, angles, torsions, *_ = context.getSystem().getForces()
    for force, kind, values in (
        (bonds, "Bond", (3, 2000)),
        (angles, "Angle", (1, 3000)),
        (torsions, "Torsion", (5, 1, 400)),
    ):
        read, write = getattr(force, f"get{kind}Parameters"), getattr(force, f"set{kind}Parameters")
        write(0, *reversed(read(0)[: -len(values)]), *values)
        force.updateParametersInContext(context)
    assert_matches_reference(gpu, context)


def test_an_update_reaches_a_running_step(gpu):
    sample = molecules.solution()
    twins = Twins(gpu, sample, langevin)
    twins.assert_follows(3)
    bonds = molecules.force_of(sample.system, mm.HarmonicBondForce)
    bonds.setBondParameters(2, *bonds.getBondParameters(2)[:2], 0.17, 1e5)
    for context in twins:
        bonds.updateParametersInContext(context)
    twins.assert_follows(3)


def test_molecules_whose_terms_come_to_differ_are_not_swapped(gpu):
    """OpenMM reorders at the 251st step, and would swap these otherwise equal dimers."""
    random, bonds, pairs, system = (
        np.random.default_rng(5),
        mm.HarmonicBondForce(),
        mm.NonbondedForce(),
        mm.System(),
    )
    pairs.setNonbondedMethod(mm.NonbondedForce.CutoffPeriodic)
    for atom in range(200):
        system.addParticle(10)
        pairs.addParticle(0, 0.1, 0)
        if atom % 2:
            bonds.addBond(atom - 1, atom, 0.1, 100)
    system.addForce(bonds)
    system.addForce(pairs)
    context = own_context(gpu, Sample(system, random.uniform(0, 2, (200, 3))))
    for index in range(100):
        bonds.setBondParameters(index, 2 * index, 2 * index + 1, 0.1, 100 + 10 * (index % 7))
    bonds.updateParametersInContext(context)
    context.setStepCount(49750)
    context.getIntegrator().step(260)
    assert_matches_reference(gpu, context)
