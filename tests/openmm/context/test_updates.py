"""An update reads only what changed, and OpenMM goes on swapping molecules that now differ."""

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import AcceleratedRun, Run, Target, assert_close, assert_matches
from systems import OXYGEN, Sample, mixture, water

REORDER_STEP = 49999  # the engine lets OpenMM reorder just before every 50,000th


def chains() -> Sample:
    """Water whose identical molecules have an exception that is not zero."""
    sample = water()
    for first in range(0, sample.force.getNumParticles(), 3):
        sample.force.setExceptionParameters(first + 2, first + 1, first + 2, 0.05, 0.12, 0.2)
    return sample


def change_some(run: Run, random: np.random.Generator) -> None:
    for first in 3 * random.choice(216, 5, replace=False):
        first = int(first)
        run.force.setParticleParameters(first, random.uniform(-1, 0), OXYGEN[1], random.choice([0, 0.5]))
        run.force.setParticleParameters(first + 1, random.uniform(0, 0.5), 0.05, 0.1)
        run.force.setExceptionParameters(first + 2, first + 1, first + 2, random.uniform(), 0.1, 0.1)
    run.force.updateParametersInContext(run.context)


def shuffle_molecules(run: Run, random: np.random.Generator) -> None:
    """Has OpenMM sort them anew: each call of setPositions counts as a step towards that."""
    positions = run.positions.reshape(-1, 3, 3)[random.permutation(216)].reshape(-1, 3)
    run.context.setStepCount(REORDER_STEP)
    for _ in range(251):
        run.context.setPositions(positions)


def test_parameters_follow_swapped_molecules(gpu: Target) -> None:
    random = np.random.default_rng(3)
    run = Run(gpu, chains())
    run.assert_matches_stock()
    for _ in range(3):
        change_some(run, random)
        run.assert_matches_stock()
        shuffle_molecules(run, random)
        run.assert_matches_stock()
    change_some(run, random)
    shuffle_molecules(run, random)  # before the change has reached the device
    run.assert_matches_stock()


def test_checkpoints_pass_both_ways_after_updates(gpu: Target) -> None:
    random = np.random.default_rng(4)
    run = Run(gpu, chains())
    shuffle_molecules(run, random)
    change_some(run, random)
    expected = oracle.stock(run.context)
    stock = gpu.context(oracle.stock_system(run.context))
    stock.loadCheckpoint(run.context.createCheckpoint())
    assert_close(oracle.evaluate(stock), expected, gpu.tolerance)
    shuffle_molecules(run, random)
    run.context.loadCheckpoint(stock.createCheckpoint())
    run.assert_matches(expected)


def test_updates_keep_the_pair_list(gpu: Target) -> None:
    run = Run(gpu, mixture())
    run.evaluate()
    builds = run.description.pair_list.builds
    for epsilon in (0, 0.3, 0, 0.6):
        run.force.setParticleParameters(300, -epsilon, 0.3, epsilon)
        run.force.updateParametersInContext(run.context)
        run.assert_matches_stock()
    assert run.description.pair_list.builds == builds


def test_a_replaced_exception_is_seen(target: Target) -> None:
    """OpenMM keeps no note of this change, as it does of the others."""
    run = Run(target, mixture())
    run.evaluate()
    run.force.setParticleParameters(600, -0.5, 0.3, 0.4)
    run.force.addException(4, 5, 2.0, 0.14, 0.7, replace=True)
    run.force.updateParametersInContext(run.context)
    run.assert_matches_stock()


def test_each_context_of_a_force_gets_every_change(mixed: Target) -> None:
    run = Run(mixed, mixture())
    other = run.new_context()
    other.setPositions(run.positions)
    for particle in (30, 600):
        run.force.setParticleParameters(particle, -0.5, 0.3, 0.4)
        run.force.updateParametersInContext(run.context)
    run.force.updateParametersInContext(other)
    assert_matches(other, oracle.evaluate(other), oracle.stock(run.context), mixed.tolerance)


def test_a_refused_update_is_made_up_by_the_next(mixed: Target) -> None:
    run = AcceleratedRun(mixed, mixture())
    run.force.setParticleParameters(30, -0.5, 0.3, 0.4)
    run.force.setParticleParameters(600, -0.5, 0.3, -1)
    with pytest.raises(mm.OpenMMException, match="epsilon of particle 600"):
        run.force.updateParametersInContext(run.context)
    run.force.setParticleParameters(600, -0.5, 0.3, 1)
    run.force.updateParametersInContext(run.context)
    run.assert_matches_stock()
