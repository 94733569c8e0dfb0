"""Restraints and collective variables against OpenMM's Reference platform, and in steps against stock."""

import molecules
import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, assert_close
from systems import Sample
from twins import Twins, langevin, verlet

import fastnb

ATOMS = 600
BOX = [[2, 0, 0], [0.5, 2.2, 0], [-0.3, 0.4, 1.9]]


def cloud(*forces):
    """Particles of random masses, with each force in a group of its own."""
    random, system = np.random.default_rng(1), mm.System()
    for mass in random.uniform(1, 30, ATOMS):
        system.addParticle(mass)
    system.setDefaultPeriodicBoxVectors(*BOX)
    for group, force in enumerate(forces):
        force.setForceGroup(group)
        system.addForce(force)
    return Sample(system, random.uniform(-1, 3, (ATOMS, 3)))


def holding(energy, **variables):
    force = mm.CustomCVForce(energy)
    for name, variable in variables.items():
        force.addCollectiveVariable(name, variable)
    return force


def contexts(target, sample):
    """Ours, and one on the Reference platform."""
    fastnb.disable()
    reference = REFERENCE.context(sample.system)
    fastnb.enable(always=True)
    both = target.context(sample.system), reference
    for context in both:
        context.setPositions(sample.positions)
    return both


def assert_each_group_matches(target, both):
    assert {force.engine for force in fastnb.explain(both[0]).forces} == {"fastnb"}
    for groups in (-1, *(1 << i for i in range(both[0].getSystem().getNumForces()))):
        assert_close(*(oracle.evaluate(context, groups) for context in both), target.tolerance)
        own, reference = (
            context.getState(energy=True, groups=groups).getPotentialEnergy()._value for context in both
        )
        assert own == pytest.approx(reference, rel=target.tolerance, abs=target.tolerance)


def corners(random, count, width, choices=ATOMS):
    return [random.choice(choices, width, replace=False).tolist() for _ in range(count)]


def built_in_variables(random):
    bonds, angles, torsions = mm.HarmonicBondForce(), mm.HarmonicAngleForce(), mm.PeriodicTorsionForce()
    for atoms in corners(random, 5, 4):
        bonds.addBond(*atoms[:2], *random.uniform(1, 2, 2))
        angles.addAngle(*atoms[1:], *random.uniform(1, 2, 2))
        torsions.addTorsion(*atoms, int(random.integers(1, 4)), *random.uniform(1, 2, 2))
    angles.setUsesPeriodicBoundaryConditions(True)
    return {"bonds": bonds, "angles": angles, "torsions": torsions}


def custom_variables(random):
    contacts = mm.CustomBondForce("1/(1 + exp(steepness*(r - r0)))")
    contacts.addGlobalParameter("steepness", 3)
    contacts.addPerBondParameter("r0")
    contacts.setUsesPeriodicBoundaryConditions(True)
    for atoms in corners(random, 300, 2):
        contacts.addBond(*atoms, [random.uniform(0.3, 1)])
    angle, torsion = mm.CustomAngleForce("cos(theta)^-2"), mm.CustomTorsionForce("theta")
    angle.addAngle(4, 9, 2)
    torsion.addTorsion(1, 5, 7, 3)
    depth = mm.CustomExternalForce("w*periodicdistance(x, y, 2*z, 1, y/2, 0) + min(x, 1)")
    depth.addPerParticleParameter("w")
    for atom in range(7):
        depth.addParticle(atom, [random.uniform()])
    return {
        "contacts": contacts,
        "bend": angle,
        "phi": torsion,
        "depth": depth,
        "none": mm.CustomBondForce("r"),
    }


def with_all_measures(kind, letter, random):
    energy = """k*distance(p1, p2)*f(angle(p1, p2, p3)) + sin(dihedral(p1, p2, p3, p4))*x4
        + pointangle(x1, 0, z1, x2, y2, distance(p3, p4), x3, y3, z3) + pointdistance(x1, y1, z1, 0, 0, z2)
        + pointdihedral(0, 0, 0, x2, y2, z2, x3, y3, z3, x4, y4, -z4)"""
    for number in "1234":
        energy = energy.replace("p" + number, letter + number)
    force = kind(4, energy)
    force.addPerBondParameter("k")
    force.addTabulatedFunction("f", mm.Continuous1DFunction(random.uniform(size=9).tolist(), 0, 3.2))
    force.setUsesPeriodicBoundaryConditions(letter == "g")
    for each in corners(random, 6, 4, 5):
        force.addBond(each, [random.uniform()])
    return force


def centroids(random):
    force = with_all_measures(mm.CustomCentroidBondForce, "g", random)
    for size in (1, 3, 7, 20):
        force.addGroup(corners(random, 1, size)[0])
    force.addGroup(list(range(ATOMS)), random.uniform(-0.2, 1, ATOMS).tolist())
    force.addGroup([0, 1])  # in no bond
    return force


