"""OpenMM keeps a partly built Context when `reinitialize` raises. Calls that reach fastnb refuse it."""

import openmm as mm
import oracle
import pytest
from custom_forces import add_custom
from harness import assert_close
from systems import CUTOFF, EDGE, mixture, nonbonded, with_offsets

import fastnb
from fastnb import FastNonbondedForce as Fast

STATES = [{"a": 0.5}]


def add_bond(system):
    bond = mm.HarmonicBondForce()
    bond.addBond(0, 3, 0.3, 100)
    system.addForce(bond)
    return bond


def break_last_force(system):
    malformed = mm.CustomExternalForce("x+")
    malformed.addParticle(0)
    system.addForce(malformed)
    return lambda: system.removeForce(system.getNumForces() - 1)


def break_nonbonded_force(system):
    nonbonded(system).setCutoffDistance(EDGE)
    return lambda: nonbonded(system).setCutoffDistance(CUTOFF)


def assert_refused(call, *arguments):
    with pytest.raises(mm.OpenMMException, match="partly built, because reinitialize failed"):
        call(*arguments)


def accelerated():
    sample = with_offsets(mixture())
    fastnb.accelerate(sample.system)
    return sample


@pytest.mark.parametrize("break_system", [break_nonbonded_force, break_last_force])
def test_refused_until_it_is_reinitialized(mixed, break_system):
    sample = accelerated()
    bond, pairs = add_bond(sample.system), add_custom(sample, "0.01*exp(-r)", {})
    context, force = mixed.context(sample.system), Fast.cast(nonbonded(sample.system))
    context.setPositions(sample.positions)
    before = oracle.evaluate(context)
    mend = break_system(sample.system)
    with pytest.raises(mm.OpenMMException):
        context.reinitialize()

    for query in (fastnb.explain, fastnb.describe, fastnb.time_stages, fastnb.pressure_tensor):
        assert_refused(query, context)
    assert_refused(fastnb.state_energies, context, STATES)
    for method in (force.getVirial, force.getEnergyTerms, force.getPMEParametersInContext):
        assert_refused(method, context)
    assert_refused(force.updateParametersInContext, context)
    if break_system is break_last_force:  # or OpenMM would have made no kernels for these
        assert_refused(pairs.updateParametersInContext, context)
        bond.setBondParameters(0, *bond.getBondParameters(0))
        bond.updateParametersInContext(context)  # needs no other force, so it works as on stock

    mend()
    context.reinitialize()
    context.setPositions(sample.positions)
    assert_close(oracle.evaluate(context), before, 1e-6)
    assert fastnb.describe(context)[0].engine == "fastnb"


def test_other_replicas_go_on(mixed):
    sample = accelerated()
    platform = mm.Platform.getPlatform(mixed.platform)
    replicas = fastnb.Replicas(sample.system, mm.VerletIntegrator(1e-4), 2, platform, mixed.properties)
    replicas[0].setPositions(sample.positions)
    mend = break_last_force(sample.system)
    with pytest.raises(mm.OpenMMException):
        replicas[1].reinitialize()
    mend()

    assert_refused(replicas.energies, STATES)
    with pytest.raises(mm.OpenMMException, match="replica 1 stopped"):
        replicas.step(12)
    assert replicas[0].getStepCount() == 12
