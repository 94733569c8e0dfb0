"""`state_energies` is as accurate as each state's own evaluation, whichever states have a clash."""

import numpy as np
import openmm as mm
import oracle
import pytest
from systems import mixture

import fastnb
from fastnb import FastNonbondedForce as Fast

SOLUTE, NEIGHBOUR = 600, 450  # oxygens; the second one's hydrogens have no Lennard-Jones terms
DIRECTION = np.array([0.6, 0.48, 0.64])
NAMES = ("sterics", "epsilon", "charge", "wall")
OFF = dict.fromkeys(NAMES, 0.0)


def start(target):
    """Each parameter turns on one kind of term between a particle and the rest."""
    sample = mixture()
    wall = mm.CustomBondForce("wall*(0.3/r)^12")
    wall.addGlobalParameter("wall", 0)
    wall.addBond(SOLUTE, NEIGHBOUR)
    sample.system.addForce(wall)
    fastnb.accelerate(sample.system)
    force = Fast.cast(sample.force)
    for name in NAMES[:3]:
        force.addGlobalParameter(name, 0)
    force.setParticleParameters(SOLUTE, 0, 0.315, 0.636)
    force.setParticleSubset(SOLUTE, 1)
    force.addCoupling(0, 1, "sterics")
    force.setParticleParameters(SOLUTE + 1, 0, 0.315, 0)
    force.addParticleParameterOffset("epsilon", SOLUTE + 1, 0, 0, 0.6)
    force.addParticleParameterOffset("charge", SOLUTE + 1, 1, 0, 0)
    return target.context(sample.system), sample.positions


def move_to(context, state):
    for name, value in state.items():
        context.setParameter(name, value)


def evaluations(context):
    return fastnb.describe(context)[0].evaluations


def assert_as_own_evaluations(target, context, home, states):
    move_to(context, home)
    found = fastnb.state_energies(context, states)._value
    assert dict(context.getParameters()) == home
    expected = []
    for state in states:
        move_to(context, state)
        expected.append(oracle.evaluate(context).energy)
    expected = np.array(expected)
    is_finite = np.isfinite(expected)
    assert list(np.isfinite(found)) == list(is_finite)
    is_exact = target.platform == "Reference" or target.precision == "double"
    rtol, atol = (1e-9, 1e-6) if is_exact else (1e-5, 0.02)
    np.testing.assert_allclose(found[is_finite], expected[is_finite], rtol=rtol, atol=atol)


@pytest.mark.parametrize("name", NAMES)
def test_the_contexts_own_state_has_a_clash(mixed, name):
    context, positions = start(mixed)
    states = [OFF | {name: value} for value in (1, 0.9, 0.5, 1e-6, 0)]
    for distance in (0.15, 0.03, 1e-3, 1e-5):
        positions[SOLUTE : SOLUTE + 2] = positions[NEIGHBOUR] + np.outer([1, -1], distance * DIRECTION)
        context.setPositions(positions)
        assert_as_own_evaluations(mixed, context, states[0], states)


def test_clashes_of_several_kinds(target):
    context, positions = start(target)
    states = [
        dict(zip(NAMES, row, strict=True))
        for row in np.random.default_rng(0).choice([0, 0, 1e-3, 1], (12, 4))
    ]
    positions[SOLUTE : SOLUTE + 2] = positions[NEIGHBOUR] + np.outer([0.02, -0.05], DIRECTION)
    context.setPositions(positions)
    for home in (OFF, dict.fromkeys(NAMES, 1.0)):
        assert_as_own_evaluations(target, context, home, [*states, OFF])


def test_an_energy_that_is_not_finite(mixed):
    context, positions = start(mixed)
    context.setPositions(positions)
    states = [OFF | {"wall": value} for value in (1e308, 1, 0)]
    positions[SOLUTE] = positions[NEIGHBOUR] + 0.1 * DIRECTION
    context.setPositions(positions)
    for home in states[:2]:
        assert_as_own_evaluations(mixed, context, home, states)


def test_a_decoupled_sample_at_its_own_state_takes_one_evaluation(mixed):
    context, positions = start(mixed)
    positions[SOLUTE] = positions[NEIGHBOUR] + 0.03 * DIRECTION
    context.setPositions(positions)
    states = [{"sterics": value} for value in (0, 0.2, 0.5, 1)]
    for home, count in ((0, 1), (1, 2)):
        context.setParameter("sterics", home)
        before = evaluations(context)
        fastnb.state_energies(context, states)
        assert evaluations(context) == before + count