def coordination(random):
    force = mm.CustomNonbondedForce("(q1 + q2)/(1 + (r/0.4)^6)")
    force.addPerParticleParameter("q")
    for charge in random.uniform(size=ATOMS):
        force.addParticle([charge])
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.9)
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(0.5)
    force.addInteractionGroup(range(70), range(40, ATOMS))
    force.addInteractionGroup([3], range(100))
    for other in range(41, 200):
        force.addExclusion(other, 3)
    return force


def every_kind():
    random = np.random.default_rng(2)
    plain = holding("bonds*angles/10 + 3*torsions", **built_in_variables(random))
    custom = holding(
        "scale*max(contacts, 1) + atan(bend) + hills(phi, depth) + steps(9) + min(none, 1e300)",
        **custom_variables(random),
    )
    custom.addGlobalParameter("scale", 2)
    custom.addTabulatedFunction(
        "hills", mm.Continuous2DFunction(5, 4, random.uniform(0, 9, 20).tolist(), -4, 4, -30, 30)
    )
    custom.addTabulatedFunction("steps", mm.Discrete1DFunction([1, 2]))
    compound = holding("u^2", u=with_all_measures(mm.CustomCompoundBondForce, "p", random))
    reference = random.normal(size=(ATOMS, 3))
    shapes = holding(
        "100*rmsd*rg + c",
        rmsd=mm.RMSDForce(reference, range(0, 90, 3)),
        rg=mm.RGForce([5, 6, 9]),
        c=centroids(random),
    )
    pairs = holding("n", n=coordination(random))
    return cloud(
        plain, custom, compound, shapes, pairs, centroids(random), mm.RMSDForce(reference), mm.RGForce()
    )


def test_every_kind_matches(device):
    both = contexts(device, every_kind())
    assert_each_group_matches(device, both)
    for context in both:
        context.setPeriodicBoxVectors(*(1.1 * np.array(BOX)).tolist())
        context.setParameter("scale", -1)
        context.setParameter("steepness", 5)
    assert_each_group_matches(device, both)
    both[0].setPeriodicBoxVectors(*(0.7 * np.array(BOX)).tolist())
    with pytest.raises(mm.OpenMMException, match="less than twice"):
        oracle.evaluate(both[0])


def test_updates_reach_the_forces_and_their_variables(gpu):
    sample = every_kind()
    both, random = contexts(gpu, sample), np.random.default_rng(3)
    plain, custom, _, shapes, pairs, groups, rmsd, _ = sample.system.getForces()
    oracle.evaluate(both[0])
    custom.getTabulatedFunction(0).setFunctionParameters(
        5, 4, random.uniform(0, 9, 20).tolist(), -4, 4, -30, 30
    )
    groups.setBondParameters(2, groups.getBondParameters(2)[0], [7])
    rmsd.setParticles(range(300))
    changes = (
        (plain, 0, lambda force: force.setBondParameters(0, *force.getBondParameters(0)[:2], 0.1, 9)),
        (custom, 0, lambda force: force.setBondParameters(0, *force.getBondParameters(0)[:2], [9])),
        (shapes, 0, lambda force: force.setReferencePositions(sample.positions[::-1].copy())),
        (pairs, 0, lambda force: force.setParticleParameters(3, [50])),
    )
    for context in both:
        for force in (custom, groups, rmsd):
            force.updateParametersInContext(context)
        for holder, index, change in changes:
            inner = holder.getInnerContext(context)
            variable = inner.getSystem().getForce(index)
            change(variable)
            variable.updateParametersInContext(inner)
    assert_each_group_matches(gpu, both)


def test_a_table_of_a_bias_may_change_its_shape(gpu):
    force = holding("f(rg)", rg=mm.RGForce())
    force.addTabulatedFunction("f", mm.Continuous1DFunction([0, 900, 300, 0], 0, 1.3, True))
    both = contexts(gpu, cloud(force))
    assert_each_group_matches(gpu, both)
    force.getTabulatedFunction(0).setFunctionParameters([0, 500, 0], 0, 0.7)
    for context in both:
        force.updateParametersInContext(context)
    assert_each_group_matches(gpu, both)


@pytest.mark.parametrize("shape", [(2,), (3, 6), (4, 3, 5)], ids=str)
def test_tables_are_stocks_splines(gpu, shape):
    """A table of two points can't be periodic."""
    periodic, random = len(shape) > 1, np.random.default_rng(7)
    values = random.uniform(0, 900, shape[::-1])
    for axis in range(len(shape) * periodic):
        values.swapaxes(0, axis)[-1] = values.swapaxes(0, axis)[0]
    sizes = shape if periodic else ()
    kind = getattr(mm, f"Continuous{len(shape)}DFunction")
    force = holding(f"f({', '.join(['rg', 'rg^2', '7*rg'][: len(shape)])})", rg=mm.RGForce())
    force.addTabulatedFunction("f", kind(*sizes, values.ravel().tolist(), *len(shape) * [0, 2.3], periodic))
    sample = cloud(force)
    both = contexts(gpu, sample)
    for scale in (0.1, 0.5, 0.8, 1.1):
        for context in both:
            context.setPositions(scale * sample.positions)
        assert_each_group_matches(gpu, both)
    if periodic:
        values.flat[1] += 1
        force.getTabulatedFunction(0).setFunctionParameters(
            *sizes, values.ravel().tolist(), *len(shape) * [0, 2.3]
        )
        with pytest.raises(mm.OpenMMException, match="first and last points must have the same value"):
            force.updateParametersInContext(both[0])


