"""The molecular pressure tensor and its reporter."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openmm as mm
import pytest
from harness import REFERENCE, AcceleratedRun, Run, Target, integrator_keeping_forces, skip_before_openmm_8_6
from openmm import NonbondedForce, app, unit
from oracle import COULOMB
from systems import CUBE, EDGE, TRICLINIC, Array, Sample, mixture, particles
from variants import CHARMM

import fastnb
from fastnb import FastNonbondedForce as Fast

BAR = 0.0602214076  # kJ / (mol nm^3)


def pressure_of(context: mm.Context) -> Array:
    return np.array(fastnb.pressure_tensor(context).value_in_unit(unit.bar))


def in_bar(pressures: unit.Quantity) -> Array:
    return np.array(pressures.value_in_unit(unit.bar))


def assert_near(actual: Array, expected: Array, tolerance: float) -> None:
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def heated(run: Run) -> mm.Context:
    run.context.setVelocities(np.random.default_rng(3).normal(0, 0.5, run.positions.shape))
    return run.context


def smooth_sample(shape: Array = CUBE) -> Sample:
    """Without jumps at the cutoff, which a barostat's finite differences would see."""
    sample = mixture(NonbondedForce.PME, shape)
    sample.force.setEwaldErrorTolerance(1e-6)
    sample.force.setUseSwitchingFunction(True)
    sample.force.setSwitchingDistance(0.6)
    sample.force.setUseDispersionCorrection(True)
    return sample


def add_bonded_forces(system: mm.System, periodic: bool) -> None:
    """One term of each class, in a molecule made of the first two waters."""
    bond, angle = mm.HarmonicBondForce(), mm.HarmonicAngleForce()
    bond.addBond(0, 3, 0.2, 1e4)
    angle.addAngle(1, 0, 3, 1, 100)
    torsion, bellemans, cmap = mm.PeriodicTorsionForce(), mm.RBTorsionForce(), mm.CMAPTorsionForce()
    torsion.addTorsion(1, 0, 3, 4, 2, 0.3, 10)
    bellemans.addTorsion(1, 0, 3, 5, 1, 2, 3, 4, 5, 6)
    cmap.addTorsion(cmap.addMap(4, list(range(16))), 2, 1, 0, 3, 1, 0, 3, 4)
    custom = mm.CustomBondForce("100*r"), mm.CustomAngleForce("9*theta"), mm.CustomTorsionForce("cos(theta)")
    custom[0].addBond(1, 4)
    custom[1].addAngle(0, 3, 4)
    custom[2].addTorsion(2, 0, 3, 4)
    compound = mm.CustomCompoundBondForce(2, "max1*distance(p1,p2); max1=50")
    compound.addBond([2, 5])
    for force in (bond, angle, torsion, bellemans, cmap, *custom, compound):
        force.setUsesPeriodicBoundaryConditions(periodic)
        system.addForce(force)


def test_two_ions(host: Target) -> None:
    vector, velocities = np.array([0.3, -0.2, 0.1]), np.array([[1, 2, 0], [0, -1, 3]])
    sample = particles(NonbondedForce.CutoffPeriodic, [(1, 1, 0), (-1, 1, 0)], [[0, 0, 0], vector + 2 * EDGE])
    sample.force.setReactionFieldDielectric(1)
    context = AcceleratedRun(host, sample).context
    context.setVelocities(velocities.tolist())
    virial = -COULOMB * np.outer(vector, vector) / np.linalg.norm(vector) ** 3
    assert_near(pressure_of(context), (16 * velocities.T @ velocities + virial) / EDGE**3 / BAR, 1e-10)


@pytest.mark.parametrize(
    "barostat",
    [
        lambda: mm.MonteCarloBarostat(1, 300, 0),
        lambda: mm.MonteCarloAnisotropicBarostat(mm.Vec3(1, 1, 1), 300, True, True, True, 0),
        lambda: mm.MonteCarloMembraneBarostat(1, 0, 300, 0, 0, 0),
        lambda: mm.MonteCarloFlexibleBarostat(1, 300, 0),
    ],
    ids=["isotropic", "anisotropic", "membrane", "flexible"],
)
def test_against_barostat(barostat: Callable[[], mm.Force]) -> None:
    if isinstance(barostat(), mm.MonteCarloFlexibleBarostat):
        skip_before_openmm_8_6("this barostat's pressure may be wrong")
    sample = smooth_sample()
    index = sample.system.addForce(barostat())
    run = AcceleratedRun(REFERENCE, sample)
    diagonal = pressure_of(heated(run)).diagonal()
    expected = in_bar(run.system.getForce(index).computeCurrentPressure(run.context))
    # The flexible barostat's other three numbers move the box without the molecules.
    assert_near(diagonal if expected.ndim else diagonal.mean(), expected.ravel()[:3], 1e-3)


