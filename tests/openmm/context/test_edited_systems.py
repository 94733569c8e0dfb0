"""Until it is reinitialized, a Context answers as it was made, whatever happens to its System."""

import subprocess
import sys

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE
from systems import CUBE, EDGE, mixture, nonbonded, with_offsets

import fastnb
from fastnb import FastNonbondedForce as Fast

STATES = [{"a": 0.0, "k": 1.0}, {"a": 1.0, "k": 30.0}]
SPRING, ANGLE = 1, 2


def start(target, *others):
    sample = with_offsets(mixture())
    spring, angle = mm.CustomBondForce("k*r^2"), mm.HarmonicAngleForce()
    spring.addGlobalParameter("k", 500)
    spring.addBond(0, 3)
    spring.setForceGroup(2)
    angle.addAngle(1, 0, 3, 1, 100)
    for force in (spring, angle, *others):
        sample.system.addForce(force)
    fastnb.accelerate(sample.system)
    context = target.context(sample.system)
    context.setPositions(sample.positions)
    context.setVelocities(np.random.default_rng(3).normal(0, 0.5, sample.positions.shape))
    return sample.system, context


def names(context):
    fastnb.time_stages(context, on=False)
    return [(record.index, record.name, record.engine, record.mesh) for record in fastnb.describe(context)]


def numbers(context):
    energies = [fastnb.state_energies(context, STATES, groups)._value for groups in (-1, {2}, {0})]
    return np.concatenate([fastnb.pressure_tensor(context)._value.ravel(), *energies])


def remove_all(system):
    while system.getNumForces():
        system.removeForce(0)


def replace_spring(system):
    """The new force may well get the old one's address."""
    system.removeForce(SPRING)
    system.addForce(mm.CustomBondForce("r"))


def rename(system):
    nonbonded(system).setName("other")
    system.getForce(SPRING).setGlobalParameterName(0, "other")


def regroup(system):
    for force in system.getForces():
        force.setForceGroup(5)
    nonbonded(system).setReciprocalSpaceForceGroup(6)


def rebond(system):
    system.getForce(SPRING).setBondParameters(0, 6, 300)
    system.getForce(ANGLE).addAngle(100, 200, 300, 1, 1)
    system.addConstraint(30, 60, 0.1)


EDITS = {
    "remove": remove_all,
    "replace": replace_spring,
    "add": lambda system: system.addForce(mm.CustomExternalForce("x")),
    "rename": rename,
    "regroup": regroup,
    "rebond": rebond,
    "mass": lambda system: system.setParticleMass(0, 1000),
    "box": lambda system: system.setDefaultPeriodicBoxVectors(*3 * EDGE * CUBE),
    "method": lambda system: nonbonded(system).setNonbondedMethod(Fast.NoCutoff),
}


def assert_unchanged_by(target, edits):
    """The edited Context is asked only afterwards, so that it can't have kept an answer."""
    _, untouched = start(target)
    system, context = start(target)
    for edit in edits:
        edit(system)
    np.testing.assert_allclose(numbers(context), numbers(untouched), rtol=1e-5, atol=1e-2)
    assert names(context) == names(untouched)


@pytest.mark.parametrize("edit", EDITS)
def test_queries_ignore_an_edit(edit):
    assert_unchanged_by(REFERENCE, [EDITS[edit]])


def test_queries_ignore_all_edits(mixed):
    assert_unchanged_by(mixed, reversed(EDITS.values()))


def test_a_forces_own_queries_ignore_edits(host):
    system, context = start(host)
    force = Fast.cast(nonbonded(system))

    def answers():
        terms, virial = force.getEnergyTerms(context), force.getVirial(context)
        mesh = force.getPMEParametersInContext(context)
        return [terms.coulomb._value, terms.lennard_jones._value, *np.ravel(virial._value), *mesh]

    oracle.evaluate(context)
    before = answers()
    for edit in reversed(list(EDITS.values())[1:]):
        edit(system)
    force.setIncludeDirectSpace(False)
    force.setEwaldErrorTolerance(1e-6)
    assert answers() == pytest.approx(before, rel=1e-12)


def test_added_particles_are_refused(mixed):
    system, context = start(mixed)
    force, before = Fast.cast(nonbonded(system)), names(context)
    system.addParticle(1)
    force.addParticle(1, 1, 1)
    for query in (numbers, force.getVirial, force.getEnergyTerms, lambda c: fastnb.state_energies(c, STATES)):
        with pytest.raises(mm.OpenMMException, match=r"particles have been added.*reinitialize"):
            query(context)
    with pytest.raises(mm.OpenMMException, match="number of particles has changed"):
        force.updateParametersInContext(context)
    assert names(context) == before


def test_a_replaced_virtual_site_is_refused():
    sample = mixture()
    site = sample.system.addParticle(0)
    sample.force.addParticle(0.1, 1, 0)
    sample.system.setVirtualSite(site, mm.TwoParticleAverageSite(0, 1, 0.5, 0.5))
    fastnb.accelerate(sample.system)
    context = REFERENCE.context(sample.system)
    context.setPositions([*sample.positions, sample.positions[0]])
    sample.system.setVirtualSite(site, mm.TwoParticleAverageSite(3, 4, 0.5, 0.5))
    with pytest.raises(mm.OpenMMException, match=f"virtual site {site} has been replaced"):
        fastnb.pressure_tensor(context)


def transfer():
    force, inner = mm.ATMForce("w*u0"), mm.CustomExternalForce("x")
    force.addGlobalParameter("w", 1)
    inner.addParticle(5)
    force.addForce(inner)
    for _ in range(648):
        force.addParticle()
    return force


def test_a_force_that_openmm_reads_in_each_evaluation():
    """It follows a new group, as in `getState`, and can't be evaluated once it is deleted."""
    system, context = start(REFERENCE, transfer())
    system.getForce(3).setForceGroup(7)
    energy = oracle.evaluate(context, 1 << 7).energy
    assert energy > 0
    assert fastnb.state_energies(context, [{"w": 3}], {7})._value == pytest.approx([3 * energy])
    system.removeForce(3)
    for query in (fastnb.pressure_tensor, lambda c: fastnb.state_energies(c, STATES)):
        with pytest.raises(mm.OpenMMException, match=r"'ATMForce' has been removed.*reinitialize"):
            query(context)
    assert len(names(context)) == 1


def test_a_context_that_was_made_before_the_import():
    script = """
import openmm as mm, pytest
system, force = mm.System(), mm.CustomExternalForce("k*x")
system.addParticle(1), force.addParticle(0), force.addGlobalParameter("k", 1), system.addForce(force)
context = mm.Context(system, mm.VerletIntegrator(1), mm.Platform.getPlatform("Reference"))
context.setPositions([[2, 0, 0]])
import fastnb
force.setForceGroup(3)
assert list(fastnb.state_energies(context, [{"k": 3}, {}])._value) == [6, 2]
pytest.raises(mm.OpenMMException, fastnb.pressure_tensor, context).match("was not installed")
system.removeForce(0)
pytest.raises(mm.OpenMMException, fastnb.describe, context).match("has been removed")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
