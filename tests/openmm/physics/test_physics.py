"""Everything that NonbondedForce computes, on every platform and precision."""

import numpy as np
import openmm as mm
import oracle
import pytest
import systems
from harness import Run, Target, assert_close, rms
from openmm import NonbondedForce
from oracle import COULOMB, Result, plain
from systems import EDGE, METHODS, TRICLINIC, mixture, with_offsets

from fastnb import FastNonbondedForce as Fast


@pytest.mark.parametrize(
    ("method", "mesh"), [*((name, "Auto") for name in METHODS), ("PME", "BSpline"), ("LJPME", "BSpline")]
)
def test_method(target: Target, method: str, mesh: str) -> None:
    sample = mixture(METHODS[method])
    sample.force.setUseDispersionCorrection(True)
    run = Run(target, sample, mesh=getattr(Fast, mesh))
    run.assert_matches_stock()

    both = run.evaluate()
    energy_alone = run.context.getState(energy=True).getPotentialEnergy()
    forces_alone = run.context.getState(forces=True).getForces(asNumpy=True)
    assert_close(Result(float(plain(energy_alone)), plain(forces_alone)), both, target.tolerance)


@pytest.mark.parametrize(
    ("method", "mesh"), [("CutoffPeriodic", "Auto"), ("PME", "Auto"), ("PME", "BSpline")]
)
def test_triclinic_box(own: Target, method: str, mesh: str) -> None:
    Run(own, mixture(METHODS[method], TRICLINIC), mesh=getattr(Fast, mesh)).assert_matches_brute_force()


def test_switch_and_dielectric(own: Target) -> None:
    sample = mixture(NonbondedForce.CutoffPeriodic)
    sample.force.setUseSwitchingFunction(True)
    sample.force.setSwitchingDistance(0.4)
    sample.force.setUseDispersionCorrection(True)
    sample.force.setReactionFieldDielectric(4)
    Run(own, sample).assert_matches_stock()


def test_switch_under_ljpme(mixed: Target) -> None:
    """Stock applies it on a GPU and ignores it elsewhere, so the oracle is stock on the same platform."""
    sample = mixture(NonbondedForce.LJPME)
    sample.force.setUseSwitchingFunction(True)
    sample.force.setSwitchingDistance(0.4)
    stock = mixed.context(sample.system)
    stock.setPositions(sample.positions)
    assert_close(Run(mixed, sample, mesh=Fast.BSpline).evaluate(), oracle.evaluate(stock), mixed.tolerance)


def test_explicit_meshes(target: Target) -> None:
    sample = mixture(NonbondedForce.LJPME)
    sample.force.setPMEParameters(3.0, 24, 21, 25)
    sample.force.setLJPMEParameters(2.5, 12, 15, 14)
    run = Run(target, sample)
    run.assert_matches_stock()
    assert list(run.force.getPMEParametersInContext(run.context)) == [3.0, 24, 21, 25]
    if run.engine == "fastnb":  # OpenMM's CPU kernel fails on this query
        assert list(run.force.getLJPMEParametersInContext(run.context)) == [2.5, 12, 15, 14]


@pytest.mark.parametrize("size", [(144, 100, 135), (243, 24, 25)], ids=["two passes", "OpenMM's FFT"])
def test_long_axes_of_a_mesh(own: Target, size: tuple[int, int, int]) -> None:
    sample = mixture()
    sample.force.setPMEParameters(3.285, *size)
    Run(own, sample).assert_matches_stock()


def test_force_groups(target: Target) -> None:
    sample = with_offsets(mixture())
    sample.force.setUseDispersionCorrection(True)
    sample.force.setForceGroup(1)
    sample.force.setReciprocalSpaceForceGroup(2)
    run = Run(target, sample)
    for groups in (1 << 2, 1 << 1, -1):
        run.assert_matches_stock(groups)

    other = run.evaluate(1 << 0)
    assert other.energy == 0
    assert not other.forces.any()


def test_without_direct_space(own: Target) -> None:
    sample = mixture()
    sample.force.setUseDispersionCorrection(True)
    sample.force.setIncludeDirectSpace(False)
    Run(own, sample).assert_matches_stock()


@pytest.mark.parametrize("method", ["CutoffPeriodic", "PME", "LJPME"])
def test_offsets(own: Target, method: str) -> None:
    sample = with_offsets(mixture(METHODS[method]))
    sample.force.setUseDispersionCorrection(True)
    run = Run(own, sample)
    run.assert_matches_stock()
    for name, value in (("a", 1.0), ("b", 0.0)):
        before = run.evaluate().forces
        run.context.setParameter(name, value)
        assert np.abs(run.evaluate().forces - before).max() > 100
        run.assert_matches_stock()


