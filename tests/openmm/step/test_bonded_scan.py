"""`state_energies` runs OpenMM's bonded kernel for all states at once, behind OpenMM's back."""

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, assert_close
from systems import water
from twins import Twins, langevin

import fastnb


def add_terms(system):
    """One force of each Custom kind in that kernel, each in its own group. All use `scale` too."""
    bond, angle = mm.CustomBondForce("scale*a*r^2"), mm.CustomAngleForce("scale*b*theta")
    torsion, field = mm.CustomTorsionForce("scale*cos(theta-c)"), mm.CustomExternalForce("scale*d*x")
    compound = mm.CustomCompoundBondForce(2, "scale*(a+e)^2*distance(p1,p2)")
    for first in range(0, 300, 3):
        atoms = [first, first + 90, first + 180, first + 270]
        bond.addBond(*atoms[:2])
        angle.addAngle(*atoms[:3])
        torsion.addTorsion(*atoms)
        field.addParticle(first)
        compound.addBond(atoms[:2])
    bond.setUsesPeriodicBoundaryConditions(True)
    forces = {bond: "a", angle: "b", torsion: "c", field: "d", compound: "ae"}
    for group, (force, names) in enumerate(forces.items(), start=1):
        for name in ("scale", *names):
            force.addGlobalParameter(name, 1)
        force.setForceGroup(group)
        system.addForce(force)


def random_states(count):
    return [
        dict(zip("edcba", row, strict=True)) for row in np.random.default_rng(1).uniform(0, 2, (count, 5))
    ]


@pytest.mark.parametrize("groups", [-1, 0b101010])
def test_energies_equal_those_of_stock(device, groups):
    sample = water(mm.NonbondedForce.CutoffPeriodic)
    add_terms(sample.system)
    stock = REFERENCE.context(sample.system)
    fastnb.enable(always=True)
    own = device.context(sample.system)
    for context in (own, stock):
        context.setPositions(sample.positions)
        context.setParameter("scale", 0.7)
    before = oracle.evaluate(own)
    states = random_states(50)  # more than two batches
    states += [states[3], dict.fromkeys("abcde", 1.0)]
    found = fastnb.state_energies(own, states, groups)._value
    assert_close(oracle.evaluate(own), before, 1e-5)

    expected = []
    for state in states:
        for name, value in state.items():
            stock.setParameter(name, value)
        expected.append(stock.getState(energy=True, groups=groups).getPotentialEnergy()._value)
    np.testing.assert_allclose(found, expected, atol=0.05)


def test_the_next_steps_have_the_contexts_own_parameters(gpu):
    sample = water(mm.NonbondedForce.CutoffPeriodic)
    add_terms(sample.system)
    twins = Twins(gpu, sample, langevin)
    for _ in range(2):
        twins.assert_follows(5)
        fastnb.state_energies(twins.own, [{"scale": 1}, {"scale": 1000}])
    twins.assert_follows(5)
