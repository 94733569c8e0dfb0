"""LocalEnergyMinimizer takes the steps that it takes on stock, and its options mean the same."""

import molecules
import numpy as np
import openmm as mm
import oracle
import pytest
from computations import DRIFT, KICK, custom
from harness import REFERENCE, Target, assert_matches, rms
from solvated import solvated
from systems import Sample, water
from twins import assert_same_state, start, verlet

import fastnb

pytestmark = pytest.mark.skipif(mm.__version__.startswith("8.4"), reason="OpenMM 8.4 minimizes on the host")

minimize = mm.LocalEnergyMinimizer.minimize
CUTOFF = mm.NonbondedForce.CutoffPeriodic


class Recorder(mm.MinimizationReporter):
    def __init__(self, last: int = -1) -> None:
        super().__init__()
        self.last, self.reports = last, []

    def report(self, iteration, x, grad, args):
        self.reports.append((iteration, np.reshape(x, (-1, 3)), np.reshape(grad, (-1, 3)), dict(args)))
        return iteration == self.last


def on_reference(sample: Sample) -> mm.Context:
    fastnb.disable()
    context = REFERENCE.context(sample.system)
    context.setPositions(sample.positions)
    context.computeVirtualSites()
    return context


def stock(context: mm.Context, groups: int = -1) -> oracle.Result:
    fastnb.disable()
    return oracle.stock(context, groups)


def flexible() -> Sample:
    """A peptide in implicit solvent, without constraints."""
    sample = solvated()
    bonds = molecules.force_of(sample.system, mm.HarmonicBondForce)
    for index in reversed(range(sample.system.getNumConstraints())):
        bonds.addBond(*sample.system.getConstraintParameters(index), 3e5)
        sample.system.removeConstraint(index)
    return sample


def solution() -> Sample:
    sample = molecules.with_restraints(molecules.with_sites(molecules.solution(CUTOFF)))
    sample.force.setReactionFieldDielectric(1e10)  # so that no force jumps at the cutoff
    return sample


@pytest.mark.parametrize("make", [flexible, solution])
def test_iterations_follow_the_reference_platform(gpu: Target, make) -> None:
    """The history wraps around within these. With constraints, each stiffness gets as many."""
    sample, own, theirs = make(), Recorder(), Recorder()
    minimize(start(gpu, sample, verlet()), maxIterations=9, reporter=own)
    minimize(on_reference(sample), maxIterations=9, reporter=theirs)
    assert len(own.reports) >= 9
    massive = [sample.system.getParticleMass(i)._value > 0 for i in range(len(sample.positions))]
    for actual, expected in zip(own.reports[:9], theirs.reports[:9], strict=True):
        assert actual[0] == expected[0]
        np.testing.assert_allclose(actual[1][massive], expected[1][massive], atol=1e-4)
        assert rms(actual[2] - expected[2]) < 0.02 * rms(expected[2])
        assert actual[3] == pytest.approx(expected[3], rel=0.01)


def test_without_a_reporter_it_ends_at_the_same_point(device: Target) -> None:
    sample, recorder = flexible(), Recorder(last=11)
    contexts = [start(device, sample, verlet()) for _ in range(2)]
    minimize(contexts[0], reporter=recorder)
    minimize(contexts[1], maxIterations=12)
    assert [report[0] for report in recorder.reports] == list(range(12))
    for context in contexts:
        np.testing.assert_allclose(oracle.positions_of(context), recorder.reports[-1][1], atol=2e-4)
    assert stock(contexts[1]).energy == pytest.approx(recorder.reports[-1][3]["system energy"], abs=0.5)


def test_it_ends_at_the_first_point_within_the_tolerance(gpu: Target) -> None:
    context, recorder = start(gpu, flexible(), verlet()), Recorder()
    minimize(context, 60, reporter=recorder)
    assert [rms(report[2]) <= 60 for report in recorder.reports] == [False] * (len(recorder.reports) - 1) + [
        True
    ]
    assert rms(stock(context).forces) <= 60.1
    before = oracle.positions_of(context)
    minimize(context, 61)
    np.testing.assert_allclose(oracle.positions_of(context), before, atol=1e-12)


def test_constraints_sites_and_frozen_atoms(gpu: Target) -> None:
    sample = solution()
    frozen = 648 + 3  # of a chain, and on no constraint
    sample.system.setParticleMass(frozen, 0)
    context = start(gpu, sample, verlet())
    before = oracle.evaluate(context).energy
    minimize(context, maxIterations=15)
    positions = oracle.positions_of(context)
    assert oracle.evaluate(context).energy < before - 1000
    np.testing.assert_allclose(positions[frozen], sample.positions[frozen], atol=1e-12)
    for index in range(sample.system.getNumConstraints()):
        first, second, length = sample.system.getConstraintParameters(index)
        assert np.linalg.norm(positions[first] - positions[second]) == pytest.approx(length._value, rel=1e-6)
    context.computeVirtualSites()
    np.testing.assert_allclose(oracle.positions_of(context), positions, atol=1e-9)


