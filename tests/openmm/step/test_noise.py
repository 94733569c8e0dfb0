"""fastnb's own random numbers, and what checkpoints do with them."""

import molecules
import numpy as np
import openmm as mm
import pytest
from computations import custom
from scipy import stats
from systems import Sample
from twins import assert_same_state, langevin, motion, start

import fastnb

KT, MASS, COUNT = 300 * 0.008314462618, 4.0, 3000


def gas():
    system = mm.System()
    for _ in range(COUNT):
        system.addParticle(MASS)
    return Sample(system, np.zeros((COUNT, 3)))


def forgetful(seed=7):
    """Each step draws new velocities."""
    integrator = langevin(seed)
    integrator.setFriction(1e6)
    return integrator


def draw(context):
    context.getIntegrator().step(1)
    assert fastnb.explain(context).integrator.engine == "fastnb"
    return motion(context)[1] / (KT / MASS) ** 0.5


def assert_independent(columns):
    correlations = np.corrcoef(columns) - np.eye(len(columns))
    assert np.abs(correlations).max() < 5 / len(columns[0]) ** 0.5


def test_the_numbers_are_normal_and_independent(device):
    context = start(device, gas(), forgetful())
    numbers = np.array([draw(context) for _ in range(20)])
    assert stats.kstest(numbers.ravel(), "norm").pvalue > 1e-4
    assert numbers.var() == pytest.approx(1, abs=0.015)
    assert_independent(numbers.transpose(0, 2, 1).reshape(-1, COUNT))
    assert_independent([numbers[:, :-1].ravel(), numbers[:, 1:].ravel()])
    assert_independent(numbers.reshape(-1, 3).T ** 2)


def test_every_leaf_of_a_large_star_has_its_share_of_the_heat(gpu):
    sample, size = gas(), 8
    directions = np.random.default_rng(5).normal(size=(COUNT, 3))
    for atom in range(COUNT):
        if atom % size:
            sample.system.addConstraint(atom - atom % size, atom, 0.1)
            sample.positions[atom] = 0.1 * directions[atom] / np.linalg.norm(directions[atom])
    integrator = langevin()
    integrator.setFriction(200)
    context = start(gpu, sample, integrator)
    context.setVelocities(np.zeros((COUNT, 3)))
    integrator.step(30)
    squares = [(draw(context) ** 2).sum(axis=1).reshape(-1, size).mean(axis=0) for _ in range(100)]
    shares = np.mean(squares, axis=0)
    np.testing.assert_allclose(shares[1:], shares[1:].mean(), rtol=0.04)
    # Half of the latest noise along each constraint stays in the velocities until the next step.
    along_a_constraint = (1 - np.exp(-2 * 200 * 0.002)) / 4
    assert shares.sum() == pytest.approx(3 * size - (size - 1) * (1 - along_a_constraint), rel=0.015)


def test_a_seed_repeats_and_nothing_else_does(gpu):
    first, same, *others = (draw(start(gpu, gas(), forgetful(seed))).ravel() for seed in (7, 7, 8, 0, 0))
    assert np.array_equal(first, same)
    context = start(gpu, gas(), forgetful())
    draw(context)
    context.setStepCount(0)
    context.setTime(0)
    assert_independent([first, *others, draw(context).ravel()])


def test_each_computation_of_a_custom_integrator_draws_anew(gpu):
    integrator = mm.CustomIntegrator(0.001)
    for name, expression in zip("abcd", ("gaussian", "gaussian", "uniform", "uniform"), strict=True):
        integrator.addPerDofVariable(name, 0)
        integrator.addComputePerDof(name, expression)
    context, columns = start(gpu, gas(), integrator), []
    for _ in range(2):
        integrator.step(1)
        columns += [np.ravel(integrator.getPerDofVariable(index)) for index in range(4)]
    assert fastnb.explain(context).integrator.engine == "fastnb"
    assert_independent(columns)
    for column, law in zip(columns, 2 * ["norm", "norm", "uniform", "uniform"], strict=True):
        assert stats.kstest(column, law).pvalue > 1e-6


@pytest.mark.parametrize("steps", [0, 5])
def test_a_checkpoint_carries_the_noise(gpu, steps):
    context = start(gpu, gas(), forgetful(0))
    context.getIntegrator().step(steps)
    checkpoint, expected = context.createCheckpoint(), [draw(context) for _ in range(6)]
    for reader in (context, start(gpu, gas(), forgetful(3))):
        reader.loadCheckpoint(checkpoint)
        first = draw(reader)
        reader.reinitialize(preserveState=True)
        np.testing.assert_allclose([first, *(draw(reader) for _ in range(5))], expected, atol=1e-6)


