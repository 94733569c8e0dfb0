"""The pressure tensor of stock and Custom pair forces is a FastNonbondedForce's, whoever computes them."""

import numpy as np
import openmm as mm
import pytest
from convert_checks import move_table
from convert_forms import (
    PLAIN,
    chains,
    charges_force,
    force_switched,
    martini,
    one_four_force,
    stored,
    table_force,
)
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


def pressure_after_accelerate(context):
    system = mm.XmlSerializer.clone(context.getSystem())
    (move_table if system.getNumForces() > 1 else fastnb.accelerate)(system)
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
    fastnb.enable(whole_step=False)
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
    charges, table = sample.system.getForces()[:2]
    charges.setPMEParameters(2.5, 20, 20, 20)  # the CPU platform has only OpenMM's own sum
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


def assert_as_stored(target, sample, name, groups=-1, **parameters):
    """Only Custom bonds join some atoms in these samples, and the stored Systems have none."""
    native, bonds = stored(name), mm.HarmonicBondForce()
    for force in sample.system.getForces():
        for index in range(force.getNumBonds() if isinstance(force, mm.CustomBondForce) else 0):
            bonds.addBond(*force.getBondParameters(index)[:2], 0.15, 0)
    native.addForce(bonds)
    contexts = [
        start(*each, sample.positions, groups) for each in ((target, sample.system), (REFERENCE, native))
    ]
    for context in contexts:
        for parameter, value in parameters.items():
            context.setParameter(parameter, value)
    found, expected = (fastnb.pressure_tensor(context)._value for context in contexts)
    tolerance = 1e-3 if target.is_gpu else 1e-9
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@pytest.mark.parametrize(("name", "make"), [("table", force_switched), ("martini", martini)])
def test_after_accelerate(mixed, name, make):
    sample = make()
    fastnb.accelerate(sample.system)
    assert_as_stored(mixed, sample, name)


def test_soft_cores_and_the_integrators_groups(gpu):
    fastnb.enable()  # which leaves so small a System to OpenMM
    for groups in (-1, 1):
        assert_as_stored(gpu, alchemical(), "soft-cores", groups, on=0.6)


def test_another_form_is_refused_without_a_gpu():
    other = table_force("a*exp(-r)")
    other.setName("culprit")
    sample = chains(charges_force(), other)
    fastnb.enable()
    with pytest.raises(mm.OpenMMException, match="'culprit': it may act between molecules"):
        fastnb.pressure_tensor(start(REFERENCE, sample.system, sample.positions))