@pytest.mark.parametrize("periodic", [False, True])
def test_against_stress_tensor_with_bonded_forces(periodic: bool) -> None:
    skip_before_openmm_8_6("there is no computeStressTensor")
    sample = smooth_sample(TRICLINIC)
    system = sample.system
    index = system.addForce(mm.MonteCarloFlexibleBarostat(1, 300, 0))
    system.addForce(mm.CMMotionRemover())
    system.addForce(mm.AndersenThermostat(300, 1))
    add_bonded_forces(system, periodic)
    run = AcceleratedRun(REFERENCE, sample)
    pressure = pressure_of(heated(run))
    stress = in_bar(run.system.getForce(index).computeStressTensor(run.context, True))
    assert_near(pressure[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]], -stress, 1e-3)


def test_virtual_sites_groups_and_two_forces(host: Target) -> None:
    sample = smooth_sample()
    system = sample.system
    for first in range(300, 330, 3):
        site = system.addParticle(0)
        system.setVirtualSite(site, mm.OutOfPlaneSite(first, first + 1, first + 2, 0.1, 0.1, 3))
        sample.force.addParticle(0.2 if first % 2 else -0.2, 1, 0)
        for atom in range(first, first + 3):
            sample.force.addException(site, atom, 0, 1, 0)
    sample.positions = np.vstack([sample.positions, np.zeros((10, 3))])
    second, ignored = NonbondedForce(sample.force), mm.CustomExternalForce("100*x")
    second.setForceGroup(1)
    second.setReciprocalSpaceForceGroup(2)
    ignored.addParticle(0)
    ignored.setForceGroup(1)
    system.addForce(second)
    system.addForce(ignored)
    index = system.addForce(mm.MonteCarloAnisotropicBarostat(mm.Vec3(1, 1, 1), 300, True, True, True, 0))
    integrator = mm.VerletIntegrator(0.001)
    integrator.setIntegrationForceGroups({0, 2})
    run = AcceleratedRun(host, sample, integrator)
    diagonal = pressure_of(heated(run)).diagonal()
    assert_near(diagonal, in_bar(run.system.getForce(index).computeCurrentPressure(run.context)), 5e-3)


@pytest.mark.parametrize("devices", [1, 2])
def test_on_device(gpu: Target, devices: int) -> None:
    """After steps, by which OpenMM has reordered the molecules and wrapped them into the box."""
    sample = CHARMM.sample()
    sample.positions[450:] += 2 * EDGE
    properties = {"DeviceIndex": ",".join("0" * devices)}
    if gpu.platform == "OpenCL":
        probe = AcceleratedRun(gpu, sample).context
        properties["OpenCLPlatformIndex"] = probe.getPlatform().getPropertyValue(probe, "OpenCLPlatformIndex")
    run = AcceleratedRun(gpu, sample, mesh=Fast.BSpline, **properties)  # whose polynomial is good to rounding
    heated(run)
    run.step(2)
    reference = AcceleratedRun(REFERENCE, sample, mesh=Fast.BSpline).context
    reference.setState(run.context.getState(positions=True, velocities=True))
    assert_near(pressure_of(run.context), pressure_of(reference), 2e-4)


def test_trajectory_is_left_alone(mixed: Target) -> None:
    ends = []
    for asks in (False, True):
        integrator = integrator_keeping_forces()
        run = AcceleratedRun(mixed, CHARMM.sample(), integrator)
        for _ in range(3):
            run.step(1)
            if asks:
                fastnb.pressure_tensor(run.context)
        ends.append(run.positions)
    np.testing.assert_allclose(*ends, rtol=0, atol=1e-6)


def test_stock_force_needs_this_engine(host: Target) -> None:
    sample = mixture()
    context = host.context(sample.system)
    context.setPositions(sample.positions)
    with pytest.raises(mm.OpenMMException, match=r"'NonbondedForce' has no virial.*OpenMM's own kernel"):
        fastnb.pressure_tensor(context)
    fastnb.enable(always=True)
    context.reinitialize(preserveState=True)
    assert_near(pressure_of(context), pressure_of(AcceleratedRun(host, sample).context), 1e-10)


def filled(force: mm.Force, method: str, *calls: tuple[object, ...]) -> mm.Force:
    for arguments in calls:
        getattr(force, method)(*arguments)
    return force


def centroid_bond() -> mm.Force:
    force = filled(mm.CustomCentroidBondForce(2, "distance(g1,g2)"), "addGroup", ([0, 1],), ([2],))
    return filled(force, "addBond", ([0, 1],))


