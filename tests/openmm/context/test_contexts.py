"""The life of a Context: saving, restoring, remaking and threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import AcceleratedRun, Run, Target, assert_close
from systems import EDGE, mixture, water, with_offsets

from fastnb import FastNonbondedForce as Fast


@pytest.mark.parametrize("kind", [Run, AcceleratedRun])
def test_reinitialize(mixed: Target, kind: type[Run]) -> None:
    run = kind(mixed, with_offsets(mixture()))
    run.context.setParameter("a", 0.7)
    run.step(5)
    positions = run.positions
    run.force.addException(300, 600, 0.1, 0.3, 0.2)
    run.reinitialize()
    assert np.allclose(run.positions, positions, atol=1e-6)
    run.assert_matches_stock()


def test_reinitialize_takes_another_mesh_method(mixed: Target) -> None:
    run = Run(mixed, mixture(), mesh=Fast.BSpline)
    Fast.cast(run.force).setMeshMethod(Fast.Prolate)
    run.reinitialize()
    assert run.description.mesh is not None
    assert run.description.mesh.method == "Prolate"


def transfer(kind: str, source: mm.Context, destination: mm.Context) -> None:
    if kind == "checkpoint":
        destination.loadCheckpoint(source.createCheckpoint())
    else:
        destination.setState(source.getState(positions=True, velocities=True, parameters=True))


@pytest.mark.parametrize("kind", ["checkpoint", "state"])
def test_transfer_to_and_from_stock(mixed: Target, kind: str) -> None:
    """On a GPU, a checkpoint also carries the charges and the order of the atoms."""
    sample = mixture()
    run, stock = Run(mixed, sample, mesh=Fast.BSpline), mixed.context(sample.system)
    stock.setPositions(sample.positions[:, ::-1].copy())
    oracle.evaluate(stock)
    for source, destination in ((run.context, stock), (stock, run.context)):
        source.getIntegrator().step(5)
        transfer(kind, source, destination)
        assert_close(oracle.evaluate(destination), oracle.evaluate(source), mixed.tolerance)
    run.assert_matches_stock()


def test_checkpoint_from_before_an_update(gpu: Target) -> None:
    """Its order of the atoms swaps molecules that are no longer identical."""
    run = Run(gpu, water())
    run.step(2)
    checkpoint = run.context.createCheckpoint()
    run.force.setParticleParameters(450, -0.2, 0.3, 1.5)
    run.force.updateParametersInContext(run.context)
    run.context.loadCheckpoint(checkpoint)
    run.assert_matches_stock()

    stock = gpu.context(oracle.stock_system(run.context))
    stock.setPositions(run.positions)
    oracle.evaluate(stock)
    transfer("checkpoint", run.context, stock)
    run.assert_matches(oracle.evaluate(stock))


def test_two_contexts_share_a_force(mixed: Target) -> None:
    sample = mixture()
    run = Run(mixed, sample)
    other = run.new_context()
    other.setPositions(sample.positions)
    before = oracle.evaluate(other)
    run.force.setParticleParameters(450, -0.2, 0.3, 1.5)
    run.force.updateParametersInContext(run.context)
    run.assert_matches_stock()
    assert_close(oracle.evaluate(other), before, mixed.tolerance)


def test_threads(mixed: Target) -> None:
    # OpenMM does not make Contexts safely in several threads at once.
    runs = [Run(mixed, mixture()) for _ in range(3)]
    with ThreadPoolExecutor(len(runs)) as pool:
        list(pool.map(lambda run: run.step(20), runs))
    for run in runs:
        run.assert_matches_stock()
        assert np.allclose(run.positions, runs[0].positions, atol=1e-4)


@pytest.mark.parametrize("mesh", [Fast.BSpline, Fast.Prolate], ids=["BSpline", "Prolate"])
def test_deterministic_forces(cuda: Target, mesh: int) -> None:
    results = []
    for _ in range(2):
        run = Run(cuda, mixture(), mesh=mesh, DeterministicForces="true")
        first = run.evaluate()
        assert np.array_equal(run.evaluate().forces, first.forces)
        run.step(100)
        results.append(run.evaluate().forces)
    assert np.array_equal(*results)
    assert_close(run.evaluate(), oracle.converged(run.context), 1e-2)


def test_opencl_forces_repeat(opencl: Target) -> None:
    """As stock's do. That platform has no property to ask for it."""
    runs = [Run(opencl, mixture()) for _ in range(3)]
    for _ in range(2):
        first, *others = (run.evaluate().forces for run in runs)
        assert all(np.array_equal(first, other) for other in others)
        for run in runs:
            run.step(40)


@pytest.mark.parametrize("earlier", [0.98, 1.03])
def test_a_mesh_that_an_earlier_box_left(mixed: Target, earlier: float) -> None:
    sample = water()
    box = np.diag([EDGE, 5.4, 6])
    sample.set_box(box)
    fresh = Run(mixed, sample).description.mesh
    sample.set_box(earlier * box)
    run = Run(mixed, sample)
    run.context.setPeriodicBoxVectors(*box.tolist())
    run.assert_matches_stock()
    assert run.description.mesh != fresh


def test_a_charge_and_a_box_that_came_and_went(mixed: Target) -> None:
    run = Run(mixed, mixture())
    before, mesh, box = run.evaluate(), run.description.mesh, oracle.box_of(run.context)
    charge, sigma, epsilon = run.force.getParticleParameters(0)
    for value, scale in ((1e4, 5), (charge, 1)):
        run.force.setParticleParameters(0, value, sigma, epsilon)
        run.force.updateParametersInContext(run.context)
        run.context.setPeriodicBoxVectors(*(scale * box).tolist())
        after = run.evaluate()
    assert run.description.mesh == mesh
    assert_close(after, before, mixed.tolerance / 20)
