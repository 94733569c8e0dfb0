"""OpenMM's integrators, barostats and minimizer on this engine."""

from collections.abc import Callable

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import Run, Target, assert_close, rms
from oracle import plain
from systems import CUBE, EDGE, Sample, seeded_barostat, seeded_langevin, water

import fastnb
from fastnb import FastNonbondedForce as Fast

BAROSTATS: dict[str, Callable[[], mm.Force]] = {
    "isotropic": lambda: mm.MonteCarloBarostat(1, 300, 2),
    "anisotropic": lambda: mm.MonteCarloAnisotropicBarostat((1, 1, 1), 300, True, True, True, 2),
    "membrane": lambda: mm.MonteCarloMembraneBarostat(1, 10, 300, 0, 0, 2),
    "flexible": lambda: mm.MonteCarloFlexibleBarostat(1, 300, 2),
}


def velocity_verlet() -> mm.CustomIntegrator:
    """It also asks for the energy alone, and for one force group."""
    integrator = mm.CustomIntegrator(0.001)
    integrator.addGlobalVariable("potential", 0)
    integrator.addPerDofVariable("free", 0)
    integrator.addUpdateContextState()
    integrator.addComputePerDof("v", "v + dt * f / (2 * m)")
    integrator.addComputePerDof("x", "x + dt * v")
    integrator.addComputePerDof("free", "x")
    integrator.addComputeGlobal("potential", "energy")
    integrator.addConstrainPositions()
    integrator.addComputePerDof("v", "v + dt * f0 / (2 * m) + (x - free) / dt")
    integrator.addConstrainVelocities()
    return integrator


def assert_follows_stock(
    target: Target, sample: Sample, make: Callable[[], mm.Integrator], steps: int
) -> None:
    """The integrator must use no random numbers."""
    run = Run(target, sample, make())
    stock = Target("Reference").context(oracle.stock_system(run.context), make())
    stock.setPositions(sample.positions)
    for context in (run.context, stock):
        context.getIntegrator().step(steps)
    expected = oracle.positions_of(stock)
    assert rms(run.positions - expected) < 2e-3 * rms(expected - sample.positions)
    run.assert_matches_stock()


def flexible(sample: Sample) -> Sample:
    """Bonds in place of the constraints."""
    bonds = mm.HarmonicBondForce()
    for index in reversed(range(sample.system.getNumConstraints())):
        bonds.addBond(*sample.system.getConstraintParameters(index), 2e5)
        sample.system.removeConstraint(index)
    sample.system.addForce(bonds)
    return sample


def test_verlet(mixed: Target) -> None:
    assert_follows_stock(mixed, water(), lambda: mm.VerletIntegrator(0.002), 25)


def test_custom(mixed: Target) -> None:
    assert_follows_stock(mixed, water(), velocity_verlet, 10)


def test_multiple_time_steps(mixed: Target) -> None:
    sample = water()
    sample.force.setReciprocalSpaceForceGroup(1)
    assert_follows_stock(mixed, sample, lambda: mm.MTSIntegrator(0.002, [(1, 1), (0, 2)]), 6)


def test_nose_hoover(mixed: Target) -> None:
    assert_follows_stock(mixed, water(), lambda: mm.NoseHooverIntegrator(300, 1, 0.001), 10)


def polarizable_water() -> Sample:
    sample = water()
    system, force, drude = sample.system, sample.force, mm.DrudeForce()
    for oxygen in range(0, 648, 3):
        shell = system.addParticle(0.4)
        force.addParticle(-1.0, 1, 0)
        force.setParticleParameters(oxygen, 0.166, 0.315, 0.636)
        drude.addParticle(shell, oxygen, -1, -1, -1, -1.0, 0.0005, 1, 1)
        for partner in range(oxygen, oxygen + 3):
            force.addException(shell, partner, 0, 1, 0)
    system.addForce(drude)
    return Sample(system, np.vstack([sample.positions, sample.positions[::3] + 0.001]))


def test_drude(mixed: Target) -> None:
    assert_follows_stock(
        mixed, polarizable_water(), lambda: mm.DrudeLangevinIntegrator(0, 1, 0, 10, 0.001), 10
    )


