"""Several devices in one Context, tried with one device named twice."""

import re

import numpy as np
import openmm as mm
import pytest
from harness import AcceleratedRun, Run, Target
from systems import CUBE, OXYGEN, Sample, mixture, particles, water, with_offsets

from fastnb import FastNonbondedForce as Fast


def on_one_device_twice(gpu: Target, sample: Sample, kind: type[Run] = Run, **properties: str) -> Run:
    if gpu.platform == "OpenCL":
        properties["OpenCLPlatformIndex"] = "0"
    return kind(gpu, sample, DeviceIndex="0,0", **properties)


def shares(run: Run) -> list[int]:
    return [int(percent) for percent in re.findall(r"(\d+)%", run.description.reason)]


def test_a_failed_evaluation_leaves_nothing_in_the_next(gpu: Target) -> None:
    """The first device is done while the second still works, here on a slow force."""
    sample = mixture()
    slow = mm.CustomExternalForce("1e-6*sin(x)*cos(y)*erf(z)")
    for i in range(400_000):
        slow.addParticle(i % len(sample.positions))
    sample.system.addForce(slow)
    run = on_one_device_twice(gpu, sample)
    expected = run.evaluate().energy
    for _ in range(30):
        run.context.setPositions(np.full_like(sample.positions, np.nan))
        assert np.isnan(run.evaluate().energy)
        run.context.setPositions(sample.positions)
        assert run.evaluate().energy == pytest.approx(expected, rel=gpu.tolerance)


def test_one_device_named_twice(gpu: Target) -> None:
    sample = with_offsets(mixture())
    sample.force.setUseDispersionCorrection(True)
    bonds = mm.HarmonicBondForce()
    for first in range(0, 60, 6):
        bonds.addBond(first, first + 3, 0.3, 1e4)
    sample.system.addForce(bonds)
    run = on_one_device_twice(gpu, sample)
    assert shares(run) == [50, 50]
    run.assert_matches_stock()

    run.context.setParameter("a", 1)
    run.force.setParticleParameters(450, -0.2, 0.3, 1.5)
    run.force.updateParametersInContext(run.context)
    run.step(10)
    run.assert_matches_stock()

    run.context.setPositions(np.full_like(sample.positions, np.nan))
    assert np.isnan(run.evaluate().energy)
    run.context.setPositions(sample.positions)
    run.assert_matches_stock()


def test_right_while_the_shares_are_balanced(gpu: Target) -> None:
    run = on_one_device_twice(gpu, water())
    for _ in range(5):
        run.step(13)
        run.assert_matches_stock()
    assert sum(shares(run)) == pytest.approx(100, abs=1)
    assert not run.description.stage_times


def test_empty_domain(gpu: Target) -> None:
    """Atoms in one plane across the longest axis can't be divided."""
    positions = np.array([[0.5, 0.35 * row, 0.35 * column] for row in range(5) for column in range(5)])
    sample = particles(mm.NonbondedForce.PME, [OXYGEN] * 25, positions)
    sample.set_box(np.diag([3, 2, 2]) @ CUBE)
    on_one_device_twice(gpu, sample).assert_matches_stock()


def test_virial_is_that_of_one_device(gpu: Target) -> None:
    shared, alone = on_one_device_twice(gpu, water(), AcceleratedRun), AcceleratedRun(gpu, water())
    shared.assert_matches_stock()
    virials = [np.array(Fast.cast(run.force).getVirial(run.context)._value) for run in (shared, alone)]
    assert np.allclose(*virials, atol=1e-5 * abs(virials[1]).max())
    shared.assert_matches_stock()


def test_deterministic_shares_stay_equal(cuda: Target) -> None:
    runs = [on_one_device_twice(cuda, water(), DeterministicForces="true") for _ in range(2)]
    for run in runs:
        run.step(50)
        assert shares(run) == [50, 50]
    assert np.array_equal(runs[0].evaluate().forces, runs[1].evaluate().forces)
