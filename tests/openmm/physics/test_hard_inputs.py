"""Kinds of input that have broken other engines."""

import math

import numpy as np
import openmm as mm
import oracle
import pytest
import systems
from harness import Run, Target, assert_close, rms
from openmm import NonbondedForce
from oracle import COULOMB
from systems import CUBE, CUTOFF, EDGE, TRICLINIC, mixture, particles, water

from fastnb import FastNonbondedForce as Fast

PME, CUTOFF_PERIODIC = NonbondedForce.PME, NonbondedForce.CutoffPeriodic
MESHES = pytest.mark.parametrize("mesh", [Fast.BSpline, Fast.Prolate], ids=["BSpline", "Prolate"])
WIGNER_CONSTANT = 2.837297  # of a charge in a cubic lattice with a neutralising background


@pytest.mark.parametrize("shape", ["DODECAHEDRON", "OCTAHEDRON"])
def test_compact_cell_over_a_run(mixed: Target, shape: str) -> None:
    integrator = systems.seeded_langevin(600, 20)
    run = Run(mixed, water(CUTOFF_PERIODIC, 1.06 * getattr(systems, shape)), integrator)
    run.context.setVelocitiesToTemperature(600, 1)
    for _ in range(5):
        run.step(13)
        run.assert_matches_brute_force()


@pytest.mark.parametrize("shape", [CUBE, TRICLINIC], ids=["cube", "triclinic"])
def test_box_of_exactly_twice_the_cutoff(mixed: Target, shape: systems.Array) -> None:
    sample = water(CUTOFF_PERIODIC, shape)
    sample.force.setCutoffDistance(EDGE / 2)
    Run(mixed, sample).assert_matches_brute_force()


def test_slab(mixed: Target) -> None:
    sample = mixture()
    sample.set_box(np.diag([EDGE, EDGE, 4 * EDGE]))
    sample.positions[:, 2] -= 0.5
    Run(mixed, sample).assert_matches_brute_force()


@MESHES
def test_slab_with_vapour(device: Target, mesh: int, monkeypatch: pytest.MonkeyPatch) -> None:
    """The vapour stretches blocks of atoms beyond what their tiles of the mesh can hold."""
    monkeypatch.setenv("FASTNB_TUNING", "small_atoms=0")  # or a GPU would use no tiles
    sample = mixture()
    sample.set_box(np.diag([EDGE, EDGE, 6 * EDGE]))
    sample.positions[:54, 2] += np.repeat(np.linspace(1.2, 4.8, 18) * EDGE, 3)
    Run(device, sample, mesh=mesh).assert_matches_brute_force()


def test_droplet_in_a_huge_box(mixed: Target) -> None:
    sample = mixture(CUTOFF_PERIODIC)
    sample.set_box(500 * CUBE)
    run = Run(mixed, sample)
    run.assert_matches_brute_force()
    assert run.description.device_bytes < 50e6


def test_thin_gas(mixed: Target) -> None:
    sample = water(CUTOFF_PERIODIC)
    sample.set_box(8 * CUBE)
    centres = np.random.default_rng(3).uniform(0, 8, (216, 3))
    sample.positions += np.repeat(centres - sample.positions[::3], 3, axis=0)
    Run(mixed, sample).assert_matches_brute_force()


def test_dense_clump(mixed: Target) -> None:
    """Every atom comes within the cutoff of every other, after a list was built for far fewer pairs."""
    sample = water(CUTOFF_PERIODIC)
    for oxygen in range(0, 648, 3):
        sample.force.setParticleParameters(oxygen, -0.834, 0.05, 0.5)
    sample.set_box(6 * EDGE * CUBE)
    clump = 0.2 * sample.positions
    sample.positions = 6 * sample.positions
    run = Run(mixed, sample)
    run.evaluate()
    run.context.setPositions(clump)
    run.assert_matches_brute_force()


