"""The Nose-Hoover and Drude integrators and the Andersen thermostat follow OpenMM's own."""

import molecules
import numpy as np
import openmm as mm
import pytest
from oracle import plain
from systems import Sample
from twins import FUSED, Twins, assert_same_state, kinetic_energy, motion, start, verlet

import fastnb

BOLTZMANN = 0.00831446261815324
WALL = 0.004


def polarizable() -> Sample:
    """Drude particles on waters with and without a site, on a star's centre and leaf, and on a free atom."""
    sample, drude = molecules.with_sites(molecules.solution()), mm.DrudeForce()
    random, force = np.random.default_rng(2), sample.force
    exclusions = [force.getExceptionParameters(i)[:2] for i in range(force.getNumExceptions())]
    for parent in (*range(30, 120, 3), 648, 651, 653):
        position = sample.positions[parent] + random.normal(size=3) * 0.002
        particle = molecules.add_particle(sample, 0.4, position, -0.1)
        charge, *rest = force.getParticleParameters(parent)
        force.setParticleParameters(parent, plain(charge) + 0.1, *rest)
        excluded = {parent} | {i + j - parent for i, j in exclusions if parent in (i, j)}
        molecules.exclude_all(sample, [particle], sorted(excluded))
        exclusions += [[particle, other] for other in excluded]
        drude.addParticle(particle, parent, -1, -1, -1, -0.1, 2e-5, 1, 1)
    drude.addScreenedPair(30, 31, 2.6)
    sample.system.addForce(drude)
    return sample


def pairs_of(sample: Sample) -> np.ndarray:
    drude = molecules.force_of(sample.system, mm.DrudeForce)
    return np.array([drude.getParticleParameters(i)[:2] for i in range(drude.getNumParticles())])


def nose_hoover():
    return mm.NoseHooverIntegrator(500, 40, 0.002)


def drude_langevin():
    integrator = mm.DrudeLangevinIntegrator(300, 5, 10, 20, 0.001)
    integrator.setMaxDrudeDistance(WALL)
    integrator.setRandomNumberSeed(7)
    return integrator


def drude_nose_hoover():
    integrator = mm.DrudeNoseHooverIntegrator(300, 20, 10, 100, 0.001)
    integrator.setMaxDrudeDistance(WALL)
    return integrator


def assert_same_bath(twins: Twins) -> None:
    own, stock = (plain(context.getIntegrator().computeHeatBathEnergy()) for context in twins)
    assert abs(stock) > 0.1
    assert own == pytest.approx(stock, rel=1e-3 if twins.target.precision == "single" else 1e-4)


def test_nose_hoover_follows_stock(gpu):
    twins = Twins(gpu, molecules.solution(), nose_hoover)
    assert plain(twins.own.getIntegrator().computeHeatBathEnergy()) == 0
    twins.assert_follows()
    assert_same_bath(twins)


def test_changed_settings_of_a_chain_apply_as_in_stock(gpu):
    twins = Twins(gpu, molecules.solution(), nose_hoover)
    twins.assert_follows(3)
    for context in twins:
        context.getIntegrator().setTemperature(150)  # so far off that the chain leaves its series
        context.getIntegrator().setCollisionFrequency(60)
        context.getIntegrator().setStepSize(0.001)
    twins.assert_follows(6)
    assert_same_bath(twins)


def test_atoms_at_rest_leave_the_chain_alone(gpu):
    context = start(gpu, molecules.solution(), nose_hoover())
    context.getIntegrator().setIntegrationForceGroups({5})
    context.setVelocities(np.zeros_like(motion(context)[1]))
    context.getIntegrator().step(1)
    assert plain(context.getIntegrator().computeHeatBathEnergy()) == 0


def subsystems():
    """The water has no thermostat. The pairs are a free atom with a centre, and two atoms of one star."""
    integrator = mm.NoseHooverIntegrator(0.001)
    integrator.addSubsystemThermostat(range(660, 672), [], 900, 50, 900, 50, 3, 2, 3)
    pairs = [(650, 651), (653, 654)]
    atoms = sorted(set(range(648, 660)) - {atom for pair in pairs for atom in pair})
    integrator.addSubsystemThermostat(atoms, pairs, 100, 30, 600, 80, 3, 2, 3)
    return integrator


