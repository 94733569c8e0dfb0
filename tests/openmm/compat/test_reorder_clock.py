"""Canaries for plugin/openmm/compat/reorder_clock.h, on stock OpenMM."""

import openmm as mm
import pytest
import systems
from oracle import steps_since_reorder

REVISE = "OpenMM has changed, so revise compat/reorder_clock.h"


@pytest.fixture
def context(gpu):
    sample = systems.particles(mm.NonbondedForce.CutoffPeriodic, [(0, 0.3, 0.1)] * 2, [[0, 0, 0], [1, 0, 0]])
    context = gpu.context(sample.system)
    context.setPositions(sample.positions)
    context.getIntegrator().step(1)
    return context


def test_the_counter_follows_steps_and_new_positions(context):
    start = steps_since_reorder(context)
    context.getIntegrator().step(3)
    positions = context.getState(energy=True, positions=True).getPositions()
    assert steps_since_reorder(context) == start + 3, REVISE
    context.setPositions(positions)
    assert (steps_since_reorder(context), context.getStepCount()) == (start + 4, 4), REVISE


def test_atoms_are_reordered_when_the_counter_reaches_250(context):
    context.getIntegrator().step(250 - steps_since_reorder(context))
    assert steps_since_reorder(context) == 250, REVISE
    context.getIntegrator().step(1)
    assert steps_since_reorder(context) == 0, REVISE
