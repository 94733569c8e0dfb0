"""This engine beside OpenMM's other forces, and inside those that hold forces."""

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import AcceleratedRun, Run, Target, assert_close, assert_matches
from openmm import NonbondedForce
from systems import CUTOFF, Sample, mixture, water, with_offsets

import fastnb


def custom_nonbonded(force: NonbondedForce) -> mm.CustomNonbondedForce:
    custom = mm.CustomNonbondedForce(f"400 * ({CUTOFF} - r)^2")
    custom.setNonbondedMethod(mm.CustomNonbondedForce.CutoffPeriodic)
    custom.setCutoffDistance(CUTOFF)
    for _ in range(force.getNumParticles()):
        custom.addParticle([])
    for index in range(force.getNumExceptions()):
        custom.addExclusion(*force.getExceptionParameters(index)[:2])
    return custom


def assert_matches_over_a_run(run: Run) -> None:
    run.assert_matches_stock()
    run.step(20)
    run.assert_matches_stock()


def test_virtual_sites(mixed: Target) -> None:
    sample = water()
    system, force = sample.system, sample.force
    for oxygen in range(0, 648, 3):
        site = system.addParticle(0)
        system.setVirtualSite(
            site, mm.ThreeParticleAverageSite(oxygen, oxygen + 1, oxygen + 2, 0.8, 0.1, 0.1)
        )
        force.addParticle(-0.834, 1, 0)
        force.setParticleParameters(oxygen, 0, 0.315, 0.636)
        for partner in range(oxygen, oxygen + 3):
            force.addException(site, partner, 0, 1, 0)
    run = Run(mixed, Sample(system, np.vstack([sample.positions, sample.positions[::3]])))
    run.context.computeVirtualSites()
    assert_matches_over_a_run(run)


def test_implicit_solvent(mixed: Target) -> None:
    sample = water(NonbondedForce.CutoffNonPeriodic)
    solvent = mm.GBSAOBCForce()
    solvent.setNonbondedMethod(mm.GBSAOBCForce.CutoffNonPeriodic)
    solvent.setCutoffDistance(CUTOFF)
    for index in range(648):
        solvent.addParticle(sample.force.getParticleParameters(index)[0], 0.12, 0.8)
    sample.system.addForce(solvent)
    run = Run(mixed, sample)
    run.assert_matches_stock()
    run.context.setPositions(1.05 * sample.positions)
    run.assert_matches_stock()


@pytest.mark.parametrize("groups", [False, True], ids=["all pairs", "interaction group"])
def test_custom_nonbonded(mixed: Target, groups: bool) -> None:
    """An interaction group has a list of its own, which is rebuilt only when OpenMM's is."""
    sample = water()
    custom = custom_nonbonded(sample.force)
    if groups:
        custom.addInteractionGroup(range(30), range(30, 648))
    sample.system.addForce(custom)
    run = Run(mixed, sample, absorb=False)
    assert_matches_over_a_run(run)
    run.context.setPositions(sample.positions.reshape(-1, 3, 3)[::-1].reshape(-1, 3))
    run.assert_matches_stock()


def test_stock_force_alongside(gpu: Target) -> None:
    """Only one of the two can keep its charges beside OpenMM's positions."""
    run = AcceleratedRun(gpu, water())
    second = NonbondedForce(run.force)
    second.setParticleParameters(10, 1, 1, 0)
    run.system.addForce(second)
    run.context.reinitialize(preserveState=True)
    assert_matches(run.context, oracle.evaluate(run.context), oracle.stock(run.context), gpu.tolerance)
    assert run.description.evaluations > 0


def assert_inner_force_matches(
    kind: type[Run], target: Target, sample: Sample, outer: mm.Force, inner_contexts: int
) -> None:
    sample.system.removeForce(0)
    sample.system.addForce(outer)
    run = kind(target, sample)
    for steps, value in ((0, 0.25), (10, 0.75)):
        run.context.setParameter("a", value)
        run.step(steps)
        assert_close(run.evaluate(), oracle.evaluate_like(run.context, sample.system), target.tolerance)
    assert [record.index for record in fastnb.describe(run.context)] == [0] * inner_contexts


def inner_force(sample: Sample) -> NonbondedForce:
    force = NonbondedForce(sample.force)
    force.setPMEParameters(3.285, 20, 20, 20)
    return force


@pytest.mark.parametrize("kind", [Run, AcceleratedRun])
def test_inside_a_collective_variable(mixed: Target, kind: type[Run]) -> None:
    sample = with_offsets(mixture())
    outer = mm.CustomCVForce("0.5 * nonbonded")
    outer.addCollectiveVariable("nonbonded", inner_force(sample))
    assert_inner_force_matches(kind, mixed, sample, outer, inner_contexts=1)


@pytest.mark.parametrize("kind", [Run, AcceleratedRun])
def test_inside_an_alchemical_transfer(mixed: Target, kind: type[Run]) -> None:
    sample = with_offsets(mixture())
    outer = mm.ATMForce("0.3 * u0 + 0.7 * u1")
    for index in range(648):
        outer.addParticle(mm.Vec3(0.02, 0.01, 0) if index // 3 == 150 else mm.Vec3(0, 0, 0))
    outer.addForce(inner_force(sample))
    assert_inner_force_matches(kind, mixed, sample, outer, inner_contexts=2)