def rotation_by(angle):
    axis = np.cross(np.eye(3), np.array([1, 2, 2]) / 3)
    return np.eye(3) + np.sin(angle) * axis + (1 - np.cos(angle)) * axis @ axis


def test_a_deviation_at_its_edges(gpu):
    random = np.random.default_rng(5)
    reference = random.normal(size=(ATOMS, 3))
    force = mm.RMSDForce(reference)
    both = own, _ = contexts(gpu, cloud(force))

    def deviation_at(positions):
        for context in both:
            context.setPositions(positions)
        return oracle.evaluate(own)

    for angle in (0, 1, np.pi):
        result = deviation_at(reference @ rotation_by(angle) + 7)
        assert result.energy == 0
        assert not result.forces.any()
        close = deviation_at(reference @ rotation_by(angle) + random.normal(0, 1e-3, reference.shape))
        assert close.energy == pytest.approx(oracle.evaluate(both[1]).energy, rel=1e-4)
    deviation_at(reference * [1, 1.3, -0.5])  # a mirror image
    assert_each_group_matches(gpu, both)
    for particles in ([3, 8], [3, 8, 9]):  # in a line, and in a plane
        force.setParticles(particles)
        for context in both:
            force.updateParametersInContext(context)
        assert_each_group_matches(gpu, both)
    reference[8, 0] = np.nan
    with pytest.raises(mm.OpenMMException, match="NaN encountered during RMSD"):
        deviation_at(reference)


def test_what_is_not_supported_stays_with_openmm(gpu):
    unknown = holding("100*t + rg", t=mm.RBTorsionForce(), rg=mm.RGForce())
    derived = holding("k*rg", rg=mm.RGForce())
    derived.addGlobalParameter("k", 300)
    derived.addEnergyParameterDerivative("k")
    both = contexts(gpu, cloud(unknown, derived))
    verdicts = fastnb.explain(both[0]).forces
    assert [verdict.engine for verdict in verdicts] == 2 * ["openmm"]
    assert "it holds RBTorsionForce" in verdicts[0].reason
    assert "derivatives" in verdicts[1].reason
    assert_close(*map(oracle.evaluate, both), gpu.tolerance)


def biased_solution():
    """Its variables have whole waters, which OpenMM may swap, and a chain."""
    sample = molecules.solution()
    torsion, pull = mm.CustomTorsionForce("theta"), mm.CustomCentroidBondForce(2, "distance(g1, g2)")
    torsion.addTorsion(648, 649, 650, 651)
    pull.addBond([pull.addGroup([0, 1, 2]), pull.addGroup(range(648, 653))])
    pull.setUsesPeriodicBoundaryConditions(True)
    rmsd = mm.RMSDForce(1.1 * sample.positions, range(90))
    force = holding(
        "hills(phi) + k*(d + 5*rmsd + 3*rg)", phi=torsion, d=pull, rmsd=rmsd, rg=mm.RGForce(range(90, 120))
    )
    force.addGlobalParameter("k", 3000)
    force.addTabulatedFunction("hills", mm.Continuous1DFunction([0, 90, -50, 0], -np.pi, np.pi, True))
    sample.system.addForce(force)
    return sample, force


def test_steps_follow_stock_through_changes(gpu):
    sample, force = biased_solution()
    twins = Twins(gpu, sample, langevin)
    twins.assert_follows()
    force.getTabulatedFunction(0).setFunctionParameters([0, -200, 70, 0], -np.pi, np.pi)
    for context in twins:
        context.setPeriodicBoxVectors(*(1.02 * oracle.box_of(context)).tolist())
        context.setParameter("k", -2000)
        force.updateParametersInContext(context)
    twins.assert_follows(6)


def test_variables_and_updates_see_the_queued_steps(gpu):
    sample, force = biased_solution()
    twins = Twins(gpu, sample, verlet)
    for context in twins:
        context.getIntegrator().step(8)
        inner = force.getInnerContext(context)
        rmsd = inner.getSystem().getForce(2)
        rmsd.setReferencePositions(0.5 * sample.positions)
        rmsd.updateParametersInContext(inner)
        context.getIntegrator().step(8)
    own, stock = map(force.getCollectiveVariableValues, twins)
    assert own == pytest.approx(stock, abs=1e-4)
    for context in twins:
        context.getIntegrator().step(3)
        oracle.evaluate(context)
    own, stock = (oracle.evaluate(force.getInnerContext(context)).energy for context in twins)
    assert own == pytest.approx(stock, abs=1e-4)
    twins.assert_follows(2)