def test_update_parameters(target: Target) -> None:
    sample = with_offsets(mixture())
    sample.force.setUseDispersionCorrection(True)
    run = Run(target, sample)
    run.evaluate()
    # These molecules were identical to others, so the host may have swapped them.
    run.force.setParticleParameters(450, -0.2, 0.3, 1.5)
    run.force.setParticleParameters(601, 0.1, 0.06, 0.2)
    run.force.setExceptionParameters(5, 4, 5, -0.1, 0.11, 0.4)
    run.force.setParticleParameterOffset(2, "b", 301, -0.4, 0, 0)
    run.force.setExceptionParameterOffset(0, "a", 2, 0.3, 0, 0.1)
    run.force.updateParametersInContext(run.context)
    run.assert_matches_stock()


def test_two_forces(own: Target) -> None:
    sample = mixture()
    second = NonbondedForce(sample.force)
    second.setNonbondedMethod(NonbondedForce.CutoffPeriodic)
    second.setForceGroup(3)
    second.setParticleParameters(400, 1, 0.1, 0.1)
    sample.system.addForce(second)
    run = Run(own, sample)
    run.assert_matches_stock()
    run.assert_matches_stock(1 << 3)


@pytest.mark.parametrize("mesh", ["Auto", "Prolate"])
def test_mesh_method_is_as_accurate_as_stock(target: Target, mesh: str) -> None:
    run = Run(target, mixture(), mesh=getattr(Fast, mesh))
    actual, stock, truth = run.evaluate(), oracle.stock(run.context), oracle.converged(run.context)
    noise = 0.1 * target.tolerance * rms(truth.forces)
    assert rms(actual.forces - truth.forces) <= 1.05 * rms(stock.forces - truth.forces) + noise
    assert abs(actual.energy - truth.energy) <= 1.5 * abs(stock.energy - truth.energy) + 1.0


@pytest.mark.parametrize("method", ["PME", "LJPME"])
def test_prolate_mesh_is_the_same_everywhere(target: Target, method: str) -> None:
    sample = with_offsets(mixture(METHODS[method], TRICLINIC))
    sample.force.setLJPMEParameters(3.0, 12, 12, 12)
    run = Run(target, sample, mesh=Fast.Prolate)
    assert run.description.mesh is not None
    assert run.description.mesh.method == "Prolate"
    assert_close(
        run.evaluate(), Run(Target("Reference"), sample, mesh=Fast.Prolate).evaluate(), target.tolerance
    )


@pytest.mark.parametrize("mesh", ["BSpline", "Prolate"])
def test_madelung_constant(target: Target, mesh: str) -> None:
    cells = np.indices((6, 6, 6)).reshape(3, -1).T
    ions = [((-1.0) ** cell.sum(), 1.0, 0.0) for cell in cells]
    # Uncharged particles bring it to the usual size.
    sample = systems.water()
    for index in range(len(sample.positions)):
        sample.force.setParticleParameters(index, *(ions[index // 3] if index % 3 == 0 else (0, 1, 0)))
    sample.positions += np.repeat(cells * systems.SPACING + 0.01 - sample.positions[::3], 3, axis=0)
    result = Run(target, sample, mesh=getattr(Fast, mesh)).evaluate()
    assert result.energy == pytest.approx(-1.747565 * COULOMB * len(ions) / 2 / systems.SPACING, rel=1e-3)


def test_forces_are_the_gradient(host: Target) -> None:
    sample = mixture(NonbondedForce.PME, TRICLINIC)
    sample.force.setUseSwitchingFunction(True)
    sample.force.setSwitchingDistance(0.6)
    run = Run(host, sample, mesh=Fast.Prolate)
    forces = run.evaluate().forces
    norm, step = np.linalg.norm(forces), 1e-4
    energies = []
    for sign in (-1, 1):
        run.context.setPositions(sample.positions + sign * step * forces / norm)
        energies.append(run.evaluate().energy)
    assert (energies[0] - energies[1]) / (2 * step) == pytest.approx(norm, rel=1e-5)


@pytest.mark.parametrize("mesh", ["BSpline", "Prolate"])
def test_energy_is_conserved(mixed: Target, mesh: str) -> None:
    integrator = mm.VerletIntegrator(0.0005)
    integrator.setConstraintTolerance(1e-7)
    run = Run(mixed, systems.water(), integrator, getattr(Fast, mesh))
    potential, total = [], []
    for _ in range(6):
        run.step(10)
        potential.append(run.evaluate().energy)
        total.append(potential[-1] + float(plain(run.context.getState(energy=True).getKineticEnergy())))
    assert np.ptp(total) < 0.01 * np.ptp(potential)


def test_reported_mesh_is_stocks(gpu: Target) -> None:
    """Each platform rounds the mesh up in its own way, whichever split is in use."""
    sample = systems.water()
    sample.set_box(np.diag([EDGE, 2.1, 2.25]))
    stock = gpu.context(sample.system)
    run = Run(gpu, sample, mesh=Fast.Prolate)
    expected = sample.force.getPMEParametersInContext(stock)
    assert list(run.force.getPMEParametersInContext(run.context)) == pytest.approx(list(expected))