def test_ring_polymer(mixed: Target) -> None:
    """The positions jump from one copy to the next at each evaluation."""
    sample = flexible(water())
    copies = [sample.positions + np.random.default_rng(i).normal(0, 0.003, (648, 3)) for i in range(3)]

    def make() -> mm.RPMDIntegrator:
        integrator = mm.RPMDIntegrator(len(copies), 300, 1, 0.0005)
        integrator.setApplyThermostat(False)
        return integrator

    run = Run(mixed, sample, ours := make(), Fast.BSpline)
    stock = Target("Reference").context(oracle.stock_system(run.context), theirs := make())
    for integrator in (ours, theirs):
        for index, positions in enumerate(copies):
            integrator.setPositions(index, positions)
            integrator.setVelocities(index, np.zeros_like(positions))
        integrator.step(5)
    for index in range(len(copies)):
        states = [integrator.getState(index, getForces=True, getEnergy=True) for integrator in (ours, theirs)]
        actual, expected = (
            oracle.Result(float(plain(state.getPotentialEnergy())), plain(state.getForces(asNumpy=True)))
            for state in states
        )
        assert_close(actual, expected, 1e-4)
    assert [fastnb.describe(context)[0].engine for context in (run.context, stock)] == ["fastnb", "openmm"]


@pytest.mark.parametrize("kind", BAROSTATS)
def test_barostat(mixed: Target, kind: str) -> None:
    sample = water()
    sample.force.setUseDispersionCorrection(kind != "flexible")
    barostat = BAROSTATS[kind]()
    barostat.setRandomNumberSeed(1)
    sample.system.addForce(barostat)
    run = Run(mixed, sample, seeded_langevin(300, 20))
    for _ in range(3):
        run.step(15)
        # Stock's Reference platform is no oracle in a small triclinic box.
        run.assert_matches_brute_force() if kind == "flexible" else run.assert_matches_stock()
    box = oracle.box_of(run.context)
    assert np.abs(box - EDGE * CUBE).max() > 1e-4
    assert np.tril(box, -1).any() == (kind == "flexible")


def test_prolate_mesh_follows_a_growing_box(mixed: Target) -> None:
    run = Run(mixed, water(), mesh=Fast.Prolate)
    run.evaluate()
    before = run.description.mesh
    run.context.setPeriodicBoxVectors(*np.diag([EDGE, EDGE, 4 * EDGE]).tolist())
    assert_close(run.evaluate(), oracle.converged(run.context), 2e-3)
    assert run.description.mesh != before


def test_minimizer(mixed: Target) -> None:
    sample = water()
    run = Run(mixed, sample)
    stock = Target("CPU").context(sample.system)
    stock.setPositions(sample.positions)
    start = run.evaluate().energy
    run.minimize(15)
    mm.LocalEnergyMinimizer.minimize(stock, maxIterations=15)
    assert start - run.evaluate().energy == pytest.approx(start - oracle.evaluate(stock).energy, rel=0.05)
    run.assert_matches_stock()


@pytest.mark.parametrize(
    ("boxes_away", "has_barostat", "period", "is_reordered"),
    [(3, False, 5000, True), (0, False, 5000, False), (3, True, 5000, False), (0, True, 50000, True)],
)
def test_host_reorder_in_a_run(gpu: Target, boxes_away, has_barostat, period, is_reordered) -> None:
    """One is let through shortly before each 50,000th step, and each 5,000th if wrapping is of use."""
    sample = water(mm.NonbondedForce.CutoffPeriodic)
    if has_barostat:
        sample.system.addForce(seeded_barostat(1, 100))
    run = Run(gpu, sample, seeded_langevin(300, 20))
    run.context.setPositions(sample.positions + boxes_away * EDGE)
    run.context.setStepCount(period - 400)
    run.step(150)
    assert oracle.steps_since_reorder(run.context) == 101
    run.step(160)
    assert oracle.steps_since_reorder(run.context) == (10 if is_reordered else 111)
    is_wrapped = np.array([-3, -3, -3, 0], dtype=np.int32).tobytes() in run.context.createCheckpoint()
    assert is_wrapped == (is_reordered and not has_barostat)
    run.assert_matches_stock()
