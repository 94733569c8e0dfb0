"""Under `enable()` the pressure tensor is the one after `accelerate`, whoever computes the forces."""

import numpy as np
import openmm as mm
import pytest
from convert_forms import PLAIN, chains, charges_force, one_four_force, table_force
from convert_soft_cores import alchemical
from harness import REFERENCE
from systems import mixture, with_offsets

import fastnb


def start(target, system, positions, groups=-1):
    integrator = mm.VerletIntegrator(0.001)
    integrator.setIntegrationForceGroups(groups)
    context = target.context(system, integrator)
    context.setPositions(positions)
    context.setVelocities(np.random.default_rng(3).normal(0, 0.5, np.shape(positions)))
    return context


def keep_molecules(system):
    """In these samples, only bonds that accelerate absorbs would join some atoms."""
    bonds = mm.HarmonicBondForce()
    for force in system.getForces():
        for index in range(force.getNumBonds() if isinstance(force, mm.CustomBondForce) else 0):
            bonds.addBond(*force.getBondParameters(index)[:2], 0.15, 0)
    system.addForce(bonds)


def pressure_after_accelerate(context):
    system = mm.XmlSerializer.clone(context.getSystem())
    fastnb.accelerate(system)
    state = context.getState(positions=True, velocities=True, parameters=True)
    groups = context.getIntegrator().getIntegrationForceGroups()
    accelerated = start(REFERENCE, system, state.getPositions(asNumpy=True)._value, groups)
    accelerated.setState(state)
    return fastnb.pressure_tensor(accelerated)._value


def assert_as_accelerated(target, context):
    expected = pressure_after_accelerate(context)
    tolerance = 1e-3 if target.is_gpu else 1e-9  # a GPU rounds the mesh up
    found = fastnb.pressure_tensor(context)._value
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def test_where_enable_stands_aside(mixed):
    sample = with_offsets(mixture())
    fastnb.enable()
    context = start(mixed, sample.system, sample.positions)
    assert fastnb.describe(context)[0].engine == "openmm"
    assert_as_accelerated(mixed, context)
    context.setParameter("a", 0.9)
    context.setPeriodicBoxVectors(*(1.01 * edge for edge in sample.system.getDefaultPeriodicBoxVectors()))
    context.setPositions(1.01 * sample.positions)
    assert_as_accelerated(mixed, context)


@pytest.mark.parametrize("always", [False, True])
def test_a_table_through_updates_and_edits(host, always):
    sample = chains(charges_force(), table_force(PLAIN), one_four_force())
    keep_molecules(sample.system)
    charges, table = sample.system.getForces()[:2]
    fastnb.enable(always)
    context = start(host, sample.system, sample.positions)
    assert_as_accelerated(host, context)
    charges.setParticleParameters(0, 0.9, 1, 0)
    table.setParticleParameters(0, table.getParticleParameters(2))
    for force in (charges, table):
        before = fastnb.pressure_tensor(context)._value
        force.updateParametersInContext(context)
        assert np.abs(fastnb.pressure_tensor(context)._value - before).max() > 1e-3
    assert_as_accelerated(host, context)

    expected = pressure_after_accelerate(context)
    table.updateParametersInContext(context)
    charges.setParticleParameters(0, 5, 1, 0)
    sample.system.removeForce(1)
    np.testing.assert_allclose(fastnb.pressure_tensor(context)._value, expected, rtol=1e-8)


def test_soft_cores_and_the_integrators_groups():
    sample = alchemical()
    keep_molecules(sample.system)
    fastnb.enable()
    for groups in (-1, 1):
        context = start(REFERENCE, sample.system, sample.positions, groups)
        for name in context.getParameters():
            if name.startswith("lambda"):
                context.setParameter(name, 0.6)
        assert_as_accelerated(REFERENCE, context)


def test_a_form_that_accelerate_leaves_is_refused():
    other = table_force("a*exp(-r)")
    other.setName("culprit")
    sample = chains(charges_force(), other)
    fastnb.enable()
    with pytest.raises(mm.OpenMMException, match="'culprit': it may act between molecules"):
        fastnb.pressure_tensor(start(REFERENCE, sample.system, sample.positions))