def test_atoms_many_boxes_away(mixed: Target) -> None:
    sample = water(PME, TRICLINIC)
    sample.positions -= 0.15  # so that molecules stick out of the cell
    run = Run(mixed, sample)
    run.assert_matches_brute_force()
    wrapped = run.evaluate()

    cells = np.random.default_rng(4).integers(-200, 200, (216, 3))
    run.context.setPositions(sample.positions + np.repeat(cells @ TRICLINIC * EDGE, 3, axis=0))
    assert_close(run.evaluate(), wrapped, mixed.tolerance)


@pytest.mark.parametrize("periodic", [False, True])
def test_exception_across_the_boundary(mixed: Target, periodic: bool) -> None:
    """Without the flag, it is also an excluded pair beyond the cutoff, which makes the split show."""
    sample = particles(PME, [(1, 0.3, 0.5), (-1, 0.3, 0.5)], [[0.1, 1, 1], [EDGE - 0.15, 1.1, 1]])
    sample.force.addException(0, 1, -0.5, 0.25, 1)
    sample.force.setExceptionsUsePeriodicBoundaryConditions(periodic)
    Run(mixed, sample, mesh=Fast.Auto if periodic else Fast.BSpline).assert_matches_brute_force()


@MESHES
def test_excluded_pair_beyond_the_cutoff(mixed: Target, mesh: int) -> None:
    distance = 1.15 * CUTOFF
    sample = particles(PME, [(1, 1, 0), (-1, 1, 0)], [[0.1, 1, 1], [0.1 + distance, 1, 1]])
    included = Run(mixed, sample, mesh=mesh).evaluate()
    sample.force.addException(0, 1, 0, 1, 0)
    excluded = Run(mixed, sample, mesh=mesh).evaluate()
    assert included.energy - excluded.energy == pytest.approx(-COULOMB / distance, rel=1e-3)
    assert included.forces[0, 0] - excluded.forces[0, 0] == pytest.approx(COULOMB / distance**2, rel=1e-3)


@MESHES
def test_excluded_particles_at_the_same_point(mixed: Target, mesh: int) -> None:
    """They act as one particle with their total charge."""
    sample = particles(PME, [(1.5, 0.3, 1), (-0.5, 0.3, 1)], [[0.7, 0.8, 0.9]] * 2)
    sample.force.addException(0, 1, 0, 1, 0)
    result = Run(mixed, sample, mesh=mesh).evaluate()
    assert result.energy == pytest.approx(-WIGNER_CONSTANT * COULOMB / (2 * EDGE), rel=1e-3)
    assert np.abs(result.forces).max() < 2