def test_checkpoints_move_between_us_and_stock_without_repeating_noise(gpu):
    own, stock = (start(gpu, gas(), forgetful(), whole_step) for whole_step in (True, False))
    drawn = []
    for source, destination in 2 * [(own, stock), (stock, own)]:
        for _ in range(5):
            source.getIntegrator().step(1)
            drawn.append(motion(source)[1].ravel())
        destination.loadCheckpoint(source.createCheckpoint())
        assert_same_state(gpu, destination, source)
    assert_independent(drawn)


@pytest.mark.parametrize("reader", ["stock", "stock-noise"])
def test_checkpoints_of_one_run_go_on_with_other_noise_on_openmms_generator(gpu, reader, monkeypatch):
    context, drawn = start(gpu, gas(), forgetful()), []
    monkeypatch.setenv("FASTNB_WHOLE_STEP", "0" if reader == "stock" else reader)
    for _ in range(3):
        drawn.append(draw(context).ravel())
        branch = start(gpu, gas(), forgetful())
        branch.loadCheckpoint(context.createCheckpoint())
        branch.getIntegrator().step(1)
        drawn.append(motion(branch)[1].ravel())
    assert_independent(drawn)


def as_compound(integrator):
    """Whose noise is OpenMM's."""
    whole = mm.CompoundIntegrator()
    whole.addIntegrator(integrator)
    return whole


def replicas_of(target, integrator):
    platform = mm.Platform.getPlatform(target.platform)
    replicas = fastnb.Replicas(gas().system, integrator, 2, platform, target.properties)
    for replica in replicas:
        replica.setPositions(gas().positions)
    return replicas


def draw_each(replicas):
    replicas.step(1)
    return [motion(replica)[1].ravel() for replica in replicas]


@pytest.mark.parametrize("wrap", [lambda integrator: integrator, as_compound], ids=["alone", "compound"])
def test_unseeded_replicas_draw_anew_after_reinitialize(mixed, wrap):
    replicas, drawn = replicas_of(mixed, wrap(forgetful(0))), []
    for _ in range(3):
        drawn += draw_each(replicas)
        for replica in replicas:
            replica.reinitialize()
            replica.setPositions(gas().positions)
    assert_independent(drawn)


@pytest.mark.parametrize("generator", ["own", "compound", "no whole step"])
def test_replicas_branch_off_a_checkpoint_and_resume_their_own(gpu, generator):
    def make():
        return as_compound(forgetful(0)) if generator == "compound" else forgetful(0)

    parent = start(gpu, gas(), make(), generator != "no whole step")
    parent.getIntegrator().step(2)
    checkpoint = parent.createCheckpoint()
    parent.getIntegrator().step(1)
    first, second = (replicas_of(gpu, make()) for _ in range(2))
    for replica in (*first, *second):
        replica.loadCheckpoint(checkpoint)
    assert_independent([motion(parent)[1].ravel(), *draw_each(first), *draw_each(second)])

    checkpoints, expected = [replica.createCheckpoint() for replica in first], draw_each(first)
    for replica, own in zip(second, checkpoints, strict=True):
        replica.loadCheckpoint(own)
        replica.reinitialize(preserveState=True)
    np.testing.assert_allclose(draw_each(second), expected, atol=1e-6)
    for replica in second:
        replica.loadCheckpoint(checkpoints[0])
    assert_independent([expected[1], *draw_each(second)])


def global_noise():
    integrator = custom("number = gaussian", "v = number", number=0)
    integrator.setRandomNumberSeed(0)
    return integrator


@pytest.mark.parametrize("make", [lambda: forgetful(0), global_noise], ids=["per atom", "global"])
def test_replicas_that_load_a_checkpoint_and_step_in_turn(target, make):
    """Each load also resets the generator that OpenMM has for the whole process."""

    def draw_from(context, checkpoint):
        context.loadCheckpoint(checkpoint)
        context.getIntegrator().step(1)
        return motion(context)[1][0, 0]

    parent = start(target, gas(), make())
    checkpoint = parent.createCheckpoint()
    first, second = (replicas_of(target, make()) for _ in range(2))
    assert len({draw_from(context, checkpoint) for context in (parent, *first, *second)}) == 5

    checkpoint = first[1].createCheckpoint()
    first[1].getIntegrator().step(1)
    expected = motion(first[1])[1][0, 0]
    assert draw_from(second[1], checkpoint) == pytest.approx(expected, abs=1e-6)
    assert draw_from(second[0], checkpoint) != expected


def test_a_run_from_a_checkpoint_repeats(gpu):
    context = start(gpu, molecules.solution(), langevin())
    context.getIntegrator().step(3)
    other = start(gpu, molecules.solution(), langevin(9))
    other.loadCheckpoint(context.createCheckpoint())
    for each in (context, other):
        each.getIntegrator().step(10)
    assert_same_state(gpu, other, context)