def periodic_ring() -> mm.Force:
    force = filled(mm.HarmonicBondForce(), "addBond", (0, 1, 0.6, 1), (1, 2, 0.6, 1), (2, 0, 0.6, 1))
    force.setUsesPeriodicBoundaryConditions(True)
    return force


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: filled(mm.CustomNonbondedForce("r"), "addParticle", *3 * [()]), "may act between"),
        (lambda: filled(mm.CustomExternalForce("x"), "addParticle", (0,)), "may act between"),
        (lambda: filled(mm.GBSAOBCForce(), "addParticle", *3 * [(0, 0.1, 1)]), "may act between"),
        (
            lambda: filled(mm.CustomCVForce("v"), "addCollectiveVariable", ("v", centroid_bond())),
            "may act between",
        ),
        (centroid_bond, "may act between"),
        (lambda: mm.CustomVolumeForce("v"), "may act between"),
        (lambda: mm.DrudeForce(), "may act between"),
        (lambda: filled(mm.HarmonicAngleForce(), "addAngle", (0, 1, 2, 1, 1)), "0 and 1 of different"),
        (
            lambda: filled(mm.CustomCompoundBondForce(2, "distance(p1,p2)"), "addBond", ([0, 2],)),
            "0 and 2 of different molecules",
        ),
        (lambda: filled(mm.CustomCompoundBondForce(1, "2*z1"), "addBond", ([0],)), "uses coordinates"),
        (periodic_ring, "2 and 0 across the box.*its own periodic image"),
    ],
)
def test_other_forces_are_refused(other: Callable[[], mm.Force], message: str) -> None:
    positions = [[0, 0, 0], [0.6, 0.1, 0], [1.2, 0, 0]]
    sample = particles(NonbondedForce.CutoffPeriodic, 3 * [(0, 0.3, 1)], positions)
    fastnb.accelerate(sample.system)
    force = other()
    force.setName("culprit")
    sample.system.addForce(force)
    context = REFERENCE.context(sample.system)
    context.setPositions(positions)
    with pytest.raises(mm.OpenMMException, match=f"'culprit': .*{message}"):
        fastnb.pressure_tensor(context)


def test_bad_calls() -> None:
    with pytest.raises(mm.OpenMMException, match="needs a periodic System"):
        fastnb.pressure_tensor(AcceleratedRun(REFERENCE, mixture(NonbondedForce.NoCutoff)).context)
    system = AcceleratedRun(REFERENCE, mixture()).system
    with pytest.raises(mm.OpenMMException, match="positions have not been set"):
        fastnb.pressure_tensor(REFERENCE.context(system))
    with pytest.raises(TypeError, match="Context"):
        fastnb.pressure_tensor(system)
    with pytest.raises(ValueError, match="reportInterval must be at least 1"):
        fastnb.PressureReporter(io.StringIO(), 0)
    with pytest.raises(ValueError, match="interfaces must be at least 1"):
        fastnb.PressureReporter(io.StringIO(), 1, interfaces=0)
    with pytest.raises(TypeError, match="a path or a stream"):
        fastnb.PressureReporter(None, 1)


def test_reporter(tmp_path: Path) -> None:
    sample = mixture(shape=np.diag([1, 1, 2]))
    fastnb.accelerate(sample.system)
    platform = mm.Platform.getPlatform("Reference")
    simulation = app.Simulation(app.Topology(), sample.system, mm.VerletIntegrator(0.001), platform)
    simulation.context.setPositions(sample.positions)
    path, stream = tmp_path / "pressure.csv", io.StringIO()
    path.write_text("stale\n")
    simulation.reporters = [
        fastnb.PressureReporter(path, 2),
        fastnb.PressureReporter(stream, 3, interfaces=1),
    ]
    simulation.step(4)
    simulation.reporters[0] = fastnb.PressureReporter(str(path), 2, append=True)
    simulation.step(2)

    header, *lines = path.read_text().splitlines()
    assert header.startswith('#"Step","Time (ps)","Pxx (bar)","Pxy (bar)"')
    assert header.endswith('"Pzz (bar)","Surface Tension (mN/m)"')
    rows = np.array([line.split(",") for line in lines], dtype=float)
    np.testing.assert_allclose(rows[:, :2], [[2, 0.002], [4, 0.004], [6, 0.006]])
    pressure = pressure_of(simulation.context)
    assert_near(rows[-1, 2:11], pressure.ravel(), 1e-10)
    excess = (pressure[2, 2] - (pressure[0, 0] + pressure[1, 1]) / 2) * unit.bar
    total = 1000 * (excess * 2 * EDGE * unit.nanometer).value_in_unit(unit.newton / unit.meter)
    assert rows[-1, 11] == pytest.approx(total / 2)
    streamed = np.loadtxt(stream.getvalue().splitlines(), delimiter=",")
    assert list(streamed[:, 0]) == [3, 6]
    assert streamed[-1, 11] == pytest.approx(total)