def test_subsystems_follow_stock(gpu):
    twins = Twins(gpu, molecules.solution(), subsystems)
    twins.assert_follows()
    assert_same_bath(twins)
    state = twins.own.getState(positions=True, velocities=True, integratorParameters=True)
    twins.own.getIntegrator().step(3)
    twins.own.setState(state)
    twins.assert_follows(3)
    assert_same_bath(twins)


def test_nose_hoover_with_coupled_constraints(gpu):
    sample = molecules.solution()
    for first, second in ((648, 649), (649, 650)):
        length = np.linalg.norm(sample.positions[first] - sample.positions[second])
        sample.system.addConstraint(first, second, length)
    Twins(gpu, sample, nose_hoover).assert_follows(6)


@pytest.mark.parametrize("make", [drude_langevin, drude_nose_hoover])
def test_drude_integrators_follow_stock(device, make):
    sample = polarizable()
    twins = Twins(device, sample, make)
    pairs, bounces = pairs_of(sample), 0
    for _ in range(3):
        positions = motion(twins.stock)[0]
        bounces += np.sum(np.linalg.norm(positions[pairs[:, 0]] - positions[pairs[:, 1]], axis=1) > WALL)
        twins.assert_follows(3)
    assert bounces > 0
    own, stock = (plain(context.getIntegrator().computeDrudeTemperature()) for context in twins)
    assert own == pytest.approx(stock, rel=1e-2 if device.precision == "single" else 1e-3)
    if make is drude_nose_hoover:
        assert_same_bath(twins)
        own, stock = (context.getIntegrator().computeTotalKineticEnergy() for context in twins)
        assert own == pytest.approx(stock, rel=1e-4)


@pytest.mark.parametrize("make", [drude_langevin, drude_nose_hoover])
def test_checkpoints_move_both_ways(gpu, make):
    twins = Twins(gpu, polarizable(), make)
    assert len(twins.own.createCheckpoint()) == len(twins.stock.createCheckpoint())
    for writer, reader in ((twins.own, twins.stock), (twins.stock, twins.own)):
        writer.getIntegrator().step(5)
        reader.loadCheckpoint(writer.createCheckpoint())
        twins.assert_follows(3)


def test_an_update_of_the_drude_force_comes_after_the_queued_steps(gpu):
    def make():
        return mm.DrudeLangevinIntegrator(0, 5, 0, 20, 0.001)

    sample = polarizable()
    drude = molecules.force_of(sample.system, mm.DrudeForce)
    own, stock = start(gpu, sample, make()), start(gpu, sample, make(), whole_step=False)
    assert FUSED in fastnb.explain(own).integrator.reason
    for context in (own, stock):
        context.getIntegrator().step(4)
    for index, (particle, parent) in enumerate(pairs_of(sample).tolist()):
        drude.setParticleParameters(index, particle, parent, -1, -1, -1, -0.1, 1e-5, 1, 1)
    for context in (own, stock):
        drude.updateParametersInContext(context)
        context.getIntegrator().step(4)
    assert_same_state(gpu, own, stock)


def test_own_noise_gives_the_pairs_their_two_temperatures(gpu):
    """Without forces, and with a friction that forgets the velocities in each step."""
    sample = polarizable()
    integrator = mm.DrudeLangevinIntegrator(300, 2e6, 10, 2e6, 1e-5)
    integrator.setRandomNumberSeed(3)
    context = start(gpu, sample, integrator)
    pairs = pairs_of(sample)[[31]]  # its parent has no constraint
    masses = np.array([plain(sample.system.getParticleMass(int(atom))) for atom in pairs[0]])
    drawn = []
    for _ in range(300):
        integrator.step(1)
        drawn.append(motion(context)[1][pairs[0]])
    centre, relative = masses @ np.array(drawn) / masses.sum(), np.diff(drawn, axis=1)
    assert masses.sum() * np.mean(centre**2) / BOLTZMANN == pytest.approx(300, rel=0.15)
    assert masses.prod() / masses.sum() * np.mean(relative**2) / BOLTZMANN == pytest.approx(10, rel=0.15)
    assert abs(np.corrcoef(centre.ravel(), relative.ravel())[0, 1]) < 0.12