@MESHES
def test_background_follows_charge_and_volume(mixed: Target, mesh: int) -> None:
    sample = particles(PME, [(1, 1, 0), (0, 1, 0)], [[0.7, 0.8, 0.9], [0, 0, 0]])
    sample.force.addGlobalParameter("extra", 0)
    sample.force.addParticleParameterOffset("extra", 0, 1, 0, 0)
    run = Run(mixed, sample, mesh=mesh)
    for extra, edge in ((0, EDGE), (1, EDGE), (1, 0.9 * EDGE), (-1, EDGE)):
        run.context.setParameter("extra", extra)
        run.context.setPeriodicBoxVectors(*(edge * CUBE).tolist())
        expected = -WIGNER_CONSTANT * COULOMB * (1 + extra) ** 2 / (2 * edge)
        assert run.evaluate().energy == pytest.approx(expected, rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("periodic", [False, True])
def test_thousands_of_exclusions_on_one_atom(mixed: Target, periodic: bool) -> None:
    """Some are nearer through the boundary, so without the flag the result depends on the split."""
    sample = water(side=9)
    force = sample.force
    force.setExceptionsUsePeriodicBoundaryConditions(periodic)
    for other in range(3, 2100):
        force.addException(0, other, 0, 1, 0)
    Run(mixed, sample, mesh=Fast.Auto if periodic else Fast.BSpline).assert_matches_stock()


def clash(distance: float) -> systems.Sample:
    sample = water()
    sample.positions[3:6] = sample.positions[0:3] + distance * np.array([0.36, 0.48, 0.8])
    return sample


@pytest.mark.parametrize("distance", [0.05, 0.01, 0.001])
def test_huge_forces_saturate(gpu: Target, distance: float) -> None:
    """The minimizer goes to the CPU when it sees a force of 2^30, so none may wrap around to a small one."""
    run = Run(gpu, clash(distance))
    assert np.abs(oracle.stock(run.context).forces).max() > 2**31
    assert np.abs(run.evaluate().forces[[0, 3]]).max() >= 2**30


def test_minimizer_recovers_from_a_clash(mixed: Target) -> None:
    run = Run(mixed, clash(0.01))
    run.minimize(40)
    assert run.evaluate().energy < 0
    assert np.linalg.norm(run.positions[0] - run.positions[3]) > 0.2


@pytest.mark.parametrize("count", [1, 2, 31, 33])
def test_few_atoms(mixed: Target, count: int) -> None:
    parameters = [((-1.0) ** i, 0.3, 0.5) for i in range(count)]
    sample = particles(PME, parameters, water().positions[: 3 * count : 3])
    # PoCL miscompiles the other integrators' kinetic energy for one atom.
    Run(mixed, sample, mm.CustomIntegrator(0.001) if count == 1 else None).assert_matches_brute_force()


@pytest.mark.parametrize("missing", ["charges", "Lennard-Jones", "both"])
def test_missing_term(mixed: Target, missing: str) -> None:
    sample = water()
    force = sample.force
    for index in range(force.getNumParticles()):
        charge, sigma, epsilon = force.getParticleParameters(index)
        force.setParticleParameters(
            index, charge * (missing == "Lennard-Jones"), sigma, epsilon * (missing == "charges")
        )
    Run(mixed, sample).assert_matches_brute_force()


@pytest.mark.parametrize("value", [math.nan, math.inf, -1e30])
@pytest.mark.parametrize("asked", ["energy", "forces"])
def test_coordinate_that_is_no_number(mixed: Target, value: float, asked: str) -> None:
    sample = water()
    run = Run(mixed, sample)
    run.step(3)
    broken = sample.positions.copy()
    broken[100, 1] = value
    run.context.setPositions(broken)
    for _ in range(2):
        state = run.context.getState(**{asked: True})
        if asked == "energy":
            assert math.isnan(oracle.plain(state.getPotentialEnergy()))
        else:  # a GPU's are integers, which can't be NaN
            assert not (np.abs(oracle.plain(state.getForces(asNumpy=True))) < 1e9).any()
    run.context.setPositions(sample.positions)
    run.assert_matches_stock()


def test_run_that_blows_up(mixed: Target) -> None:
    sample = water()
    run = Run(mixed, sample)
    run.context.getIntegrator().setStepSize(0.05)
    if mixed.is_gpu:
        with pytest.raises(mm.OpenMMException, match="NaN"):
            run.step(300)
    else:  # where stock never raises
        run.step(30)
        assert math.isnan(run.evaluate().energy)
    assert run.description.device_bytes < 50e6

    run.context.getIntegrator().setStepSize(0.001)
    run.context.setPositions(sample.positions)
    run.context.setVelocities(np.zeros_like(sample.positions))
    run.step(5)
    run.assert_matches_stock()
    assert rms(run.positions - sample.positions) < 0.01


def test_barostat_shrinks_the_box_under_twice_the_cutoff(mixed: Target) -> None:
    sample = water(CUTOFF_PERIODIC)
    sample.force.setCutoffDistance(0.499 * EDGE)
    sample.system.addForce(systems.seeded_barostat(1e5, 1))
    run = Run(mixed, sample, systems.seeded_langevin(300, 1))
    with pytest.raises(mm.OpenMMException, match="less than twice the nonbonded cutoff"):
        run.step(200)