@pytest.mark.parametrize("make", [flexible, lambda: molecules.solution(CUTOFF)], ids=["unsorted", "sorted"])
def test_trials_in_one_plan_end_where_single_ones_do_and_steps_follow(gpu: Target, make, monkeypatch) -> None:
    """With a reporter, the host waits for each trial. Sums in integers make both take the same path."""
    monkeypatch.setenv("FASTNB_TUNING", "sums=0")
    ends = []
    for reporter in (Recorder(), None):
        context = start(gpu, make(), verlet())
        before = oracle.evaluate(context).energy
        minimize(context, 1e-3, 14, reporter)
        ends.append(oracle.evaluate(context).energy - before)
    assert ends[0] == pytest.approx(ends[1], rel=1e-5)
    minimize(context, 1e-3, 60)
    assert oracle.evaluate(context).energy < before + ends[1]
    context.getIntegrator().step(3)
    assert_matches(context, oracle.evaluate(context), stock(context), 10 * gpu.tolerance)


def test_only_the_integrators_force_groups_count(gpu: Target) -> None:
    sample, integrator = flexible(), verlet()
    molecules.force_of(sample.system, mm.HarmonicBondForce).setForceGroup(3)
    integrator.setIntegrationForceGroups({3})
    context = start(gpu, sample, integrator)
    minimize(context, 0.1)
    assert rms(stock(context, 1 << 3).forces) < 0.2
    assert rms(stock(context).forces) > 100


@pytest.mark.parametrize("distance", [0.03, 0.002])
def test_it_gets_through_clashes(gpu: Target, distance: float) -> None:
    sample = flexible()
    for atom, other in ((4, 100), (30, 150)):
        sample.positions[atom] = sample.positions[other] + distance * np.array([0.6, 0.0, 0.8])
    context = start(gpu, sample, verlet())
    assert np.abs(stock(context).forces).max() > 2**31
    minimize(context, maxIterations=80)
    assert np.abs(stock(context).forces).max() < 1e5


def test_a_start_that_is_not_finite_raises_as_on_stock(cuda: Target) -> None:
    """OpenMM's own kernel has the last word here, and PoCL miscompiles it."""
    sample = flexible()
    sample.positions[4] = sample.positions[100]
    with pytest.raises(mm.OpenMMException, match="starting point is infinite or NaN"):
        minimize(start(cuda, sample, verlet()))


def test_a_force_whose_energy_is_on_the_host(gpu: Target) -> None:
    def spring(state):
        positions = oracle.plain(state.getPositions(asNumpy=True))
        return 50 * (positions**2).sum(), -100 * positions

    sample = flexible()
    sample.system.addForce(mm.PythonForce(spring))
    contexts = start(gpu, sample, verlet()), on_reference(sample)
    for context in contexts:
        minimize(context, maxIterations=5)
    np.testing.assert_allclose(*map(oracle.positions_of, contexts), atol=1e-4)


@pytest.mark.parametrize(
    "make", [verlet, lambda: custom(*KICK, *DRIFT, *DRIFT, *KICK)], ids=["verlet", "custom"]
)
def test_steps_go_on_as_from_those_positions(gpu: Target, make) -> None:
    sample = solution()
    context, fresh = start(gpu, sample, make()), start(gpu, sample, make())
    context.getIntegrator().step(5)
    minimize(context, maxIterations=5)
    fresh.setState(context.getState(positions=True, velocities=True))
    for each in (context, fresh):
        each.getIntegrator().step(5)
    assert_same_state(gpu, context, fresh)


def test_a_large_system_gives_the_minimizers_memory_back(gpu: Target) -> None:
    sample = water(CUTOFF, side=15)
    context = start(gpu, sample, verlet())
    before, ends = oracle.evaluate(context).energy, []
    size = fastnb.describe(context)[0].device_bytes
    for _ in range(2):
        context.setPositions(sample.positions)
        minimize(context, maxIterations=1)
        ends.append(oracle.evaluate(context).energy)
    assert ends[0] == pytest.approx(ends[1], rel=1e-4)
    assert ends[0] < before
    assert fastnb.describe(context)[0].device_bytes - size < 100 * len(sample.positions)