@pytest.mark.parametrize(
    ("thermostats", "reason"),
    [
        ([([], [(651, 663)], 3)], "no particle outside its pairs"),
        ([([651, 651], [], 3)], "names a particle twice"),
        ([([651], [], 3), ([663], [], 2)], "differ in their lengths"),
        ([([651], [], 17)], "more than 16 beads"),
        ([([1, 2, 4, 5], [(0, 3)], 3)], "joins two constrained groups"),
    ],
)
def test_unusual_thermostats_are_left_to_openmm(gpu, thermostats, reason):
    integrator = mm.NoseHooverIntegrator(0.001)
    for atoms, pairs, length in thermostats:
        integrator.addSubsystemThermostat(atoms, pairs, 300, 5, 1, 20, length)
    verdict = fastnb.explain(start(gpu, molecules.solution(), integrator)).integrator
    assert verdict.engine == "openmm"
    assert reason in verdict.reason


def test_a_thermostat_that_comes_late_is_an_error(gpu):
    context = start(gpu, molecules.solution(), subsystems())
    context.getIntegrator().addSubsystemThermostat([675], [], 300, 5, 1, 20, 3, 2, 3)
    with pytest.raises(mm.OpenMMException, match="call reinitialize"):
        context.getIntegrator().step(1)


@pytest.mark.parametrize("make", [nose_hoover, drude_langevin])
def test_nan_is_reported(gpu, make):
    context = start(gpu, molecules.solution() if make is nose_hoover else polarizable(), make())
    velocities = motion(context)[1]
    velocities[5] = np.nan
    context.setVelocities(velocities)
    with pytest.raises(mm.OpenMMException, match="NaN"):
        context.getIntegrator().step(300)


def with_collisions(frequency: float, is_before_cm_motion: bool = False) -> Sample:
    sample, thermostat = molecules.solution(), mm.AndersenThermostat(300, frequency)
    thermostat.setRandomNumberSeed(7)
    sample.system.removeForce(sample.system.getNumForces() - 1)
    forces = [mm.CMMotionRemover(), thermostat]
    for force in reversed(forces) if is_before_cm_motion else forces:
        sample.system.addForce(force)
    return sample


@pytest.mark.parametrize("is_before_cm_motion", [False, True])
def test_collisions_follow_stock(gpu, is_before_cm_motion):
    twins = Twins(gpu, with_collisions(50, is_before_cm_motion), verlet)
    twins.assert_follows(6)
    assert {force.engine for force in fastnb.explain(twins.own).forces} == {"fastnb"}
    for context in twins:
        context.setParameter(mm.AndersenThermostat.Temperature(), 700)
    twins.assert_follows(4)


def test_own_collisions_have_the_rate_and_the_temperature_of_stocks(gpu):
    """Without forces, and in steps too short to turn a molecule."""
    rates, energies = [], []
    for whole_step in (True, False):
        context = start(gpu, with_collisions(5e5), mm.VerletIntegrator(1e-6), whole_step)
        context.getIntegrator().setIntegrationForceGroups({5})
        changed, kinetic = [], []
        for _ in range(40):
            before = motion(context)[1]
            context.getIntegrator().step(1)
            changed.append(np.linalg.norm(motion(context)[1] - before, axis=1)[:648].reshape(-1, 3) > 0.1)
            kinetic.append(kinetic_energy(context))
        assert np.mean(np.ptp(np.array(changed, dtype=int), axis=2)) < 0.03  # a water collides as a whole
        rates.append(np.mean(changed))
        energies.append(np.mean(kinetic))
    assert rates[0] == pytest.approx(rates[1], abs=0.025)
    assert energies[0] == pytest.approx(energies[1], rel=0.08)


def test_a_run_with_collisions_resumes_from_a_checkpoint(gpu):
    first, second = (start(gpu, with_collisions(50), verlet()) for _ in range(2))
    first.getIntegrator().step(3)
    second.loadCheckpoint(first.createCheckpoint())
    for context in (first, second):
        context.getIntegrator().step(7)
    assert_same_state(gpu, second, first)
